"""Links from a burst to its documents in Kibana's Discover."""

import hashlib
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote, urlsplit, urlunsplit

from burstline.domain.options import Filters, Match, Syntax, filter_values, unicode_forms
from burstline.domain.results import Burst, Result
from burstline_indexer.core.errors import UsageError
from burstline_indexer.storage.schema import STEMS
from burstline_indexer.text.analyzer import shared_analyzer

_LUCENE_SPECIAL = re.compile(r'[-+=&|!(){}\[\]^"~*?:\\/<>\s]')


@dataclass(frozen=True, order=True)
class Source:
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


def source_of(result: Result) -> Source:
    return Source(result.index, result.time_field, result.resolution.is_calendar)


def discover_link(result: Result, burst: Burst) -> str:
    """A link relative to Kibana's `/app/`, so that it holds on any host and in any space."""
    source = source_of(result)
    start, end = instant(burst.start), instant(burst.end)
    pills, columns = _filter_pills(result.filters), list(result.text_fields)
    if result.syntax is not Syntax.PLAIN and result.query.strip():
        pills.append(_query_pill(result))
    if source.dates_only:
        within = {"gte": start, "lte": end, "format": "strict_date_optional_time"}
        pills.append(_pill(f"{start[:10]} to {end[:10]}", {"range": {source.time_field: within}}))
        columns.insert(0, source.time_field)
    picker = {"time": {"from": start, "to": end}}
    state = {
        "index": source.view_id,
        "query": {"language": "lucene", "query": _lucene_query(result)},
        "filters": pills,
        "columns": columns,
    }
    return f"discover#/?_g={_rison(picker)}&_a={_rison(state)}"


def absolute_link(kibana_url: str, link: str) -> str:
    """Put Kibana's address (with any base path and `/s/SPACE`) before a relative link."""
    return f"{kibana_base(kibana_url)}/app/{link}"


def kibana_base(kibana_url: str) -> str:
    """Kibana's address without credentials, or the page that the browser happened to show."""
    try:
        parts = urlsplit(kibana_url.strip())
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        # An @ past the host means that a password's / has cut the address short.
        valid = valid and "@" not in parts.path
    except ValueError:
        valid = False
    if not valid or re.search(r"\s", kibana_url.strip()):
        # The text is not repeated: it may hold a password.
        raise UsageError("Kibana's URL is not valid.", hint="Write it like http://localhost:5601.")
    path = re.sub(r"/app(/.*)?$", "", parts.path).rstrip("/")
    return urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], path, "", ""))


def instant(time: datetime) -> str:
    return time.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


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


def _lucene_query(result: Result) -> str:
    if result.syntax is not Syntax.PLAIN:
        return ""
    words = result.query.split()
    stems = {word: _stems(word, result.language) for word in words} if result.language else {}
    if any(stems.values()):
        words = [word for word in words if stems[word]]  # A stop word would match everything.

    def any_of(group: list[str]) -> str:
        written = _in_fields(" ".join(map(_as_text, group)), result.text_fields)
        stemmed = " ".join(_as_text(stem) for word in group for stem in stems.get(word, ()))
        return f"{written} OR {STEMS}:({stemmed})" if stemmed else written

    if result.match is Match.ALL and len(words) > 1:
        return " AND ".join(f"({any_of([word])})" for word in words)
    return any_of(words) if words else ""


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


def _query_pill(result: Result) -> dict[str, Any]:
    """Discover's search bar has no place for the fields and operator of such a query."""
    from burstline.engines.base import IndexLayout, Query
    from burstline.engines.cluster.compile import matching

    layout = IndexLayout(result.time_field, result.text_fields, shared_analyzer(), stemmed=False)
    query = Query(text=result.query, match=result.match, syntax=result.syntax)
    return _pill(result.query, matching(layout, query))


def _filter_pills(filters: Filters) -> list[dict[str, Any]]:
    pills = []
    for field, values in filter_values(filters).items():
        choices = [
            {"match_phrase": {field: value}} for typed in values for value in unicode_forms(typed)
        ]
        query = {"bool": {"should": choices, "minimum_should_match": 1}}
        pills.append(_pill(f"{field}: {' or '.join(values)}", query))
    return pills


def _pill(label: str, query: Any) -> dict[str, Any]:
    meta = {"alias": label, "disabled": False, "negate": False, "type": "custom"}
    return {"meta": meta, "query": query}
