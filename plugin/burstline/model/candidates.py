"""Decoding a rung, and the periods that its path offers as bursts."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from burstline.model.arrays import Flags, Floats, Ints
from burstline.model.cells import Cells, Observations, observe
from burstline.model.clock import Clock
from burstline.model.gaps import climb_cost
from burstline.model.intervals import nested_runs
from burstline.model.significance import FEWEST_HITS, log_likelihood_ratio
from burstline.model.thresholds import Threshold
from burstline.model.viterbi import cheapest_states

_MOST_PER_PATH = 2000


@dataclass(frozen=True)
class Decoder:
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
        after_holes = np.searchsorted(cells.start, self.clock.holes)
        for cell in after_holes:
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
    """The runs of every rung's path.

    A low gamma lets one long gap cut a story in two, so a second path, on which each doubling of
    the rate costs ln n as in Kleinberg's usual settings, offers the same runs joined. A path with
    no correction keeps a storm of weakly matching hits from going unseen.
    """
    stiff = replace(decoder, gamma=max(decoder.gamma, np.log2(decoder.beta)))
    parts = []
    for number, threshold in enumerate(thresholds):
        seen = decoder.observe(threshold.cells)
        paths = [(seen, path.states(threshold.cells, seen)) for path in (decoder, stiff)]
        if (
            threshold is thresholds[-1]
            and np.isfinite(decoder.delta)
            and threshold.cells.neg_log_relevance.any()
        ):
            plain = replace(stiff, delta=np.inf)
            seen = plain.observe(threshold.cells)
            paths.append((seen, plain.states(threshold.cells, seen)))
        parts += [_runs(number, threshold, decoder.clock, *path) for path in paths]
    return Candidates(*map(np.concatenate, zip(*parts, strict=True)))


def _runs(
    number: int, threshold: Threshold, clock: Clock, seen: Observations, states: Ints
) -> Candidates:
    runs = nested_runs(states)
    first, last = seen.first[runs.first], seen.last[runs.last]
    kept = np.flatnonzero(first <= last)
    start, end = threshold.cells.start[first[kept]], threshold.cells.end[last[kept]]
    hits = threshold.before(end) - threshold.before(start)
    chosen = np.flatnonzero(hits >= FEWEST_HITS)
    if len(chosen) > _MOST_PER_PATH:
        lower, upper = clock.covering(start[chosen], end[chosen])
        share = upper - lower + 1 / threshold.total
        promise = log_likelihood_ratio(hits[chosen], np.array(threshold.total), share)
        chosen = chosen[np.argpartition(-promise, _MOST_PER_PATH)[:_MOST_PER_PATH]]
    return Candidates(
        np.full(len(chosen), number), start[chosen], end[chosen], runs.state[kept[chosen]]
    )
