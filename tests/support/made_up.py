"""Small results whose times are hours from one midnight."""

import math
from datetime import UTC, datetime, timedelta

from burstline.domain.options import Baseline, Copies, Fetch, Method, Relevance
from burstline.domain.results import ActivationPoint, Burst, Document, Parameters, Result, Status

MIDNIGHT = datetime(2024, 3, 11, tzinfo=UTC)
PARAMETERS = Parameters(
    method=Method.CORRECTED,
    relevance=Relevance.BM25,
    baseline=Baseline.VOLUME,
    beta=1.1,
    gamma=0.01,
    delta=math.inf,
    copies=Copies.ONCE,
    alpha=0.05,
    fetch=Fetch.HITS,
)


def at(hour):
    return MIDNIGHT + timedelta(hours=hour)


def hour_of(time):
    return (time - MIDNIGHT) / timedelta(hours=1)


def burst(start, end, **changes):
    fields = {
        "id": f"found-{start}-{end}",
        "start": at(start),
        "end": at(end),
        "peak": at(start),
        "status": Status.ENDED,
        "level": 12,
        "score": 40.0,
        "p_value": 1e-60,
        "hits": 30,
        "expected": 3.0,
        "lift": 10.0,
        "documents": (Document(id="d1", time=at(start), title="River floods", relevance=1.0),),
        "terms": ("levee", "rain"),
    }
    return Burst(**fields | changes)


def result(start, end, *bursts, width=1, **changes):
    """Its activation counts ten hits for each hour of a bucket that lies inside the span."""
    edges = range(math.floor(start / width) * width, math.ceil(end), width)
    points = [
        ActivationPoint(
            time=at(edge),
            activation=50.0,
            hits=round(10 * (min(edge + width, end) - max(edge, start))),
            expected=1.5,
        )
        for edge in edges
    ]
    fields = {
        "query": "flood",
        "index": "news",
        "hits": 100,
        "complete": True,
        "start": at(start),
        "end": at(end),
        "parameters": PARAMETERS,
        "bursts": bursts,
        "activation": tuple(points),
        "bucket_s": width * 3600.0,
    }
    return Result(**fields | changes)
