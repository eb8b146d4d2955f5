"""One query, from its hits to a result."""

import math
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from msgspec import structs

from burstline.app.hits_file import write_hits
from burstline.detection.evidence import activation_of, burst_of
from burstline.detection.fetching import read_hits
from burstline.detection.hit_set import HitSet
from burstline.detection.no_hits import why_no_hits
from burstline.detection.stream import open_stream
from burstline.domain.options import Baseline, Copies, ModelOptions, Search
from burstline.domain.results import Parameters, Result
from burstline.domain.times import from_ms
from burstline.engines.base import Engine, Query
from burstline.model.background import Background
from burstline.model.detector import MOST_BURSTS, Detection, judge
from burstline.model.parameters import parameters_of
from burstline.model.selection import DEFAULT_ALPHA

_DEFAULTS = ModelOptions()
_FLARE_ALPHA = 0.001


def analyse(
    engine: Engine,
    search: Search,
    model: ModelOptions = _DEFAULTS,
    *,
    now: datetime | None = None,
    hits_file: Path | None = None,
    suggest: bool = True,
) -> Result:
    query = Query(search.query, search.match, search.syntax)
    with open_stream(engine, search, now) as stream:
        return result_of(read_hits(stream, query, model), model, hits_file, suggest=suggest)


def result_of(
    hit_set: HitSet,
    model: ModelOptions = _DEFAULTS,
    hits_file: Path | None = None,
    *,
    suggest: bool = True,
) -> Result:
    """Judge hits that have been read. Their stream must still be open, for the evidence.

    With no hits, the notes say why and, with `suggest`, what would match.
    """
    if model.paper:
        hit_set = replace(hit_set, most_hits_apart=math.inf)
    parameters = parameters_of(model, hit_set)
    detection = judge(hit_set, parameters) if hit_set.count else None
    if hits_file:
        write_hits(hits_file, detection)
    if detection is None:
        empty = _without_findings(hit_set, _settled(parameters))
        causes = why_no_hits(hit_set.stream, hit_set.query, suggest=suggest)
        return structs.replace(empty, notes=(*causes, *empty.notes))
    result = _with_findings(_without_findings(hit_set, detection.parameters), detection)
    if parameters.baseline is Baseline.RHYTHM and result.parameters.baseline is Baseline.UNIFORM:
        note = "The span is too short, or the times too coarse, for a rhythm: wall time was used."
        return structs.replace(result, notes=(*result.notes, note))
    return result


def _settled(parameters: Parameters) -> Parameters:
    """With no hits, nothing speaks against the first choices."""
    return structs.replace(
        parameters,
        baseline=Baseline.VOLUME if parameters.baseline is Baseline.AUTO else parameters.baseline,
        copies=Copies.ONCE if parameters.copies is Copies.AUTO else parameters.copies,
    )


def _without_findings(hit_set: HitSet, parameters: Parameters) -> Result:
    stream, query = hit_set.stream, hit_set.query
    layout = stream.snapshot.layout
    notes = stream.notes
    if undated := stream.snapshot.count_undated(query):
        notes += (f"Hits with no {layout.time_field} were left out: {undated:,}.",)
    if hit_set.count < 2:
        notes += ("There is too little data: a burst takes several hits.",)
    return Result(
        query=query.text,
        index=stream.search.index,
        hits=hit_set.count,
        complete=layout.complete,
        start=from_ms(stream.span.start_ms),
        end=from_ms(stream.span.end_ms - 1),
        parameters=parameters,
        bursts=(),
        notes=notes,
        resolution=hit_set.granularity.resolution,
        timezone=stream.search.timezone,
        match=query.match,
        syntax=query.syntax,
        filters=stream.search.filters,
        time_field=layout.time_field,
        text_fields=layout.text_fields,
        language=layout.analyzer.language if layout.stemmed else None,
    )


def _with_findings(result: Result, detection: Detection) -> Result:
    alpha = detection.parameters.alpha
    real = [
        interval
        for interval in detection.intervals
        if interval.p_value <= min(alpha, DEFAULT_ALPHA)
    ]
    background = Background(detection.decoder.clock, [interval.period for interval in real])
    missing = {interval: detection.missing_words(interval) for interval in detection.intervals}
    # A burst of some words is no evidence for the query as a whole.
    intervals = [interval for interval in missing if not missing[interval]]
    intervals += [
        replace(interval, p_value=1.0, score=0.0) for interval in missing if missing[interval]
    ]
    passed = [interval for interval in intervals if interval.p_value <= alpha]

    bursts = []
    for interval in passed:
        bursts.append(parent := burst_of(detection, interval, background))
        for flare in detection.selector.flares(interval, min(alpha, _FLARE_ALPHA)):
            bursts.append(burst_of(detection, flare, background, parent.id))
    notes = result.notes
    best_score = max((interval.score for interval in passed), default=0)
    if partial := [
        missing[interval] for interval in real if missing[interval] and interval.score > best_score
    ]:
        words = " and ".join(map(repr, partial[0]))
        notes += (f"Part of the query bursts without {words}. Search for that part to see it.",)
    if len(detection.intervals) == MOST_BURSTS:
        notes += (f"Only the best {MOST_BURSTS} bursts are listed. Narrow the span to see more.",)
    points, bucket_s = activation_of(detection, background)
    return structs.replace(
        result,
        bursts=tuple(sorted(bursts, key=lambda burst: -burst.score)),
        strongest=burst_of(detection, intervals[0], background)
        if intervals and not passed
        else None,
        activation=points,
        bucket_s=bucket_s,
        notes=notes,
    )
