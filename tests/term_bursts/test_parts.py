import math
from collections import Counter
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from burstline.model.significance import adjusted
from burstline.term_bursts.phrases import find_phrases
from burstline.term_bursts.significance import log_tail

STOP_WORD = 0


def naive_phrases(words, fewest):
    runs = [tuple(words[at : at + n]) for n in (2, 3, 4) for at in range(len(words) - n + 1)]
    uses = {
        run: count
        for run, count in Counter(runs).items()
        if count >= fewest and -1 not in run and run[0] and run[-1] and run.count(STOP_WORD) <= 1
    }

    def is_part(run):
        around = (other for other in uses if len(other) > len(run))
        holding = (it for it in around if any(it[at : at + len(run)] == run for at in range(3)))
        return any(3 * uses[other] >= 2 * uses[run] for other in holding)

    return {run: count for run, count in uses.items() if not is_part(run)}


@pytest.mark.parametrize("at_once", [7, 1000])
@given(st.lists(st.lists(st.integers(-1, 4), max_size=6), max_size=4), st.randoms())
def test_phrases_are_those_of_a_naive_search(at_once, sentences, random):
    words = [word for _ in range(12 * bool(sentences)) for word in (*random.choice(sentences), -1)]
    with patch("burstline.term_bursts.phrases._SORTED_AT_ONCE", at_once):
        found = find_phrases(np.array(words, np.intc), np.array(words) > STOP_WORD, 3)
    runs = [tuple(words[at : at + n]) for at, n in zip(found.starts, found.lengths, strict=True)]
    assert Counter(runs) == naive_phrases(words, 3)
    assert len(set(zip(runs, found.terms, strict=True))) == len(set(runs)) == len(set(found.terms))


@given(st.lists(st.floats(1e-9, 1), max_size=30))
def test_adjusted_p_values_follow_the_definition(p_values):
    def least_rate(own):
        return min(
            p * len(p_values) / sum(it <= p for it in p_values) for p in p_values if p >= own
        )

    assert list(adjusted(np.array(p_values))) == pytest.approx(list(map(least_rate, p_values)))


@given(st.integers(1, 30), st.integers(1, 30), st.integers(0, 30))
def test_the_hypergeometric_tail_is_bounded_closely(marked, drawn, hits):
    hits, size = min(hits, marked, drawn), 100
    ways = (
        math.comb(marked, n) * math.comb(size - marked, drawn - n) for n in range(hits, drawn + 1)
    )
    exact = sum(ways) / math.comb(size, drawn)
    bound = math.exp(log_tail(*np.array([[hits], [marked], [drawn]]), size)[0])
    assert exact * (1 - 1e-9) <= bound <= (1.2 * exact if exact < 0.01 else 1)
