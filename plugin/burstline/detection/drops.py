"""The drops of one query's hits. Where those are in buckets, suspect ones are counted again."""

from dataclasses import replace

import numpy as np

from burstline.detection.hit_set import HitSet
from burstline.domain.options import Parameters
from burstline.model.buckets import BucketedHits
from burstline.model.cells import Cells
from burstline.model.drops import Drop, find_drops
from burstline.model.hits import ScoredHits
from burstline.model.significance import USUAL_BAR, deficit_ratio

_MOST_RECOUNTED = 40


def drops_of(hit_set: HitSet, parameters: Parameters) -> list[Drop]:
    """Those that pass the test or, if none does, the likeliest."""
    stream, hits = hit_set.stream, hit_set.hits

    def among(hits: ScoredHits, alpha: float) -> list[Drop]:
        asked = replace(parameters, alpha=alpha)
        return find_drops(hits, asked, stream.zone, stream.present_ms, stream.settings)

    if hits.count and isinstance(hits, BucketedHits) and hits.width_ms > hits.granularity.cell_ms:
        edges_ms = [edge for drop in among(hits, 1)[:_MOST_RECOUNTED] for edge in drop.period]
        hits = hit_set.finer_around([*edges_ms, *_dips(hits.cells), hits.cells.start[-1]])
    return among(hits, parameters.alpha)


def _dips(cells: Cells) -> list[float]:
    """The starts of the buckets that are emptiest beside their neighbours, as in a brief outage."""
    around = np.lib.stride_tricks.sliding_window_view(np.pad(cells.hits, 2, "edge"), 5)
    ratios = deficit_ratio(cells.hits, np.median(around, axis=1), 0.0)
    lowest = np.argsort(-ratios)[:_MOST_RECOUNTED]
    return [float(cells.start[i]) for i in lowest if ratios[i] > USUAL_BAR]
