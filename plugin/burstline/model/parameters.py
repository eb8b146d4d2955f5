"""The defaults, and the paper's settings."""

import math

from burstline.detection.hit_set import HitSet
from burstline.domain.options import Baseline, Copies, Method, ModelOptions, Relevance
from burstline.domain.results import Parameters
from burstline.domain.times import DAY_MS

DELTA_PER_HIT_RATE = 0.1


def relevance_kind(options: ModelOptions) -> Relevance:
    return options.relevance or (Relevance.COSINE if options.paper else Relevance.BM25)


def parameters_of(options: ModelOptions, hit_set: HitSet) -> Parameters:
    """Fill in every default. The baseline and the copies may still be `auto`."""
    paper, hits = options.paper, hit_set.count
    span_days = (hit_set.span[1] - hit_set.span[0]) / DAY_MS
    if options.method is not Method.CORRECTED:
        delta = math.inf
    elif options.delta:
        delta = options.delta
    else:
        # Tied to the hit rate, it needs no unit: it suits logs by the second and speeches alike.
        delta = 5.0 if paper else DELTA_PER_HIT_RATE * max(hits - 1, 1) / span_days
    usual_gamma = 0.1 if options.method is Method.WEIGHTED else 0.01
    return Parameters(
        method=options.method,
        relevance=relevance_kind(options),
        baseline=options.baseline or (Baseline.UNIFORM if paper else Baseline.AUTO),
        beta=options.beta or 1.1,
        gamma=usual_gamma if options.gamma is None else options.gamma,
        delta=delta,
        copies=options.copies or (Copies.ALL if paper else Copies.AUTO),
        alpha=options.alpha or (1.0 if paper else 0.05),
        fetch=hit_set.fetch,
        paper=paper,
    )
