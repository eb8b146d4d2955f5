"""The memo is bounded, forgets what is idle, and lets threads share one computation."""

import weakref
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from burstline.engines.memo import Memo
from burstline_indexer.core.cancellation import Cancelled, cancelled_by
from burstline_indexer.core.progress import reporting_to

PATIENCE_S = 30


class Value:
    pass


def test_what_was_used_longest_ago_goes_first():
    memo = Memo(size=2)
    first, second = memo.get("a", Value), memo.get("b", Value)
    memo.get("a", Value)
    memo.get("c", Value)
    assert memo.get("a", Value) is first
    assert memo.get("b", Value) is not second


def test_an_idle_value_is_let_go_with_no_further_call():
    memo = Memo(idle_s=0.05)
    for _ in range(2):  # The second time, its timer has to start again.
        gone = Event()
        weakref.finalize(memo.get("a", Value), gone.set)
        assert gone.wait(PATIENCE_S)


def test_a_value_that_no_longer_holds_is_let_go_even_if_no_other_can_be_had():
    memo = Memo()
    kept = weakref.ref(memo.get("a", Value))
    with pytest.raises(ZeroDivisionError):
        memo.get("a", lambda: 1 / 0, is_valid=lambda _: False)
    assert kept() is None
    assert memo.get("a", lambda: 2) == 2


@pytest.mark.parametrize(("cancelled", "answer"), [(None, "first"), ("first", "second")])
def test_a_second_thread_waits_for_the_first_or_takes_over(cancelled, answer):
    memo, started, waiting = Memo(), Event(), Event()

    def slow():
        started.set()
        assert waiting.wait(PATIENCE_S)
        if cancelled:
            raise Cancelled
        return "first"

    with ThreadPoolExecutor(1) as pool, reporting_to(lambda _: waiting.set()):
        pool.submit(memo.get, "a", slow)
        assert started.wait(PATIENCE_S)
        assert memo.get("a", lambda: "second") == answer


def test_a_waiting_thread_can_be_cancelled():
    memo, started, stop, left = Memo(), Event(), Event(), Event()
    with ThreadPoolExecutor(1) as pool, cancelled_by(stop), reporting_to(lambda _: stop.set()):
        first = pool.submit(memo.get, "a", lambda: started.set() or left.wait(PATIENCE_S))
        assert started.wait(PATIENCE_S)
        with pytest.raises(Cancelled):
            memo.get("a", Value)
        left.set()
    assert first.result() is True
