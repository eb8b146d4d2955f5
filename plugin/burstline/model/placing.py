"""Where a burst that has passed the test starts and ends, and how it ranks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from burstline.model.arrays import Floats
from burstline.model.background import Background
from burstline.model.candidates import Candidates
from burstline.model.clock import Period, overlap, union
from burstline.model.settings import Settings
from burstline.model.significance import USUAL_BAR, log_likelihood_ratio, p_value, padded

Backgrounds = Callable[[int], Background]  # By the number of the threshold.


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


class Peak(NamedTuple):
    """A candidate that passed the test."""

    period: Period
    threshold: int
    evidence: float


@dataclass(frozen=True)
class Placer:
    """For one round of the test. The `places` are the candidates that lie outside its `cuts`."""

    places: Candidates
    cuts: Floats
    background: Backgrounds
    weighted: Background
    settings: Settings
    testing: Settings  # With any smaller allowances that the test used.

    def disjoint(self, peaks: Sequence[Peak]) -> list[Interval]:
        """Best first, without those that a better one overlaps."""
        taken: list[Interval] = []

        def is_free(found: Interval) -> bool:
            return not any(overlap(found.period, other.period) for other in taken)

        for found in sorted(self._placed(peaks), key=lambda it: (-it.score, it.p_value)):
            if is_free(found):  # An earlier start is costly to find, and frees nothing.
                whole = self._from_onset(found)
                taken += [whole] * is_free(whole)
        return taken

    def _placed(self, peaks: Sequence[Peak]) -> Iterator[Interval]:
        """Of the candidates that overlap a peak and stand out as well, that of highest score."""
        places, scores = self._ranked_places(union([peak.period for peak in peaks]))
        for number, group in groupby(peaks, key=attrgetter("threshold")):
            values = self.background(number).evidence(places, self.testing)
            for (opens, closes), _, evidence in group:
                near = np.flatnonzero((places.start < closes) & (opens < places.end))
                able = near[values[near] >= min(values[near].max(), USUAL_BAR)]
                tied = able[scores[able] == scores[able[0]]][::-1]
                best = tied[values[tied].argmax()]
                start, end = float(places.start[best]), float(places.end[best])
                state = int(places.state[(places.start == start) & (places.end == end)].max())
                yield Interval(start, end, number, state, p_value(evidence), float(scores[best]))

    def _ranked_places(self, periods: Floats) -> tuple[Candidates, Floats]:
        """Those that overlap one of these sorted, disjoint rows, best first, and their scores."""
        first = periods[:, 1].searchsorted(self.places.start, side="right")
        places = self.places.where(first < periods[:, 0].searchsorted(self.places.end))
        scores = self._scores(places)
        order = (-scores).argsort(kind="stable")
        return places.where(order), scores[order]

    def _scores(self, places: Candidates) -> Floats:
        """The likelihood ratio of the weighted hits, less for a long period than a brief one."""
        mass, shares = self.weighted.counts(places.start, places.end)
        total, (first, last) = self.weighted.total, self.weighted.clock.span
        wide = replace(self.testing, padding_hits=self.testing.placing_hits)
        ratio = log_likelihood_ratio(mass, total, padded(shares, total, wide))
        # By wall time: where the clock stands still, as at night, a period would grow for free.
        length = padded((places.end - places.start) / (last - first), total, self.settings)
        return np.asarray(ratio / length**self.testing.brevity)

    def _from_onset(self, found: Interval) -> Interval:
        """A huge burst's likeliest start skips the smaller rise just before, often its cause."""
        places, settings = self.places, self.settings
        start, length = found.start, found.end - found.start
        earliest = self.cuts[self.cuts <= start].max(initial=start - settings.onset * length)
        is_lead = (earliest <= places.start) & (places.start < start)
        leads = places.where(is_lead & (places.end >= start - settings.lull * length))
        if not len(leads.start):
            return found
        leads = leads._replace(end=np.full(len(leads.end), start))
        values = self.background(found.threshold).without(found.period).evidence(leads, settings)
        best = values.argmax()
        return (
            replace(found, start=float(leads.start[best])) if values[best] >= USUAL_BAR else found
        )
