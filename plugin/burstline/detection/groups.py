"""One analysis for each value of a field, with false discoveries controlled across them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from msgspec import structs

from burstline.detection.drops import drops_of
from burstline.detection.fetching import count_hits, read_hits
from burstline.detection.hit_set import HitSet
from burstline.detection.pipeline import (
    Analysis,
    analyse,
    detection_of,
    evidenced_bursts,
    settled_copies,
    without_bursts,
)
from burstline.detection.splitting import GroupHits, SplitHits, split_hits
from burstline.detection.stream import Stream
from burstline.detection.suspects import Screen, fairly_ranked
from burstline.domain.options import Fetch, ModelOptions, Parameters
from burstline.domain.results import FieldValue, Groups, Result
from burstline.model.answer import CurveSource, Namer, answered
from burstline.model.clock import Period
from burstline.model.detector import Detection
from burstline.model.drops import Drop
from burstline.model.lives import lives_of
from burstline.model.parameters import parameters_of
from burstline.model.selection import MOST_BURSTS, Selection
from burstline.model.significance import adjusted
from burstline.model.usual import Usual, usual_of
from burstline.query.parse import Query
from burstline_indexer.core.progress import progress
from burstline_indexer.core.text import listed

MOST_ANALYSED = 100  # Values, in each direction.

_Fall = tuple[FieldValue, Drop]


class _Rises(NamedTuple):
    group: FieldValue
    hit_set: HitSet
    detection: Detection


def analyse_groups(
    stream: Stream, query: Query, by: str, model: ModelOptions, *, suggest: bool = True
) -> Analysis:
    """The curve is that of all hits. Each burst is what a filter on its group would find."""
    field = stream.snapshot.groups.field(by)
    every = count_hits(stream, query, model)
    if not every.hits.count:
        nothing = analyse(every, model, suggest=suggest)
        by_nothing = structs.replace(nothing.result, by=Groups(field=field, values=0))
        return nothing._replace(result=by_nothing)
    hits = every.hits
    split = split_hits(stream, query, field, hits.count, hits.granularity, model.fetch)
    parameters = settled_copies(every, parameters_of(model, hits))
    model = replace(model, copies=parameters.copies)
    usual = usual_of(hits, parameters.baseline, stream.zone, stream.settings)
    screen = Screen(
        usual.clock,
        hits.granularity,
        hits.asked_from,
        stream.settings,
        parameters.alpha,
        split.values,
    )
    groups = split.groups
    series = [each.cells for each in groups]
    lives = lives_of(series, usual.hits, usual.clock, usual.rate, stream.settings)
    risen = screen.risen(groups, lives) if model.direction.rises else []
    fallen = screen.fallen(groups) if model.direction.falls else []
    rising, falling = risen[:MOST_ANALYSED], fallen[:MOST_ANALYSED]
    left_out = [groups[it].group.value for it in risen[MOST_ANALYSED:] + fallen[MOST_ANALYSED:]]
    rises, falls = [], []
    with progress("Analysing groups", len(rising + falling)) as advance:
        for number in rising:
            rises += _rises(every, groups[number], lives[number], model)
            advance(1)
        for number in falling:
            own = _hit_set(every, groups[number], model)
            falls += [(groups[number].group, drop) for drop in drops_of(own, parameters)]
            advance(1)
    rises, unlisted = _controlled(rises, split.values, parameters.alpha, hits.span)
    namer = Namer(query.canonical, stream.scope.index)
    found = [
        burst
        for group, own, detection in rises
        for burst in evidenced_bursts(own, detection, namer._replace(group=group))
    ]
    falls, unlisted_drops = _controlled_drops(falls, split.values, parameters.alpha, hits.span)
    found += [namer._replace(group=group).drop(drop, hits.granularity) for group, drop in falls]
    parameters, usual = _as_used(parameters, usual, split, rises)
    curve = CurveSource(hits, usual, [each.detection for each in rises])
    result = answered(without_bursts(every, parameters), found, curve)
    left_out += unlisted + unlisted_drops
    return Analysis(_with_limits(result, field, split, hits.count, left_out), every, curve)


def _hit_set(every: HitSet, found: GroupHits, model: ModelOptions) -> HitSet:
    own = read_hits(every.stream.of_group(found.group), every.query, model, found.exact)
    return replace(own, takes_sample=False)


def _rises(every: HitSet, found: GroupHits, life: Period, model: ModelOptions) -> list[_Rises]:
    own = _hit_set(every, found, model)
    if not own.count:
        return []
    if every.query.is_everything:  # With a query, the group's other documents show when it lived.
        end = own.hits.span[1]
        is_gone = life[1] < every.hits.span[1]
        own = replace(own, hits=replace(own.hits, span=(life[0], life[1] if is_gone else end)))
    parameters = parameters_of(replace(model, relevance=own.relevance), own.hits)
    return [_Rises(found.group, own, detection_of(own, parameters))]


def _controlled(
    rises: list[_Rises], values: int, alpha: float, span: Period
) -> tuple[list[_Rises], list[str]]:
    """With only what passes Benjamini-Hochberg, or else the likeliest; and the values cut short."""
    found = [(n, it) for n, each in enumerate(rises) for it in each.detection.intervals]
    found.sort(key=lambda pair: -pair[1].score)
    p_values = np.array([it.p_value for _, it in found])
    q_values = adjusted(p_values, values).tolist()
    passed = [i for i, q in enumerate(q_values) if q <= alpha] or p_values.argsort()[:1].tolist()
    ranked = fairly_ranked([(found[i][1].period, i) for i in passed], span)
    selections: dict[int, Selection] = {}
    for i in sorted(ranked[:MOST_BURSTS]):
        number, interval = found[i]
        before, factor = rises[number].detection.selection, q_values[i] / interval.p_value
        own = selections.setdefault(number, Selection([], [], before.raised))
        flares = (replace(it, p_value=it.p_value * factor) for it in interval.flares)
        is_significant = interval in before.significant and q_values[i] <= alpha
        (own.significant if is_significant else own.weaker).append(
            replace(
                interval,
                p_value=q_values[i],
                flares=tuple(it for it in flares if it.p_value <= alpha),
            )
        )
    kept = [
        rises[number]._replace(detection=replace(rises[number].detection, selection=selection))
        for number, selection in selections.items()
    ]
    return kept, [rises[found[i][0]].group.value for i in ranked[MOST_BURSTS:]]


def _controlled_drops(
    falls: Sequence[_Fall], values: int, alpha: float, span: Period
) -> tuple[list[_Fall], list[str]]:
    falls = sorted(falls, key=lambda it: -it[1].score)
    q_values = adjusted(np.array([drop.p_value for _, drop in falls]), values).tolist()
    tested = [
        (group, drop._replace(p_value=q)) for (group, drop), q in zip(falls, q_values, strict=True)
    ]
    ranked = fairly_ranked([(it[1].period, it) for it in tested if it[1].p_value <= alpha], span)
    shown = ranked[:MOST_BURSTS] or sorted(tested, key=lambda it: it[1].p_value)[:1]
    return shown, [group.value for group, _ in ranked[MOST_BURSTS:]]


def _as_used(
    parameters: Parameters, usual: Usual, split: SplitHits, rises: Sequence[_Rises]
) -> tuple[Parameters, Usual]:
    """Each group settles its own defaults, so the best one's are given."""
    fetch = Fetch.BUCKETS if any(each.exact is None for each in split.groups) else Fetch.HITS
    if rises:
        parameters = rises[0].detection.parameters
        usual = usual._replace(baseline=parameters.baseline)
    return replace(parameters, fetch=fetch), usual


def _with_limits(
    result: Result, field: str, split: SplitHits, count: int, left_out: list[str]
) -> Result:
    left_out, others = list(dict.fromkeys(left_out)), count - split.hits
    notes = []
    if not split.is_whole:
        notes.append(
            f"Only the {split.values:,} commonest values of {field} were tested, which leaves out "
            f"{others:,} hits."
        )
    elif others:
        notes.append(f"Hits with no {field} were left out: {others:,}.")
    if left_out:
        notes.append(
            f"More values of {field} stand out than are listed: {len(left_out):,}, such as "
            f"{listed(left_out[:3])}. Narrow the span or the filters to see them."
        )
    by = Groups(field=field, values=split.values, hits_left_out=others, left_out=tuple(left_out))
    return structs.replace(result, by=by, notes=(*result.notes, *notes))
