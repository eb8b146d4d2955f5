"""The model as published: a list of times in, a state per gap out."""

import math
from collections.abc import Callable

import numpy as np

from burstline.model.arrays import Floats, Ints
from burstline.model.cells import Grouping, Observations, observe
from burstline.model.runs import nested_runs
from burstline.model.viterbi import cheapest_states


def climb_cost(gamma: float, hits: float) -> float:
    """The cost of going up one state: gamma ln n, for n gaps."""
    return gamma * math.log(max(hits - 1, 1))


def states_of_gaps(
    times: Floats,
    relevance: Floats | None,
    cell_end: Callable[[Floats], Floats],
    beta: float,
    gamma: float,
    delta: float,
) -> Ints:
    """Decode sorted times. `cell_end` is needed only where times are tied."""
    if len(times) < 2:
        return np.zeros(0, np.int64)
    climb = climb_cost(gamma, len(times))
    gaps = np.diff(times)
    if gaps.all():
        if relevance is not None:
            gaps -= np.log(relevance[:-1]) / delta
        return cheapest_states(gaps, np.ones(len(gaps)), beta, climb)
    cells = Grouping(cell_end).cells(times, np.ones(len(times)) if relevance is None else relevance)
    seen = observe(cells, delta)
    states = cheapest_states(seen.widths, seen.counts, beta, climb)
    per_gap = np.repeat(states_of_cells(len(cells), seen, states), cells.hits.astype(np.int64))
    # The gap out of a tied cell is the empty time after it.
    empty = seen.first > seen.last
    per_gap[np.cumsum(cells.hits).astype(np.int64)[seen.last[empty]] - 1] = states[empty]
    return per_gap[:-1]


def states_of_cells(size: int, seen: Observations, states: Ints) -> Ints:
    """Each cell's state. A lone last hit opens no gap, so it takes that of the gap it closes."""
    holds_cell = seen.first <= seen.last
    per_cell = np.zeros(size, np.int64)
    per_cell[seen.last[holds_cell]] = states[holds_cell]
    per_cell[seen.first[holds_cell]] = states[holds_cell]
    return per_cell


def level_rows(times: Floats, states: Ints) -> list[tuple[int, int, int]]:
    """(level, first hit, last hit) for every run of gaps, by start and then level."""
    rows = [(1, 0, len(states))]
    for first, last, below, state in zip(*(c.tolist() for c in nested_runs(states)), strict=True):
        # The gap out of a tied cell lies within that cell, and reaches no further hit.
        closing = last if last and times[last - 1] == times[last] else last + 1
        rows += [(level, first, closing) for level in range(below + 2, state + 2)]
    return sorted(rows, key=lambda row: (row[1], row[0]))
