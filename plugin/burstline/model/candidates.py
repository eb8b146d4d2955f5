"""Decoding a rung, and the periods that its path offers as bursts."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from burstline.model.arrays import Flags, Floats, Ints
from burstline.model.cells import Cells, Observations, observe
from burstline.model.clock import Clock
from burstline.model.gaps import climb_cost
from burstline.model.intervals import nested_runs
from burstline.model.ladder import Rung
from burstline.model.significance import FEWEST_HITS, log_likelihood_ratio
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

    rung: Ints
    start: Floats
    end: Floats
    state: Ints

    def where(self, kept: Flags) -> "Candidates":
        return Candidates(self.rung[kept], self.start[kept], self.end[kept], self.state[kept])


def candidates_of(rungs: list[Rung], decoder: Decoder) -> Candidates:
    """The runs of every rung's path.

    A low gamma lets one long gap cut a story in two, so a second path, on which each doubling of
    the rate costs ln n as in Kleinberg's usual settings, offers the same runs joined. A path with
    no correction keeps a storm of weakly matching hits from going unseen.
    """
    stiff = replace(decoder, gamma=max(decoder.gamma, np.log2(decoder.beta)))
    parts = []
    for number, rung in enumerate(rungs):
        seen = decoder.observe(rung.cells)
        paths = [(seen, path.states(rung.cells, seen)) for path in (decoder, stiff)]
        if rung is rungs[-1] and np.isfinite(decoder.delta) and rung.cells.weakness.any():
            plain = replace(stiff, delta=np.inf)
            seen = plain.observe(rung.cells)
            paths.append((seen, plain.states(rung.cells, seen)))
        parts += [_runs(number, rung, decoder.clock, *path) for path in paths]
    return Candidates(*map(np.concatenate, zip(*parts, strict=True)))


def _runs(number: int, rung: Rung, clock: Clock, seen: Observations, states: Ints) -> Candidates:
    runs = nested_runs(states)
    first, last = seen.first[runs.first], seen.last[runs.last]
    kept = np.flatnonzero(first <= last)
    start, end = rung.cells.start[first[kept]], rung.cells.end[last[kept]]
    hits = rung.before(end) - rung.before(start)
    chosen = np.flatnonzero(hits >= FEWEST_HITS)
    if len(chosen) > _MOST_PER_PATH:
        lower, upper = clock.covering(start[chosen], end[chosen])
        share = upper - lower + 1 / rung.total
        promise = log_likelihood_ratio(hits[chosen], np.array(rung.total), share)
        chosen = chosen[np.argpartition(-promise, _MOST_PER_PATH)[:_MOST_PER_PATH]]
    return Candidates(
        np.full(len(chosen), number), start[chosen], end[chosen], runs.state[kept[chosen]]
    )
