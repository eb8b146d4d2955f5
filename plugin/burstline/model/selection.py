"""From overlapping candidates to one period per story, each with its evidence."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from burstline.domain.options import DEFAULT_ALPHA
from burstline.model.arrays import Ints
from burstline.model.background import Background, Period
from burstline.model.candidates import Candidates
from burstline.model.clock import Clock
from burstline.model.relevance import WEIGHT_POWER
from burstline.model.significance import neg_log_p, p_value, threshold_penalties
from burstline.model.thresholds import Threshold

_LONGEST_SHARE = 0.5  # What lasts longer than this part of the span is its normal state.
_MOST_VERIFIED_PER_THRESHOLD = 25
_FLARE_LIFT = 3.0
_FLARE_LEAD = 0.05
_MOST_FLARES = 5
_SHORT_LULL = 0.25  # Of the two periods around it.
_TAIL_FALL = 2.0  # What runs this many times slower than its story is a tail.
_KINDRED_RELEVANCE = 0.5  # Hits weaker than this part of a story's are about something else.


@dataclass(frozen=True)
class Interval:
    start: float
    end: float
    threshold: int  # Where its evidence is strongest.
    state: int
    p_value: float
    score: float

    @property
    def period(self) -> Period:
        return self.start, self.end


class BurstSelector:
    """The candidates of all rungs, competing to be the next story."""

    def __init__(
        self, thresholds: Sequence[Threshold], clock: Clock, candidates: Candidates
    ) -> None:
        self.thresholds, self.clock = thresholds, clock
        lower, upper = clock.covering(candidates.start, candidates.end)
        wall_share = (candidates.end - candidates.start) / (clock.span[1] - clock.span[0])
        self.candidates = candidates.where(np.minimum(upper - lower, wall_share) <= _LONGEST_SHARE)
        self._penalties = threshold_penalties(thresholds)
        # Among significant periods, a few good hits outrank many that share one word.
        self._weights = np.array(
            [threshold.relevance / thresholds[0].relevance for threshold in thresholds]
        )
        self._weights **= WEIGHT_POWER

    def select(self, alpha: float, most: int) -> list[Interval]:
        """Take the best candidate, cut it out, and judge the rest against what is left.

        One that touches a story is part of it. The stories come best first, and if none passes
        `alpha`, the likeliest is given all the same.
        """
        intervals: list[Interval] = []
        tails: list[Interval] = []
        background = Background(self.clock, [])
        real_alpha = min(alpha, DEFAULT_ALPHA)
        for _ in range(4 * most):
            or_weaker = alpha > real_alpha or not intervals
            found = self._best(self.candidates, background, real_alpha, or_weaker=or_weaker)
            if found is None or found.p_value > alpha:
                return _ranked(intervals or ([found] if found else []))
            background = background.without(found.period)
            touched = [interval for interval in intervals if self._touch(interval, found)]
            if touched and found.p_value <= real_alpha and self._carries_on(found, touched):
                intervals = [interval for interval in intervals if interval not in touched]
                intervals.append(_joined([*touched, found]))
                background = background.without(intervals[-1].period)
            elif touched or any(self._fades_on(found, tail) for tail in tails):
                tails.append(found)
                # It may link a story to a later stretch of its tail that was found first.
                faded = [
                    interval for interval in _ranked(touched)[1:] if self._fades_on(interval, found)
                ]
                intervals = [interval for interval in intervals if interval not in faded]
                tails += faded
            else:
                intervals.append(found)
            if len(intervals) == most:
                break
        return _ranked(intervals)

    def flares(self, interval: Interval, alpha: float) -> Iterator[Interval]:
        """Periods that stand out from the rest of their story, and are the lesser part of it."""
        _, starts, ends, _ = self.candidates
        inside = self.candidates.where((starts >= interval.start) & (ends <= interval.end))
        first, last = self.clock.span
        background = Background(self.clock, [(first, interval.start), (interval.end, last)])
        flares: list[Interval] = []
        for _ in range(_MOST_FLARES):
            found = self._best(inside, background, alpha, or_weaker=False)
            if found is None:
                return
            threshold = self.thresholds[found.threshold]
            if threshold.between(*found.period) >= threshold.between(*interval.period) / 2:
                return
            background = background.without(found.period)
            if self._is_distinct(found, interval) and not any(
                self._touch(f, found) for f in flares
            ):
                flares.append(found)
                yield replace(found, score=min(found.score, interval.score))

    def _best(
        self, candidates: Candidates, background: Background, alpha: float, *, or_weaker: bool
    ) -> Interval | None:
        """The significant candidate with the highest score or, failing that, the likeliest."""
        numbers, starts, ends, states = candidates
        shares = background.shares(starts, ends)
        hits = np.zeros(len(starts))
        for number, threshold in enumerate(self.thresholds):
            at_threshold = numbers == number
            hits[at_threshold] = background.hits(
                threshold, starts[at_threshold], ends[at_threshold]
            )
        totals = np.array([max(background.total(threshold), 1) for threshold in self.thresholds])[
            numbers
        ]
        neg_log_ps = neg_log_p(hits, totals, shares)
        scores = np.logaddexp(0, neg_log_ps) * self._weights[numbers]
        penalties = self._penalties[numbers]

        def interval(i: int, chance: float) -> Interval:
            period = float(starts[i]), float(ends[i])
            return Interval(*period, int(numbers[i]), int(states[i]), chance, float(scores[i]))

        def chance_of(i: int) -> float:
            rest = background.without((starts[i], ends[i]))
            clumping = rest.dispersion(self.thresholds[numbers[i]], shares[i])
            return p_value(neg_log_p(hits[i], totals[i], shares[i], clumping) - penalties[i])

        # Clumping can only raise a p-value, and is costly to measure, so few candidates get there.
        hopeful = np.flatnonzero(neg_log_ps - penalties >= -math.log(-math.log1p(-alpha)))
        failed: dict[int, float] = {}
        for i in _first_per_threshold(
            hopeful[np.argsort(-scores[hopeful], kind="stable")], numbers
        ):
            if (chance := chance_of(i)) <= alpha:
                # The heart of a burst can fail only because the rest of it counts as clumping.
                within = (starts[i] <= (starts + ends) / 2) & ((starts + ends) / 2 <= ends[i])
                heart = next((j for j in failed if within[j]), i)
                surest = int(np.where(within, neg_log_ps - penalties, -np.inf).argmax())
                return interval(heart, chance if surest == i else min(chance, chance_of(surest)))
            failed[i] = chance
        if not or_weaker or not np.isfinite(neg_log_ps).any():
            return None
        others = np.setdiff1d(np.flatnonzero(np.isfinite(neg_log_ps)), hopeful)
        for i in others[np.argsort((penalties - neg_log_ps)[others], kind="stable")][:3].tolist():
            failed[i] = chance_of(i)
        return interval(*min(failed.items(), key=lambda item: item[1]))

    def _touch(self, one: Interval, other: Interval) -> bool:
        """Whether two periods overlap, or the lull between them is short, on either clock."""
        early, late = sorted((one, other), key=lambda interval: interval.start)
        if late.start <= early.end:
            return True
        if ((early.end <= self.clock.holes) & (self.clock.holes <= late.start)).any():
            return False
        edges = np.array([*early.period, *late.period])
        first, lull, second = np.diff([edges, self.clock.share(edges)]).T
        return bool((lull <= _SHORT_LULL * (first + second)).any())

    def _is_distinct(self, flare: Interval, interval: Interval) -> bool:
        """A story's first rush is no flare: a flare rises out of a story that is under way."""
        threshold = self.thresholds[flare.threshold]
        if threshold.between(interval.start, flare.start) < _FLARE_LEAD * threshold.between(
            *interval.period
        ):
            return False
        wholes = interval.period, (interval.start, flare.end)
        return all(
            min(self._pace_ratios(threshold, [flare.period], w)) >= _FLARE_LIFT for w in wholes
        )

    def _carries_on(self, found: Interval, touched: Sequence[Interval]) -> bool:
        """Whether what a period adds to these stories is more of them, and no mere fading tail."""
        threshold = self.thresholds[found.threshold]
        if threshold.relevance < _KINDRED_RELEVANCE * max(
            self.thresholds[s.threshold].relevance for s in touched
        ):
            return False
        periods, whole = (
            [interval.period for interval in touched],
            _joined([*touched, found]).period,
        )
        if threshold.between(*whole) >= 2 * sum(threshold.between(*period) for period in periods):
            return True
        return min(self._pace_ratios(threshold, periods, whole)) <= _TAIL_FALL

    def _fades_on(self, found: Interval, tail: Interval) -> bool:
        """Whether a period is a further stretch of a tail, and not a new rise beside it."""
        if not self._touch(tail, found):
            return False
        threshold, whole = self.thresholds[found.threshold], _joined([tail, found]).period
        return min(self._pace_ratios(threshold, [found.period], whole)) <= _TAIL_FALL

    def _pace_ratios(
        self, threshold: Threshold, parts: Sequence[Period], whole: Period
    ) -> Iterator[float]:
        """How many times faster hits come in the parts than in the rest of the whole.

        Both by the clock and by wall time: a story that runs on evenly through a quiet night is
        denser there on the clock alone.
        """
        hits = sum(threshold.between(*part) for part in parts)
        other_hits = max(threshold.between(*whole) - hits, 1.0)
        for length in (self.clock.between, lambda start, end: end - start):
            inside = max(sum(length(*part) for part in parts), 1e-12)
            yield hits / other_hits * (length(*whole) - inside) / inside


def _first_per_threshold(chosen: Ints, numbers: Ints) -> Iterator[int]:
    tried: Counter[int] = Counter()
    for i, number in zip(chosen.tolist(), numbers[chosen].tolist(), strict=True):
        tried[number] += 1
        if tried[number] <= _MOST_VERIFIED_PER_THRESHOLD:
            yield i


def _joined(parts: Sequence[Interval]) -> Interval:
    return replace(
        max(parts, key=lambda interval: interval.score),
        start=min(interval.start for interval in parts),
        end=max(interval.end for interval in parts),
        state=max(interval.state for interval in parts),
        p_value=min(interval.p_value for interval in parts),
    )


def _ranked(intervals: list[Interval]) -> list[Interval]:
    return sorted(intervals, key=lambda interval: (-interval.score, interval.start))
