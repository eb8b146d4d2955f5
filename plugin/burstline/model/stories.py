"""From overlapping candidates to one period per story, each with its evidence."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from burstline.model.arrays import Ints
from burstline.model.background import Background, Period
from burstline.model.candidates import Candidates
from burstline.model.clock import Clock
from burstline.model.ladder import Rung
from burstline.model.relevance import WEIGHT_POWER
from burstline.model.significance import p_value, rung_penalties, surprise

USUAL_ALPHA = 0.05

_LONGEST_SHARE = 0.5  # What lasts longer than this part of the span is its normal state.
_MOST_VERIFIED_PER_RUNG = 25
_FLARE_LIFT = 3.0
_FLARE_LEAD = 0.05
_MOST_FLARES = 5
_SHORT_LULL = 0.25  # Of the two periods around it.
_TAIL_FALL = 2.0  # What runs this many times slower than its story is a tail.
_KINDRED_RELEVANCE = 0.5  # Hits weaker than this part of a story's are about something else.


@dataclass(frozen=True)
class Story:
    start: float
    end: float
    rung: int  # Where its evidence is strongest.
    state: int
    p_value: float
    score: float

    @property
    def period(self) -> Period:
        return self.start, self.end


class Contest:
    """The candidates of all rungs, competing to be the next story."""

    def __init__(self, rungs: Sequence[Rung], clock: Clock, candidates: Candidates) -> None:
        self.rungs, self.clock = rungs, clock
        lower, upper = clock.covering(candidates.start, candidates.end)
        wall_share = (candidates.end - candidates.start) / (clock.span[1] - clock.span[0])
        self.candidates = candidates.where(np.minimum(upper - lower, wall_share) <= _LONGEST_SHARE)
        self._penalties = rung_penalties(rungs)
        # Among significant periods, a few good hits outrank many that share one word.
        self._weights = np.array([rung.relevance / rungs[0].relevance for rung in rungs])
        self._weights **= WEIGHT_POWER

    def stories(self, alpha: float, most: int) -> list[Story]:
        """Take the best candidate, cut it out, and judge the rest against what is left.

        One that touches a story is part of it. The stories come best first, and if none passes
        `alpha`, the likeliest is given all the same.
        """
        stories: list[Story] = []
        tails: list[Story] = []
        background = Background(self.clock, [])
        real_alpha = min(alpha, USUAL_ALPHA)
        for _ in range(4 * most):
            or_weaker = alpha > real_alpha or not stories
            found = self._best(self.candidates, background, real_alpha, or_weaker=or_weaker)
            if found is None or found.p_value > alpha:
                return _ranked(stories or ([found] if found else []))
            background = background.without(found.period)
            touched = [story for story in stories if self._touch(story, found)]
            if touched and found.p_value <= real_alpha and self._carries_on(found, touched):
                stories = [story for story in stories if story not in touched]
                stories.append(_joined([*touched, found]))
                background = background.without(stories[-1].period)
            elif touched or any(self._fades_on(found, tail) for tail in tails):
                tails.append(found)
                # It may link a story to a later stretch of its tail that was found first.
                faded = [story for story in _ranked(touched)[1:] if self._fades_on(story, found)]
                stories = [story for story in stories if story not in faded]
                tails += faded
            else:
                stories.append(found)
            if len(stories) == most:
                break
        return _ranked(stories)

    def flares(self, story: Story, alpha: float) -> Iterator[Story]:
        """Periods that stand out from the rest of their story, and are the lesser part of it."""
        _, starts, ends, _ = self.candidates
        inside = self.candidates.where((starts >= story.start) & (ends <= story.end))
        first, last = self.clock.span
        background = Background(self.clock, [(first, story.start), (story.end, last)])
        flares: list[Story] = []
        for _ in range(_MOST_FLARES):
            found = self._best(inside, background, alpha, or_weaker=False)
            if found is None:
                return
            rung = self.rungs[found.rung]
            if rung.between(*found.period) >= rung.between(*story.period) / 2:
                return
            background = background.without(found.period)
            if self._is_distinct(found, story) and not any(self._touch(f, found) for f in flares):
                flares.append(found)
                yield replace(found, score=min(found.score, story.score))

    def _best(
        self, candidates: Candidates, background: Background, alpha: float, *, or_weaker: bool
    ) -> Story | None:
        """The significant candidate with the highest score or, failing that, the likeliest."""
        numbers, starts, ends, states = candidates
        shares = background.shares(starts, ends)
        hits = np.zeros(len(starts))
        for number, rung in enumerate(self.rungs):
            on_rung = numbers == number
            hits[on_rung] = background.hits(rung, starts[on_rung], ends[on_rung])
        totals = np.array([max(background.total(rung), 1) for rung in self.rungs])[numbers]
        surprises = surprise(hits, totals, shares)
        scores = np.logaddexp(0, surprises) * self._weights[numbers]
        penalties = self._penalties[numbers]

        def story(i: int, chance: float) -> Story:
            period = float(starts[i]), float(ends[i])
            return Story(*period, int(numbers[i]), int(states[i]), chance, float(scores[i]))

        def chance_of(i: int) -> float:
            rest = background.without((starts[i], ends[i]))
            clumping = rest.dispersion(self.rungs[numbers[i]], shares[i])
            return p_value(surprise(hits[i], totals[i], shares[i], clumping) - penalties[i])

        # Clumping can only raise a p-value, and is costly to measure, so few candidates get there.
        hopeful = np.flatnonzero(surprises - penalties >= -math.log(-math.log1p(-alpha)))
        failed: dict[int, float] = {}
        for i in _first_per_rung(hopeful[np.argsort(-scores[hopeful], kind="stable")], numbers):
            if (chance := chance_of(i)) <= alpha:
                # The heart of a burst can fail only because the rest of it counts as clumping.
                within = (starts[i] <= (starts + ends) / 2) & ((starts + ends) / 2 <= ends[i])
                heart = next((j for j in failed if within[j]), i)
                surest = int(np.where(within, surprises - penalties, -np.inf).argmax())
                return story(heart, chance if surest == i else min(chance, chance_of(surest)))
            failed[i] = chance
        if not or_weaker or not np.isfinite(surprises).any():
            return None
        others = np.setdiff1d(np.flatnonzero(np.isfinite(surprises)), hopeful)
        for i in others[np.argsort((penalties - surprises)[others], kind="stable")][:3].tolist():
            failed[i] = chance_of(i)
        return story(*min(failed.items(), key=lambda item: item[1]))

    def _touch(self, one: Story, other: Story) -> bool:
        """Whether two periods overlap, or the lull between them is short, on either clock."""
        early, late = sorted((one, other), key=lambda story: story.start)
        if late.start <= early.end:
            return True
        if ((early.end <= self.clock.holes) & (self.clock.holes <= late.start)).any():
            return False
        edges = np.array([*early.period, *late.period])
        first, lull, second = np.diff([edges, self.clock.share(edges)]).T
        return bool((lull <= _SHORT_LULL * (first + second)).any())

    def _is_distinct(self, flare: Story, story: Story) -> bool:
        """A story's first rush is no flare: a flare rises out of a story that is under way."""
        rung = self.rungs[flare.rung]
        if rung.between(story.start, flare.start) < _FLARE_LEAD * rung.between(*story.period):
            return False
        wholes = story.period, (story.start, flare.end)
        return all(min(self._pace_ratios(rung, [flare.period], w)) >= _FLARE_LIFT for w in wholes)

    def _carries_on(self, found: Story, touched: Sequence[Story]) -> bool:
        """Whether what a period adds to these stories is more of them, and no mere fading tail."""
        rung = self.rungs[found.rung]
        if rung.relevance < _KINDRED_RELEVANCE * max(self.rungs[s.rung].relevance for s in touched):
            return False
        periods, whole = [story.period for story in touched], _joined([*touched, found]).period
        if rung.between(*whole) >= 2 * sum(rung.between(*period) for period in periods):
            return True
        return min(self._pace_ratios(rung, periods, whole)) <= _TAIL_FALL

    def _fades_on(self, found: Story, tail: Story) -> bool:
        """Whether a period is a further stretch of a tail, and not a new rise beside it."""
        if not self._touch(tail, found):
            return False
        rung, whole = self.rungs[found.rung], _joined([tail, found]).period
        return min(self._pace_ratios(rung, [found.period], whole)) <= _TAIL_FALL

    def _pace_ratios(self, rung: Rung, parts: Sequence[Period], whole: Period) -> Iterator[float]:
        """How many times faster hits come in the parts than in the rest of the whole.

        Both by the clock and by wall time: a story that runs on evenly through a quiet night is
        denser there on the clock alone.
        """
        hits = sum(rung.between(*part) for part in parts)
        other_hits = max(rung.between(*whole) - hits, 1.0)
        for length in (self.clock.between, lambda start, end: end - start):
            inside = max(sum(length(*part) for part in parts), 1e-12)
            yield hits / other_hits * (length(*whole) - inside) / inside


def _first_per_rung(chosen: Ints, numbers: Ints) -> Iterator[int]:
    tried: Counter[int] = Counter()
    for i, number in zip(chosen.tolist(), numbers[chosen].tolist(), strict=True):
        tried[number] += 1
        if tried[number] <= _MOST_VERIFIED_PER_RUNG:
            yield i


def _joined(parts: Sequence[Story]) -> Story:
    return replace(
        max(parts, key=lambda story: story.score),
        start=min(story.start for story in parts),
        end=max(story.end for story in parts),
        state=max(story.state for story in parts),
        p_value=min(story.p_value for story in parts),
    )


def _ranked(stories: list[Story]) -> list[Story]:
    return sorted(stories, key=lambda story: (-story.score, story.start))
