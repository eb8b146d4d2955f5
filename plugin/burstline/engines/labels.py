"""Finds the field that holds an index's labels, and reads the documents that have one."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import msgspec
import orjson
import tantivy

from burstline.engines.base import EVERYTHING, PartialReadError, Snapshot, Span
from burstline.engines.cluster import responses
from burstline.engines.cluster.compile import Clause
from burstline.engines.cluster.mapping import listed, unknown_field
from burstline.engines.cluster.pit import SOURCE_IS_OFF, TIEBREAK, PointInTime
from burstline.engines.embedded.snapshot import EmbeddedSnapshot
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.progress import progress
from burstline_indexer.storage import schema
from burstline_indexer.storage.embedded_index import COLUMNS, SOURCE, TIME_MS, column_term

if TYPE_CHECKING:
    from burstline.engines.cluster.snapshot import ClusterSnapshot

# The first group that the index has any of decides.
_USUAL_NAMES = (
    ("label", "labels"),
    ("topic", "topics", "category", "categories", "class", "tag", "tags", "section"),
)


class Labelled(NamedTuple):
    time_ms: int
    labels: frozenset[str]
    text: str  # Title and body.


class _WithFields(responses.SortedHit):
    fields: dict[str, list[Any]] = msgspec.field(default_factory=dict)


def label_field(snapshot: Snapshot, chosen: str | None) -> str:
    """Check the field that was named, or find the one with a usual name."""
    known = _columns(snapshot)
    if chosen is not None:
        if not isinstance(snapshot, EmbeddedSnapshot):
            cast("ClusterSnapshot", snapshot).fields.check(chosen, "--label-field")
        elif chosen not in known:
            raise unknown_field(chosen, "--label-field", known)
        return chosen
    for names in _USUAL_NAMES:
        found = [field for field in known if field.rpartition(".")[2].lower() in names]
        if len(found) == 1:
            return found[0]
        if found:
            raise UsageError(
                "The index has several fields that may hold labels.",
                hint=f"Give --label-field one of: {listed(found)}.",
            )
    raise UsageError(
        "The index has no field that is named like labels.",
        hint=f"Give --label-field one of: {listed(known)}."
        if known
        else "Load documents that have a column of labels.",
    )


def labelled_documents(snapshot: Snapshot, field: str, span: Span) -> Iterator[Labelled]:
    """Every document of the span that passes the filters and has a label, in no set order."""
    if isinstance(snapshot, EmbeddedSnapshot):
        count, documents = _from_folder(snapshot, field, span)
    else:
        count, documents = _from_cluster(cast("ClusterSnapshot", snapshot), field, span)
    came = 0
    with progress("Reading labelled documents", count) as advance:
        for document in documents:
            came += 1
            advance(1)
            if document.labels:
                yield document
    if came != count:
        raise PartialReadError(f"{count:,} documents have a label and {came:,} came")


def _columns(snapshot: Snapshot) -> list[str]:
    if isinstance(snapshot, EmbeddedSnapshot):
        return sorted(snapshot.columns)
    layout = snapshot.layout
    taken = (layout.time_field, *layout.text_fields, schema.STEMS)
    fields = cast("ClusterSnapshot", snapshot).fields
    return [field for field in fields.named() if field not in taken]


def _from_folder(
    snapshot: EmbeddedSnapshot, field: str, span: Span
) -> tuple[int, Iterable[Labelled]]:
    searcher = snapshot.searcher
    terms = [term for term, _ in searcher.terms_with_prefix(COLUMNS, column_term(field, ""))]
    has_label = tantivy.Query.term_set_query(snapshot.schema, COLUMNS, terms)
    selection = snapshot.selecting(EVERYTHING, [span]).and_must_match(has_label)
    hits = searcher.search(selection, max(snapshot.count(EVERYTHING, span), 1), count=False).hits
    # In storage order, each compressed block is unpacked once.
    addresses = sorted((hit[1] for hit in hits), key=lambda place: (place.segment_ord, place.doc))

    def read(address: tantivy.DocAddress, time_ms: Any) -> Labelled:
        source = orjson.loads(searcher.doc(address)[SOURCE][0])
        held = source[field]
        text = "\n".join(source.get(name, "") for name in snapshot.layout.text_fields)
        return Labelled(time_ms, _labels(held if isinstance(held, list) else [held]), text)

    return len(addresses), map(read, addresses, searcher.fast_field_values(TIME_MS, addresses))


def _from_cluster(
    snapshot: "ClusterSnapshot", field: str, span: Span
) -> tuple[int, Iterable[Labelled]]:
    layout, pit = snapshot.layout, snapshot.pit
    inside = snapshot.selecting(EVERYTHING, [span], scored=False)
    query = {"bool": {"filter": [inside, {"exists": {"field": field}}]}}
    counting = {"query": query, "size": 0, "track_total_hits": True}
    count = pit.search(
        counting, responses.CountResponse, responses.COUNTED_PARTS, scored=False
    ).total
    # Unlike the source, `fields` resolves aliases, sub-fields and any date format.
    wanted = [field, *layout.text_fields, {"field": layout.time_field, "format": "epoch_millis"}]

    def read(held: dict[str, list[Any]]) -> Labelled:
        if layout.time_field not in held:
            raise _no_source()
        time_ms = min(int(time.partition(".")[0]) for time in held[layout.time_field])
        texts = (str(text) for name in layout.text_fields for text in held.get(name, ()))
        return Labelled(time_ms, _labels(held.get(field, ())), "\n".join(texts))

    return count, map(read, _fields_of_each(pit, query, wanted))


def _fields_of_each(
    pit: PointInTime, query: Clause, wanted: list[Any]
) -> Iterator[dict[str, list[Any]]]:
    pages = pit.pages(query, [TIEBREAK], _WithFields, scored=False, fields=wanted, _source=False)
    try:
        yield from (hit.fields for page in pages for hit in page)
    except UsageError as error:  # OpenSearch refuses, where Elasticsearch gives no fields.
        raise _no_source() if SOURCE_IS_OFF in str(error) else error from None


def _no_source() -> UsageError:
    return UsageError(
        "The index does not keep the source of its documents.",
        hint="Labels and their words can be read only from an index that does.",
    )


def _labels(values: Iterable[object]) -> frozenset[str]:
    """Spelt as --filter takes them. A blank cell is no label."""
    texts = (schema.value_text(value) for value in values if value is not None)
    return frozenset(filter(None, map(str.strip, texts)))
