"""Counts the events that each method finds, and the neutral words for which it reports a burst."""

from dataclasses import replace
from datetime import datetime

import numpy as np

from burstline.detection.fetching import read_hits
from burstline.detection.stream import Stream
from burstline.domain.options import Method, ModelOptions
from burstline.evaluation import records, rivals
from burstline.evaluation.bare import bare_result
from burstline.evaluation.events import EventList, is_found
from burstline.evaluation.records import EventEvaluation, EventOutcome, MethodScore
from burstline.model.arrays import Ints
from burstline.query.parse import EVERYTHING, Query
from burstline_indexer.core.progress import progress
from burstline_indexer.core.times import DAY_MS, from_ms

_Bests = dict[str, tuple[datetime, datetime] | None]  # By method, its best-ranked burst.


def evaluate_events(
    stream: Stream, name: str, listed: EventList, options: ModelOptions
) -> EventEvaluation:
    days_ms = stream.snapshot.histogram(EVERYTHING, [stream.span], DAY_MS).starts_ms
    queries = dict.fromkeys([*(event.query for event in listed.events), *listed.neutral_words])
    bests: dict[str, _Bests] = {}
    with progress(f"Evaluating {name}", len(queries)) as advance:
        for query in queries:
            bests[query] = _best_bursts(stream, Query(query), options, days_ms)
            advance(1)
    return EventEvaluation(
        name=name,
        events=len(listed.events),
        neutral_words=len(listed.neutral_words),
        methods=[_score(method, listed, bests) for method in next(iter(bests.values()))],
    )


def _best_bursts(stream: Stream, query: Query, options: ModelOptions, days_ms: Ints) -> _Bests:
    hit_set = read_hits(stream, query, options)
    bests: _Bests = {}
    for method in Method:
        result = bare_result(hit_set, replace(options, method=method))
        # Whether the hits are a log's is the same for each method, and slow to tell.
        bursts, options = result.bursts, replace(options, copies=result.parameters.copies)
        bests[method.value] = (bursts[0].start, bursts[0].end) if bursts else None
    hits = hit_set.hits.exact
    if len(hits.times_ms) < hit_set.hits.count:
        hits = stream.snapshot.hits(query, stream.span, hit_set.hits.count)
    daily = np.diff(np.searchsorted(hits.times_ms, np.append(days_ms, stream.span.end_ms)))
    periods = {
        records.CLASSIC: rivals.classic_burst(hits.times_ms),
        records.HISTOGRAM: rivals.best_day(daily, days_ms),
        records.SPIKE_RULE: rivals.best_day(rivals.spikes(daily), days_ms),
    }
    for rival, period in periods.items():
        bests[rival] = (from_ms(period.start_ms), from_ms(period.end_ms - 1)) if period else None
    return bests


def _score(method: str, listed: EventList, bests: dict[str, _Bests]) -> MethodScore:
    outcomes = [
        EventOutcome(event.query, is_found(event, *best), *best)
        if (best := bests[event.query][method])
        else EventOutcome(event.query, found=False)
        for event in listed.events
    ]
    alarming = [word for word in listed.neutral_words if bests[word][method]]
    return MethodScore(
        method=method,
        found=sum(outcome.found for outcome in outcomes),
        false_alarms=len(alarming),
        outcomes=outcomes,
        alarming_words=alarming,
    )
