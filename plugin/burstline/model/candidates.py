"""Decodes a threshold's hits. Every run of raised states is a candidate burst."""

import math
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from burstline.model.arrays import Flags, Floats, Ints, chosen_of
from burstline.model.cells import Cells, Observations, observe
from burstline.model.clock import Clock
from burstline.model.gaps import climb_cost
from burstline.model.runs import nested_runs
from burstline.model.thresholds import Threshold
from burstline.model.viterbi import cheapest_states


class Path(NamedTuple):
    """State 0 is the mean rate. One huge burst puts all the rest below that, so states go lower."""

    seen: Observations
    states: Ints

    def runs(self) -> "CellRanges":
        """Those above the lowest state."""
        floor = self.states.min(initial=0)
        runs = nested_runs(self.states - floor)
        first, last = self.seen.first[runs.first], self.seen.last[runs.last]
        return CellRanges(first, last + 1, runs.state + floor)


@dataclass(frozen=True)
class Decoder:
    """Kleinberg's model with the relevance correction."""

    beta: float
    gamma: float
    delta: float  # Per millisecond.
    sees_silence: bool = True  # Whether the time before the first hit and after the last counts.

    def paths(self, threshold: Threshold, clock: Clock) -> list[Path]:
        """The corrected path. All hits get a plain one too, to show a surge of weak hits."""
        cells, span = threshold.cells, clock.span if self.sees_silence else None
        differs = not threshold.min_relevance and self.delta < np.inf and threshold.relevance < 1
        deltas = [self.delta, np.inf] if differs else [self.delta]
        return [self.path(cells, observe(cells, it, clock.position, span)) for it in deltas]

    def path(self, cells: Cells, seen: Observations) -> Path:
        hits = cells.hits.sum()
        climb = climb_cost(self.gamma, hits)
        states = cheapest_states(seen.widths, seen.counts, self.beta, climb, slowest=1 / hits)
        return Path(seen, states)

    def coarse(self) -> "Decoder":
        """With Kleinberg's usual cost of climbing: ln n for each doubling of the rate."""
        return replace(self, gamma=max(self.gamma, math.log2(self.beta)))


class Candidates(NamedTuple):
    """Period i runs from the start of its first cell to the end of its last."""

    start: Floats
    end: Floats
    state: Ints

    def where(self, kept: Flags | Ints) -> "Candidates":
        return Candidates(*chosen_of(self, kept))


class CellRanges(NamedTuple):
    """Candidate i holds the cells from first[i] to just before beyond[i]."""

    first: Ints
    beyond: Ints
    state: Ints

    @classmethod
    def joined(cls, parts: Sequence["CellRanges"]) -> "CellRanges":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def where(self, kept: Flags | Ints) -> "CellRanges":
        return CellRanges(*chosen_of(self, kept))

    def shifted(self, offset: int) -> "CellRanges":
        return CellRanges(self.first + offset, self.beyond + offset, self.state)

    def periods(self, cells: Cells) -> Candidates:
        return Candidates(cells.start[self.first], cells.end[self.beyond - 1], self.state)

    def within(self, stretches: Ints) -> "CellRanges":
        """Their pieces in these sorted, disjoint rows of (first, beyond), none of them empty."""
        opens, closes = stretches.T
        earliest = closes.searchsorted(self.first, side="right")
        pieces = opens.searchsorted(self.beyond) - earliest
        wholes = np.arange(len(pieces)).repeat(pieces)
        first, beyond, state = self.where(wholes)
        lying_in = np.arange(len(wholes)) + (earliest - pieces.cumsum() + pieces)[wholes]
        first, beyond = np.maximum(first, opens[lying_in]), np.minimum(beyond, closes[lying_in])
        return CellRanges(first, beyond, state)


def highest(
    starts: Floats, ends: Floats, values: Floats, above: float = -np.inf, most: int | None = None
) -> Ints:
    """The indices of the periods that none taken before them overlaps, best first."""
    order = np.flatnonzero(values > above)
    order = order[(-values[order]).argsort(kind="stable")]
    edges: list[float] = []
    taken = []
    periods = zip(order.tolist(), starts[order].tolist(), ends[order].tolist(), strict=True)
    for i, start, end in periods:
        place = bisect(edges, start)
        if place % 2 == 0 and (place == len(edges) or end <= edges[place]):
            edges[place:place] = start, end
            taken.append(i)
            if len(taken) == most:
                break
    return np.array(taken, np.int64)
