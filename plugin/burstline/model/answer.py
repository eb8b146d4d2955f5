"""From what was detected to the bursts and the curve of a result."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from msgspec import structs

from burstline.domain.options import Baseline, Copies
from burstline.domain.results import Burst, FieldValue, Result
from burstline.domain.spans import Span
from burstline.model.activation import activation_of, default_buckets, usual_activation
from burstline.model.detector import Detection
from burstline.model.drops import Drop
from burstline.model.grid import Granularity, TimeBuckets
from burstline.model.hits import ScoredHits
from burstline.model.measures import burst_of, drop_of
from burstline.model.placing import Interval
from burstline.model.selection import MOST_BURSTS, ranked_after
from burstline.model.usual import Usual


class Namer(NamedTuple):
    """Gives the findings of one series their group, and ids that a rerun gives again."""

    query_key: str = ""
    index_name: str = ""
    group: FieldValue | None = None

    def named(self, burst: Burst, start_ms: float, parent: str | None = None) -> Burst:
        name = f"{self.query_key}\n{self.index_name}\n{start_ms}\n{parent}"
        name += f"\n{self.group}" if self.group else ""
        id_ = hashlib.sha256(name.encode()).hexdigest()[:16]
        return structs.replace(burst, id=id_, parent=parent, group=self.group)

    def drop(self, drop: Drop, granularity: Granularity) -> Burst:
        # A drop may start in the very cell in which a burst does.
        return self.named(drop_of(drop, granularity), -drop.start)


class CurveSource(NamedTuple):
    """What a result's curve is drawn from, on any buckets."""

    hits: ScoredHits
    source: Detection | Usual
    groups: Sequence[Detection] = ()

    def added_to(self, result: Result, buckets: TimeBuckets | None = None) -> Result:
        span, paper = Span.between(result.start, result.end), result.parameters.paper
        buckets = buckets or default_buckets(span, self.hits.granularity, result.zone, paper)
        if isinstance(self.source, Usual):
            points = usual_activation(
                self.source, self.hits.asked[0], self.groups, buckets.edges_ms
            )
        else:
            points = activation_of(self.source, buckets.edges_ms)
        return structs.replace(result, activation=points, bucket_s=buckets.width_ms / 1000)


def unanswered(result: Result) -> Result:
    """With no hits to decide by, `auto` stands for its usual choice."""
    asked = result.parameters
    used = replace(
        asked,
        baseline=Baseline.VOLUME if asked.baseline is Baseline.AUTO else asked.baseline,
        copies=Copies.ONCE if asked.copies is Copies.AUTO else asked.copies,
    )
    return structs.replace(result, parameters=used)


def bursts_of(
    detection: Detection,
    present_ms: int,
    namer: Namer,
    missing: Callable[[Interval], tuple[str, ...]] = lambda interval: (),
    explained: Callable[[Burst, Interval], Burst] = lambda burst, interval: burst,
) -> list[Burst]:
    """Those that pass the test or else the likeliest, with their status as of `present_ms`.

    `missing` gives the words of the query that an interval lacks, and `explained` adds a burst's
    evidence.
    """
    significant, weaker, _ = detection.selection
    lacks = {each.start: missing(each) for each in detection.intervals}
    whole = [each for each in significant if not lacks[each.start]]
    partial = [each for each in significant if lacks[each.start]]
    intervals = ranked_after(ranked_after(whole, partial), weaker)
    listed = [each for each in intervals if each.p_value <= detection.parameters.alpha]

    def burst(interval: Interval, words: tuple[str, ...], parent: str | None = None) -> Burst:
        named = namer.named(burst_of(detection, interval, present_ms), interval.start, parent)
        return explained(structs.replace(named, missing_words=words), interval)

    bursts = []
    for interval in listed:
        bursts.append(parent := burst(interval, lacks[interval.start]))
        bursts += [burst(flare, missing(flare), parent.id) for flare in interval.flares]
    return bursts or [burst(each, lacks[each.start]) for each in weaker[:1]]


def answered(
    result: Result, found: Sequence[Burst], curve: CurveSource, buckets: TimeBuckets | None = None
) -> Result:
    """Fill in a result that has no bursts yet. `found` may hold some that did not pass the test."""
    source, asked = curve.source, result.parameters
    used = (
        source.parameters
        if isinstance(source, Detection)
        else replace(asked, baseline=source.baseline)
    )
    listed = [each for each in found if each.parent or each.p_value <= asked.alpha]
    notes = []
    if isinstance(source, Detection) and len(source.selection.significant) == MOST_BURSTS:
        notes.append(f"Only the best {MOST_BURSTS} bursts are listed. Narrow the span to see more.")
    if asked.baseline is Baseline.RHYTHM and used.baseline is Baseline.UNIFORM:
        notes.append(
            "The span is too short, or the times too coarse, for a rhythm: wall time was used."
        )
    result = structs.replace(
        result,
        parameters=used,
        bursts=tuple(sorted(listed, key=lambda each: -each.score)),
        strongest=None if listed else min(found, key=lambda each: each.p_value, default=None),
        notes=(*result.notes, *notes),
    )
    return curve.added_to(result, buckets)
