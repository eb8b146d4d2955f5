"""From overlapping candidates to one period per story, each with its evidence."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from burstline.model.arrays import Floats
from burstline.model.background import Background, Period
from burstline.model.candidates import Candidates
from burstline.model.clock import Clock
from burstline.model.ladder import Rung
from burstline.model.significance import p_value, rung_penalties, surprise
from burstline.model.tuning import T

USUAL_ALPHA = 0.05

_LONGEST_SHARE = 0.5  # What lasts longer than this part of the span is its normal state.
_MOST_VERIFIED_PER_RUNG = 25
_FLARE_LIFT = 3.0
_MOST_FLARES = 5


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
        self._weights = np.array([rung.relevance for rung in rungs]) ** T.rel_power

    def stories(self, alpha: float, most: int) -> list[Story]:
        """Take the best candidate, cut it out, and judge the rest against what is left.

        Best first. If none passes `alpha`, the best is given all the same.
        """
        stories: list[Story] = []
        background = Background(self.clock, [])
        real_alpha = min(alpha, USUAL_ALPHA)
        for _ in range(4 * most):
            found = self._best(self.candidates, background, real_alpha, or_weaker=alpha > real_alpha or not stories)
            if found is None or found.p_value > alpha:
                return _ranked(stories or ([found] if found else []))
            background = background.without(found.period)
            touched = [story for story in stories if self._touch(story, found)]
            if not touched:
                stories.append(found)
            elif found.p_value <= real_alpha and self._carries_on(found, touched):
                stories = [story for story in stories if story not in touched]
                stories.append(_joined([*touched, found]))
                background = background.without(stories[-1].period)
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
            hits = rung.between(*found.period)
            if hits >= rung.between(*story.period) / 2:
                return
            background = background.without(found.period)
            usual = background.total(rung) / background.share * self.clock.between(*found.period)
            if hits >= _FLARE_LIFT * usual and not any(self._touch(f, found) for f in flares):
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
        bar = -math.log(-math.log1p(-alpha))

        def merit(surprises: Floats, weights: Floats) -> Floats:
            """Any significant candidate beats any other."""
            return np.where(surprises >= bar, surprises * weights, surprises - bar)

        # Clumping only lowers a candidate's merit, and is costly, so try the hopeful ones first.
        weights = self._weights[numbers]
        hopes = merit(surprise(hits, totals, shares) - self._penalties[numbers], weights)
        best, best_merit = None, -math.inf if or_weaker else 0.0
        verified: Counter[int] = Counter()
        for i in np.argsort(-hopes, kind="stable"):
            number, period = int(numbers[i]), (float(starts[i]), float(ends[i]))
            if hopes[i] <= best_merit:
                break
            verified[number] += 1
            if verified[number] > _MOST_VERIFIED_PER_RUNG:
                continue
            clumping = background.without(period).dispersion(self.rungs[number], shares[i])
            evidence = surprise(hits[i], totals[i], shares[i], clumping) - self._penalties[number]
            if (found_merit := float(merit(evidence, weights[i]))) > best_merit:
                score = float(np.logaddexp(0, evidence) * weights[i])
                best = Story(*period, number, int(states[i]), p_value(evidence), score)
                best_merit = found_merit
        return best

    def _touch(self, one: Story, other: Story) -> bool:
        """Whether two periods overlap, or the lull between them is short beside them."""
        early, late = sorted((one, other), key=lambda story: story.start)
        if late.start <= early.end:
            return True
        if ((early.end <= self.clock.holes) & (self.clock.holes <= late.start)).any():
            return False
        first, lull, second = np.diff(self.clock.share(np.array([*early.period, *late.period])))
        return bool(lull <= T.join * (first + second))

    def _carries_on(self, found: Story, touched: Sequence[Story]) -> bool:
        """Whether what a period adds to these stories is more of them, and no mere fading tail."""
        rung = self.rungs[found.rung]
        if rung.relevance < T.ext_floor * max(self.rungs[s.rung].relevance for s in touched):
            return False
        known = sum(rung.between(*story.period) for story in touched)
        known_share = sum(self.clock.between(*story.period) for story in touched)
        whole = _joined([*touched, found]).period
        added, added_share = rung.between(*whole) - known, self.clock.between(*whole) - known_share
        return added >= known or added * known_share >= T.ext_rate * known * added_share


def _joined(parts: Sequence[Story]) -> Story:
    return replace(
        max(parts, key=lambda story: story.score),
        start=min(story.start for story in parts),
        end=max(story.end for story in parts),
        state=max(story.state for story in parts),
    )


def _ranked(stories: list[Story]) -> list[Story]:
    return sorted(stories, key=lambda story: (-story.score, story.start))
