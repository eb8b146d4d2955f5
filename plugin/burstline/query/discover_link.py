"""Compiles a query to a link that opens a burst's documents in Kibana's Discover."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any
from urllib.parse import quote

from burstline.domain.filters import filters_text
from burstline.domain.results import Burst, BurstKind, FieldValue, Result
from burstline.domain.spans import ALL_TIME
from burstline.query.dsl import DslCompiler, lucene_escaped
from burstline.query.filters import filter_groups, filter_node, respelt
from burstline.query.parse import Query
from burstline.query.patterns import UNSPACED_SCRIPT
from burstline.query.tree import Filter, Group, MatchAll, Node, Or, Phrase, Stems, Word, leaves_of
from burstline_indexer.core.json import Json
from burstline_indexer.core.text import shortened
from burstline_indexer.core.times import from_ms, utc_text
from burstline_indexer.storage.schema import OWN_FIELDS, STEMS
from burstline_indexer.text.analyzer import shared_analyzer

_LABEL_CHARS = 60  # A link must fit into a chat message.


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
    start, end = map(utc_text, _shown_period(burst))
    query, columns = Query.of(result), list(result.text_fields)
    compiler = DslCompiler(result.text_fields, is_keyword=partial(_is_keyword, result))

    def clause_of(tree: Node) -> Json:
        return compiler.clause(respelt(tree, result.tested_fields))

    def value_pill(held: FieldValue, *, disabled: bool = False) -> Json:
        return _pill(str(held), clause_of(Filter(held.field, (held.value,))), disabled=disabled)

    groups = filter_groups(result.filters, result.tested_fields)
    pills = [_pill(filters_text(group), clause_of(filter_node(group))) for group in groups]
    tree = query.stemmed(shared_analyzer(result.language)) if result.language else query.tree
    search_bar, is_exact = _search_bar(tree, result.text_fields)
    if not is_exact:
        pills.append(_pill(result.query, clause_of(tree)))
    pills += [value_pill(burst.group)] if burst.group else []
    for cause in burst.causes[:1]:  # Switched off, so that the page opens on all of the hits.
        pills.append(value_pill(cause.leading, disabled=True))
        columns.append(cause.field)
    if source.dates_only:
        within = {"gte": start, "lte": end, "format": "strict_date_optional_time"}
        pills.append(_pill(f"{start[:10]} to {end[:10]}", {"range": {source.time_field: within}}))
        columns.insert(0, source.time_field)
    picker = {"time": {"from": start, "to": end}}
    state = {
        "index": source.view_id,
        "query": {"language": "lucene", "query": search_bar},
        "filters": pills,
        "columns": columns,
    }
    return f"discover#/?_g={_rison(picker)}&_a={_rison(state)}"


def _shown_period(burst: Burst) -> tuple[datetime, datetime]:
    """A drop shows only beside the lines around it, so as long again is added on either side."""
    if burst.kind is BurstKind.BURST:
        return burst.start, burst.end
    start_ms, end_ms = burst.span
    around = ALL_TIME.cut_to(2 * start_ms - end_ms, 2 * end_ms - start_ms)
    return from_ms(around.start_ms), from_ms(around.end_ms - 1)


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


def _is_keyword(result: Result, field: str) -> bool | None:
    """A result does not record the mapping, but burstline's own is known."""
    return True if result.language and field not in OWN_FIELDS else None


def _search_bar(tree: Node, fields: Sequence[str]) -> tuple[str, bool]:
    """Any of the query's words in Lucene's syntax, and whether that is all that the query says.

    Discover marks these words in the documents. The bar is empty if it could lose a hit.
    """
    terms = leaves_of(tree)
    stems = [" ".join(term.stems) for term in terms if isinstance(term, Stems)]
    # In the title and body, c++ would be any c. Its stem is enough.
    typed = [it.text for it in terms if not isinstance(it, Stems) or _is_prose(it.text)]
    are_simple = all(word.isalnum() and not UNSPACED_SCRIPT.search(word) for word in typed)
    if not _needs_a_word(tree) or not (stems or are_simple):
        return "", isinstance(tree, MatchAll)
    parts = [_in_fields(" ".join(map(_as_text, dict.fromkeys(typed))), fields)] if typed else []
    parts += [f"{STEMS}:({' '.join(map(_as_text, stems))})"] if stems else []
    is_flat = isinstance(tree, Or) and tree.children == tuple(terms)
    return " OR ".join(parts), are_simple and is_flat


def _is_prose(text: str) -> bool:
    return all(map(str.isalnum, text.split()))


def _needs_a_word(node: Node) -> bool:
    if isinstance(node, Group):
        return (all if isinstance(node, Or) else any)(map(_needs_a_word, node.children))
    return isinstance(node, Word | Phrase | Stems)


def _as_text(word: str) -> str:
    """Quote a word that Lucene would read as syntax, or split into single characters."""
    if word.isascii() and word.isalnum() and word not in ("AND", "OR", "NOT"):
        return word
    return '"{}"'.format(word.replace("\\", "\\\\").replace('"', '\\"'))


def _in_fields(words: str, fields: Sequence[str]) -> str:
    return " OR ".join(f"{lucene_escaped(field)}:({words})" for field in fields) or words


def _pill(label: str, query: Any, *, disabled: bool = False) -> dict[str, Any]:
    meta = {
        "alias": shortened(label, _LABEL_CHARS),
        "disabled": disabled,
        "negate": False,
        "type": "custom",
    }
    return {"meta": meta, "query": query}
