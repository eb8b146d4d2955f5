"""One query, from its hits to a result. All fetching happens here, between calls of the model."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from msgspec import structs

from burstline.detection.coverage import missing_words
from burstline.detection.duplicates import copies_in_bursts, is_log, places_of_copies
from burstline.detection.evidence import burst_with_evidence
from burstline.detection.hit_rows import hit_rows
from burstline.detection.hit_set import HitSet
from burstline.detection.no_hits import why_no_hits
from burstline.domain.options import DEFAULT_ALPHA, Baseline, Copies, ModelOptions, Parameters
from burstline.domain.results import Result
from burstline.model.activation import activation_of
from burstline.model.background import Background
from burstline.model.baseline import is_most_of_index
from burstline.model.detector import MOST_BURSTS, Detection, detect_bursts, refine_edges
from burstline.model.parameters import parameters_of
from burstline_indexer.core.json import Json

_DEFAULTS = ModelOptions()
_FLARE_ALPHA = 0.001

TakeHits = Callable[[Iterable[Json]], None]


def result_of(
    hit_set: HitSet,
    model: ModelOptions = _DEFAULTS,
    take_hits: TakeHits | None = None,
    *,
    suggest: bool = True,
) -> Result:
    """Run the detector on hits that have been read. Their stream must still be open.

    `take_hits` is given every hit with its state. With no hits, the notes say why and, with
    `suggest`, what would match.
    """
    if model.paper:
        hit_set = replace(hit_set, hits=replace(hit_set.hits, most_hits_apart=math.inf))
    parameters = parameters_of(model, hit_set.hits)
    detection = detection_of(hit_set, parameters) if hit_set.hits.count else None
    if take_hits:
        take_hits(hit_rows(hit_set, detection) if detection else ())
    if detection is None:
        empty = _without_bursts(hit_set, _without_auto(parameters))
        causes = why_no_hits(hit_set.stream, hit_set.query, suggest=suggest)
        return structs.replace(empty, notes=(*causes, *empty.notes))
    result = _with_bursts(_without_bursts(hit_set, detection.parameters), hit_set, detection)
    if parameters.baseline is Baseline.RHYTHM and result.parameters.baseline is Baseline.UNIFORM:
        return result.noting(
            "The span is too short, or the times too coarse, for a rhythm: wall time was used."
        )
    return result


def detection_of(hit_set: HitSet, parameters: Parameters) -> Detection:
    """Fetch the volume and find near-duplicates, as the parameters ask, and run the detector."""
    hits, stream = hit_set.hits, hit_set.stream
    by_volume = parameters.baseline is Baseline.VOLUME or (
        parameters.baseline is Baseline.AUTO
        and not is_most_of_index(hits, stream.size, len(hit_set.query.conditions))
    )
    volume = stream.volume if by_volume else None
    if parameters.copies is Copies.AUTO:
        copies = Copies.ALL if is_log(hit_set) else Copies.ONCE
        parameters = replace(parameters, copies=copies)

    def without(copies: set[int]) -> Detection:
        left_out = sorted(copies)
        found = detect_bursts(hits, parameters, volume=volume, zone=stream.zone, left_out=left_out)
        edges_ms = found.coarse_edges_ms
        return refine_edges(found, hit_set.finer_around(edges_ms) if edges_ms else None)

    if parameters.copies is Copies.ALL:
        return without(set())
    known = places_of_copies(hit_set, hit_set.best_documents)
    detection = without(known)
    further = copies_in_bursts(hit_set, detection)
    return without(known | further) if further else detection


def _without_auto(parameters: Parameters) -> Parameters:
    """With no hits to decide by, `auto` stands for its usual choice."""
    return replace(
        parameters,
        baseline=Baseline.VOLUME if parameters.baseline is Baseline.AUTO else parameters.baseline,
        copies=Copies.ONCE if parameters.copies is Copies.AUTO else parameters.copies,
    )


def _without_bursts(hit_set: HitSet, parameters: Parameters) -> Result:
    stream, query = hit_set.stream, hit_set.query
    layout = stream.snapshot.layout
    notes = stream.notes
    if undated := stream.snapshot.count_undated(query):
        notes += (f"Hits with no {layout.time_field} were left out: {undated:,}.",)
    if hit_set.hits.count < 2:
        notes += ("There is too little data: a burst takes several hits.",)
    return Result(
        **stream.result_fields(),
        query=query.text,
        hits=hit_set.hits.count,
        parameters=parameters,
        bursts=(),
        notes=notes,
        resolution=hit_set.hits.granularity.resolution,
        match=query.match,
        syntax=query.syntax,
        language=layout.analyzer.language if layout.stemmed else None,
    )


def _with_bursts(result: Result, hit_set: HitSet, detection: Detection) -> Result:
    alpha, stream = detection.parameters.alpha, hit_set.stream
    strict_alpha = min(alpha, DEFAULT_ALPHA)
    significant = [each for each in detection.intervals if each.p_value <= strict_alpha]
    background = Background(detection.decoder.clock, [each.period for each in significant])
    missing = {each: missing_words(hit_set, detection, each) for each in detection.intervals}
    # A burst of some words is no evidence for the query as a whole.
    intervals = [each for each in missing if not missing[each]]
    intervals += [replace(each, p_value=1.0, score=0.0) for each in missing if missing[each]]
    passed = [interval for interval in intervals if interval.p_value <= alpha]

    burst_of = partial(burst_with_evidence, hit_set, detection)
    bursts = []
    for interval in passed:
        bursts.append(parent := burst_of(interval, background))
        for flare in detection.selector.flares(interval, min(alpha, _FLARE_ALPHA)):
            bursts.append(burst_of(flare, background, parent.id))
    notes = result.notes
    best_score = max((interval.score for interval in passed), default=0)
    if lacking := [each for each in significant if missing[each] and each.score > best_score]:
        words = " and ".join(map(repr, missing[lacking[0]]))
        notes += (f"Part of the query bursts without {words}. Search for that part to see it.",)
    if len(detection.intervals) == MOST_BURSTS:
        notes += (f"Only the best {MOST_BURSTS} bursts are listed. Narrow the span to see more.",)
    points, bucket_s = activation_of(detection, background, stream.span, stream.zone)
    return structs.replace(
        result,
        bursts=tuple(sorted(bursts, key=lambda burst: -burst.score)),
        strongest=burst_of(intervals[0], background) if intervals and not passed else None,
        activation=points,
        bucket_s=bucket_s,
        notes=notes,
    )
