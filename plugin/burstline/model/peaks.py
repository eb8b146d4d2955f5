"""Tests the candidates of every threshold, and places each burst that passes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from burstline.model.arrays import Floats
from burstline.model.background import Background
from burstline.model.candidates import Candidates, joined
from burstline.model.clock import Clock, Period, overlap, union
from burstline.model.scans import Scan
from burstline.model.settings import Settings
from burstline.model.significance import (
    USUAL_BAR,
    bar,
    crowd_discount,
    evidence,
    log_likelihood_ratio,
    p_value,
    padded,
    padded_less,
    threshold_penalties,
)
from burstline.model.thresholds import Threshold


@dataclass(frozen=True)
class Interval:
    """A tested candidate, or several that were joined."""

    start: float
    end: float
    threshold: int  # The index of the threshold at which its evidence is strongest.
    state: int
    p_value: float
    score: float
    flares: tuple["Interval", ...] = ()

    @property
    def period(self) -> Period:
        return self.start, self.end


class _Peak(NamedTuple):
    period: Period
    threshold: int
    evidence: float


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
        cuts = union(cut_out)
        left = [scan.candidates.outside(cuts, scan.threshold.cells) for scan in self.scans]
        # Most thresholds have no candidate in a short period, and need no background.
        background = cache(lambda number: self.scans[number].background(cut_out))
        every = background(len(self.scans) - 1)
        # Several thresholds often offer the same period.
        clumping = cache(lambda period: every.overdispersion(period, self._testing, self._doubt))
        peaks = [
            peak
            for number, own in enumerate(left)
            if len((late := own.where(own.end > since)).start)
            for peak in self._peaks(number, late, background(number), every, clumping, alpha, most)
        ]
        if not peaks:
            return []
        passed = [self.scans[number] for number in sorted({peak.threshold for peak in peaks})]
        places = joined(left + [it.unbroken.outside(cuts, it.threshold.cells) for it in passed])
        scores = self._scores(places, cut_out)
        placed = [self._placed(it, places, scores, background(it.threshold)) for it in peaks]
        taken: list[Interval] = []

        def is_free(found: Interval) -> bool:
            return not any(overlap(found.period, other.period) for other in taken)

        for found in sorted(placed, key=lambda it: (-it.score, it.p_value)):
            if is_free(found):  # An earlier start is costly to find, and frees nothing.
                whole = self._from_onset(found, places, background(found.threshold), cuts)
                taken += [whole] * is_free(whole)
        return taken

    def _peaks(
        self,
        number: int,
        own: Candidates,
        background: Background,
        every: Background,
        clumping: Callable[[Period], float],
        alpha: float,
        most: int,
    ) -> Iterator[_Peak]:
        """Both allowances for clumping only lower the evidence, so they come after a screen."""
        settings, least = self._testing, bar(alpha) + self._penalties[number]
        hits, shares = background.counts(own.start, own.end)
        values = evidence(hits, background.total, shares, settings)
        if not (kept := values > least).any():
            return
        own, values, hits, shares = own.where(kept), values[kept], hits[kept], shares[kept]
        # Drift favours a burst's brief core, beside which its other hits look like clumping.
        plain = evidence(hits, background.total, shares, self._testing_plainly)
        chosen = np.union1d(*(own.peaks(each, -np.inf, most) for each in (values, plain)))
        in_crowd = np.minimum(plain, plain * self._discount(number))
        if not len(chosen := chosen[in_crowd[chosen] >= least]):
            return
        periods = list(zip(own.start[chosen].tolist(), own.end[chosen].tolist(), strict=True))
        # A threshold keeps only some hits of each clump. Its own clumps are other stories.
        excess = np.array(list(map(clumping, periods))) * (background.total / every.total)
        clumped = evidence(hits[chosen], background.total, shares[chosen], settings, 1 + excess)
        for period, value in zip(periods, np.minimum(in_crowd[chosen], clumped), strict=True):
            if value >= least:
                yield _Peak(period, number, value - self._penalties[number])

    def _discount(self, number: int) -> float:
        if number not in self._discounts:
            scan, settings = self.scans[number], self.settings
            values = scan.background().evidence(scan.candidates, replace(settings, drift=0))
            peaks = values[scan.candidates.peaks(values, above=-np.log(settings.crowd))]
            self._discounts[number] = crowd_discount(peaks, self._penalties[number], settings)
        return self._discounts[number]

    def _scores(self, places: Candidates, cut_out: Sequence[Period]) -> Floats:
        """The likelihood ratio of the weighted hits, less for a long period than a brief one."""
        background, settings = Background(self._weighted, self.clock, cut_out), self._testing
        mass, shares = background.counts(places.start, places.end)
        wide = replace(settings, padding_hits=settings.placing_hits)
        ratio = log_likelihood_ratio(mass, background.total, padded(shares, background.total, wide))
        # By wall time: where the clock stands still, as at night, a period would grow for free.
        first, last = self.clock.span
        length = padded(
            (places.end - places.start) / (last - first), background.total, self.settings
        )
        return np.asarray(ratio / length**settings.brevity)

    def _placed(
        self, peak: _Peak, places: Candidates, scores: Floats, background: Background
    ) -> Interval:
        """Of the candidates that overlap a peak and stand out as well, that of highest score."""
        near = np.flatnonzero((places.start < peak.period[1]) & (peak.period[0] < places.end))
        own, scores = places.where(near), scores[near]
        values = background.evidence(own, self._testing)
        able = np.flatnonzero(values >= min(values.max(), USUAL_BAR))
        best = able[np.lexsort((values[able], scores[able]))[-1]]
        start, end = float(own.start[best]), float(own.end[best])
        state = int(own.state[(own.start == start) & (own.end == end)].max())
        p = p_value(peak.evidence)
        return Interval(start, end, peak.threshold, state, p, float(scores[best]))

    def _from_onset(
        self, found: Interval, places: Candidates, background: Background, cuts: Floats
    ) -> Interval:
        """A huge burst's likeliest start skips the smaller rise just before, often its cause."""
        start, length = found.start, found.end - found.start
        earliest = cuts[cuts <= start].max(initial=start - self.settings.onset * length)
        is_lead = (earliest <= places.start) & (places.start < start)
        leads = places.where(is_lead & (places.end >= start - self.settings.lull * length))
        if not len(leads.start):
            return found
        leads = leads._replace(end=np.full(len(leads.end), start))
        values = background.without(found.period).evidence(leads, self.settings)
        best = values.argmax()
        return (
            replace(found, start=float(leads.start[best])) if values[best] >= USUAL_BAR else found
        )
