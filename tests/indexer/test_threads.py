from threading import Event, get_ident

import pytest

from burstline_indexer.core.threads import Pool, one_at_a_time, read_ahead


def test_one_at_a_time_works_in_the_callers_thread_until_its_block_ends():
    with Pool(2) as pool:
        with one_at_a_time():
            assert pool.submit(get_ident).result(0) == get_ident()
            assert isinstance(pool.submit(int, "x").exception(0), ValueError)
        assert pool.submit(get_ident).result() != get_ident()


def test_read_ahead_fetches_the_next_item_unasked_and_no_later_one():
    fetched, has_second = [], Event()

    def items():
        for item in (None, [], 2, 3):
            fetched.append(item)
            if len(fetched) == 2:
                has_second.set()
            yield item

    reader = read_ahead(items())
    assert next(reader) is None
    assert has_second.wait(30)
    assert fetched == [None, []]
    assert list(reader) == [[], 2, 3]


def test_read_ahead_gives_what_came_before_a_failure_and_then_raises_it():
    reader = read_ahead(map(int, "12x4"))
    assert [next(reader), next(reader)] == [1, 2]
    with pytest.raises(ValueError, match="'x'"):
        next(reader)
