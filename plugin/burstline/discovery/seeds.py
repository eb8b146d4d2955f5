"""Screens every term for a burst, with the Benjamini-Hochberg correction for the terms tried."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from burstline.discovery.settings import StorySettings
from burstline.discovery.term_table import TermTable
from burstline.domain.options import DEFAULT_ALPHA
from burstline.model.arrays import Flags, Floats, Ints
from burstline.model.settings import Settings
from burstline.model.significance import (
    FEWEST_HITS,
    adjusted,
    evidence,
    log_likelihood_ratio,
    p_value,
    p_values_of,
)

# In slices. A limit on work.
_WIDTHS = (1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 26, 32, 48, 64, 96, 128)


@dataclass(frozen=True)
class Seed:
    """A term and the run of slices in which it stands out most."""

    term: str
    window: range
    hits: int  # Documents with the term in the window,
    total: int  # and in the whole span.
    documents: int  # All documents in the window.
    evidence: float  # A log-likelihood ratio.
    p_value: float


@dataclass(frozen=True)
class MultipleTests:
    """How many terms were tried, and how many of them pass Benjamini-Hochberg."""

    terms: int
    bursting: int

    @property
    def least_factor(self) -> float:
        """The multiplier of p-values. Where nothing bursts, it is Bonferroni's."""
        return max(self.terms, 1) / max(self.bursting, 1)

    def factor(self, rank: int) -> float:
        """The multiplier for the story of this rank: Bonferroni's for the first, then smaller.

        A few real stories make hundreds of terms burst, so `least_factor` alone would be lax.
        """
        return max(self.least_factor, self.terms / rank**2)


class WindowScan(NamedTuple):
    """For each term, the run of slices with the highest likelihood ratio."""

    first: Ints
    beyond: Ints
    hits: Floats
    shares: Floats  # Of all documents.
    ratios: Floats  # 0 if no run is steep enough.
    evidence: Floats


def find_seeds(
    table: TermTable, alpha: float, settings: StorySettings, core: Settings
) -> tuple[list[Seed], MultipleTests]:
    if not table.terms:
        return [], MultipleTests(0, 0)
    scan = scan_windows(table.before, table.sizes_before, settings.least_lift, core)
    first, beyond, hits, shares, ratios, _ = scan
    totals, p_values = table.before[:, -1], p_values_of(scan.evidence)
    tried = MultipleTests(len(totals), int((adjusted(p_values) <= DEFAULT_ALPHA).sum()))
    is_seed = (ratios > 0) & (np.minimum(p_values * tried.least_factor, 1) <= alpha)
    seeds = [
        Seed(
            table.terms[row],
            range(first[row], beyond[row]),
            hits=int(hits[row]),
            total=int(totals[row]),
            documents=round(shares[row] * table.documents),
            evidence=float(ratios[row]),
            p_value=float(p_values[row]),
        )
        for row in np.flatnonzero(is_seed).tolist()
    ]
    return seeds, tried


def p_without_copies(hits: float, total: float, share: float, kept: float, core: Settings) -> float:
    """The p-value of a window if only the share `kept` of its hits counts."""
    total -= hits * (1 - kept)
    return p_value(float(evidence(np.array(hits * kept), total, np.array(share), core)))


def windows_of(slices: int) -> tuple[Ints, Ints]:
    """The runs that are tried, shortest first: the first slice of each, and the one beyond it."""
    runs = [(at, at + width) for width in _WIDTHS for at in range(slices - width + 1)]
    first, beyond = np.array(runs, np.int64).reshape(-1, 2).T
    return first, beyond


def is_steep(hits: Floats, totals: Floats, shares: Floats, least_lift: float) -> Flags:
    """Whether the rate in a window is at least `least_lift` times the rate outside it."""
    return hits * (1 - shares) >= least_lift * shares * (totals - hits)


def scan_windows(
    before: Ints | Floats,
    sizes: Floats,
    least_lift: float,
    core: Settings,
    text_sizes: Floats | None = None,
) -> WindowScan:
    """`before[t, s]` documents hold term t before slice s, out of `sizes[s]`.

    With `text_sizes`, the running total of their words, longer documents are expected to hold more.
    """

    def shares_of(first: Ints, beyond: Ints) -> Floats:
        clocks = [sizes] if text_sizes is None else [sizes, text_sizes]
        return np.asarray(
            np.max([(it[beyond] - it[first]) / max(it[-1], 1) for it in clocks], axis=0)
        )

    counts = np.ascontiguousarray(before.T, np.float64)
    totals, terms = counts[-1], np.arange(len(before))
    starts, stops = windows_of(len(sizes) - 1)
    run_shares = shares_of(starts, stops)
    first, beyond = np.zeros((2, len(terms)), np.int64)
    best = np.zeros(len(terms))
    # With smaller runs first, a run can be a term's best only if it has more hits than any before.
    most = np.full(len(terms), np.nextafter(FEWEST_HITS, 0))
    for run in np.argsort(run_shares, kind="stable").tolist():
        if (share := run_shares[run]) > core.longest_share:
            break
        hits = counts[stops[run]] - counts[starts[run]]
        rows = np.flatnonzero(hits > most)
        hits = most[rows] = hits[rows]
        steep = is_steep(hits, totals[rows], share, least_lift)
        if len(rows := rows[steep]):
            ratios = log_likelihood_ratio(hits[steep], totals[rows], share)
            better = ratios > best[rows]
            rows = rows[better]
            first[rows], beyond[rows], best[rows] = starts[run], stops[run], ratios[better]
    hits, shares = counts[beyond, terms] - counts[first, terms], shares_of(first, beyond)
    return WindowScan(first, beyond, hits, shares, best, evidence(hits, totals, shares, core))
