"""A quick and generous first test of many series, so that few need the whole detector."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from burstline.model.arrays import Floats, running_total
from burstline.model.candidates import Candidates
from burstline.model.cells import Cells
from burstline.model.clock import Clock, Period
from burstline.model.comparables import usual_hits
from burstline.model.grid import WEEK_MS
from burstline.model.settings import Settings
from burstline.model.significance import (
    FEWEST_HITS,
    FEWEST_WINDOWS,
    deficit_evidence,
    evidence,
    without_outliers,
)
from burstline.model.spacings import clump_size, index_pairs
from burstline.model.thresholds import Threshold
from burstline_indexer.core.times import DAY_MS

_LEAST_SHARE = 1e-12
_MOST_SUSPECTS = 10  # Of one series.


class Suspect(NamedTuple):
    evidence: float
    period: Period


def suspected_rises(
    cells: Cells, clock: Clock, life: Period, settings: Settings, least: float = 0.0
) -> list[Suspect]:
    """The densest runs of cells with more than the `least` evidence, best first.

    The cells lie in `life`, and the clock may be one that many series share.
    """
    totals = running_total(cells.hits)
    if totals[-1] < FEWEST_HITS:
        return []
    lower, upper, rate = _due(cells, totals, clock, life, settings)
    first, last = index_pairs(len(cells))
    hits = totals[last + 1] - totals[first]
    expected = (upper[last] - lower[first]).clip(_LEAST_SHARE)
    # The likelihood ratio is under half of chi-squared, which is far quicker to compute.
    kept = ((hits - expected).clip(0) ** 2 > 2 * (least + 1) * expected) & (hits >= FEWEST_HITS)
    first, last, hits, expected = first[kept], last[kept], hits[kept], expected[kept]
    clumps = clump_size(lower[1:] - upper[:-1], rate, settings)
    generous = replace(settings, padding_hits=0, drift=settings.drift * settings.log_caution / 2)

    def evidence_of(hits: Floats, expected: Floats) -> Floats:
        return evidence(hits, rate + hits, expected / (rate + hits), generous, clumps)

    high = np.flatnonzero(evidence_of(hits, expected) > least)
    if not len(high):
        return []
    found = Candidates(cells.start[first[high]], cells.end[last[high]], high)
    jobs = _job_hits(cells, found, rate / clock.between(*life), clock, life, settings)
    return _suspects(found, evidence_of(hits[high], expected[high] + jobs), least)


def suspected_falls(
    cells: Cells, clock: Clock, settings: Settings, least: float = 0.0
) -> list[Suspect]:
    """The same for the sparsest stretches, from the first cell to the clock's end."""
    totals = running_total(cells.hits)
    if totals[-1] < FEWEST_HITS:
        return []
    life = float(cells.start[0]), float(cells.end[-1])
    lower, upper, rate = _due(cells, totals, clock, life, settings)
    ends = np.append(cells.start[1:], clock.span[1])
    after = upper[-1] + rate * clock.between(life[1], ends[-1]) / _length(clock, life)
    first, last = index_pairs(len(cells))
    hits = totals[last + 1] - totals[first + 1]
    expected = np.append(lower[1:], after)[last] - upper[first]
    kept = np.flatnonzero(expected > settings.usual_excess * hits + FEWEST_HITS)
    values = deficit_evidence(hits[kept], expected[kept], rate, 0.0, settings)
    return _suspects(Candidates(cells.end[first[kept]], ends[last[kept]], kept), values, least)


def _length(clock: Clock, life: Period) -> float:
    return max(clock.between(*life), _LEAST_SHARE)


def _due(
    cells: Cells, totals: Floats, clock: Clock, life: Period, settings: Settings
) -> tuple[Floats, Floats, float]:
    """The hits expected before the start and the end of each cell, and in all, with no burst."""
    born, length = clock.share(np.array(life[0])), _length(clock, life)
    lower, upper = ((clock.share(times) - born) / length for times in (cells.start, cells.end))
    edges = np.searchsorted(lower, np.arange(FEWEST_WINDOWS + 1) / FEWEST_WINDOWS)
    usual = without_outliers(np.diff(totals[edges]), settings)
    rate = max(float(usual.mean()) * FEWEST_WINDOWS, 1.0)
    return lower * rate, upper * rate, rate


def _job_hits(
    cells: Cells, found: Candidates, rate: float, clock: Clock, life: Period, settings: Settings
) -> Floats:
    """How many hits beyond the clock's come at about these times on most days, or most weeks."""
    slack = settings.jitter * DAY_MS
    starts, ends, hits = found.start - slack, found.end + slack, Threshold(0.0, cells)
    expected, jobs = rate * (clock.share(ends) - clock.share(starts)), np.zeros(len(starts))
    for cycle_ms in (DAY_MS, WEEK_MS) if settings.cycles else ():
        usual, count = usual_hits(hits, starts, ends, cycle_ms, life, settings.cycles)
        is_job = (count >= 2) & (usual >= np.maximum(2 * expected, FEWEST_HITS))
        jobs = np.maximum(jobs, is_job * (usual - expected))
    return jobs


def _suspects(found: Candidates, values: Floats, least: float) -> list[Suspect]:
    best = found.peaks(values, least)[:_MOST_SUSPECTS].tolist()
    return [Suspect(float(values[i]), (float(found.start[i]), float(found.end[i]))) for i in best]
