"""Finds the stories of a stream: each draft goes through the ordinary detection, best first."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from msgspec import structs

from burstline.detection.fetching import read_hits
from burstline.detection.no_hits import why_no_hits
from burstline.detection.pipeline import result_of
from burstline.detection.stream import Stream, open_stream
from burstline.discovery.candidates import CandidateBuilder, StoryCandidate
from burstline.discovery.queue import CandidateQueue
from burstline.discovery.records import Discovery, Story
from burstline.discovery.repeats import StoryList
from burstline.discovery.seeds import MultipleTests, find_seeds
from burstline.discovery.term_table import read_terms
from burstline.domain.commands import DiscoverOptions
from burstline.domain.options import Copies, ModelOptions, Scope
from burstline.domain.results import Burst, Result
from burstline.engines.base import Engine
from burstline.model.grid import granularity_of
from burstline.model.measures import rounded
from burstline.query.parse import EVERYTHING, Query
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.progress import progress
from burstline_indexer.core.times import from_ms

# These bound the work where thousands of terms burst and few of them make a story.
_DRAFTS_PER_STORY, _SPARE_DRAFTS = 4, 400
_TESTS_PER_STORY, _SPARE_TESTS = 2, 30
_COPIES_IN_PROSE = 0.2
_SAMPLED = (
    "Terms were counted in a sample of the documents, so small stories may be missing. "
    "Narrow the search with --from, --to or --filter to see them."
)


def discover_stories(
    engine: Engine, scope: Scope, options: DiscoverOptions
) -> tuple[Discovery, list[Result]]:
    """The best `top` stories and, for each, the detection of its query."""
    top, alpha = options.top, options.alpha
    model = ModelOptions(alpha=alpha)
    with open_stream(engine, scope) as stream:
        nothing = _without_stories(stream, alpha)
        if not stream.size:
            notes = (*why_no_hits(stream, EVERYTHING), *nothing.notes)
            return structs.replace(nothing, notes=notes), []
        source = stream.snapshot.terms
        _check_text(stream)
        table = read_terms(stream, source)
        seeds, tried = find_seeds(table, alpha)
        builder = CandidateBuilder(
            stream, source, table, alpha / tried.least_factor if alpha < 1 else 1
        )
        if builder.profile.copies < _COPIES_IN_PROSE:  # This halves the time of each detection.
            model = replace(model, copies=Copies.ONCE)
        queue = CandidateQueue(seeds, builder, _SPARE_DRAFTS + _DRAFTS_PER_STORY * top)
        tested = _tested(queue, builder, stream, model, tried)
        found = []
        with progress("Testing stories", top) as advance:
            for pair in filter(None, islice(tested, _SPARE_TESTS + _TESTS_PER_STORY * top)):
                found.append(pair)
                advance(1)
                if len(found) == top:
                    break
    discovery = structs.replace(
        nothing,
        terms_tried=len(table.terms),
        p_factor=round(tried.least_factor, 2),
        more=bool(queue),
        bursts=tuple(story for story, _ in found),
        notes=nothing.notes + (_SAMPLED,) * table.sampled,
    )
    return discovery, [result for _, result in found]


def _tested(
    queue: CandidateQueue,
    builder: CandidateBuilder,
    stream: Stream,
    model: ModelOptions,
    tried: MultipleTests,
) -> Iterator[tuple[Story, Result] | None]:
    """One item for each detection that was run: its story, or None if it gave none."""
    listing = StoryList(stream.snapshot, builder.texts)
    queries = set()
    for sketch in queue:
        seed_p = min(sketch.seed.p_value * tried.factor(rank=len(listing) + 1), 1)
        if seed_p > (model.alpha or 1) or listing.holds(sketch):
            continue
        candidate = builder.filled_out(sketch)
        if (words := frozenset(candidate.query.split())) in queries:
            continue
        queries.add(words)
        result = _detected(stream, candidate.query, model)
        story = _story(candidate, result, seed_p, tried.least_factor)
        if story:
            best = stream.snapshot.documents(EVERYTHING, [item.id for item in story.documents])
            span, headline_id = story.span, story.documents[0].id
            if not listing.retells(candidate, span, best, headline_id):
                listing.add(candidate, span, story.hits * builder.counted_share, headline_id)
                yield story, result
                continue
        yield None


def _detected(stream: Stream, query: str, model: ModelOptions) -> Result:
    # A story has terms of its own, so a sample of the hits serves only to tell prose from logs.
    takes_sample = model.copies is not Copies.ONCE
    hit_set = replace(read_hits(stream, Query(query), model), takes_sample=takes_sample)
    return result_of(hit_set, model)


def _story(candidate: StoryCandidate, result: Result, seed_p: float, factor: float) -> Story | None:
    """The burst with most of the draft's documents, if it and the seed both pass.

    The query's words were chosen to suit that time, so its own p-value would flatter it.
    """

    def held(burst: Burst) -> int:
        return sum(burst.span.holds(document.time_ms) for document in candidate.documents)

    for burst in sorted(result.bursts, key=held, reverse=True):
        p_value = min(max(burst.p_value * factor, seed_p), 1)
        in_time = burst.parent is None and burst.span.overlaps(candidate.span)
        if in_time and p_value <= result.parameters.alpha:
            own: dict[str, Any] = {
                "query": candidate.query,
                "terms": tuple(word.text for word in candidate.words),
                "score": rounded(candidate.score),
                "p_value": rounded(p_value),
            }
            return Story(**structs.asdict(burst) | own)
    return None


def _check_text(stream: Stream) -> None:
    if not any(document.title or document.text for document in stream.sample):
        fields = " or ".join(stream.snapshot.layout.text_fields)
        raise UsageError(
            f"The documents have no stored text in {fields}, so their words cannot be read.",
            hint="Name another `text_fields`. Without `_source`, only `burstline detect` works.",
        )


def _without_stories(stream: Stream, alpha: float) -> Discovery:
    scope = stream.scope
    return Discovery(
        index=scope.index,
        documents=stream.size,
        complete=stream.snapshot.layout.complete,
        start=from_ms(stream.span.start_ms),
        end=from_ms(stream.span.end_ms - 1),
        alpha=alpha,
        terms_tried=0,
        p_factor=1.0,
        more=False,
        bursts=(),
        notes=stream.notes,
        resolution=granularity_of(stream.outermost_ms).resolution,
        timezone=scope.timezone,
        filters=scope.filters,
        time_field=stream.snapshot.layout.time_field,
        text_fields=stream.snapshot.layout.text_fields,
    )
