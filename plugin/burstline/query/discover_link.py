"""Compiles a query to a link that opens a burst's documents in Kibana's Discover."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from burstline.domain.results import Burst, Result
from burstline.query.dsl import filter_clause, native_clause
from burstline.query.parse import Query, filter_nodes
from burstline.query.tree import And, Node, Or, QueryString, RawDsl, Word, leaves_of
from burstline_indexer.core.times import utc_text
from burstline_indexer.storage.schema import STEMS
from burstline_indexer.text.analyzer import shared_analyzer

_LUCENE_SPECIAL = re.compile(r'[-+=&|!(){}\[\]^"~*?:\\/<>\s]')


@dataclass(frozen=True, order=True)
class DataView:
    """An article index, as a data view that `burstline kibana` provides.

    Kibana shows a view's time field in the browser's zone, which would move a plain date to the
    day before. So a view of dates has no time field, and shows the date as it is stored.
    """

    index: str
    time_field: str
    dates_only: bool

    @property
    def view_id(self) -> str:
        digest = hashlib.sha256(f"{self.index}\n{self.time_field}".encode()).hexdigest()
        return f"burstline-{'dates' if self.dates_only else 'source'}-{digest[:16]}"


def data_view_of(result: Result) -> DataView:
    return DataView(result.index, result.time_field, result.resolution.is_calendar)


def discover_link(result: Result, burst: Burst) -> str:
    """A link relative to Kibana's `/app/`, so that it holds on any host and in any space."""
    source = data_view_of(result)
    start, end = utc_text(burst.start), utc_text(burst.end)
    tree, columns = Query.of(result).tree, list(result.text_fields)
    pills = [
        _pill(f"{node.field}: {' or '.join(node.values)}", filter_clause(node))
        for node in filter_nodes(result.filters)
    ]
    # Discover's search bar has no place for the fields and operator of such a query.
    if isinstance(tree, QueryString | RawDsl):
        pills.append(_pill(result.query, native_clause(tree, result.text_fields)))
    if source.dates_only:
        within = {"gte": start, "lte": end, "format": "strict_date_optional_time"}
        pills.append(_pill(f"{start[:10]} to {end[:10]}", {"range": {source.time_field: within}}))
        columns.insert(0, source.time_field)
    search_bar = _search_bar(tree, result.text_fields, result.language)
    picker = {"time": {"from": start, "to": end}}
    state = {
        "index": source.view_id,
        "query": {"language": "lucene", "query": search_bar},
        "filters": pills,
        "columns": columns,
    }
    return f"discover#/?_g={_rison(picker)}&_a={_rison(state)}"


def _rison(state: dict[str, Any]) -> str:
    return quote(_as_rison(state), safe="(),:!'@*")


def _as_rison(value: Any) -> str:
    import prison

    if isinstance(value, dict):
        pairs = (f"{_as_rison(key)}:{_as_rison(item)}" for key, item in sorted(value.items()))
        return f"({','.join(pairs)})"
    if isinstance(value, list | tuple):
        return f"!({','.join(map(_as_rison, value))})"
    if isinstance(value, str) and "\n" in value:
        # prison quotes a text only if its first line needs it. A space makes sure that it does.
        return "'" + str(prison.dumps(f" {value}"))[2:]
    return str(prison.dumps(value))


def _search_bar(tree: Node, fields: tuple[str, ...], language: str | None) -> str:
    """The words in Lucene's syntax: each as typed in the text fields, or by its stems."""
    stems = {word: _stems(word.text, language) for word in leaves_of(tree) if language}
    # A stop word would match everything.
    dropped = {word for word in stems if not stems[word]} if any(stems.values()) else set()

    def any_of(words: Sequence[Word]) -> str:
        written = _in_fields(" ".join(_as_text(word.text) for word in words), fields)
        stemmed = " ".join(_as_text(stem) for word in words for stem in stems.get(word, ()))
        return f"{written} OR {STEMS}:({stemmed})" if stemmed else written

    def compiled(node: Node) -> str:
        if not isinstance(node, Or | And):
            return any_of([node]) if isinstance(node, Word) else ""
        children = [child for child in node.children if child not in dropped]
        words = [child for child in children if isinstance(child, Word)]
        if words == children and (isinstance(node, Or) or len(words) == 1):
            return any_of(words)
        operator = " OR " if isinstance(node, Or) else " AND "
        return operator.join(f"({compiled(child)})" for child in children)

    return compiled(tree)


def _stems(word: str, language: str) -> list[str]:
    return [" ".join(phrase) for phrase in shared_analyzer(language).query_terms(word)]


def _as_text(word: str) -> str:
    """Quote a word that Lucene would read as syntax, or split into single characters."""
    if word.isascii() and word.isalnum() and word not in ("AND", "OR", "NOT"):
        return word
    return '"{}"'.format(word.replace("\\", "\\\\").replace('"', '\\"'))


def _in_fields(words: str, fields: tuple[str, ...]) -> str:
    names = [_LUCENE_SPECIAL.sub(r"\\\g<0>", field) for field in fields]
    return " OR ".join(f"{name}:({words})" for name in names) or words


def _pill(label: str, query: Any) -> dict[str, Any]:
    meta = {"alias": label, "disabled": False, "negate": False, "type": "custom"}
    return {"meta": meta, "query": query}
