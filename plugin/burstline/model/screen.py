"""A quick and generous first test of many series, so that few need the whole detector."""

from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from burstline.model.arrays import Floats, Ints, running_total
from burstline.model.background import MOST_WINDOWS
from burstline.model.candidates import Candidates, highest
from burstline.model.cells import Cells
from burstline.model.clock import Clock, Period, overlap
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
from burstline.model.spacings import index_pairs
from burstline.model.thresholds import Threshold
from burstline_indexer.core.times import DAY_MS

_LEAST_SHARE = 1e-12
_LULL_GAPS = 20  # A lull is at least this many usual gaps long.
_MOST_SUSPECTS = 40  # Of one series.


class Suspect(NamedTuple):
    evidence: float
    period: Period


def suspected_rises(
    cells: Cells,
    clock: Clock,
    life: Period,
    settings: Settings,
    least: float = 0.0,
    *,
    is_strict: bool = True,
) -> list[Suspect]:
    """The densest runs of cells with more than the `least` evidence, best first.

    The cells lie in `life`, and the clock may be one that many series share. If it `is_strict`, a
    peak must stand well clear of a crowd of others, such as stack traces make.
    """
    totals = running_total(cells.hits)
    if totals[-1] < FEWEST_HITS:
        return []
    lower, upper = _shares(cells, clock, life)
    first, last = index_pairs(len(cells))
    hits, shares = totals[last + 1] - totals[first], (upper[last] - lower[first]).clip(_LEAST_SHARE)
    generous = _generous(settings)

    def evidence_of(hits: Floats, expected: Floats, rate: float) -> Floats:
        return evidence(hits, rate + hits, expected / (rate + hits), generous)

    def standing_out(expected: Floats, rate: float) -> Ints:
        # The likelihood ratio is under half of chi-squared, which is far quicker to compute.
        is_high = (hits - expected).clip(0) ** 2 > 2 * (least + 1) * expected
        high = np.flatnonzero(is_high & (hits >= FEWEST_HITS))
        return high[evidence_of(hits[high], expected[high], rate) > least]

    # Most series end here, with nothing that stands out from their mean rate.
    if not len(standing_out(shares * totals[-1], totals[-1])):
        return []
    # A job's runs are outliers among narrow windows, but each wide one holds its share of them.
    narrow = max(min(len(cells) // 4, MOST_WINDOWS), FEWEST_WINDOWS)
    rate, with_jobs = (_rate(lower, totals, it, settings) for it in (narrow, FEWEST_WINDOWS))
    is_wide = cells.end[last] - cells.start[first] > DAY_MS / 2
    expected = shares * np.where(is_wide, max(rate, with_jobs), rate)
    high = standing_out(expected, rate)
    found = Candidates(cells.start[first[high]], cells.end[last[high]], high)
    jobs = _job_hits(cells, found, rate / _length(clock, life), clock, life, settings)
    suspects = _suspects(
        found, evidence_of(hits[high], expected[high] + jobs, rate), least, settings
    )
    is_crowded = is_strict and len(suspects) >= settings.crowd
    usual = suspects[settings.crowd - 1].evidence if is_crowded else 0
    lowered = (it._replace(evidence=it.evidence - 2 * usual) for it in suspects)
    parts = (part for suspect in lowered for part in _parts(suspect, cells, least, settings))
    return sorted(parts, reverse=True)


def _parts(suspect: Suspect, cells: Cells, least: float, settings: Settings) -> list[Suspect]:
    """A run of cells may span two bursts. Of its parts, the largest keeps all of the evidence."""
    inside, length = cells.within(*suspect.period), suspect.period[1] - suspect.period[0]
    gaps = inside.start[1:] - inside.end[:-1]
    lull = max(settings.lull * length, _LULL_GAPS * np.median(gaps)) if len(gaps) else 0
    cuts = np.flatnonzero(gaps > lull) + 1
    parts = [inside[first:beyond] for first, beyond in pairwise([0, *cuts, len(inside)])]
    parts = [part for part in parts if part.hits.sum() >= FEWEST_HITS]
    if len(parts) < 2:
        return [suspect] * (suspect.evidence > least)
    each = suspect.evidence / max(part.hits.sum() for part in parts)
    found = (Suspect(each * it.hits.sum(), (it.start[0], it.end[-1])) for it in parts)
    return [part for part in found if part.evidence > least]


def suspected_falls(
    cells: Cells, clock: Clock, settings: Settings, least: float = 0.0
) -> list[Suspect]:
    """The same for the sparsest stretches, from the first cell to the clock's end."""
    totals = running_total(cells.hits)
    if totals[-1] < FEWEST_HITS:
        return []
    life = float(cells.start[0]), float(cells.end[-1])
    lower, upper = _shares(cells, clock, life)
    rate = _rate(lower, totals, FEWEST_WINDOWS, settings)
    ends = np.append(cells.start[1:], clock.span[1])
    after = upper[-1] + clock.between(life[1], ends[-1]) / _length(clock, life)
    first, last = index_pairs(len(cells))
    hits = totals[last + 1] - totals[first + 1]
    expected = rate * (np.append(lower[1:], after)[last] - upper[first])
    kept = np.flatnonzero(expected > settings.usual_excess * hits + FEWEST_HITS)
    values = deficit_evidence(hits[kept], expected[kept], rate, 0.0, settings)
    return _suspects(
        Candidates(cells.end[first[kept]], ends[last[kept]], kept), values, least, settings
    )


@cache
def _generous(settings: Settings) -> Settings:
    return replace(settings, padding_hits=0, drift=settings.drift * settings.log_caution / 2)


def _length(clock: Clock, life: Period) -> float:
    return max(clock.between(*life), _LEAST_SHARE)


def _shares(cells: Cells, clock: Clock, life: Period) -> tuple[Floats, Floats]:
    """How much of the life has passed at the start and at the end of each cell."""
    born, length = clock.share(np.array(life[0])), _length(clock, life)
    return (clock.share(cells.start) - born) / length, (clock.share(cells.end) - born) / length


def _rate(shares: Floats, totals: Floats, windows: int, settings: Settings) -> float:
    """The hits of a whole life with no burst."""
    edges = np.searchsorted(shares, np.arange(windows + 1) / windows)
    return max(float(without_outliers(np.diff(totals[edges]), settings).mean()) * windows, 1.0)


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


def _suspects(found: Candidates, values: Floats, least: float, settings: Settings) -> list[Suspect]:
    """The highest peaks. What only adjoins a higher one is part of that."""
    suspects: list[Suspect] = []
    taken: list[Period] = []
    for i in highest(found.start, found.end, values, least, _MOST_SUSPECTS).tolist():
        start, end = float(found.start[i]), float(found.end[i])
        if not any(overlap((start, end), other) for other in taken):
            suspects.append(Suspect(float(values[i]), (start, end)))
        taken.append((start - settings.lull * (end - start), end + settings.lull * (end - start)))
    return suspects
