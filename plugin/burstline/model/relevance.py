"""From an engine's scores to relevance in (0, 1]."""

import numpy as np

from burstline.model.arrays import Floats

WEIGHT_POWER = 3  # The weighted method counts a hit as its relevance to this power.
_LEAST_RELEVANCE = 1e-6  # For a hit that scores 0 beside others that do score.


def relevance_of(scores: Floats, top_score: float) -> Floats:
    """Scores as a share of the highest. Where nothing scores, every hit is fully relevant."""
    if top_score <= 0:
        return np.ones(len(scores))
    return np.clip(scores / top_score, _LEAST_RELEVANCE, 1)


def effective_mass(weights: Floats, sum_of_squares: float) -> Floats:
    """Weights scaled to add up to Kish's effective sample size, so that they vary like counts."""
    scaled: Floats = weights * weights.sum() / sum_of_squares
    return scaled
