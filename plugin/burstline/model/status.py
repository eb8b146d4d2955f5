"""When a burst peaked, and whether it is over."""

import math

import numpy as np

from burstline.model.arrays import running_total
from burstline.model.cells import Cells

_CLEAR_FALL = math.log(100)
_QUIET_MEAN_GAPS = 10
_QUIET_LONGEST_GAPS = 2


def peak_time(cells: Cells) -> float:
    """The middle of the shortest stretch that holds a fifth of the hits."""
    totals = running_total(cells.mass)
    wanted = min(max(totals[-1] / 5, 3), totals[-1])
    beyond = np.searchsorted(totals, totals[:-1] + wanted * (1 - 1e-9))
    firsts = np.flatnonzero(beyond <= len(cells))
    beyond = beyond[firsts]
    density = (totals[beyond] - totals[firsts]) / (cells.end[beyond - 1] - cells.start[firsts])
    best = int(density.argmax())
    middle = (totals[firsts[best]] + totals[beyond[best]]) / 2
    return float(cells.start[np.searchsorted(totals, middle) - 1])


def has_fallen(hits_since: float, share_since: float, burst_rate: float, usual_rate: float) -> bool:
    """Whether the hits since a burst's end are far likelier at the usual rate than the burst's."""
    ratio = (burst_rate - usual_rate) * share_since - hits_since * math.log(burst_rate / usual_rate)
    return burst_rate <= usual_rate or ratio > _CLEAR_FALL


def has_gone_quiet(cells: Cells, present: float) -> bool:
    """Whether the wall time since a burst's last hit is far longer than the gaps within it."""
    mean_gap = (cells.end[-1] - cells.start[0]) / cells.hits.sum()
    longest_gap = np.diff(cells.start).max(initial=cells.end[-1] - cells.start[-1])
    patience = max(_QUIET_MEAN_GAPS * mean_gap, _QUIET_LONGEST_GAPS * longest_gap)
    return bool(present - cells.end[-1] > patience)
