"""`detect_counts`: the bursts of a series of counts."""

from dataclasses import replace
from typing import Any

from burstline.domain.options import Baseline, Copies, ModelOptions
from burstline.domain.results import Result
from burstline.domain.spans import Span
from burstline.model.answer import CurveSource, Namer, answered, bursts_of, unanswered
from burstline.model.counts import counted_hits
from burstline.model.detector import detect_bursts
from burstline.model.drops import find_drops, periods_of
from burstline.model.grid import interval_buckets
from burstline.model.parameters import parameters_of
from burstline.model.settings import DEFAULTS, Settings
from burstline.model.usual import usual_of
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.times import from_ms


def detect_counts(
    times: Any,
    counts: Any,
    model: ModelOptions,
    timezone: str = "UTC",
    settings: Settings = DEFAULTS,
    interval: int | None = None,  # As in `CurveOptions`.
) -> Result:
    """A burst is ongoing if it lasts to the end of the series."""
    if model.baseline is Baseline.VOLUME:
        raise UsageError(
            "A series of counts has no other documents to be its baseline.",
            hint="Leave `baseline` out, or use rhythm or uniform.",
        )
    hits = counted_hits(times, counts)
    parameters = parameters_of(replace(model, copies=Copies.ALL), hits)
    result = Result(
        query="",
        index="",
        hits=hits.count,
        complete=True,
        start=from_ms(hits.span[0]),
        end=from_ms(hits.span[1] - 1),
        parameters=parameters,
        bursts=(),
        resolution=hits.granularity.resolution,
        timezone=timezone,
    )
    if not hits.count:
        return unanswered(result).noting("Every count is 0.")
    span, granularity = Span.between(result.start, result.end), hits.granularity
    buckets = interval_buckets(span, interval, granularity, result.zone) if interval else None
    zone, present_ms, found = result.zone, int(hits.span[1]), []
    drops = (
        find_drops(hits, parameters, zone, present_ms, settings) if model.direction.falls else []
    )
    if model.direction.rises:
        detection = detect_bursts(hits, parameters, zone=zone, settings=settings)
        found, curve = bursts_of(detection, present_ms, Namer()), CurveSource(hits, detection)
    else:
        curve = CurveSource(
            hits, usual_of(hits, parameters.baseline, zone, settings, periods_of(drops))
        )
    found += [Namer().drop(drop, granularity) for drop in drops]
    return answered(result, found, curve, buckets)
