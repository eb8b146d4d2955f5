from datetime import UTC, datetime, timedelta

import pytest

from benchmarks.terms import with_shuffled_times
from burstline.term_bursts.values import values_in
from tests.support.indices import DYNAMIC, foreign, index_rows
from tests.support.proxy import Proxy
from tests.support.terms import KEYWORDS, PLANTED_KEYWORDS, listed, papers, years


@pytest.mark.parametrize("as_list", [False, True])
def test_planted_keywords_are_listed_with_their_years(site, loaded_once, as_list):
    found = listed(site, loaded_once(site, papers, as_list), field="author keywords")
    assert (years(found), found.field) == (PLANTED_KEYWORDS, KEYWORDS)
    first = found.bursts[0]
    assert (first.end + timedelta(milliseconds=1)).timetuple()[1:4] == (1, 1, 0)


def test_counting_and_reading_agree(embedded, server, loaded_once):
    read, counted = (
        listed(it, loaded_once(it, papers, False), field=KEYWORDS) for it in (embedded, server)
    )
    assert (read.bursts, read.terms_tried) == (counted.bursts, counted.terms_tried)


@pytest.mark.parametrize(
    ("mapping", "padding"),
    [(DYNAMIC, 0), (DYNAMIC, 200), ({KEYWORDS: {"type": "text"}}, 0)],
    ids=["keyword twin", "cells past ignore_above", "text alone"],
)
def test_any_mapping_of_a_foreign_field_will_do(server, embedded, loaded_once, mapping, padding):
    found = listed(server, foreign(server, papers(padding=padding), mapping), field=KEYWORDS)
    own = listed(embedded, loaded_once(embedded, papers, False), field=KEYWORDS)
    assert [(it.term, it.hits) for it in found.bursts] == [(it.term, it.hits) for it in own.bursts]


def requests(field, value):
    start = datetime(2024, 5, 6, tzinfo=UTC)
    rows = [{"@timestamp": (start + timedelta(seconds=9 * n)).isoformat()} for n in range(2000)]
    return [
        row | ({field: value} if 900 <= n < 960 or n % 400 == 0 else {})
        for n, row in enumerate(rows)
    ]


@pytest.mark.parametrize(
    ("kind", "value", "term"),
    [("keyword", "Timeout", "Timeout"), ("short", 503, "503"), ("boolean", True, "true")],
)
def test_a_rare_field_bursts_by_being_there_and_needs_no_text(server, kind, value, term):
    mapping = {"@timestamp": {"type": "date"}, "error": {"type": kind}}
    (burst,) = listed(
        server, foreign(server, requests("error", value), mapping), field="error"
    ).bursts
    assert (burst.term, burst.hits) == (term, 60)


def test_the_embedded_engine_counts_a_field_of_few_values(embedded):
    rows = [row | {"body": "served"} for row in requests("status", 503)]
    (burst,) = listed(embedded, index_rows(embedded, rows), field="status").bursts
    assert (burst.term, burst.hits) == ("503", 60)


def test_a_cluster_sends_no_values_that_it_can_count(server, loaded_once, burstline_cli):
    index = loaded_once(server, papers, False)
    with Proxy(server.url) as proxy:
        outcome = burstline_cli("terms", "--index", index, "--field", KEYWORDS, "--url", proxy.url)
    assert "Big Data" in outcome.out
    assert not any(b'"fields"' in it.body or b"_source" in it.body for it in proxy.requests)


def test_years_without_keywords_make_no_burst_of_the_later_ones(site):
    rows = [row | {KEYWORDS: None} if row["time"] < "2019" else row for row in papers()]
    found = listed(site, index_rows(site, rows), field=KEYWORDS)
    assert set(years(found)) == {"COVID-19", "Large Language Models"}
    assert found.terms_tried > 50


def test_shuffled_years_give_nothing(embedded):
    indices = [index_rows(embedded, with_shuffled_times(papers(), seed)) for seed in range(4)]
    assert [listed(embedded, index, field=KEYWORDS).bursts for index in indices] == [()] * 4


@pytest.mark.parametrize(
    ("cell", "values"),
    [
        ("Deep  learning;deep learning ; ;CNN;", ["deep learning", "CNN"]),
        ("R&amp;D; -", ["R&D"]),
        ("Mozilla/5.0 (X11; Linux)", ["Mozilla/5.0 (X11; Linux)"]),
        ("open (unclosed; 地震；津波", ["open (unclosed", "地震", "津波"]),
        ("['a b', \"c's; d\"]", ["a b", "c's", "d"]),
        ("['broken", ["['broken"]),
        (r"['C:\docs', 'caf\xe9', 7, None]", ["7", r"C:\docs", "café"]),
        ("['a', 1if 2else 3]", ["['a', 1if 2else 3]"]),
    ],
)
def test_a_cell_is_split_into_its_values(cell, values, recwarn):
    assert list(values_in(cell).values()) == values
    assert not recwarn.list
