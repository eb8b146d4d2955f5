"""One query, from its hits to a result."""

from dataclasses import replace
from datetime import datetime
from pathlib import Path

from msgspec import structs

from burstline.description import activation_of, burst_of
from burstline.engines.base import Engine, Query
from burstline.fetching import read_hits
from burstline.hits_file import write_hits
from burstline.judgement import MOST_BURSTS, Judgement, judge
from burstline.model.significance import p_value
from burstline.model.stories import Background, find_flares
from burstline.options import Baseline, Copies, ModelOptions, Search
from burstline.reading import Reading
from burstline.result import Parameters, Result
from burstline.settings import parameters_of
from burstline.stream import open_stream
from burstline.times import DAY_MS, from_ms

_DEFAULTS = ModelOptions()
_FLARE_ALPHA = 0.001


def analyse(
    engine: Engine,
    search: Search,
    model: ModelOptions = _DEFAULTS,
    *,
    now: datetime | None = None,
    hits_file: Path | None = None,
) -> Result:
    query = Query(search.query, search.match, search.syntax)
    with open_stream(engine, search, now) as stream:
        return result_of(read_hits(stream, query, model), model, hits_file)


def result_of(
    reading: Reading, model: ModelOptions = _DEFAULTS, hits_file: Path | None = None
) -> Result:
    """Judge hits that have been read. Their stream must still be open, for the evidence."""
    start_ms, end_ms = reading.span
    parameters = parameters_of(model, reading.count, (end_ms - start_ms) / DAY_MS, reading.fetch)
    judgement = judge(reading, parameters) if reading.count else None
    if hits_file:
        write_hits(hits_file, judgement)
    if judgement is None:
        return _without_findings(reading, _settled(parameters))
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
    if reading.count < 3:
        notes += ("There is too little data: a burst takes at least 3 hits.",)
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
    )


def _with_findings(result: Result, judgement: Judgement) -> Result:
    rungs, clock, alpha = judgement.rungs, judgement.decoder.clock, judgement.parameters.alpha
    notes = result.notes
    stories = []
    lacking: list[str] = []
    for story in judgement.stories:
        if not judgement.parameters.paper and (missing := judgement.missing_words(story)):
            if p_value(story.surprise) <= min(alpha, 0.05):
                lacking = lacking or missing
            story = replace(story, surprise=-1000.0, score=0.0)
        stories.append(story)
    stories.sort(key=lambda story: -story.score)
    passed = [story for story in stories if p_value(story.surprise) <= alpha]
    if lacking and not passed:
        words = ", ".join(map(repr, lacking))
        notes += (
            f"Only part of the query bursts, with too few hits that also hold {words}. Search for fewer words to see that.",
        )
    if len(judgement.stories) == MOST_BURSTS:
        notes += (f"Only the best {MOST_BURSTS} bursts are listed. Narrow the span to see more.",)
    real = [
        story.period for story in judgement.stories if p_value(story.surprise) <= min(alpha, 0.05)
    ]
    background = Background(rungs, clock, real)
    bursts = []
    for story in passed:
        bursts.append(parent := burst_of(judgement, story, background))
        flares = find_flares(
            rungs, clock, judgement.candidates, story, _FLARE_ALPHA * min(alpha / 0.05, 1)
        )
        bursts += [
            burst_of(
                judgement,
                replace(flare, score=min(flare.score, story.score)),
                background,
                parent.id,
            )
            for flare in flares
        ]
    points, bucket_s = activation_of(judgement, background)
    return structs.replace(
        result,
        bursts=tuple(sorted(bursts, key=lambda burst: -burst.score)),
        strongest=burst_of(judgement, stories[0], background) if stories and not passed else None,
        activation=points,
        bucket_s=bucket_s,
        notes=notes,
    )
