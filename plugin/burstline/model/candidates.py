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
from burstline.model.significance import FEWEST_HITS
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

    def paths(self, threshold: Threshold, clock: Clock) -> list[Path]:
        """The corrected path. All hits get a plain one too, to show a surge of weak hits."""
        cells = threshold.cells
        differs = not threshold.min_relevance and self.delta < np.inf and threshold.relevance < 1
        decoders = [self, replace(self, delta=np.inf)] if differs else [self]
        return [decoder.path(cells, clock) for decoder in decoders]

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

    def outside(self, cuts: Floats, cells: Cells) -> "Candidates":
        """What is left of them outside the sorted, disjoint rows of `cuts`, trimmed to cells."""
        if not len(cuts):
            return self
        stretches = np.concatenate(([-np.inf], cuts.ravel(), [np.inf])).reshape(-1, 2)
        opens, closes = stretches[:, 0], stretches[:, 1]
        first = closes.searchsorted(self.start, side="right")
        pieces = np.maximum(opens.searchsorted(self.end) - first, 0)
        whole = self.where(np.arange(len(pieces)).repeat(pieces))
        lying_in = np.arange(len(whole.start)) + (first - pieces.cumsum() + pieces).repeat(pieces)
        lower = cells.start.searchsorted(np.maximum(whole.start, opens[lying_in]))
        upper = cells.start.searchsorted(np.minimum(whole.end, closes[lying_in]))
        held = lower < upper
        return Candidates(cells.start[lower[held]], cells.end[upper[held] - 1], whole.state[held])

    def peaks(self, values: Floats, above: float, most: int | None = None) -> Ints:
        """The indices of those that no candidate taken before them overlaps, best first."""
        order = np.argsort(-values, kind="stable")[: np.count_nonzero(values > above)]
        edges: list[float] = []
        taken = []
        starts, ends = self.start[order].tolist(), self.end[order].tolist()
        for i, start, end in zip(order.tolist(), starts, ends, strict=True):
            place = bisect(edges, start)
            if place % 2 == 0 and (place == len(edges) or end <= edges[place]):
                edges[place:place] = start, end
                taken.append(i)
                if len(taken) == most:
                    break
        return np.array(taken, np.int64)


def joined(parts: list[Candidates]) -> Candidates:
    return Candidates(*map(np.concatenate, zip(*parts, strict=True)))


def runs_of(path: Path, threshold: Threshold, clock: Clock, settings: Settings) -> Candidates:
    """The path's runs that could be bursts."""
    floor = path.states.min(initial=0)
    runs, cells = nested_runs(path.states - floor), threshold.cells
    first, last = path.seen.first[runs.first], path.seen.last[runs.last]
    held = first <= last
    found = Candidates(cells.start[first[held]], cells.end[last[held]], runs.state[held] + floor)
    hits = threshold.before(found.end) - threshold.before(found.start)
    found, hits = found.where(hits >= FEWEST_HITS), hits[hits >= FEWEST_HITS]
    lower, upper = clock.covering(found.start, found.end)
    wall_share = (found.end - found.start) / (clock.span[1] - clock.span[0])
    return found.where((upper - lower + wall_share) / 2 <= settings.longest_share)
