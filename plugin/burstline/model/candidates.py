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
from burstline.model.settings import Settings
from burstline.model.thresholds import Threshold
from burstline.model.viterbi import cheapest_states


class Path(NamedTuple):
    """State 0 is the mean rate. One huge burst puts all the rest below that, so states go lower."""

    seen: Observations
    states: Ints


@dataclass(frozen=True)
class Decoder:
    """Kleinberg's model with the relevance correction."""

    beta: float
    gamma: float
    delta: float  # Per millisecond.
    sees_silence: bool = True  # Whether the time before the first hit and after the last counts.

    def path(self, cells: Cells, clock: Clock) -> Path:
        seen = observe(cells, self.delta, clock.position, clock.span if self.sees_silence else None)
        hits = cells.hits.sum()
        climb = climb_cost(self.gamma, hits)
        states = cheapest_states(seen.widths, seen.counts, self.beta, climb, slowest=1 / hits)
        return Path(seen, states)

    def paths(self, threshold: Threshold, clock: Clock, settings: Settings) -> list[Path]:
        """The corrected path, and one that offers what that one misses.

        A low gamma lets one long gap cut a burst in two, and the correction hides a surge of weak
        hits. So the second path has a higher gamma and, for all hits, no correction.
        """
        gamma = max(self.gamma, settings.doubling_cost * math.log2(self.beta))
        coarse = replace(self, gamma=gamma, delta=self.delta if threshold.min_relevance else np.inf)
        return [decoder.path(threshold.cells, clock) for decoder in (self, coarse)]


class Candidates(NamedTuple):
    """Period i runs from the start of its first cell to the end of its last."""

    start: Floats
    end: Floats
    state: Ints

    def where(self, kept: Flags | Ints) -> "Candidates":
        return Candidates(self.start[kept], self.end[kept], self.state[kept])

    def outside(self, cuts: Floats, cells: Cells) -> "Candidates":
        """What is left of them outside the sorted, disjoint rows of `cuts`, trimmed to cells."""
        if not len(cuts):
            return self
        stretches = np.concatenate(([-np.inf], cuts.ravel(), [np.inf])).reshape(-1, 2)
        first = np.searchsorted(stretches[:, 1], self.start, side="right")
        pieces = (np.searchsorted(stretches[:, 0], self.end) - first).clip(0)
        whole = self.where(np.repeat(np.arange(len(pieces)), pieces))
        lying_in = np.arange(pieces.sum()) + np.repeat(first - pieces.cumsum() + pieces, pieces)
        lower = np.searchsorted(cells.start, np.maximum(whole.start, stretches[lying_in, 0]))
        upper = np.searchsorted(cells.start, np.minimum(whole.end, stretches[lying_in, 1]))
        held = lower < upper
        return Candidates(cells.start[lower[held]], cells.end[upper[held] - 1], whole.state[held])

    def peaks(self, values: Floats, above: float) -> Ints:
        """The indices of those that no candidate taken before them overlaps, best first."""
        order = np.argsort(-values, kind="stable")[: np.count_nonzero(values > above)]
        edges: list[float] = []
        taken = []
        for i, start, end in zip(
            *(x.tolist() for x in (order, *self.where(order)[:2])), strict=True
        ):
            place = bisect(edges, start)
            if place % 2 == 0 and (place == len(edges) or end <= edges[place]):
                edges[place:place] = start, end
                taken.append(i)
        return np.array(taken, np.int64)


def joined(parts: list[Candidates]) -> Candidates:
    return Candidates(*map(np.concatenate, zip(*parts, strict=True)))


def runs_of(
    path: Path, floor: int, threshold: Threshold, clock: Clock, settings: Settings
) -> Candidates:
    """The path's runs above the state `floor` that could be bursts."""
    runs, cells = nested_runs((path.states - floor).clip(0)), threshold.cells
    first, last = path.seen.first[runs.first], path.seen.last[runs.last]
    held = first <= last
    found = Candidates(cells.start[first[held]], cells.end[last[held]], runs.state[held] + floor)
    hits = threshold.before(found.end) - threshold.before(found.start)
    found, hits = found.where(hits >= settings.fewest_hits), hits[hits >= settings.fewest_hits]
    lower, upper = clock.covering(found.start, found.end)
    wall_share = (found.end - found.start) / (clock.span[1] - clock.span[0])
    return found.where((upper - lower + wall_share) / 2 <= settings.longest_share)
