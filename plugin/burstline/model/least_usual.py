"""What a period was sure to hold. A drop must fall short of even that."""

from dataclasses import dataclass
from datetime import tzinfo

import numpy as np

from burstline.model.arrays import Flags, Floats, Ints
from burstline.model.clock import Clock, wall_clock
from burstline.model.comparables import CLOCK_CHANGES_MS, usual_hits
from burstline.model.grid import WEEK_MS, local_times
from burstline.model.settings import Settings
from burstline.model.usual import Usual
from burstline_indexer.core.caching import cached_property
from burstline_indexer.core.times import DAY_MS, HOUR_MS

_CYCLES_MS = (DAY_MS, WEEK_MS)
_SHORTEST_NIGHT_MS = 4 * HOUR_MS
_FIRST_SATURDAY_MS = 2 * DAY_MS  # Of 1970.


@dataclass(frozen=True)
class LeastUsual:
    usual: Usual
    zone: tzinfo | None  # None if time has no rhythm.
    settings: Settings

    def of(self, starts: Floats, ends: Floats, *, is_wary: bool = True) -> Floats:
        """The least of what the rhythm, the time around, and the same time on other days say.

        If it `is_wary`, a time that has no like in the series may be a night or a weekend.
        """
        expected = self.usual.rate * (self.usual.clock.share(ends) - self.usual.clock.share(starts))
        expected = np.minimum(expected, self._beside(self.usual.clock, starts, ends, expected))
        if self.zone is None:
            return expected
        (daily, days), (weekly, weeks) = (self._on_others(starts, ends, it) for it in _CYCLES_MS)
        expected = np.where(weeks > 0, _lowered(expected, weekly), expected)
        expected = np.where((weeks < 2) & (days > 0), _lowered(expected, daily), expected)
        if not is_wary or (weeks >= 2).all():
            return expected
        # The rhythm knows no weekend yet. The one before is all there is to go by, if there is one.
        is_weekend = self._meets_a_weekend(starts, ends, self.zone) & (days > 0)
        by_last = np.where(weeks > 0, _near(weekly), expected / self.settings.steep)
        expected = np.where(is_weekend & (weeks < 2), np.minimum(expected, by_last), expected)
        is_unknown = (weeks == 0) & ((days == 0) | is_weekend)
        return np.where(is_unknown, self._first_of_its_kind(starts, ends, expected), expected)

    def _on_others(self, starts: Floats, ends: Floats, cycle_ms: float) -> tuple[Floats, Ints]:
        """The usual hits at the same time of other days or weeks, and how many those are.

        In UTC, a working day moves by an hour when the clocks change.
        """
        hits, most = self.usual.hits, self.settings.cycles
        life = float(hits.cells.start[0]), float(hits.cells.end[-1])
        usual, count = usual_hits(hits, starts, ends, cycle_ms, life, most)
        is_timed = np.median(hits.cells.end - hits.cells.start) < HOUR_MS
        for change_ms in CLOCK_CHANGES_MS if str(self.zone) == "UTC" and is_timed else ():
            # The change may fall inside a long period, and move only one of its ends.
            is_long = ends - starts > _SHORTEST_NIGHT_MS
            first = starts + np.where(is_long, max(change_ms, 0), change_ms)
            last = ends + np.where(is_long, min(change_ms, 0), change_ms)
            moved, known = usual_hits(hits, first, last, cycle_ms, life, most)
            usual = np.where(known > 0, np.minimum(usual, moved), usual)
        return usual, count

    def _first_of_its_kind(self, starts: Floats, ends: Floats, expected: Floats) -> Floats:
        """A first night or weekend may be as quiet as the time beside it, or the quietest hour."""
        beside = self._beside(wall_clock(self.usual.clock.span), starts, ends, expected)
        at_rest = self._quietest_hour * (ends - starts) / HOUR_MS / self.settings.steep
        at_rest[ends - starts < _SHORTEST_NIGHT_MS] = np.inf
        return np.asarray(np.min([expected, beside, at_rest], axis=0))

    @cached_property
    def _quietest_hour(self) -> float:
        """The hits of the quietest hour of the day, on its busiest day."""
        hits = self.usual.hits
        counts = np.diff(
            hits.spread_before(np.arange(hits.cells.start[0], hits.cells.end[-1], HOUR_MS))
        )
        return min((counts[hour::24].max() for hour in range(min(len(counts), 24))), default=0.0)

    def _beside(self, clock: Clock, starts: Floats, ends: Floats, expected: Floats) -> Floats:
        """At the rate just before or just after, whichever is lower."""
        lower, upper = clock.share(starts), clock.share(ends)
        reach = (upper - lower) * np.maximum(self.settings.hits_per_slot / expected.clip(1), 1)
        born = clock.share(self.usual.hits.cells.start[:1])
        sides = (np.maximum(lower - reach, born), lower), (upper, np.minimum(upper + reach, 1))
        rates = [
            _at_most(
                np.diff(self.usual.hits.spread_before(clock.time_at(np.array(side))), axis=0)[0]
            )
            / np.maximum(side[1] - side[0], 1e-15)
            for side in sides
        ]
        return np.asarray(np.minimum(*rates) * (upper - lower))

    @staticmethod
    def _meets_a_weekend(starts: Floats, ends: Floats, zone: tzinfo) -> Flags:
        offset_ms = (local_times(starts[:1], zone) - starts[:1]).sum()
        since_saturday = (starts + offset_ms - _FIRST_SATURDAY_MS) % WEEK_MS
        return np.asarray(
            (since_saturday < 2 * DAY_MS) | (since_saturday + ends - starts > WEEK_MS)
        )


def _lowered(expected: Floats, usual: Floats) -> Floats:
    """Close to the usual count, where that is too low to be chance."""
    return np.where(_at_most(usual) < expected, _near(usual), expected)


def _near(counts: Floats) -> Floats:
    return (counts + _at_most(counts)) / 2


def _at_most(counts: Floats) -> Floats:
    """The mean that a count this low still allows, so that mere chance lowers no expectation."""
    return np.asarray(counts + 2 * np.sqrt(counts.clip(0)) + 2)
