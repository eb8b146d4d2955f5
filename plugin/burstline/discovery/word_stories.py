"""The stories of articles or posts: each candidate goes through ordinary detection, best first."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from msgspec import structs

from burstline.detection.evidence import with_documents
from burstline.detection.fetching import read_hits
from burstline.detection.hit_set import HitSet
from burstline.detection.pipeline import analyse
from burstline.detection.stream import Stream
from burstline.discovery.candidates import CandidateBuilder, StoryCandidate
from burstline.discovery.queue import CandidateQueue
from burstline.discovery.records import Findings, Story
from burstline.discovery.repeats import StoryList
from burstline.discovery.seeds import MultipleTests, find_seeds
from burstline.discovery.settings import StorySettings
from burstline.discovery.term_table import read_terms
from burstline.domain.commands import DiscoverOptions
from burstline.domain.options import Copies, ModelOptions
from burstline.domain.results import Burst, Result
from burstline.model.detector import Detection
from burstline.model.measures import rounded
from burstline.model.placing import Interval
from burstline.query.parse import EVERYTHING, Query
from burstline_indexer.core.progress import progress

# These bound the work where thousands of terms burst and few of them make a story.
_CANDIDATES_PER_STORY, _SPARE_CANDIDATES = 4, 400
_TESTS_PER_STORY, _SPARE_TESTS = 2, 30
_SAMPLED = (
    "Terms were counted in a sample of the documents, so small stories may be missing. "
    "Narrow the search with --from, --to or --filter to see them."
)


def word_stories(
    stream: Stream, options: DiscoverOptions, after_ms: int, settings: StorySettings
) -> Findings:
    top, alpha = options.top, options.alpha
    table = read_terms(stream, settings)
    with progress("Screening terms", None):
        seeds, tried = find_seeds(table, alpha, settings, stream.settings)
    seeds = [seed for seed in seeds if table.span(seed.window).end_ms > after_ms]
    largest_p = alpha / tried.least_factor if alpha < 1 else 1
    builder = CandidateBuilder(stream, table, largest_p, settings)
    queue = CandidateQueue(seeds, builder, _SPARE_CANDIDATES + _CANDIDATES_PER_STORY * top)
    tested = _tested(queue, builder, ModelOptions(alpha=alpha, copies=Copies.ONCE), tried)
    found = []
    with progress("Testing stories", top) as advance:
        for pair in filter(None, islice(tested, _SPARE_TESTS + _TESTS_PER_STORY * top)):
            if pair[0].span.end_ms > after_ms:
                found.append(pair)
                advance(1)
            if len(found) == top:
                break
    notes = (_SAMPLED,) * table.sampled
    return Findings(found, len(table.terms), tried.least_factor, bool(queue), notes)


def _tested(
    queue: CandidateQueue, builder: CandidateBuilder, model: ModelOptions, tried: MultipleTests
) -> Iterator[tuple[Story, Result] | None]:
    """One item for each detection that was run: its story, or None if it gave none."""
    stream = builder.stream
    stories = StoryList(stream.snapshot, builder.texts, builder.settings)
    queries = set()
    for queued in queue:
        seed_p = min(queued.seed.p_value * tried.factor(rank=len(stories) + 1), 1)
        if seed_p > (model.alpha or 1) or stories.absorb(queued) or stories.covers(queued):
            continue
        candidate = builder.with_typical_words(queued)
        if (words := frozenset(candidate.query.split())) in queries:
            continue
        queries.add(words)
        result = _detected(stream, candidate, model)
        story = _story(candidate, result, seed_p, tried.least_factor)
        if story and not stories.covers(_as_detected(stream, candidate, story)):
            stories.add(candidate, story.span, story.documents[0].id)
            yield story, result
        else:
            yield None


def _detected(stream: Stream, candidate: StoryCandidate, model: ModelOptions) -> Result:
    """Only a burst that could be the story gets evidence, and no terms: a story has its own."""

    def evidenced(burst: Burst, hit_set: HitSet, detection: Detection, interval: Interval) -> Burst:
        if not _is_in_time(burst, candidate):
            return burst
        return with_documents(burst, hit_set, detection, interval)

    hit_set = read_hits(stream, Query(candidate.query), model)
    return analyse(hit_set, model, add_evidence=evidenced).result


def _is_in_time(burst: Burst, candidate: StoryCandidate) -> bool:
    return burst.parent is None and burst.span.overlaps(candidate.span)


def _as_detected(stream: Stream, candidate: StoryCandidate, story: Story) -> StoryCandidate:
    """The candidate with the period and the best documents of its burst."""
    ids = [document.id for document in story.documents]
    best = sorted(stream.snapshot.documents(EVERYTHING, ids), key=lambda hit: ids.index(hit.id))
    return replace(candidate, span=story.span, documents=best)


def _story(candidate: StoryCandidate, result: Result, seed_p: float, factor: float) -> Story | None:
    """The burst with most of the candidate's documents, if it and the seed are both significant.

    The query was chosen to fit that period, so its own p-value alone would be biased low.
    """

    def held(burst: Burst) -> int:
        return sum(burst.span.holds(document.time_ms) for document in candidate.documents)

    for burst in sorted(result.bursts, key=held, reverse=True):
        p_value = min(max(burst.p_value * factor, seed_p), 1)
        if _is_in_time(burst, candidate) and p_value <= result.parameters.alpha:
            return structs.replace(
                Story(**structs.asdict(burst), query=candidate.query),
                terms=tuple(word.text for word in candidate.words),
                score=rounded(candidate.score),
                p_value=rounded(p_value),
            )
    return None
