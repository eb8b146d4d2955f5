from threading import get_ident

from burstline_indexer.core.threads import Pool, one_at_a_time


def test_one_at_a_time_works_in_the_callers_thread_until_its_block_ends():
    with Pool(2) as pool:
        with one_at_a_time():
            assert pool.submit(get_ident).result(0) == get_ident()
            assert isinstance(pool.submit(int, "x").exception(0), ValueError)
        assert pool.submit(get_ident).result() != get_ident()
