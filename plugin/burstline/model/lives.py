"""Hosts come and go. One that does the usual work of a host while it is there is no burst."""

from collections.abc import Sequence

import numpy as np

from burstline.model.cells import Cells
from burstline.model.clock import Clock, Period
from burstline.model.settings import Settings
from burstline.model.thresholds import Threshold

_MISSED_HITS = 20  # A series was not there if so many of its hits would have come.


def lives_of(
    series: Sequence[Cells], every: Threshold, clock: Clock, rate: float, settings: Settings
) -> list[Period]:
    """For each series, the time in which to judge it: the clock's span, or its own life.

    `every` holds the hits of all series, of which `rate` are usual in the whole clock.
    """
    if not series:
        return []
    edges = np.array([(cells.start[0], cells.end[-1]) for cells in series])
    hits, shares = np.array([cells.hits.sum() for cells in series]), clock.share(edges)
    lengths = np.diff(shares)[:, 0].clip(1e-12)
    usual_share = np.median(hits / np.maximum(np.diff(every.spread_before(edges))[:, 0], hits))
    is_usual = hits <= settings.steep * usual_share * rate * lengths
    missed = abs(shares - [0, 1]) * (hits / lengths)[:, None]
    lives = np.where(is_usual[:, None] & (missed > _MISSED_HITS), edges, clock.span)
    return [(start, end) for start, end in lives.tolist()]
