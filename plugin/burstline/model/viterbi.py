"""The cheapest path through Kleinberg's states, in linear time and with no limit on states.

At a rate r relative to the baseline, c events in a time x cost x r - c ln r, which is convex in
ln r, and climbing costs a fixed price per unit of ln r. The best cost so far is then convex too,
and its derivative g(r) is increasing and piecewise linear. The forward pass keeps the knots of g
in a deque. Rounding the best real rates to states gives the best path over states.
"""

import math

import numpy as np

from burstline.model.arrays import Floats, Ints
from burstline.model.kernels import LOOPS, LoopRunner

_SHORTEST_WIDTH = 1e-15  # In mean gaps. Keeps every slope of g positive.


def cheapest_states(
    widths: Floats,
    counts: Floats,
    beta: float,
    climb: float,
    loops: LoopRunner = LOOPS,
    *,
    slowest: float = 1.0,
) -> Ints:
    """The state of each observation, given its length of time and its number of events.

    State j emits at beta**j times the overall rate. Going up one state costs `climb`, going down
    is free, and the path starts from state 0. A `slowest` rate under 1 allows states below 0.
    """
    size = len(widths)
    total_width, total_count = float(widths.sum()), float(counts.sum())
    if not (total_width > 0 and total_count > 0):
        return np.zeros(size, np.int64)
    log_beta = math.log(beta)
    rates = np.empty(size)
    highs, knots = np.empty(size), np.empty(3 * (2 * size + 2))
    scale, price = total_count / total_width, float(climb) / log_beta
    loops.run(_best_rates, size, widths, counts, scale, price, rates, highs, knots)
    rates *= log_beta / (beta - 1)
    np.log(np.maximum(rates, slowest, out=rates), out=rates)
    rates /= log_beta
    return np.ceil(rates, out=rates).astype(np.int64)


def _best_rates(
    widths: Floats,
    counts: Floats,
    scale: float,
    price: float,
    lows: Floats,
    highs: Floats,
    knots: Floats,
) -> None:
    """Leave the best rates in `lows`. A knot is its rate and its change in slope and offset."""
    size = len(widths)
    head = tail = 3 * (size + 1)
    # Calls of `min` and `max` would double the time that this takes in the interpreter.
    for i in range(size):
        width, count = widths[i] * scale, counts[i]
        width = width if width > _SHORTEST_WIDTH else _SHORTEST_WIDTH
        # g was flat beyond its outer knots: 0 on the left (at first, the price) and the price
        # on the right. Add width * r - count, then walk in to where g crosses those two.
        left_slope = right_slope = width
        right_offset = price - count
        left_offset = -count if i else right_offset
        while head < tail and left_slope * knots[head] + left_offset < 0.0:
            left_slope += knots[head + 1]
            left_offset += knots[head + 2]
            head += 3
        if head == tail:
            left_slope, left_offset = right_slope, right_offset
        while head < tail and right_slope * knots[tail - 3] + right_offset > price:
            tail -= 3
            right_slope -= knots[tail + 1]
            right_offset -= knots[tail + 2]
        if head == tail:
            right_slope, right_offset = left_slope, left_offset
        # Rounding must neither flatten a slope nor put the knots out of order.
        low = -left_offset / (left_slope if left_slope > width else width)
        high = (price - right_offset) / (right_slope if right_slope > width else width)
        if head < tail:
            low = knots[head] if knots[head] < low else low
            high = knots[tail - 3] if knots[tail - 3] > high else high
        head -= 3
        knots[head], knots[head + 1], knots[head + 2] = low, left_slope, left_offset
        knots[tail], knots[tail + 1], knots[tail + 2] = high, -right_slope, price - right_offset
        tail += 3
        lows[i], highs[i] = low, high
    rate = lows[size - 1]
    for i in range(size - 2, -1, -1):
        rate = lows[i] if lows[i] > rate else rate
        rate = highs[i] if highs[i] < rate else rate
        lows[i] = rate
