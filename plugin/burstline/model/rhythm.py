"""The usual traffic for each time of day and day of the week, robust to bursts."""

import numpy as np

from burstline.model.arrays import Floats, Ints

_ROUNDS = 4
_USUAL_EXCESS = 1.5  # A slot may run this far over its usual level, plus noise, and count whole.
_WEEKS_FOR_WEEKDAYS = 2
_WEEKS_FOR_THEIR_SHAPES = 3


def usual_counts(counts: Floats, exposure: Floats, day: Ints, slot_of_day: Ints) -> Floats:
    """What each slot of time usually holds.

    `day` numbers the local days from 0, and `exposure` is how much of each slot lies in the span.
    """
    days = exposure.sum() / (slot_of_day.max() + 1)
    groupings = [slot_of_day]
    if days >= 7 * _WEEKS_FOR_WEEKDAYS - 1:
        groupings += [day % 7, slot_of_day]
    if days >= 7 * _WEEKS_FOR_THEIR_SHAPES - 1:
        groupings += [slot_of_day * 7 + day % 7]
    usual: Floats = exposure * counts.sum() / exposure.sum()
    for number, groups in enumerate(groupings):
        # The first factor must follow a sharp rhythm closely; the later ones only correct it.
        usual = usual * _robust_factors(counts, usual, groups, 4.0 if number else 0.5)[groups]
    return usual


def _robust_factors(counts: Floats, expected: Floats, groups: Ints, prior: float) -> Floats:
    """Each group's ratio of counts to expected, with outlying slots winsorised."""
    size = int(groups.max()) + 1
    ratios = counts / expected
    order = np.lexsort((ratios, groups))
    members = np.bincount(groups, minlength=size)
    lower_middle = np.cumsum(members) - members + (members - 1) // 2
    factors: Floats = ratios[order][lower_middle.clip(0)]
    totals = np.bincount(groups, expected, size)
    for _ in range(_ROUNDS):
        usual = expected * factors[groups]
        ceiling = _USUAL_EXCESS * usual + 2 * np.sqrt(usual) + 1.5
        kept = np.bincount(groups, np.minimum(counts, ceiling), size)
        overall = kept.sum() / totals.sum()
        factors = (kept + prior) / (totals + prior / overall)
    return factors
