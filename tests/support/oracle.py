"""Slow, obvious twins of the model. They share no code with it."""

import math

import numpy as np


def state_count(widths, counts, beta):
    """Enough states for the fastest observation."""
    rates = counts / widths * widths.sum() / counts.sum()
    return max(2, math.ceil(math.log(rates.max(), beta)) + 3)


def emission_costs(width, count, base_rate, beta, states):
    rates = base_rate * beta ** np.asarray(states, dtype=float)
    return rates * width - count * np.log(rates)


def textbook_viterbi(widths, counts, beta, climb):
    """The n k^2 algorithm."""
    states = np.arange(state_count(widths, counts, beta))
    base_rate = counts.sum() / widths.sum()
    moves = climb * np.maximum(states[None, :] - states[:, None], 0)
    best = np.where(states == 0, 0.0, np.inf)
    came_from = []
    for width, count in zip(widths, counts, strict=True):
        arriving = best[:, None] + moves
        came_from.append(arriving.argmin(axis=0))
        best = arriving[came_from[-1], states]
        best += emission_costs(width, count, base_rate, beta, states)
    path = [int(best.argmin())]
    for pointers in reversed(came_from[1:]):
        path.append(int(pointers[path[-1]]))
    return np.array(path[::-1])


def path_cost(path, widths, counts, beta, climb):
    steps_up = np.maximum(np.diff(path, prepend=0), 0).sum()
    emitted = emission_costs(widths, counts, counts.sum() / widths.sum(), beta, path)
    return climb * steps_up + emitted.sum()


def corrected_gaps(times, relevance, delta):
    return np.diff(times) - np.log(relevance[:-1]) / delta
