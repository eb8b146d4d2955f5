"""Term counts from an index that burstline did not make, by the server's own analyzers."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from burstline.engines.base import PartialReadError
from burstline.engines.cluster.responses import SourceHit
from burstline_indexer.connection import Connection, ServerError, path_of
from burstline_indexer.core.errors import UsageError
from burstline_indexer.storage import schema

_COUNTS_ONLY = dict.fromkeys(("positions", "offsets", "payloads", "field_statistics"), "false")


def of_hits(
    connection: Connection, hits: Sequence[SourceHit], fields: Sequence[str]
) -> list[Counter[str]]:
    if not hits:
        return []
    wanted = [
        {"_index": hit.index, "_id": hit.id} | ({"routing": hit.routing} if hit.routing else {})
        for hit in hits
    ]
    params = {**_COUNTS_ONLY, "fields": ",".join(fields)}
    response = connection.request("POST", "/_mtermvectors", {"docs": wanted}, params, expect="docs")
    answers = response["docs"]
    if not all(answer.get("found") for answer in answers):
        raise PartialReadError("a document went, or its shard failed, before its terms were read")
    counts = list(map(_counts, answers))
    if not all(counts):
        raise UsageError(
            "The index keeps neither the text of its documents nor their term vectors.",
            hint="Use `relevance=bm25`, which needs neither.",
        )
    return counts


def of_text(connection: Connection, index: str, field: str, text: str) -> Counter[str]:
    """Unlike `_analyze`, this needs no privilege beyond `read`."""

    def analysed(document: dict[str, str]) -> Counter[str]:
        body = {"doc": document, "fields": [field]}
        path = path_of(index, "_termvectors")
        return _counts(connection.request("POST", path, body, _COUNTS_ONLY))

    try:
        # A data stream or a logsdb index takes no document without this field.
        return analysed({field: text, schema.TIME: "2000-01-01T00:00:00.000Z"})
    except ServerError as error:
        if error.status not in (400, 500):
            raise
        return analysed({field: text})  # Another index may lack it, or want another format.


def _counts(answer: dict[str, Any]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for vector in answer.get("term_vectors", {}).values():
        counts.update({term: item["term_freq"] for term, item in vector["terms"].items()})
    return counts
