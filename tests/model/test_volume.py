"""Which changes in the volume of all documents make a steady word burst."""

import numpy as np
import pytest

from burstline.domain.options import Baseline
from tests.support.arrays import DAY, HOUR, detected, near, scored, significant, stream, volume_of

SEEDS = pytest.mark.parametrize("seed", range(5))
BUSY_DAY = (12 * DAY, 13 * DAY)


def sample(seed, documents, count=400):
    return scored(np.random.default_rng(seed).choice(documents, count, replace=False))


@SEEDS
def test_hits_that_only_follow_an_irregular_volume_are_no_burst(seed):
    sizes = np.random.default_rng(seed).permutation(np.geomspace(50, 3000, 30).astype(int))
    days = [((day * DAY, (day + 1) * DAY), size) for day, size in enumerate(sizes)]
    documents = stream(seed, 0, *days, (BUSY_DAY, 20_000))
    hits = sample(seed, documents)
    detection = detected(hits, volume=volume_of(documents))
    assert (detection.parameters.baseline, significant(detection)) == (Baseline.VOLUME, [])
    start, end = significant(detected(hits))[0]
    assert start < 12.5 * DAY < end


@SEEDS
def test_a_surge_of_a_regular_volume_is_a_burst_that_the_volume_explains(seed):
    documents = stream(seed, 30_000, (BUSY_DAY, 19_000))
    volume = volume_of(documents)
    detection = detected(sample(seed, documents), volume=volume)
    assert significant(detection) == [near(BUSY_DAY, 4 * HOUR)]
    assert volume.explains(significant(detection)[0], detection.thresholds[-1])


@SEEDS
def test_a_surge_does_not_explain_a_word_that_rose_far_more(seed):
    others, own = stream(seed, 30_000, (BUSY_DAY, 5000)), stream(seed, 300, (BUSY_DAY, 600))
    volume = volume_of(np.append(others, own))
    detection = detected(scored(own), volume=volume)
    assert significant(detection) == [near(BUSY_DAY, 2 * HOUR)]
    assert not volume.explains(significant(detection)[0], detection.thresholds[-1])


@SEEDS
def test_a_pile_on_one_time_is_no_surge(seed):
    documents = np.append(stream(seed, 30_000), np.full(8000, 12 * DAY))
    assert significant(detected(sample(seed, documents), volume=volume_of(documents))) == []


@SEEDS
@pytest.mark.parametrize("gap", [(10 * DAY, 18 * DAY), (22 * DAY, 30 * DAY)])
def test_a_word_that_keeps_its_rate_while_a_source_is_missing_is_no_burst(seed, gap):
    own, source = stream(seed, 600), stream(seed + 10, 20_000)
    source = source[(source < gap[0]) | (source >= gap[1])]
    volume = volume_of(np.concatenate([own, source, stream(seed + 20, 5000)]))
    assert significant(detected(scored(own), volume=volume)) == []
