"""Tests every term for a burst, with false discoveries controlled over all of them."""

import math

import numpy as np

from burstline.discovery.seeds import scan_windows
from burstline.model.arrays import Floats, Ints, running_total
from burstline.model.settings import Settings
from burstline.model.significance import adjusted, p_values_of
from burstline.term_bursts.counts import UseTable


def screen_terms(table: UseTable, least_lift: float, core: Settings) -> tuple[Floats, Floats]:
    """For each term, the likelihood ratio of its best run of slices, and its adjusted p-value."""
    scan = scan_windows(table.uses.weights, table.slice_sizes, least_lift, core, table.text_sizes)
    evidence = scan.evidence
    if table.thresholds:
        # The passages of one document are no independent trials, so whole documents must agree.
        sizes = running_total(table.timeline.volume.counts)[table.timeline.edges]
        each = [_of_documents(best, sizes, least_lift, core) for best in table.thresholds()]
        evidence = np.minimum(evidence, np.max(each, axis=0) - math.log(len(each)))
    return scan.ratios, adjusted(p_values_of(evidence))


def _of_documents(before: Floats, sizes: Floats, least_lift: float, core: Settings) -> Floats:
    """-ln of how many runs would hold as many of a term's best documents, in a random order.

    With so few documents, the binomial scan would miss a term that fills a run of them.
    """
    scan = scan_windows(before, sizes, least_lift, core)
    hits, best, inside = (
        it.astype(np.int64)
        for it in (scan.hits, before[:, -1], sizes[scan.beyond] - sizes[scan.first])
    )
    runs = core.lengths * (len(sizes) - (scan.beyond - scan.first))
    evidence = -log_tail(hits, best, inside, int(sizes[-1])) - np.log(runs)
    return np.where(scan.ratios > 0, evidence, -np.inf)


def log_tail(hits: Ints, marked: Ints, drawn: Ints, size: int) -> Floats:
    """A close upper bound on ln of the hypergeometric chance of at least so many hits."""
    log_factorials = running_total(np.log(np.arange(1, size + 1)))

    def log_ways(of: Ints | int, taken: Ints) -> Floats:
        return np.asarray(log_factorials[of] - log_factorials[taken] - log_factorials[of - taken])

    exactly = log_ways(marked, hits) + log_ways(size - marked, drawn - hits) - log_ways(size, drawn)
    # Each further hit is less likely by at least this factor, so a geometric series bounds them.
    factor = (marked - hits) * (drawn - hits) / ((hits + 1) * (size - marked - drawn + hits + 1))
    return np.asarray(np.minimum(exactly - np.log(np.maximum(1 - factor, 1e-300)), 0))
