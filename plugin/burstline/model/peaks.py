"""Tests the candidates of every threshold, in rounds that cut out what has passed."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from burstline.model.arrays import Flags, Floats, Ints, chosen_of, group_starts
from burstline.model.background import Background
from burstline.model.candidates import CellRanges, highest
from burstline.model.clock import Clock, Period, union
from burstline.model.placing import Backgrounds, Interval, Peak, Placer
from burstline.model.scans import Scan
from burstline.model.settings import Settings
from burstline.model.significance import (
    bar,
    crowd_discount,
    evidence,
    may_exceed,
    padded_less,
    threshold_penalties,
)
from burstline.model.stack import CellStack
from burstline.model.thresholds import Threshold
from burstline_indexer.core.caching import cached_property


class _Counted(NamedTuple):
    """Candidates in the order of their thresholds, against what the cuts leave of each."""

    number: Ints  # Of the threshold.
    start: Floats
    end: Floats
    hits: Floats
    total: Floats
    share: Floats

    def where(self, kept: Flags) -> "_Counted":
        return _Counted(*chosen_of(self, kept))

    def evidence(self, settings: Settings, dispersion: Floats | float = 1.0) -> Floats:
        return evidence(self.hits, self.total, self.share, settings, dispersion)

    def may_exceed(self, least: Floats, settings: Settings) -> Flags:
        return may_exceed(least, self.hits, self.total, self.share, settings)


class ScanTest:
    """The thresholds tell whether there is a burst. The weighted hits place it and rank it."""

    def __init__(
        self,
        scans: Sequence[Scan],
        weighted: Threshold,
        clock: Clock,
        settings: Settings,
        *,
        singly: bool = False,
    ) -> None:
        """Hits that are known to come `singly` need smaller allowances for clumping."""
        self.scans, self.clock, self.settings, self._weighted = scans, clock, settings, weighted
        self._testing = padded_less(settings, clock.span) if singly else settings
        self._testing_plainly = replace(self._testing, drift=0)
        self._doubt = float(singly)  # Standard errors by which a dispersion must exceed chance.
        self._penalties = threshold_penalties([scan.threshold for scan in scans], settings)
        self._stack = CellStack(scans)
        self._all = self._stack.joined({n: scan.candidates for n, scan in enumerate(scans)})
        self._discounts: dict[int, float] = {}

    def passing(self, alpha: float, cut_out: Sequence[Period], most: int) -> Iterator[Interval]:
        """Take what passes, cut it out, and test the rest against what is left."""
        while found := self.disjoint(alpha, cut_out, most):
            yield from found
            cut_out = [*cut_out, *(each.period for each in found)]

    def disjoint(
        self, alpha: float, cut_out: Sequence[Period], most: int, since: float = -np.inf
    ) -> list[Interval]:
        """What passes, best first. Each threshold offers its `most` highest peaks after `since`."""
        cuts, stack = union(cut_out), self._stack
        stretches = stack.stretches(cuts)
        left = self._all.within(stretches) if len(cuts) else self._all
        # Most thresholds have no candidate in a short period, and need no background.
        background = cache(lambda number: self.scans[number].background(cut_out))
        late = left.where(stack.periods(left).end > since) if since > -np.inf else left
        if not (peaks := self._peaks(late, background, alpha, most)):
            return []
        passed = sorted({peak.threshold for peak in peaks})
        unbroken = stack.joined({number: self.scans[number].unbroken for number in passed})
        places = stack.periods(CellRanges.joined([left, unbroken.within(stretches)]))
        weighted = Background(self._weighted, self.clock, cut_out)
        placer = Placer(places, cuts, background, weighted, self.settings, self._testing)
        return placer.disjoint(peaks)

    def _peaks(
        self, ranges: CellRanges, background: Backgrounds, alpha: float, most: int
    ) -> list[Peak]:
        """Both allowances for clumping only lower the evidence, so they come after a screen."""
        least, tested = bar(alpha) + self._penalties, self._counted(ranges, background)
        if not (kept := tested.may_exceed(least[tested.number], self._testing)).any():
            return []
        tested = tested.where(kept)
        values = tested.evidence(self._testing)
        if not (kept := values > least[tested.number]).any():
            return []
        tested, in_crowd = self._highest(tested.where(kept), values[kept], most)
        if not (kept := in_crowd >= least[tested.number]).any():
            return []
        tested, every = tested.where(kept), background(len(self.scans) - 1)
        periods = list(zip(tested.start.tolist(), tested.end.tolist(), strict=True))
        # Several thresholds often offer the same period.
        clumping = {it: every.overdispersion(it, self._testing, self._doubt) for it in set(periods)}
        # A threshold keeps only some hits of each clump. Its own clumps are other stories.
        excess = np.array([clumping[it] for it in periods]) * (tested.total / every.total)
        values = np.minimum(in_crowd[kept], tested.evidence(self._testing, 1 + excess))
        return [
            Peak(period, number, value - self._penalties[number])
            for period, number, value in zip(periods, tested.number.tolist(), values, strict=True)
            if value >= least[number]
        ]

    def _counted(self, ranges: CellRanges, background: Backgrounds) -> _Counted:
        numbers, (hits, shares) = self._stack.numbers(ranges), self._stack.counts(ranges)
        totals = np.empty(len(numbers))
        for number, part in _parts(numbers):
            totals[part] = background(number).total
            shares[part] /= background(number).share
        return _Counted(numbers, *self._stack.periods(ranges)[:2], hits, totals, shares)

    def _highest(self, tested: _Counted, values: Floats, most: int) -> tuple[_Counted, Floats]:
        """Each threshold's highest peaks, and their evidence among its crowd of lesser ones."""
        # Drift favours a burst's brief core, beside which its other hits look like clumping.
        plain = tested.evidence(self._testing_plainly)
        is_peak, discounts = np.zeros(len(values), bool), np.ones(len(values))
        for number, part in _parts(tested.number):
            discounts[part] = self._discount(number)
            for each in (values, plain):
                found = highest(tested.start[part], tested.end[part], each[part], most=most)
                is_peak[part.start + found] = True
        return tested.where(is_peak), np.minimum(plain, plain * discounts)[is_peak]

    def _discount(self, number: int) -> float:
        if number not in self._discounts:
            values, settings = self._uncut_evidence[number], self.settings
            scan = self.scans[number]
            starts, ends, _ = scan.candidates.periods(scan.threshold.cells)
            peaks = values[highest(starts, ends, values, above=-math.log(settings.crowd))]
            self._discounts[number] = crowd_discount(peaks, self._penalties[number], settings)
        return self._discounts[number]

    @cached_property
    def _uncut_evidence(self) -> dict[int, Floats]:
        """Without drift, for the candidates of each threshold."""
        tested = self._counted(self._all, cache(lambda number: self.scans[number].background()))
        values = tested.evidence(replace(self.settings, drift=0))
        return {number: values[part] for number, part in _parts(tested.number)}


def _parts(numbers: Ints) -> Iterator[tuple[int, slice]]:
    """Each of these sorted threshold numbers, and where it stands."""
    edges = [*group_starts(numbers).tolist(), len(numbers)]
    return ((int(numbers[first]), slice(first, beyond)) for first, beyond in pairwise(edges))
