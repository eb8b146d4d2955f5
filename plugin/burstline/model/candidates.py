"""Decodes the hits of each threshold. Every run of raised states is a candidate burst."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from burstline.model.arrays import Flags, Floats, Ints
from burstline.model.cells import Cells, Observations, observe
from burstline.model.clock import Clock
from burstline.model.gaps import climb_cost
from burstline.model.runs import nested_runs
from burstline.model.significance import FEWEST_HITS, log_likelihood_ratio
from burstline.model.thresholds import Threshold
from burstline.model.viterbi import cheapest_states

_MOST_PER_PATH = 2000


@dataclass(frozen=True)
class Decoder:
    """Kleinberg's model with the relevance correction, with gaps measured on `clock`."""

    beta: float
    gamma: float
    delta: float  # Per unit of the clock's times.
    clock: Clock
    sees_silence: bool  # Whether the time before the first hit and after the last counts.

    def observe(self, cells: Cells) -> Observations:
        span = self.clock.span if self.sees_silence else None
        return observe(cells, self.delta, self.clock.position, span)

    def states(self, cells: Cells, seen: Observations) -> Ints:
        climb = climb_cost(self.gamma, cells.hits.sum())
        states = cheapest_states(seen.widths, seen.counts, self.beta, climb)
        for cell in np.searchsorted(cells.start, self.clock.holes):  # No run may cross a hole.
            near = slice(*np.searchsorted(seen.first, (cell - 1, cell + 1)))
            first, last = seen.first[near], seen.last[near]
            states[near][(first != last) & (np.maximum(first, last) == cell)] = 0
        return states


class Candidates(NamedTuple):
    """Period i runs from the start of its first cell to the end of its last."""

    threshold: Ints
    start: Floats
    end: Floats
    state: Ints

    def where(self, kept: Flags) -> "Candidates":
        return Candidates(self.threshold[kept], self.start[kept], self.end[kept], self.state[kept])


def candidates_of(thresholds: list[Threshold], decoder: Decoder) -> Candidates:
    """The runs of raised states at every threshold.

    A low gamma lets one long gap cut a burst in two, so a second path, on which each doubling of
    the rate costs ln n as in Kleinberg's usual settings, offers the same runs joined. A path with
    no correction finds a surge of weakly matching hits, which the correction would hide.
    """
    coarse = replace(decoder, gamma=max(decoder.gamma, np.log2(decoder.beta)))
    parts = []
    for number, threshold in enumerate(thresholds):
        seen = decoder.observe(threshold.cells)
        paths = [(seen, path.states(threshold.cells, seen)) for path in (decoder, coarse)]
        is_lowest = threshold is thresholds[-1]
        if is_lowest and np.isfinite(decoder.delta) and threshold.cells.neg_log_relevance.any():
            uncorrected = replace(coarse, delta=np.inf)
            seen = uncorrected.observe(threshold.cells)
            paths.append((seen, uncorrected.states(threshold.cells, seen)))
        parts += [_runs(number, threshold, decoder.clock, *path) for path in paths]
    return Candidates(*map(np.concatenate, zip(*parts, strict=True)))


def _runs(
    number: int, threshold: Threshold, clock: Clock, seen: Observations, states: Ints
) -> Candidates:
    """One path's runs that hold enough hits. Of too many, those of highest likelihood ratio."""
    runs = nested_runs(states)
    first, last = seen.first[runs.first], seen.last[runs.last]
    kept = np.flatnonzero(first <= last)
    start, end = threshold.cells.start[first[kept]], threshold.cells.end[last[kept]]
    hits = threshold.before(end) - threshold.before(start)
    chosen = np.flatnonzero(hits >= FEWEST_HITS)
    if len(chosen) > _MOST_PER_PATH:
        lower, upper = clock.covering(start[chosen], end[chosen])
        share = upper - lower + 1 / threshold.total
        ratios = log_likelihood_ratio(hits[chosen], np.array(threshold.total), share)
        chosen = chosen[np.argpartition(-ratios, _MOST_PER_PATH)[:_MOST_PER_PATH]]
    numbers = np.full(len(chosen), number)
    return Candidates(numbers, start[chosen], end[chosen], runs.state[kept[chosen]])
