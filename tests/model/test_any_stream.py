"""Whatever the stream and the options, a result keeps its promises."""

import math
import os
from itertools import pairwise

import numpy as np
import pytest

from benchmarks.simulation import MONDAY_MS, Simulated
from burstline.app.detect import detect
from burstline.domain.options import (
    NO_CAUSES,
    Baseline,
    Copies,
    Fetch,
    Method,
    ModelOptions,
    Search,
)
from burstline.model.hits import Hits
from burstline_indexer.core.times import DAY_MS, HOUR_MS, MINUTE_MS, from_ms

SEEDS = int(os.environ.get("BURSTLINE_TEST_SEEDS", "150"))


def odd_stream(random):
    """A few clumps and jobs of any size, on any grid, with or without other documents."""
    length = random.choice([1000, HOUR_MS, 3 * DAY_MS, 40 * DAY_MS, 4000 * DAY_MS])
    parts = [random.integers(length, size=random.choice([1, 3, 40, 1500]))]
    for _ in range(random.integers(5)):
        width = 1 + int(length * random.random() ** 6)
        clump = random.integers(length) + random.integers(
            width, size=random.choice([2, 9, 80, 900])
        )
        repeats = np.arange(random.choice([1, 1, 8])) * random.choice([HOUR_MS, DAY_MS])
        parts.append(np.add.outer(repeats, clump).ravel())
    tick = random.choice([1, 1000, MINUTE_MS, DAY_MS])
    times = np.sort(MONDAY_MS - 5000 * DAY_MS + np.concatenate(parts) // tick * tick)
    is_hit = random.random(len(times)) < random.choice([0.05, 0.5, 1])
    is_hit[-1] = True
    scores = random.lognormal(0, random.choice([0, 0.3, 1.5]), is_hit.sum())
    return Simulated(times, Hits(times[is_hit], scores))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_result_is_whole_and_consistent(seed):
    random = np.random.default_rng(seed)
    stream = odd_stream(random)

    def one_of(*choices):
        return choices[random.integers(len(choices))]

    start = one_of(None, None, from_ms(random.choice(stream.documents_ms)))
    search = Search(index="", query=one_of("", "x", "x y"), start=start)
    model = ModelOptions(
        method=one_of(*Method, Method.CORRECTED),
        baseline=one_of(*Baseline),
        copies=one_of(*Copies),
        fetch=one_of(*Fetch),
        alpha=one_of(None, None, 0.001, 0.5, 1),
    )
    result = detect(stream, search, model, explain=NO_CAUSES)
    assert sum(point.hits for point in result.activation) == result.hits
    assert all(0 <= point.activation <= 100 for point in result.activation)
    assert all(math.isfinite(point.expected) for point in result.activation)
    by_id = {burst.id: burst for burst in result.bursts}
    assert len(by_id) == len(result.bursts)
    for burst in result.bursts:
        assert result.start <= burst.start <= burst.peak <= burst.end
        assert 0 < burst.p_value <= result.parameters.alpha
        assert burst.hits > 0
        assert math.isfinite(burst.lift + burst.score)
        assert burst.parent is None or by_id[burst.parent].span.overlaps(burst.span)
    rows = sorted((it for it in result.bursts if it.parent is None), key=lambda it: it.start)
    assert all(early.end < late.start for early, late in pairwise(rows))
