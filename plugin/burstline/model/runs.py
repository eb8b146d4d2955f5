"""The nested runs of a state path."""

from typing import NamedTuple

import numpy as np

from burstline.model.arrays import Ints
from burstline.model.kernels import LOOPS


class Runs(NamedTuple):
    """Run i covers observations first[i] to last[i], for each state above `below` up to `state`."""

    first: Ints
    last: Ints
    below: Ints
    state: Ints


def nested_runs(states: Ints) -> Runs:
    """Every maximal run at or above some state over 0. One that serves many states comes once."""
    size = len(states)
    runs, steps = Runs(*np.empty((4, size), np.int64)), size / 5  # Far lighter than decoding.
    count = LOOPS.run(_close_runs, steps, states, *np.empty((2, size + 1), np.int64), *runs)
    return Runs(*(column[:count] for column in runs))


def _close_runs(
    states: Ints,
    open_first: Ints,
    open_state: Ints,
    first: Ints,
    last: Ints,
    below: Ints,
    state: Ints,
) -> int:
    size = len(states)
    open_state[0] = depth = count = 0
    for i in range(size + 1):
        current = states[i] if i < size else 0
        start = i
        while open_state[depth] > current:
            start = open_first[depth]
            first[count], last[count], state[count] = start, i - 1, open_state[depth]
            depth -= 1
            below[count] = max(open_state[depth], current)
            count += 1
        if current > open_state[depth]:
            depth += 1
            open_first[depth], open_state[depth] = start, current
    return count
