"""The hits that are compared: those of a burst, the usual ones, and those just before it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from burstline.detection.stream import Stream, spread_slices
from burstline.domain.options import Relevance
from burstline.domain.results import Burst, BurstKind, FieldValue, Result
from burstline.domain.spans import Span
from burstline.engines.base import Portion
from burstline.engines.windows import within
from burstline.query.parse import EVERYTHING, Query

FEWEST_USUAL = 20  # Hits, to tell a usual share.
_MOST_USUAL = 200_000
_MOST_SEARCHED = 20_000  # For a burst's commonest values.
_RECENT_HITS = 300
_SAMPLE_DOCUMENTS = 300


_Burst = TypeVar("_Burst", bound=Burst, covariant=True)


@dataclass(frozen=True)
class Question(Generic[_Burst]):
    """A burst to explain."""

    burst: _Burst
    query: Query
    result: Result  # That of the query. The time of its other bursts is not usual.


class Portions(NamedTuple):
    inside: Portion
    usual: Portion
    recent: Portion | None  # The usual hits just before, if there are any.
    searched: Portion  # Where the values are that may be causes.


def portions_of(stream: Stream, questions: Sequence[Question[Burst]]) -> list[Portions | None]:
    """None for a burst with nothing to compare it with."""
    inside = _inside(stream, questions)
    choices = [_usual_choices(stream, *pair) for pair in zip(questions, inside, strict=True)]
    sizes: dict[Portion, int] = {}

    def first_usable(own: Sequence[Portion]) -> Portion | None:
        return next((it for it in own if sizes.get(it, FEWEST_USUAL) >= FEWEST_USUAL), None)

    while asked := {it: [()] for it in map(first_usable, choices) if it and it not in sizes}:
        sizes |= {it: count for it, (count,) in stream.snapshot.values.count(asked).items()}
    thinned = cache(lambda portion, share: _thinned(stream, portion, share))

    def portions(burst: Burst, inside: Portion, usual: Portion) -> Portions:
        recent = _recent(burst, usual, sizes[usual])
        searched = thinned(inside, _MOST_SEARCHED / max(burst.hits, 1))
        if recent:
            recent_hits = sizes[usual] * _length(recent.spans) / _length(usual.spans)
            recent = thinned(recent, _MOST_SEARCHED / recent_hits)
        usual = thinned(usual, _MOST_USUAL / sizes[usual])
        is_drop = burst.kind is BurstKind.DROP
        return Portions(inside, usual, recent, (recent or usual) if is_drop else searched)

    return [
        usual and portions(question.burst, own, usual)
        for question, own, usual in zip(questions, inside, map(first_usable, choices), strict=True)
    ]


def where_to_look(stream: Stream, questions: Sequence[Question[Burst]]) -> list[Portion]:
    """A few hits of each burst, and of the time before each drop."""

    def portion(question: Question[Burst]) -> Portion:
        burst, span = question.burst, question.burst.span
        if burst.kind is BurstKind.DROP:
            span = Span(span.start_ms - span.length_ms, span.end_ms)
        size = max(burst.hits, burst.expected)
        return _thinned(
            stream, Portion(question.query, (span,), burst.group), _MOST_SEARCHED / size
        )

    return list(map(portion, questions))


def two_samples(stream: Stream) -> list[Portion]:
    """Of all documents, from times that alternate."""
    whole = Portion(EVERYTHING, (stream.with_history,))
    documents = sum(part.size for part in stream.parts)
    spans = _thinned(stream, whole, _SAMPLE_DOCUMENTS / max(documents, 1)).spans
    if len(spans) == 1:
        start_ms, end_ms = spans[0]
        spans = Span(start_ms, (start_ms + end_ms) // 2), Span((start_ms + end_ms) // 2, end_ms)
    return [whole._replace(spans=spans[first::2]) for first in (0, 1)]


def _inside(stream: Stream, questions: Sequence[Question[Burst]]) -> list[Portion]:
    @cache
    def score_at(rank: int, query: Query, group: FieldValue | None, span: Span) -> float:
        scores = stream.of_group(group).snapshot.best_hits(query, [span], rank).scores
        return float(min(scores, default=0))

    def least_score(question: Question[Burst]) -> float:
        burst, query = question.burst, question.query
        if not burst.min_relevance:
            return 0.0
        if question.result.parameters.relevance is Relevance.COSINE:
            # The engine has no cosine, so it takes as many hits by its own score.
            return score_at(burst.hits, query, burst.group, burst.span)
        return burst.min_relevance * score_at(1, query, burst.group, stream.with_history)

    # Scores have 32 bits, and must not fall just short of their own threshold.
    return [
        Portion(it.query, (it.burst.span,), it.burst.group, least_score(it) * (1 - 1e-6))
        for it in questions
    ]


def _usual_choices(stream: Stream, question: Question[Burst], inside: Portion) -> list[Portion]:
    """Hits like the burst's. Where those are too rare, any hits, and then any documents."""
    group = question.burst.group
    unusual = (it.span for it in question.result.bursts if it.group in (group, None))
    spans = _without(stream.with_history, [question.burst.span, *unusual])
    alike = inside._replace(spans=spans)
    choices = [alike, alike._replace(min_score=0.0), Portion(EVERYTHING, spans, group)]
    return choices if spans else []


def _without(whole: Span, holes: Iterable[Span]) -> tuple[Span, ...]:
    parts, start_ms = [], whole.start_ms
    for hole in sorted(holes):
        parts.append(whole.cut_to(start_ms, hole.start_ms))
        start_ms = max(start_ms, hole.end_ms)
    parts.append(whole.cut_to(start_ms, whole.end_ms))
    return tuple(part for part in parts if part.length_ms > 0)


def _recent(burst: Burst, usual: Portion, size: int) -> Portion | None:
    """As long as the burst, or long enough for a few hundred hits."""
    wanted_ms = max(burst.span.length_ms, _length(usual.spans) * _RECENT_HITS // size)
    spans: list[Span] = []
    for span in reversed(usual.spans):
        if span.end_ms <= burst.span.start_ms and wanted_ms > 0:
            spans.insert(0, span.cut_to(span.end_ms - wanted_ms, span.end_ms))
            wanted_ms -= span.length_ms
    return usual._replace(spans=tuple(spans)) if spans else None


def _thinned(stream: Stream, portion: Portion, share: float) -> Portion:
    """About this share of it, from all over its time."""
    if share >= 1:
        return portion
    volumes = [part.volume for part in stream.parts]
    starts_ms = np.concatenate([it.starts_ms for it in volumes])
    ends_ms = np.concatenate([it.starts_ms + it.width_ms for it in volumes])
    counts = np.concatenate([it.counts for it in volumes])
    own = within(portion.spans, starts_ms)
    size = max(int(share * counts[own].sum()), 1)
    slices = spread_slices(starts_ms[own], ends_ms[own], counts[own], size, stream.with_history)
    parts = (
        span.cut_to(*it) for it in _merged(slices) for span in portion.spans if span.overlaps(it)
    )
    return portion._replace(spans=tuple(parts) or portion.spans)


def _merged(spans: Sequence[Span]) -> tuple[Span, ...]:
    whole = Span(min(spans).start_ms, max(span.end_ms for span in spans))
    return _without(whole, _without(whole, spans))


def _length(spans: Iterable[Span]) -> int:
    return sum(span.length_ms for span in spans)
