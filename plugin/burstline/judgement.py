"""Finds a reading's stories under one set of parameters."""

from dataclasses import dataclass, replace
from functools import cached_property

from msgspec import structs

from burstline.baseline import choose_clock
from burstline.copies import places_of_copies, repeats_are_routine
from burstline.model.arrays import Ints
from burstline.model.candidates import Decoder, candidates_of
from burstline.model.cells import Observations
from burstline.model.edges import sharpened
from burstline.model.kernels import expect_steps
from burstline.model.ladder import Rung
from burstline.model.stories import Contest, Story
from burstline.options import Copies, Method
from burstline.reading import Reading
from burstline.result import Parameters
from burstline.times import DAY_MS
from burstline.whole_query import missing_words

MOST_BURSTS = 200
MOST_UNTESTED = 25
_STEPS_PER_CELL = 12
_MISLEADING_SHARE = 0.2


@dataclass(frozen=True)
class Judgement:
    reading: Reading
    parameters: Parameters
    decoder: Decoder
    left_out: list[int]  # The places of copies in `reading.exact`.
    rungs: list[Rung]
    contest: Contest
    stories: list[Story]  # Best first. If none is significant, the best is here all the same.

    @cached_property
    def path(self) -> tuple[Observations, Ints]:
        """The observations of all hits, and their states."""
        seen = self.decoder.observe(self.rungs[-1].cells)
        return seen, self.decoder.states(self.rungs[-1].cells, seen)

    @cached_property
    def unweighted_rungs(self) -> list[Rung]:
        """Rungs in which every hit counts as one."""
        if self.parameters.method is Method.WEIGHTED:
            return self.reading.ladder(Method.CORRECTED, self.left_out)
        return self.rungs

    def missing_words(self, story: Story) -> list[str]:
        if self.parameters.paper:
            return []
        hits = self.rungs[story.rung].cells.within(*story.period).hits.sum()
        return missing_words(self.reading, story.period, hits)


def judge(reading: Reading, parameters: Parameters) -> Judgement:
    """Settle the baseline and the copies. The reading must hold a hit."""
    expect_steps(_STEPS_PER_CELL * max(len(reading.cells), len(reading.exact.scores)))
    baseline, clock = choose_clock(reading, parameters.baseline)
    copies = parameters.copies
    if copies is Copies.AUTO:
        copies = Copies.ALL if repeats_are_routine(reading) else Copies.ONCE
    parameters = structs.replace(parameters, baseline=baseline, copies=copies)
    alpha = parameters.alpha
    delta_per_ms = parameters.delta / DAY_MS
    decoder = Decoder(parameters.beta, parameters.gamma, delta_per_ms, clock, not parameters.paper)

    def without(left_out: list[int]) -> Judgement:
        rungs = reading.ladder(parameters.method, left_out)
        contest = Contest(rungs, clock, candidates_of(rungs, decoder))
        stories = contest.stories(alpha, MOST_BURSTS if alpha < 1 else MOST_UNTESTED)
        return _with_sharp_edges(
            Judgement(reading, parameters, decoder, left_out, rungs, contest, stories)
        )

    if copies is Copies.ALL:
        return without([])
    left_out = places_of_copies(reading, reading.best_documents)
    judgement = without(sorted(left_out))
    misleading = _misleading_copies(judgement)
    return without(sorted(left_out | misleading)) if misleading else judgement


def _misleading_copies(judgement: Judgement) -> set[int]:
    """A weakly matching story can be re-sent too. Its text is seen once it looks like a burst."""
    reading, known = judgement.reading, set(judgement.left_out)
    misleading: set[int] = set()
    for story in judgement.stories:
        documents = reading.documents_in(*story.period)
        unseen = places_of_copies(reading, documents) - known
        if len(unseen) >= _MISLEADING_SHARE * judgement.rungs[story.rung].between(*story.period):
            misleading |= unseen
    return misleading


def _with_sharp_edges(judgement: Judgement) -> Judgement:
    """The test sees whole buckets, of the volume or of the hits. Find each edge inside its own."""
    reading, rungs, clock = judgement.reading, judgement.rungs, judgement.decoder.clock
    reach_ms = max(reading.blur_ms, reading.stream.volume.width_ms if clock.counted else 0)
    if reading.blur_ms > reading.grain.cell_ms and judgement.stories:
        finer = reading.finer_around([edge for story in judgement.stories for edge in story.period])
        rungs = finer.ladder(judgement.parameters.method, judgement.left_out)
    if reach_ms <= reading.grain.cell_ms:
        return judgement
    return replace(
        judgement, rungs=rungs, stories=sharpened(judgement.stories, rungs, clock, reach_ms)
    )
