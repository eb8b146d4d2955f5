"""`burstline.decode` beside a NumPy textbook Viterbi, and against its own smaller self."""

import math

import numpy as np

import burstline
from benchmarks.timing import medians
from burstline.model.arrays import Floats
from tests.support import oracle


def run() -> dict[str, float]:
    small, million, ten_million = map(_bursty_times, (20_000, 1_000_000, 10_000_000))
    gaps = np.diff(small)
    counts, climb = np.ones(len(gaps)), 0.01 * math.log(len(gaps))
    (textbook_s,) = medians(lambda: oracle.textbook_viterbi(gaps, counts, 1.1, climb), rounds=3)
    (ours_s,) = medians(lambda: burstline.decode(small), rounds=101)
    million_s, ten_million_s = medians(
        lambda: burstline.decode(million), lambda: burstline.decode(ten_million), rounds=7
    )
    return {
        "textbook_states": oracle.state_count(gaps, counts, 1.1),
        "textbook_s": textbook_s,
        "decode_s": ours_s,
        "speed_up": textbook_s / ours_s,
        "million_s": million_s,
        "ten_million_s": ten_million_s,
        "growth": ten_million_s / million_s,
    }


def _bursty_times(count: int) -> Floats:
    """Poisson arrivals, of which every tenth thousand come fifty times as fast."""
    gaps = np.random.default_rng(0).exponential(1, count)
    gaps[np.arange(count) // 1000 % 10 == 5] /= 50
    return np.cumsum(gaps + 1e-8)
