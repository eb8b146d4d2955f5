"""The documents of a burst, a page at a time."""

import numpy as np
import pytest

from burstline.app.detect import detect
from burstline.app.documents import documents, telling_words
from burstline.domain.charting import PageOptions, TimeRange
from burstline.domain.options import Copies, Fetch, ModelOptions, Relevance, Search
from burstline_indexer.core.errors import UsageError
from tests.support.streams import DAY, load, prose


@pytest.fixture(scope="module")
def search(site):
    """Dates with no time of day and texts of one length, so that many hits tie."""
    random = np.random.default_rng(3)
    days = random.integers(0, 60, 1500)
    rows = [
        (day * DAY, prose(random, "flood" * (n % 3 == 0), length=30)) for n, day in enumerate(days)
    ]
    rows += [(day * DAY, prose(random, "flood flood flood", length=6)) for day in [40, 41] * 35]
    return Search(index=load(site, rows), query="flood")


@pytest.mark.parametrize("changes", [{}, {"fetch": Fetch.BUCKETS}, {"relevance": Relevance.COSINE}])
def test_the_pages_hold_each_hit_of_a_burst_once_and_best_first(site, search, changes):
    model = ModelOptions(copies=Copies.ALL, **changes)
    burst = detect(site.backend, search, model).bursts[0]
    asked = {"during": TimeRange(burst.start, burst.end), "min_relevance": burst.min_relevance}

    pages = [
        documents(site.backend, search, PageOptions(**asked, page=page, per_page=9), model)
        for page in range(1, burst.hits // 9 + 3)
    ]

    listed = [document for page in pages for document in page.documents]
    assert {(page.total, page.pages) for page in pages} == {(burst.hits, -(-burst.hits // 9))}
    assert len({document.id for document in listed}) == len(listed) == burst.hits >= 70
    assert all(burst.start <= document.time <= burst.end for document in listed)
    relevance = [document.relevance for document in listed]
    assert relevance == sorted(relevance, reverse=True)
    assert relevance[0] == burst.documents[0].relevance
    assert relevance[-1] >= burst.min_relevance


def test_with_no_period_every_hit_is_counted(site, search):
    assert documents(site.backend, search, PageOptions()).total == 570


def test_a_documents_telling_words_are_rare_new_to_the_query_and_no_secret(site):
    texts = ["flood levee sandbags town password=swordfish"] * 2 + ["town council meets"] * 40
    index = load(site, [(n * DAY, f"{text} week {n}") for n, text in enumerate(texts)])

    words = telling_words(site.backend, Search(index=index, query="floods"), "d0")

    assert sorted(words) == ["levee", "password", "sandbags"]


def test_a_page_past_the_limit_is_refused():
    with pytest.raises(UsageError, match="Only the best 10,000"):
        PageOptions(page=501)
