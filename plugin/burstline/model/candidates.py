"""Decodes a threshold's hits. Every run of raised states is a candidate burst."""

import math
from bisect import bisect
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from burstline.model.arrays import Flags, Floats, Ints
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

    def runs(self) -> tuple[Ints, Ints, Ints]:
        """The first cell, the last cell and the state of each run above the lowest state."""
        floor = self.states.min(initial=0)
        runs = nested_runs(self.states - floor)
        return self.seen.first[runs.first], self.seen.last[runs.last], runs.state + floor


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
        return Candidates(self.start[kept], self.end[kept], self.state[kept])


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
