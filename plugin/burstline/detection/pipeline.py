"""One query, from its hits to a result. All fetching happens here, between calls of the model."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

from msgspec import structs

from burstline.detection.coverage import missing_words
from burstline.detection.drops import drops_of
from burstline.detection.duplicates import copies_in_bursts, is_log, places_of_copies
from burstline.detection.evidence import with_evidence
from burstline.detection.hit_rows import hit_rows
from burstline.detection.hit_set import HitSet
from burstline.detection.no_hits import why_no_hits
from burstline.detection.stream import Stream
from burstline.domain.options import Baseline, Copies, ModelOptions, Parameters
from burstline.domain.results import Burst, Result
from burstline.model.answer import CurveSource, Namer, answered, bursts_of, unanswered
from burstline.model.detector import Detection, detect_bursts, refine_edges
from burstline.model.drops import periods_of
from burstline.model.parameters import parameters_of
from burstline.model.placing import Interval
from burstline.model.usual import usual_of
from burstline.model.volume import is_most_of_index
from burstline.query.filters import as_spelt
from burstline.query.parse import Query
from burstline_indexer.core.json import Json

_DEFAULTS = ModelOptions()

TakeHits = Callable[[Iterable[Json]], None]
AddEvidence = Callable[[Burst, HitSet, Detection, Interval], Burst]


class Analysis(NamedTuple):
    """A result, and what it takes to draw its curve on other buckets."""

    result: Result
    hit_set: HitSet
    curve: CurveSource | None  # None with no hits.

    @property
    def detection(self) -> Detection | None:
        """None unless all of the hits were decoded together."""
        source = self.curve.source if self.curve else None
        return source if isinstance(source, Detection) else None


def result_of(hit_set: HitSet, model: ModelOptions = _DEFAULTS) -> Result:
    return analyse(hit_set, model).result


def analyse(
    hit_set: HitSet,
    model: ModelOptions,
    take_hits: TakeHits | None = None,
    *,
    suggest: bool = True,
    add_evidence: AddEvidence = with_evidence,
) -> Analysis:
    """Run the detector on hits that have been read. Their stream must still be open.

    `take_hits` is given every hit with its state. With no hits, the notes say why. `suggest` is for
    a person: it adds what would match or, with no burst, the likeliest period.
    """
    if model.paper:
        hit_set = replace(hit_set, hits=replace(hit_set.hits, most_hits_apart=math.inf))
    stream = hit_set.stream
    parameters = parameters_of(replace(model, relevance=hit_set.relevance), hit_set.hits)
    is_decoded = hit_set.count and (model.direction.rises or take_hits)
    detection = detection_of(hit_set, parameters) if is_decoded else None
    if take_hits:
        take_hits(hit_rows(hit_set, detection) if detection else ())
    hits, namer = hit_set.hits, Namer(hit_set.query.canonical, stream.scope.index)
    drops = drops_of(hit_set, parameters) if model.direction.falls else []
    found = [namer.drop(drop, hits.granularity) for drop in drops]
    if detection and model.direction.rises:
        if suggest or any(it.p_value <= parameters.alpha for it in detection.intervals):
            found += evidenced_bursts(hit_set, detection, namer, add_evidence)
        curve = CurveSource(hits, detection)
    elif hit_set.count or drops:
        parameters = replace(parameters, copies=Copies.ALL)
        rhythm = parameters.baseline, stream.zone, stream.settings
        curve = CurveSource(hits, usual_of(hits, *rhythm, periods_of(drops)))
    else:
        result = without_bursts(hit_set, parameters)
        causes = why_no_hits(stream, hit_set.query, suggest=suggest)
        result = structs.replace(unanswered(result), notes=(*causes, *result.notes))
        return Analysis(result, hit_set, None)
    return Analysis(answered(without_bursts(hit_set, parameters), found, curve), hit_set, curve)


def evidenced_bursts(
    hit_set: HitSet, detection: Detection, namer: Namer, add_evidence: AddEvidence = with_evidence
) -> list[Burst]:
    return bursts_of(
        detection,
        hit_set.stream.present_ms,
        namer,
        missing=lambda interval: missing_words(hit_set, detection, interval),
        explained=lambda burst, interval: add_evidence(burst, hit_set, detection, interval),
    )


def settled_copies(hit_set: HitSet, parameters: Parameters) -> Parameters:
    if parameters.copies is not Copies.AUTO:
        return parameters
    return replace(parameters, copies=Copies.ALL if is_log(hit_set) else Copies.ONCE)


def detection_of(hit_set: HitSet, parameters: Parameters) -> Detection:
    """Fetch the volume and find near-duplicates, as the parameters ask, and run the detector."""
    hits, stream = hit_set.hits, hit_set.stream
    by_volume = parameters.baseline is Baseline.VOLUME or (
        parameters.baseline is Baseline.AUTO
        and not hit_set.query.is_everything
        and not is_most_of_index(hits, sum(part.size for part in stream.parts), stream.settings)
    )
    volume = stream.volume_over(hits.granularity, hits.span) if by_volume else None
    parameters = settled_copies(hit_set, parameters)

    def without(copies: set[int]) -> Detection:
        found = detect_bursts(
            hits,
            parameters,
            volume=volume,
            zone=stream.zone,
            left_out=sorted(copies),
            settings=stream.settings,
        )
        edges_ms = found.coarse_edges_ms
        return refine_edges(found, hit_set.finer_around(edges_ms)) if edges_ms else found

    if parameters.copies is Copies.ALL:
        return without(set())
    known = places_of_copies(hit_set, hit_set.best_documents)
    detection = without(known)
    further = copies_in_bursts(hit_set, detection)
    return without(known | further) if further else detection


def without_bursts(hit_set: HitSet, parameters: Parameters) -> Result:
    stream, query = hit_set.stream, hit_set.query
    layout = stream.snapshot.layout
    notes = (*query.notes, *stream.notes)
    if undated := stream.snapshot.count_undated(query):
        notes += (f"Hits with no {layout.time_field} were left out: {undated:,}.",)
    if hit_set.count < 2 and not (parameters.direction.falls and hit_set.hits.count > 1):
        notes += ("There is too little data: a burst takes several hits.",)
    return Result(
        **stream.result_fields(),
        query=query.text,
        hits=hit_set.count,
        parameters=parameters,
        bursts=(),
        notes=notes,
        resolution=hit_set.hits.granularity.resolution,
        match=query.match,
        syntax=query.syntax,
        tested_fields=_tested_fields(stream, query),
        language=layout.analyzer.language if layout.stemmed else None,
    )


def _tested_fields(stream: Stream, query: Query) -> tuple[str, ...]:
    typed = [each[0] for each in stream.scope.filters]
    typed += [part.field for part in query.conditions if part.field and not query.is_native]
    return tuple(dict.fromkeys(as_spelt(field, stream.snapshot.field_names) for field in typed))
