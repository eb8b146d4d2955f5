"""Hits grouped by time, and the observations that the decoder makes of them.

A time is known only to its resolution, so hits occupy cells. A bucket counted by the engine is a
cell too, which lets one decoder serve single hits, ties and aggregates.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from burstline.model.arrays import Floats, Ints, group_starts


@dataclass(frozen=True)
class Cells:
    """Disjoint, non-empty cells in time order."""

    start: Floats
    end: Floats  # Exclusive.
    hits: Floats
    neg_log_relevance: Floats  # The sum of -ln(relevance): divided by delta, the hits' delay.
    mass: Floats  # What the decoder counts: the hits, unless the method weights them.

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, chosen: slice | Ints) -> "Cells":
        return Cells(*(column[chosen] for column in vars(self).values()))

    def within(self, start: float, end: float) -> "Cells":
        """The cells that start from `start` and before `end`."""
        return self[slice(*np.searchsorted(self.start, (start, end)))]


class Observations(NamedTuple):
    """Observation i runs from the cell first[i] to the cell last[i].

    A lone hit and its gap close on the next cell. A tied cell closes on itself, and the empty time
    after it holds no cell, so there first[i] is last[i] + 1.
    """

    widths: Floats
    counts: Floats
    first: Ints
    last: Ints


@dataclass(frozen=True)
class Grouping:
    """How hits, sorted by time, become cells.

    Past `most_hits`, neighbours share a cell, which bounds the time and memory that a million hits
    take. A cell then lasts no longer than `longest`, and near `sharp_times` none is shared.
    """

    cell_end: Callable[[Floats], Floats]
    most_hits: float = math.inf
    longest: float = 0.0
    sharp_times: Sequence[float] = ()

    def cells(self, times: Floats, relevance: Floats, mass: Floats | None = None) -> Cells:
        is_many = len(times) > self.most_hits
        starts = self._shared_starts(times) if is_many else group_starts(times)

        def total(values: Floats) -> Floats:
            return values if len(starts) == len(times) else np.add.reduceat(values, starts)

        start = times if len(starts) == len(times) else times[starts]
        hits = np.diff(starts, append=len(times)).astype(np.float64)
        end = self.cell_end(times[np.append(starts[1:], len(times)) - 1] if is_many else start)
        if is_many:  # A gap belongs to the hit that opens it, unless it is a long silence.
            end[:-1] = np.where(start[1:] - start[:-1] < 2 * self.longest, start[1:], end[:-1])
        mass = hits if mass is None else total(mass)
        return Cells(start, end, hits, -total(np.log(relevance)), mass)

    def _shared_starts(self, times: Floats) -> Ints:
        """The index of each cell's first hit, where neighbours share cells."""
        breaks = [
            times[:: math.ceil(4 * len(times) / self.most_hits)],
            np.arange(times[0], times[-1], self.longest),
        ]
        for time in self.sharp_times:
            near = np.searchsorted(times, (time - 2 * self.longest, time + 2 * self.longest))
            breaks.append(times[slice(*near)])
        return np.unique(np.searchsorted(times, np.concatenate(breaks)))


def observe(
    cells: Cells,
    delta: float,
    position: Callable[[Floats], Floats] = np.asarray,
    span: tuple[float, float] | None = None,
) -> Observations:
    """Measure the gaps by `position` and lengthen each by its hits' delay, -ln(relevance) / delta.

    With a `span`, the silence before the first hit and after the last is observed too.
    """
    size = len(cells)
    edges = position(np.append(cells.start, max(span[1], cells.start[-1]) if span else 0.0))
    tied = np.flatnonzero(cells.hits > 1)
    tied_ends = position(cells.end[tied])
    widths = np.diff(edges)
    widths[tied] = tied_ends - edges[tied]
    widths += cells.neg_log_relevance / delta
    counts = cells.mass.copy()
    first = np.arange(size)
    last = first + 1
    last[tied] -= 1
    if cells.hits[-1] == 1:  # The last hit opens no gap.
        widths[-1], counts[-1] = edges[-1] - edges[-2], 0
        first[-1], last[-1] = size, size - 1
    after = np.append(cells.start[1:], span[1] if span else -np.inf)[tied] > cells.end[tied]
    places = tied[after] + 1
    silences = edges[places] - tied_ends[after]
    if span:
        places = np.append(0, places)
        silences = np.append(edges[0] - position(np.array(span[:1])), silences)
    kept = slice(None if span or cells.hits[-1] > 1 else -1)
    if len(places):
        # As `np.insert` would, but with one sort for all four.
        order = np.concatenate((places, np.arange(size))).argsort(kind="stable")
        widths = np.concatenate((silences, widths))[order]
        counts = np.concatenate((np.zeros(len(places)), counts))[order]
        first = np.concatenate((places, first))[order]
        last = np.concatenate((places - 1, last))[order]
    return Observations(widths[kept], counts[kept], first[kept], last[kept])
