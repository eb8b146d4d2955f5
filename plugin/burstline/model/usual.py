"""What is usual for a series of hits by its rhythm alone, with no other documents to go by."""

from collections.abc import Sequence
from datetime import tzinfo
from typing import NamedTuple

from burstline.domain.options import Baseline
from burstline.model.background import robust_rate
from burstline.model.clock import Clock, Period, wall_clock
from burstline.model.hits import ScoredHits
from burstline.model.rhythm import has_rhythm, usual_clock
from burstline.model.settings import Settings
from burstline.model.thresholds import Threshold


class Usual(NamedTuple):
    hits: Threshold
    clock: Clock
    rate: float  # Hits per whole clock.
    baseline: Baseline


def usual_of(
    hits: ScoredHits,
    wanted: Baseline,
    zone: tzinfo,
    settings: Settings,
    unseen: Sequence[Period] = (),
) -> Usual:
    """Nothing is learnt from the `unseen` periods."""
    every, cell_ms, span = Threshold(0.0, hits.cells), hits.longest_cell_ms, hits.span
    if wanted is Baseline.UNIFORM or not has_rhythm(cell_ms, span):
        baseline, clock = Baseline.UNIFORM, wall_clock(span)
    else:
        baseline = Baseline.RHYTHM
        clock = usual_clock(cell_ms, span, zone, settings, every.cells, unseen)
    return Usual(every, clock, robust_rate(every, clock, settings, unseen), baseline)
