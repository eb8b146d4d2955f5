"""Tests the overlapping candidates, and selects one interval for each burst."""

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
_FLARE_LEAD = 0.05  # The share of a burst's hits that must come before a flare.
_MOST_FLARES = 5
_SHORT_GAP = 0.25  # As a share of the length of the two periods around it.
_TAIL_FALL = 2.0  # A period whose rate is this many times below its burst's is a tail.
_LEAST_RELEVANCE_RATIO = 0.5  # Hits below this part of a burst's relevance are off its topic.


@dataclass(frozen=True)
class Interval:
    """A tested candidate, or several that were merged."""

    start: float
    end: float
    threshold: int  # The index of the threshold at which its evidence is strongest.
    state: int
    p_value: float
    score: float

    @property
    def period(self) -> Period:
        return self.start, self.end


class BurstSelector:
    """Greedy selection among the candidates of all thresholds."""

    def __init__(
        self, thresholds: Sequence[Threshold], clock: Clock, candidates: Candidates
    ) -> None:
        self.thresholds, self.clock = thresholds, clock
        lower, upper = clock.covering(candidates.start, candidates.end)
        wall_share = (candidates.end - candidates.start) / (clock.span[1] - clock.span[0])
        self.candidates = candidates.where(np.minimum(upper - lower, wall_share) <= _LONGEST_SHARE)
        self._penalties = threshold_penalties(thresholds)
        # Among significant periods, a few good hits outrank many that share one word.
        relevance = np.array([threshold.relevance for threshold in thresholds])
        self._weights = (relevance / relevance[0]) ** WEIGHT_POWER

    def select(self, alpha: float, most: int) -> list[Interval]:
        """Take the best candidate, cut it out, and test the rest against what is left.

        One that touches a selected interval is merged with it, or dropped as its decaying tail.
        The intervals come best first. If none passes `alpha`, that of lowest p-value is returned.
        """
        intervals: list[Interval] = []
        tails: list[Interval] = []
        background = Background(self.clock, [])
        strict_alpha = min(alpha, DEFAULT_ALPHA)
        for _ in range(4 * most):
            or_weaker = alpha > strict_alpha or not intervals
            found = self._best(self.candidates, background, strict_alpha, or_weaker=or_weaker)
            if found is None or found.p_value > alpha:
                return _ranked(intervals or ([found] if found else []))
            background = background.without(found.period)
            touched = [interval for interval in intervals if self._touch(interval, found)]
            if touched and found.p_value <= strict_alpha and self._extends(found, touched):
                intervals = [interval for interval in intervals if interval not in touched]
                intervals.append(_joined([*touched, found]))
                background = background.without(intervals[-1].period)
            elif touched or any(self._continues_tail(found, tail) for tail in tails):
                tails.append(found)
                # It may link a burst to a later stretch of its tail that was selected first.
                faded = [each for each in _ranked(touched)[1:] if self._continues_tail(each, found)]
                intervals = [interval for interval in intervals if interval not in faded]
                tails += faded
            else:
                intervals.append(found)
            if len(intervals) == most:
                break
        return _ranked(intervals)

    def flares(self, interval: Interval, alpha: float) -> Iterator[Interval]:
        """Sub-bursts: periods that stand out within the interval and hold under half its hits."""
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
            is_new = not any(self._touch(flare, found) for flare in flares)
            if is_new and self._is_flare(found, interval):
                flares.append(found)
                yield replace(found, score=min(found.score, interval.score))

    def _best(
        self, candidates: Candidates, background: Background, alpha: float, *, or_weaker: bool
    ) -> Interval | None:
        """The significant candidate of highest score or, with `or_weaker`, the lowest p-value."""
        numbers, starts, ends, states = candidates
        shares = background.shares(starts, ends)
        hits, totals = np.zeros((2, len(starts)))
        for number, threshold in enumerate(self.thresholds):
            own = numbers == number
            hits[own] = background.hits(threshold, starts[own], ends[own])
            totals[own] = max(background.total(threshold), 1)
        neg_log_ps = neg_log_p(hits, totals, shares)
        scores = np.logaddexp(0, neg_log_ps) * self._weights[numbers]
        penalties = self._penalties[numbers]

        def interval(i: int, p: float) -> Interval:
            period = float(starts[i]), float(ends[i])
            return Interval(*period, int(numbers[i]), int(states[i]), p, float(scores[i]))

        def corrected_p(i: int) -> float:
            rest = background.without((starts[i], ends[i]))
            dispersion = rest.dispersion(self.thresholds[numbers[i]], shares[i])
            return p_value(neg_log_p(hits[i], totals[i], shares[i], dispersion) - penalties[i])

        # Overdispersion is costly to estimate and only raises a p-value, so screen without it.
        screened = np.flatnonzero(neg_log_ps - penalties >= -math.log(-math.log1p(-alpha)))
        by_score = screened[np.argsort(-scores[screened], kind="stable")]
        failed: dict[int, float] = {}
        for i in _first_per_threshold(by_score, numbers):
            if (p := corrected_p(i)) <= alpha:
                # A better-scoring candidate centred in this one may have failed only because the
                # rest of the burst inflated its overdispersion. If so, report that candidate.
                within = (starts[i] <= (starts + ends) / 2) & ((starts + ends) / 2 <= ends[i])
                core = next((j for j in failed if within[j]), i)
                strongest = int(np.where(within, neg_log_ps - penalties, -np.inf).argmax())
                return interval(core, p if strongest == i else min(p, corrected_p(strongest)))
            failed[i] = p
        if not or_weaker or not np.isfinite(neg_log_ps).any():
            return None
        others = np.setdiff1d(np.flatnonzero(np.isfinite(neg_log_ps)), screened)
        for i in others[np.argsort((penalties - neg_log_ps)[others], kind="stable")][:3].tolist():
            failed[i] = corrected_p(i)
        return interval(*min(failed.items(), key=lambda item: item[1]))

    def _touch(self, one: Interval, other: Interval) -> bool:
        """Whether two periods overlap, or the gap between them is short by clock or wall time."""
        early, late = sorted((one, other), key=lambda interval: interval.start)
        if late.start <= early.end:
            return True
        if ((early.end <= self.clock.holes) & (self.clock.holes <= late.start)).any():
            return False
        edges = np.array([*early.period, *late.period])
        first, gap, second = np.diff([edges, self.clock.share(edges)]).T
        return bool((gap <= _SHORT_GAP * (first + second)).any())

    def _is_flare(self, flare: Interval, interval: Interval) -> bool:
        """Whether it rises steeply out of a burst that is under way. The onset is no flare."""
        threshold = self.thresholds[flare.threshold]
        hits_before = threshold.between(interval.start, flare.start)
        if hits_before < _FLARE_LEAD * threshold.between(*interval.period):
            return False
        wholes = interval.period, (interval.start, flare.end)
        return all(self._lift(threshold, [flare.period], whole) >= _FLARE_LIFT for whole in wholes)

    def _extends(self, found: Interval, touched: Sequence[Interval]) -> bool:
        """Whether a period continues these intervals, and is neither off topic nor their tail."""
        threshold = self.thresholds[found.threshold]
        relevance = max(self.thresholds[interval.threshold].relevance for interval in touched)
        if threshold.relevance < _LEAST_RELEVANCE_RATIO * relevance:
            return False
        periods = [interval.period for interval in touched]
        whole = _joined([*touched, found]).period
        if threshold.between(*whole) >= 2 * sum(threshold.between(*period) for period in periods):
            return True
        return self._lift(threshold, periods, whole) <= _TAIL_FALL

    def _continues_tail(self, found: Interval, tail: Interval) -> bool:
        """Whether a period is a further stretch of a tail, and not a new rise beside it."""
        if not self._touch(tail, found):
            return False
        threshold, whole = self.thresholds[found.threshold], _joined([tail, found]).period
        return self._lift(threshold, [found.period], whole) <= _TAIL_FALL

    def _lift(self, threshold: Threshold, parts: Sequence[Period], whole: Period) -> float:
        """The ratio of the hit rate in the parts to that in the rest of the whole.

        It is the lower of those by clock and by wall time: a burst that runs on evenly through a
        quiet night is denser there on the clock alone.
        """
        hits = sum(threshold.between(*part) for part in parts)
        other_hits = max(threshold.between(*whole) - hits, 1.0)
        ratios = []
        for length in (self.clock.between, lambda start, end: end - start):
            inside = max(sum(length(*part) for part in parts), 1e-12)
            ratios.append(hits / other_hits * (length(*whole) - inside) / inside)
        return min(ratios)


def _first_per_threshold(chosen: Ints, numbers: Ints) -> Iterator[int]:
    """The chosen candidates in order, up to a limit for each threshold."""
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
