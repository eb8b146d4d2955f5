"""`detect_counts`: the bursts of a series of counts."""

from dataclasses import replace
from typing import Any

from burstline.domain.options import Baseline, Copies, ModelOptions
from burstline.domain.results import Result
from burstline.domain.spans import Span
from burstline.model.answer import answered, unanswered
from burstline.model.counts import counted_hits
from burstline.model.detector import detect_bursts
from burstline.model.grid import interval_buckets
from burstline.model.parameters import parameters_of
from burstline.model.settings import DEFAULTS, Settings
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
    detection = detect_bursts(hits, parameters, zone=result.zone, settings=settings)
    return answered(result, detection, int(hits.span[1]), buckets=buckets)
