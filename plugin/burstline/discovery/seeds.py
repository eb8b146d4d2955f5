"""Screens every term for a burst, with the Benjamini-Hochberg correction for the terms tried."""

from dataclasses import dataclass

import numpy as np

from burstline.discovery.settings import StorySettings
from burstline.discovery.term_table import TermTable
from burstline.domain.options import DEFAULT_ALPHA
from burstline.model.arrays import Floats, Ints
from burstline.model.settings import Settings
from burstline.model.significance import FEWEST_HITS, evidence, log_likelihood_ratio, p_value

_WIDTHS = (1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 26, 32, 48, 64)  # In slices. A limit on work.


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


def find_seeds(
    table: TermTable, alpha: float, settings: StorySettings, core: Settings
) -> tuple[list[Seed], MultipleTests]:
    if not table.terms:
        return [], MultipleTests(0, 0)
    totals = table.before[:, -1].astype(np.float64)
    first, beyond, ratios = _best_windows(table, settings.least_lift, core)
    rows = np.arange(len(totals))
    hits = (table.before[rows, beyond] - table.before[rows, first]).astype(np.float64)
    shares = (table.sizes_before[beyond] - table.sizes_before[first]) / table.documents
    p_values = np.array([p_value(value) for value in evidence(hits, totals, shares, core).tolist()])
    ranks = rows + 1
    passing = ranks[np.sort(p_values) <= DEFAULT_ALPHA * ranks / len(rows)]
    tried = MultipleTests(len(rows), int(passing.max(initial=0)))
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


def p_without_copies(seed: Seed, kept: float, table: TermTable, core: Settings) -> float:
    """The seed's p-value if only this share of the documents in its window counts."""
    hits, share = seed.hits * kept, seed.documents / table.documents
    total = seed.total - seed.hits + hits
    return p_value(float(evidence(np.array(hits), total, np.array(share), core)))


def _best_windows(table: TermTable, least_lift: float, core: Settings) -> tuple[Ints, Ints, Floats]:
    """For each term, its best run of slices as (first, beyond) and that run's likelihood ratio."""
    before, sizes = table.before, table.sizes_before
    totals = before[:, -1:].astype(np.float64)
    first, beyond = np.zeros((2, len(before)), np.int64)
    best = np.zeros(len(before))
    for width in (width for width in _WIDTHS if width < len(sizes)):
        shares = (sizes[width:] - sizes[:-width]) / table.documents
        hits = (before[:, width:] - before[:, :-width]).astype(np.float64)
        steep = hits * (1 - shares) >= least_lift * shares * (totals - hits)
        steep &= (hits >= FEWEST_HITS) & (shares <= core.longest_share)
        rows, starts = np.nonzero(steep)
        ratios = np.zeros(hits.shape)
        ratios[steep] = log_likelihood_ratio(hits[steep], totals[rows, 0], shares[starts])
        better = ratios.max(axis=1) > best
        best[better] = ratios[better].max(axis=1)
        first[better] = ratios[better].argmax(axis=1)
        beyond[better] = first[better] + width
    return first, beyond, best
