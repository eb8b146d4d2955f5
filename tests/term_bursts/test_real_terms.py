import pytest

from benchmarks.terms import SOTU_EVENTS, found_events, with_shuffled_times
from tests.support.corpora import rows_of
from tests.support.indices import index_rows
from tests.support.terms import every_term, listed


def test_the_addresses_show_the_wars_and_the_depression(embedded, corpus):
    found = listed(embedded, corpus(embedded, "sotu"), top=50)
    assert found_events(found.bursts, SOTU_EVENTS) == SOTU_EVENTS


@pytest.mark.parametrize("name", ["sotu", "nyt_headlines", "bgl_logs"])
def test_shuffled_times_give_nothing(embedded, name):
    found = listed(embedded, index_rows(embedded, with_shuffled_times(rows_of(name), 0)))
    assert (found.bursts, found.terms_tried > 50) == ((), True)


def test_tweets_give_places_and_no_pieces_of_addresses(embedded, corpus):
    terms = every_term(listed(embedded, corpus(embedded, "crisislex_t26"), top=100))
    assert terms >= {"bangladesh", "meteor", "boston", "haiyan"}
    assert terms.isdisjoint({"rt", "user", "example", "http", "de", "en"})


def test_a_japanese_burst_has_whole_words_as_terms(embedded, corpus, burstline_cli):
    index = corpus(embedded, "livedoor_ja")
    answer = burstline_cli("detect", "地震", "--index", index, "--format", "json", *embedded.args)
    terms = set(answer.json()["bursts"][0]["terms"])
    assert terms >= {"東北地方", "被災地"}
    assert terms.isdisjoint({"北地", "方太"})
