"""Tests every term for a burst, with false discoveries controlled over all of them."""

import math

import numpy as np

from burstline.discovery.seeds import adjusted, p_values_of, scan_windows
from burstline.model.arrays import Floats, running_total
from burstline.model.settings import Settings
from burstline.terms.counts import UseTable


def screen_terms(table: UseTable, least_lift: float, core: Settings) -> tuple[Floats, Floats]:
    """For each term, the likelihood ratio of its best run of slices, and its adjusted p-value."""
    scan = scan_windows(table.uses.weights, table.slice_sizes, least_lift, core)
    evidence = scan.evidence
    if table.thresholds:
        # The passages of one document are no independent trials, so whole documents must agree.
        sizes = running_total(table.timeline.volume.counts)[table.timeline.edges]
        scans = [scan_windows(best, sizes, least_lift, core) for best in table.thresholds]
        of_documents = np.max([each.evidence for each in scans], axis=0) - math.log(len(scans))
        evidence = np.minimum(evidence, of_documents)
    return scan.ratios, adjusted(p_values_of(evidence))
