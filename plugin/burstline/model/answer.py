"""From a detection to the bursts and the curve of a result."""

import hashlib
from collections.abc import Callable
from dataclasses import replace

from msgspec import structs

from burstline.domain.options import Baseline, Copies
from burstline.domain.results import Burst, Result
from burstline.domain.spans import Span
from burstline.model.activation import activation_of, default_buckets
from burstline.model.detector import Detection
from burstline.model.grid import TimeBuckets
from burstline.model.measures import burst_of
from burstline.model.peaks import Interval
from burstline.model.selection import MOST_BURSTS, ranked_after


def unanswered(result: Result) -> Result:
    """With no hits to decide by, `auto` stands for its usual choice."""
    asked = result.parameters
    used = replace(
        asked,
        baseline=Baseline.VOLUME if asked.baseline is Baseline.AUTO else asked.baseline,
        copies=Copies.ONCE if asked.copies is Copies.AUTO else asked.copies,
    )
    return structs.replace(result, parameters=used)


def answered(
    result: Result,
    detection: Detection,
    present_ms: int,
    query_key: str = "",
    missing: Callable[[Interval], tuple[str, ...]] = lambda interval: (),
    explained: Callable[[Burst, Interval], Burst] = lambda burst, interval: burst,
    buckets: TimeBuckets | None = None,
) -> Result:
    """Fill in a result that has no bursts yet. Their status is as of `present_ms`.

    `query_key` goes into their ids. `missing` gives the words of the query that an interval lacks,
    and `explained` adds a burst's evidence.
    """
    significant, weaker, _ = detection.selection
    lacks = {each.start: missing(each) for each in detection.intervals}
    whole = [each for each in significant if not lacks[each.start]]
    partial = [each for each in significant if lacks[each.start]]
    intervals = ranked_after(ranked_after(whole, partial), weaker)
    listed = [each for each in intervals if each.p_value <= detection.parameters.alpha]

    def burst(interval: Interval, words: tuple[str, ...], parent: str | None = None) -> Burst:
        name = f"{query_key}\n{result.index}\n{interval.start}\n{parent}"
        id_ = hashlib.sha256(name.encode()).hexdigest()[:16]
        measured = burst_of(detection, interval, present_ms)
        named = structs.replace(measured, id=id_, parent=parent, missing_words=words)
        return explained(named, interval)

    bursts = []
    for interval in listed:
        bursts.append(parent := burst(interval, lacks[interval.start]))
        bursts += [burst(flare, missing(flare), parent.id) for flare in interval.flares]
    strongest = burst(weaker[0], lacks[weaker[0].start]) if weaker and not listed else None
    span = Span.between(result.start, result.end)
    granularity, paper = detection.hits.granularity, detection.parameters.paper
    buckets = buckets or default_buckets(span, granularity, result.zone, paper)
    return structs.replace(
        result,
        parameters=detection.parameters,
        bursts=tuple(sorted(bursts, key=lambda each: -each.score)),
        strongest=strongest,
        activation=activation_of(detection, buckets.edges_ms),
        bucket_s=buckets.width_ms / 1000,
        notes=result.notes + _notes(result, detection),
    )


def _notes(result: Result, detection: Detection) -> tuple[str, ...]:
    notes = []
    if len(detection.selection.significant) == MOST_BURSTS:
        notes.append(f"Only the best {MOST_BURSTS} bursts are listed. Narrow the span to see more.")
    asked, used = result.parameters.baseline, detection.parameters.baseline
    if asked is Baseline.RHYTHM and used is Baseline.UNIFORM:
        notes.append(
            "The span is too short, or the times too coarse, for a rhythm: wall time was used."
        )
    return tuple(notes)
