import re

import pytest

from burstline.demo.news import generate_rows
from burstline.domain.limits import Limits
from tests.support.indices import foreign, index_rows
from tests.support.planted import LABELS, labels_found
from tests.support.proxy import Proxy, refuse

TEXT = {"type": "text"}
COVERED_BY_READ = r"/_(count|resolve|field_caps|pit|search)\b"


def foreign_news(server, title, body, rows=None, **mapping):
    """`title` and `body` are each a field's name and its mapping."""
    documents = [
        {"id": row["id"], "published": row["time"], title[0]: row["title"], body[0]: row["body"]}
        for row in rows or generate_rows()
    ]
    properties = {"published": {"type": "date"}, **dict([title, body])}
    return foreign(server, documents, properties, shards=3, **mapping)


def test_it_finds_the_stories_of_an_index_that_it_did_not_make(discover, server):
    index = foreign_news(server, ("article.headline", TEXT), ("article.content", TEXT))
    with Proxy(server.url) as proxy:
        answer = discover(server, index, "--url", proxy.url)
    assert sorted(labels_found(answer), key=str) == sorted(LABELS)
    assert all(re.search(COVERED_BY_READ, request.path) for request in proxy.requests)
    assert not any(b'"script' in request.body for request in proxy.requests)


def test_a_servers_stems_come_out_as_words(discover, opensearch):
    stemmed = {"type": "text", "fields": {"en": {"type": "text", "analyzer": "english"}}}
    index = foreign_news(opensearch, ("title", stemmed), ("body", stemmed))
    answer = discover(opensearch, index, "--text-field", "title.en", "--text-field", "body.en")
    assert sorted(labels_found(answer), key=str) == sorted(LABELS)
    assert "cheese" in {term for story in answer["bursts"] for term in story["terms"]}


def test_text_without_frequencies_will_do(discover, opensearch):
    light = {"type": "match_only_text"}
    index = foreign_news(opensearch, ("subject", light), ("message", light))
    assert sorted(labels_found(discover(opensearch, index)), key=str) == sorted(LABELS)


@pytest.mark.parametrize(
    ("names", "kind", "mapping", "cause"),
    [
        (("left", "right"), TEXT, {}, "--text-field one or more of: left, right"),
        (("title", "body"), {"type": "keyword"}, {}, "does not split body, title into words"),
        (("title", "body"), TEXT, {"_source": {"includes": ["published"]}}, "no stored text"),
    ],
)
def test_an_index_whose_words_cannot_be_read_is_refused(
    burstline_cli, server, names, kind, mapping, cause
):
    index = foreign_news(
        server, (names[0], kind), (names[1], kind), generate_rows()[:20], **mapping
    )
    outcome = burstline_cli("discover", "--index", index, *server.args)
    assert outcome.code == 2
    assert cause in outcome.err


def test_large_slices_are_sampled_and_the_result_says_so(discover, server):
    # A server's sample follows the index's name and the order of writes, so both are fixed here.
    # Among samples that differ, about one in twenty has a chance story, as alpha allows.
    index, rows = "bltest-sampled", generate_rows()
    server.names.append(index)
    for first in range(0, len(rows), 500):  # One load would send its batches in parallel.
        index_rows(server, rows[first : first + 500], index)
    answer = discover(server, index, limits=Limits(sample_documents=35))
    assert {"cup-final", "river-flood", "harbour-strike"} <= set(labels_found(answer)) <= LABELS
    assert "sample" in answer["notes"][0]


def test_a_low_bucket_limit_is_respected(discover, server, news):
    refused = []

    def at_most_5000_terms(request, forward):
        sizes = re.findall(rb'"size":\s*(\d+)', request.body)
        if max(map(int, sizes)) <= 5000:
            return forward(request)
        refused.append(request)
        return refuse(400, "too_many_buckets_exception")(request, forward)

    with Proxy(server.url) as proxy:
        proxy.on("/_search", at_most_5000_terms, body=b"significant_text")
        answer = discover(server, news(server), "--url", proxy.url)
    assert refused
    assert sorted(labels_found(answer), key=str) == sorted(LABELS)


def test_of_too_many_terms_those_stay_that_are_peculiar_to_their_time(
    discover, server, news, monkeypatch
):
    monkeypatch.setattr("burstline.engines.cluster.terms.MOST_TERMS", 40)
    assert set(labels_found(discover(server, news(server)))) >= {"river-flood", "harbour-strike"}


def test_a_word_that_the_server_indexes_otherwise_stays_out_of_a_query(discover, server):
    def linked(row):
        link = " Pictures at gallery.example" * ("comet" in row["labels"])
        return row | {"body": row["body"] + link}

    rows = [linked(row) for row in generate_rows()[-900:]]
    rows[::100] = [row | {"title": "An example of a gallery"} for row in rows[::100]]
    index = foreign_news(server, ("title", TEXT), ("body", TEXT), rows)
    (story,) = [it for it in discover(server, index)["bursts"] if "comet" in it["terms"]]
    assert "pictures" in story["terms"]
    assert {"gallery", "example"}.isdisjoint(story["terms"])
