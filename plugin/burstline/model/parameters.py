"""The defaults of the model's options, and the paper's settings."""

import math
from typing import Any

from burstline.domain.options import (
    DEFAULT_ALPHA,
    Baseline,
    Copies,
    Method,
    ModelOptions,
    Parameters,
)
from burstline.model.hits import ScoredHits
from burstline_indexer.core.times import DAY_MS

_DELTA_PER_HIT_RATE = 0.1


def parameters_of(options: ModelOptions, hits: ScoredHits) -> Parameters:
    """Fill in every default. The baseline and the copies may still be `auto`."""
    paper = options.paper
    span_days = (hits.span[1] - hits.span[0]) / DAY_MS
    defaults: dict[str, Any] = {
        "relevance": options.scoring,
        "baseline": Baseline.UNIFORM if paper else Baseline.AUTO,
        "beta": 1.1,
        "gamma": 0.1 if options.method is Method.WEIGHTED else 0.01,
        # Relative to the hit rate, so that one default suits any time scale.
        "delta": 5.0 if paper else _DELTA_PER_HIT_RATE * max(hits.count - 1, 1) / span_days,
        "copies": Copies.ALL if paper else Copies.AUTO,
        "alpha": 1.0 if paper else DEFAULT_ALPHA,
    }
    given = {name: value for name, value in vars(options).items() if value is not None}
    if options.method is not Method.CORRECTED:
        given["delta"] = math.inf
    given["fetch"] = hits.fetch
    return Parameters(**defaults | given)
