"""Drops: stretches with far fewer hits than the rhythm expects, or with none.

The decoder cannot offer these, since its periods run from hit to hit. So every stretch between two
hits is a candidate, and the test is that of bursts with its sign turned.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo
from typing import NamedTuple

import numpy as np

from burstline.domain.options import DEFAULT_ALPHA, Baseline, Parameters
from burstline.model.arrays import Floats, running_total
from burstline.model.background import MOST_WINDOWS, Background
from burstline.model.candidates import highest
from burstline.model.cells import Cells
from burstline.model.clock import Clock, Period, overlap
from burstline.model.hits import ScoredHits
from burstline.model.least_usual import LeastUsual
from burstline.model.selection import MOST_BURSTS
from burstline.model.settings import Settings
from burstline.model.significance import (
    CLEAR_ODDS,
    FEWEST_WINDOWS,
    USUAL_BAR,
    deficit_evidence,
    deficit_ratio,
    p_value,
    without_outliers,
)
from burstline.model.spacings import clump_size, index_pairs
from burstline.model.thresholds import Threshold
from burstline.model.usual import usual_of
from burstline_indexer.core.caching import cached_property
from burstline_indexer.core.times import DAY_MS, MINUTE_MS

_SHORTEST_MS = 2 * MINUTE_MS  # Less at the end of a live index is only lines on their way.


class Drop(NamedTuple):
    start: float
    end: float  # Exclusive.
    hits: float
    expected: float
    p_value: float
    score: float
    has_recovered: bool

    @property
    def period(self) -> Period:
        return self.start, self.end


def periods_of(drops: Sequence[Drop]) -> list[Period]:
    """Those of the drops that are too clear to be learnt as usual."""
    return [drop.period for drop in drops if drop.p_value <= DEFAULT_ALPHA]


def find_drops(
    hits: ScoredHits, parameters: Parameters, zone: tzinfo, present_ms: float, settings: Settings
) -> list[Drop]:
    """Those that pass the test, best first, or else the likeliest. Every hit counts as one."""
    hits, alpha = replace(hits, most_hits_apart=math.inf), parameters.alpha
    cells, (start, end) = hits.cells, hits.span
    if len(cells) and present_ms < end - 1:  # Today's date has had only some of its hits.
        end = present_ms - (present_ms - cells.start[-1]) % hits.granularity.cell_ms
        cells = cells.within(start, end)
    if not len(cells) or cells.end[-1] - cells.start[0] < min(DAY_MS, (end - start) / 4):
        return []  # What came and went so quickly has no usual rate.

    def search(known: list[Period]) -> _DropSearch:
        # What comes before the first hit was never recorded, and is no silence.
        unseen = [(start, cells.start[0]), (cells.end[-1], hits.span[1]), *known]
        usual = usual_of(hits, parameters.baseline, zone, settings, unseen)
        own_zone = None if parameters.baseline is Baseline.UNIFORM else zone
        return _DropSearch(cells, end, LeastUsual(usual, own_zone, settings), unseen)

    found = (last := search([])).found()
    if known := periods_of(found):
        found = (last := search(known)).found()
    found = [last.since(drop, hits.asked_from) for drop in found if drop.end > hits.asked_from]
    passed = sorted((drop for drop in found if drop.p_value <= alpha), key=lambda it: -it.score)
    return passed or sorted(found, key=lambda drop: drop.p_value)[:1]


@dataclass(frozen=True)
class _DropSearch:
    cells: Cells
    end: float
    least_usual: LeastUsual
    unseen: list[Period]

    @property
    def settings(self) -> Settings:
        return self.least_usual.settings

    @property
    def _hits(self) -> Threshold:
        return self.least_usual.usual.hits

    @property
    def _clock(self) -> Clock:
        return self.least_usual.usual.clock

    def since(self, drop: Drop, start: float) -> Drop:
        """The part of a drop that was asked for."""
        if drop.start >= start:
            return drop
        share = self._clock.between(start, drop.end) / self._clock.between(*drop.period)
        hits = self._hits.between(start, drop.end)
        return drop._replace(start=start, hits=hits, expected=max(drop.expected * share, 1e-9))

    @cached_property
    def _gaps(self) -> tuple[Floats, Floats]:
        """The start and the end of the time after each cell."""
        ends = np.append(self.cells.start[1:], self.end)
        return np.minimum(self.cells.end, ends), ends

    @cached_property
    def _due(self) -> tuple[Floats, Floats]:
        """The hits expected up to the start and the end of each gap."""
        lower, upper = (
            self.least_usual.usual.rate * self._clock.share(times) for times in self._gaps
        )
        return lower, upper

    @cached_property
    def _passed(self) -> Floats:
        """The hits before each gap."""
        return running_total(self.cells.hits)[1:]

    @cached_property
    def _clump(self) -> float:
        return clump_size(self._due[1] - self._due[0], self._hits.total, self.settings)

    def _evidence(self, hits: Floats, expected: Floats, drift: float = 0.0) -> Floats:
        drift = max(drift, self.settings.drift * self.settings.log_caution)
        size, total = self._clump, self._hits.total
        return deficit_evidence(hits / size, expected / size, total / size, drift, self.settings)

    def found(self) -> list[Drop]:
        (starts, ends), (lower, upper) = self._gaps, self._due
        first, last = index_pairs(len(self.cells))
        hits, expected = self._passed[last] - self._passed[first], upper[last] - lower[first]
        shortest_ms = min(_SHORTEST_MS, (self.end - self._clock.span[0]) / 100)
        kept = np.flatnonzero(expected > self.settings.usual_excess * hits + 2)
        kept = kept[ends[last[kept]] - starts[first[kept]] >= shortest_ms]
        kept = kept[self._evidence(hits[kept], expected[kept]) > -USUAL_BAR]
        first, last, hits = first[kept], last[kept], hits[kept]
        expected = self.least_usual.of(starts[first], ends[last])
        values = self._evidence(hits, expected)
        found: list[Drop] = []
        for i in highest(starts[first], ends[last], values, 0, MOST_BURSTS):
            if not any(overlap(it.period, (starts[first[i]], ends[last[i]])) for it in found):
                found = self._added(found, self._tested(first[i], last[i], hits[i], expected[i]))
        return found

    def _tested(self, first: int, last: int, hits: float, expected: float) -> Drop:
        """The stretch from one gap to another, which then grows over all that is as sparse."""
        (starts, ends), (lower, upper) = self._gaps, self._due
        drift = self._drift((starts[first], ends[last]))
        value = self._evidence(np.array(hits), np.array(expected), drift)
        # The log-likelihood ratio of its own rate against the usual one, as a running sum.
        level = expected / (upper[last] - lower[first])
        lift = max(hits, 0.5) / expected
        before, after = (
            level * (1 - lift) * due + math.log(lift) * self._passed for due in (lower, upper)
        )
        core = first + int((after - before)[first : last + 1].argmax())
        first, last = int(before[: core + 1].argmin()), core + int(after[core:].argmax())
        hits = self._passed[last] - self._passed[first]
        likely = self.least_usual.of(starts[[first]], ends[[last]], is_wary=False)[0]
        expected = max(likely, level * (upper[last] - lower[first]), hits + 1)
        since = self._passed[-1] - self._passed[last], level * (upper[-1] - upper[last])
        has_recovered = -since[0] * math.log(lift) - since[1] * (1 - lift) > math.log(CLEAR_ODDS)
        start, end = float(starts[first]), float(ends[last])
        length = (end - start) / (self.end - self._clock.span[0])
        ratio = deficit_ratio(np.array(hits), np.array(expected), 0.0) / self._clump
        score = float(ratio) / length**self.settings.brevity
        return Drop(start, end, hits, expected, p_value(float(value)), score, has_recovered)

    def _drift(self, period: Period) -> float:
        """How much the rate changes between neighbouring windows as long as the period."""
        rest = Background(self._hits, self._clock, [*self.unseen, period])
        windows = min(rest.share / self._clock.between(*period), len(self.cells), MOST_WINDOWS)
        counts = rest.window_counts(int(max(windows, FEWEST_WINDOWS)))
        counts = without_outliers(counts, self.settings)
        mean = max(float(counts.mean()), 1e-9)
        excess = float((np.diff(counts) ** 2).mean()) / 2 - self._clump * mean
        return math.sqrt(self.settings.tail_weight * max(excess, 0)) / mean if counts.any() else 1e9

    def _added(self, found: list[Drop], new: Drop) -> list[Drop]:
        """Drops that pass the test, with only a brief return between them, are one."""
        for old in found:
            gap = max(old.start, new.start) - min(old.end, new.end)
            reach = self.settings.lull * max(old.end - old.start, new.end - new.start)
            if gap < 0 and new.p_value > DEFAULT_ALPHA:
                return found
            if gap < 0 and old.p_value > DEFAULT_ALPHA:
                return self._added([it for it in found if it != old], new)
            if gap <= reach and max(old.p_value, new.p_value) <= DEFAULT_ALPHA:
                return self._added([it for it in found if it != old], self._joined(old, new))
        return [*found, new]

    def _joined(self, one: Drop, other: Drop) -> Drop:
        start, end = min(one.start, other.start), max(one.end, other.end)
        pace = max(it.expected / self._clock.between(*it.period) for it in (one, other))
        hits = self._hits.between(start, end)
        return Drop(
            start,
            end,
            hits,
            max(pace * self._clock.between(start, end), hits + 1),
            min(one.p_value, other.p_value),
            max(one.score, other.score),
            max(one, other, key=lambda it: it.end).has_recovered,
        )
