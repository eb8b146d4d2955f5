"""The one place where tests build results by hand."""

import math

from burstline.domain.options import Baseline, Copies, Fetch, Method, Parameters, Relevance
from burstline.domain.results import Burst, Document, Result, Status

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


def burst_with(*, start, **changes):
    """An ended, clearly significant burst. It needs an `id`, a `start` and an `end`."""
    fields = {
        "peak": start,
        "status": Status.ENDED,
        "level": 12,
        "score": 40.0,
        "p_value": 1e-60,
        "hits": 30,
        "expected": 3.0,
        "lift": 10.0,
        "documents": (Document(id="d1", time=start, title="River floods", relevance=1.0),),
        "terms": ("levee", "rain"),
    }
    return Burst(start=start, **fields | changes)


def result_with(**changes):
    """A complete result. It needs its span, its bursts and its activation."""
    fields = {
        "query": "flood",
        "index": "news",
        "hits": 100,
        "complete": True,
        "parameters": PARAMETERS,
    }
    return Result(**fields | changes)
