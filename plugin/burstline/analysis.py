"""One query, from its hits to a result."""

import math
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from msgspec import structs

from burstline.description import activation_of, burst_of
from burstline.engines.base import Engine, Query
from burstline.fetching import read_hits
from burstline.hits_file import write_hits
from burstline.judgement import MOST_BURSTS, Judgement, judge
from burstline.model.background import Background
from burstline.model.stories import USUAL_ALPHA
from burstline.no_hits import why_no_hits
from burstline.options import Baseline, Copies, ModelOptions, Search
from burstline.reading import Reading
from burstline.result import Parameters, Result
from burstline.settings import parameters_of
from burstline.stream import open_stream
from burstline.times import from_ms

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
    reading: Reading,
    model: ModelOptions = _DEFAULTS,
    hits_file: Path | None = None,
    *,
    suggest: bool = True,
) -> Result:
    """Judge hits that have been read. Their stream must still be open, for the evidence.

    With no hits, the notes say why and, with `suggest`, what would match.
    """
    if model.paper:
        reading = replace(reading, most_hits_apart=math.inf)
    parameters = parameters_of(model, reading)
    judgement = judge(reading, parameters) if reading.count else None
    if hits_file:
        write_hits(hits_file, judgement)
    if judgement is None:
        empty = _without_findings(reading, _settled(parameters))
        causes = why_no_hits(reading.stream, reading.query, suggest=suggest)
        return structs.replace(empty, notes=(*causes, *empty.notes))
    result = _with_findings(_without_findings(reading, judgement.parameters), judgement)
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


def _without_findings(reading: Reading, parameters: Parameters) -> Result:
    stream, query = reading.stream, reading.query
    layout = stream.snapshot.layout
    notes = stream.notes
    if undated := stream.snapshot.count_undated(query):
        notes += (f"Hits with no {layout.time_field} were left out: {undated:,}.",)
    if reading.count < 2:
        notes += ("There is too little data: a burst takes several hits.",)
    return Result(
        query=query.text,
        index=stream.search.index,
        hits=reading.count,
        complete=layout.complete,
        start=from_ms(stream.span.start_ms),
        end=from_ms(stream.span.end_ms - 1),
        parameters=parameters,
        bursts=(),
        notes=notes,
        resolution=reading.grain.resolution,
        timezone=stream.search.timezone,
        match=query.match,
        syntax=query.syntax,
        filters=stream.search.filters,
        time_field=layout.time_field,
        text_fields=layout.text_fields,
        language=layout.analyzer.language if layout.stemmed else None,
    )


def _with_findings(result: Result, judgement: Judgement) -> Result:
    alpha = judgement.parameters.alpha
    real = [story for story in judgement.stories if story.p_value <= min(alpha, USUAL_ALPHA)]
    background = Background(judgement.decoder.clock, [story.period for story in real])
    missing = {story: judgement.missing_words(story) for story in judgement.stories}
    # A burst of some words is no evidence for the query as a whole.
    stories = [story for story in missing if not missing[story]]
    stories += [replace(story, p_value=1.0, score=0.0) for story in missing if missing[story]]
    passed = [story for story in stories if story.p_value <= alpha]

    bursts = []
    for story in passed:
        bursts.append(parent := burst_of(judgement, story, background))
        for flare in judgement.contest.flares(story, min(alpha, _FLARE_ALPHA)):
            bursts.append(burst_of(judgement, flare, background, parent.id))
    notes = result.notes
    best_score = max((story.score for story in passed), default=0)
    if partial := [missing[story] for story in real if missing[story] and story.score > best_score]:
        words = " and ".join(map(repr, partial[0]))
        notes += (f"Part of the query bursts without {words}. Search for that part to see it.",)
    if len(judgement.stories) == MOST_BURSTS:
        notes += (f"Only the best {MOST_BURSTS} bursts are listed. Narrow the span to see more.",)
    points, bucket_s = activation_of(judgement, background)
    return structs.replace(
        result,
        bursts=tuple(sorted(bursts, key=lambda burst: -burst.score)),
        strongest=burst_of(judgement, stories[0], background) if stories and not passed else None,
        activation=points,
        bucket_s=bucket_s,
        notes=notes,
    )
