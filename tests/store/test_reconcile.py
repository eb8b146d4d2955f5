"""How successive results combine. The rules do not depend on the backend, so SQLite serves."""

from datetime import UTC, datetime
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from burstline.domain.results import ActivationPoint, Status
from burstline.domain.times import Resolution
from burstline.store.reconcile import merged_bursts, merged_points, with_stored_ids
from burstline.store.tables import Kind
from tests.support.made_up import at, burst, hour_of, result, sqlite_store

ONGOING = Status.ONGOING


def after(*results):
    """The stored bursts, oldest first, after saving each result at the end of its span."""
    stored = []
    for one in results:
        stored = merged_bursts("topic", with_stored_ids("topic", one, stored), stored, one.end)
    return sorted(stored, key=lambda item: (item.start, -hour_of(item.end)))


def spans(bursts):
    return [(hour_of(item.start), hour_of(item.end)) for item in bursts]


def test_a_burst_leaves_a_sliding_window_whole():
    first = result(0, 24, burst(4, 10, hits=60))
    [before] = after(first)
    [kept] = after(first, result(6, 30, burst(6, 10, hits=40)), result(9, 33), result(12, 36))
    assert replace(kept, analysed_to=before.analysed_to) == before


def test_a_burst_longer_than_the_window_keeps_its_start_and_ends_at_last():
    runs = [
        result(0, 10, burst(4, 10, status=ONGOING)),
        result(6, 16, burst(6, 16, status=ONGOING)),
        result(14, 24),
    ]
    assert [item.status for item in after(*runs[:2])] == [ONGOING]
    [kept] = after(*runs)
    assert (spans([kept]), kept.status) == ([(4, 16)], Status.ENDED)
    assert (kept.detected_at, kept.ended_at) == (at(10), at(24))


def test_pieces_of_a_burst_that_the_window_cuts_are_not_stored_beside_it():
    stored = after(result(0, 24, burst(2, 12)), result(5, 29, burst(5, 7), burst(10, 13)))
    assert spans(stored) == [(2, 13)]


@pytest.mark.parametrize("order", [1, -1])
def test_a_burst_that_covers_two_alike_keeps_the_id_found_first(order):
    stored = after(result(0, 12, burst(2, 4)), result(0, 24, burst(2, 4), burst(14, 16)))
    joined = with_stored_ids("topic", result(0, 24, burst(0, 20)), stored[::order])
    assert joined.bursts[0].id == stored[0].id


def test_the_order_of_the_stored_bursts_changes_no_merge():
    stored = after(result(0, 48, burst(2, 8), burst(22, 30)))
    later = result(6, 24, burst(6, 24))
    one, other = (merged_bursts("topic", later, stored[::order], at(48)) for order in (1, -1))
    assert (one, spans(one)) == (other, [(2, 24), (22, 30)])


def test_a_rerun_of_an_earlier_span_leaves_what_came_later():
    whole = result(0, 24, burst(2, 3), burst(8, 14), burst(20, 24, status=ONGOING))
    stored = after(whole, result(0, 12, burst(8, 12, status=ONGOING)))
    assert spans(stored) == [(8, 14), (20, 24)]
    assert [item.status for item in stored] == [Status.ENDED, ONGOING]


def test_a_burst_stored_with_no_span_is_judged_by_that_of_its_run(tmp_path):
    store = sqlite_store(tmp_path)
    store.save("topic", result(0, 240, burst(100, 104)))
    [(key, document)] = store.tables.read(Kind.BURSTS, "topic").items()
    del document["analysed_from"]
    store.tables.write(Kind.BURSTS, {key: document}, [])
    for _ in range(2):
        store.save("topic", result(99, 105))
        assert spans(store.bursts()) == [(100, 104)]


def test_a_date_only_burst_of_today_can_be_withdrawn_today():
    today = result(-240, 10, burst(0, 23.99), resolution=Resolution.DAY)
    assert after(today, result(-239, 11, resolution=Resolution.DAY)) == []


def test_of_two_pieces_the_larger_keeps_the_id():
    first = result(0, 24, burst(2, 12))
    small, large = after(first, result(0, 24, burst(2, 4), burst(6, 12)))
    assert small.id != large.id == after(first)[0].id


def test_a_burst_that_becomes_a_flare_hands_its_id_to_the_story():
    first = result(0, 12, burst(4, 6))
    story, flare = after(
        first, result(0, 24, burst(4, 6, parent="story"), burst(3, 15, id="story"))
    )
    assert flare.parent == story.id == after(first)[0].id


def test_a_new_burst_does_not_take_the_id_of_one_that_moved_away():
    moved = [result(0, 24, burst(2, 6, id="a")), result(0, 24, burst(5, 9, id="b"))]
    stored = after(*moved, result(0, 24, burst(2, 3, id="a"), burst(5, 9, id="b")))
    assert spans(stored) == [(2, 3), (5, 9)]


@settings(max_examples=150)
@given(
    st.lists(
        st.tuples(st.integers(0, 80), st.integers(1, 80), st.sampled_from([1, 3, 6])), min_size=1
    )
)
def test_stored_buckets_never_overlap_and_saving_again_changes_nothing(runs):
    stored = []
    for start, length, width in runs:
        last = result(start / 2, (start + length) / 2, width=width)
        stored = sorted(merged_points("topic", last, stored), key=lambda point: point.time)
    assert all(one.end <= other.time for one, other in pairwise(stored))
    assert set(merged_points("topic", last, stored)) == set(stored)


def test_a_window_that_slides_in_small_steps_leaves_full_buckets_behind():
    stored = []
    for step in range(40):
        stored = merged_points("topic", result(step / 4, 6 + step / 4), stored)
    assert [point.hits for point in sorted(stored, key=lambda point: point.time)][:15] == [10] * 15


def test_a_month_bucket_ends_with_its_month_in_the_results_zone():
    february = datetime(2024, 1, 31, 23, tzinfo=UTC)
    point = ActivationPoint(time=february, activation=0, hits=1, expected=1)
    monthly = result(0, 1, activation=(point,), bucket_s=2_629_746, timezone="Europe/Berlin")
    assert merged_points("topic", monthly, [])[0].end == datetime(2024, 2, 29, 23, tzinfo=UTC)


@pytest.mark.parametrize(
    ("resolution", "text"),
    [
        (Resolution.SECOND, "2024-03-10 17:00:00-07:00"),
        (Resolution.DAY, "2024-03-11"),
        (Resolution.YEAR, "2024"),
    ],
)
def test_a_date_is_stored_as_text_that_no_zone_moves(tmp_path, resolution, text):
    store = sqlite_store(tmp_path)
    found = result(0, 24, burst(0, 9), resolution=resolution, timezone="America/Los_Angeles")
    store.save("topic", found)
    [document] = store.tables.read(Kind.BURSTS, "topic").values()
    assert (document["start_text"], document["headline"]) == (text, "River floods")
