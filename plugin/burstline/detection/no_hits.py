"""Why a search found nothing, in sentences that say what to change."""

import re
from collections.abc import Callable, Iterable, Iterator
from difflib import get_close_matches

from burstline.detection.stream import Stream
from burstline.domain.filters import filters_text
from burstline.domain.options import Syntax
from burstline.domain.spans import ALL_TIME
from burstline.query.filters import filter_groups
from burstline.query.parse import EVERYTHING, Query
from burstline.query.tree import Condition
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.text import folded, listed
from burstline_indexer.core.times import from_ms

_MOST_EXPLAINED = 5
_LONGEST_QUOTED = 100


def why_no_hits(stream: Stream, query: Query, *, suggest: bool = True) -> tuple[str, ...]:
    """`suggest` also looks for what would match, which takes costlier searches."""
    lookup = stream.snapshot.lookup
    if not lookup.count(EVERYTHING, (), stream.span):
        return (_empty_span(stream),)
    causes = [*_unmatched_filters(stream, suggest), *_unmatched_parts(stream, query, suggest)]
    return tuple(causes) or (_unmatched_together(stream, query),)


def _empty_span(stream: Stream) -> str:
    times_ms = stream.snapshot.outermost_times(ALL_TIME)
    field = stream.snapshot.layout.time_field
    if not len(times_ms) and not stream.snapshot.leaves_out_older():
        return f"The index holds no document with a time in {field}."
    cause = f"No document has its {field} in this span."
    if not len(times_ms):
        return cause
    first, last = (from_ms(ms).astimezone(stream.zone) for ms in (times_ms[0], times_ms[-1]))
    return f"{cause} There are some from {first:%Y-%m-%d %H:%M} to {last:%Y-%m-%d %H:%M}."


def _unmatched_filters(stream: Stream, suggest: bool) -> Iterator[str]:
    lookup = stream.snapshot.lookup
    for alone in filter_groups(stream.scope.filters):
        if not lookup.count(EVERYTHING, alone, ALL_TIME):
            field, *test = alone[0]
            is_value = suggest and len(test) == 1
            advice = _advice_on_value(stream, field, test[0], "=") if is_value else ""
            yield f"The filter {filters_text(alone)} matches no document.{advice}"


def _unmatched_parts(stream: Stream, query: Query, suggest: bool) -> Iterator[str]:
    wanted = dict.fromkeys(part for part in query.conditions if not part.is_negated)
    explained = 0
    for part in wanted:
        try:
            if stream.snapshot.lookup.count(query.only(part), (), ALL_TIME):
                continue
        except UsageError:  # A stop word is no query by itself.
            continue
        if part.field is None:
            word = (part.value or part.text)[:_LONGEST_QUOTED]
            cause = f"No document has {word!r} in {_searched(stream)}."
        else:
            cause = f"No document matches {part.text[:_LONGEST_QUOTED]}."
        yield cause + (_advice(stream, query, part) if suggest and part.value else "")
        if (explained := explained + 1) == _MOST_EXPLAINED:
            return


def _unmatched_together(stream: Stream, query: Query) -> str:
    lookup, filters = stream.snapshot.lookup, stream.scope.filters
    if not stream.size:
        return f"No document in this span passes {filters_text(filters)}."
    in_text = any(part.field is None for part in query.conditions)
    where = f" in {_searched(stream)}" if in_text else ""
    if count := lookup.count(query, filters, ALL_TIME):
        return f"The query's matches{where} all lie outside this span: {count:,}."
    if count := lookup.count(query, (), ALL_TIME):
        return f"None of the query's matches{where} passes {filters_text(filters)}: {count:,}."
    if query.simplest_syntax is Syntax.PLAIN:
        return f"Each word stands{where} somewhere, but no document has them all."
    return f"No document matches the query as a whole{where}."


def _searched(stream: Stream) -> str:
    return " or ".join(stream.snapshot.layout.text_fields) or "any field"


def _advice(stream: Stream, query: Query, part: Condition) -> str:
    lookup, word = stream.snapshot.lookup, part.value
    if part.field not in (None, *stream.snapshot.layout.text_fields):
        return _advice_on_value(stream, part.field or "", word, ":")

    def words_near(edits: int) -> Iterator[str]:
        for found in lookup.near_words(word, edits):
            yield from re.findall(r"\w+(?:['’-]\w+)*", f"{found.title} {found.text}".lower())

    advice = ""
    layout = stream.snapshot.layout
    if others := [name for name in lookup.fields_holding(word) if name not in layout.text_fields]:
        verb = "is" if len(others) == 1 else "are"
        advice += f" It stands in {listed(others)}, which {verb} not searched: "
        advice += "use --filter or --text-field."
    if not query.is_native and re.fullmatch(r"[\w.@]+[:=][^/]+", word):
        advice += " To test a field, use --filter FIELD=VALUE."
    if near := _nearest(word, words_near):
        advice += f" Did you mean {near!r}?"
    return advice


def _advice_on_value(stream: Stream, field: str, value: str, sign: str) -> str:
    lookup = stream.snapshot.lookup
    if near := _nearest(value, lambda edits: lookup.near_values(field, value, edits), cutoff=0.4):
        return f" Did you mean {field}{sign}{near}?"
    if others := [name for name in lookup.fields_holding(value) if folded(name) != folded(field)]:
        return f" {value!r} stands in {listed(others)}."
    return ""


def _nearest(
    typed: str, candidates: Callable[[int], Iterable[str]], cutoff: float = 0.7
) -> str | None:
    """The likeliest of the candidates within one edit or, failing that, two."""
    for edits in (1, 2):
        texts = (text for text in candidates(edits) if len(text) <= _LONGEST_QUOTED)
        spellings = {folded(text): text for text in texts if text != typed}
        if close := get_close_matches(folded(typed), spellings, n=1, cutoff=cutoff):
            return spellings[close[0]]
    return None
