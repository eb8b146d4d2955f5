"""Random queries find what a naive matcher finds: on every engine, and through the link."""

from contextlib import contextmanager

import pytest
from msgspec.structs import replace

from burstline.domain.options import Match, Scope, Syntax
from burstline.domain.spans import ALL_TIME
from burstline.query.parse import Query
from tests.support import samples
from tests.support.indices import DYNAMIC, foreign
from tests.support.links import found_by_link
from tests.support.queries import Queries, documents

QUERIES = 60
DOCUMENTS = list(documents())
MAPPING = {
    "@timestamp": {"type": "date"},
    **{name: {"type": "text"} for name in ("title", "body")},
    **{name: {"type": "keyword"} for name in ("host", "tags")},
    "status": {"type": "long"},
}


def check(find, *, stemmed, seed):
    sizes = set()
    for number in range(QUERIES):
        match = Match.ALL if number % 3 == 0 else Match.ANY
        case = Queries(f"{seed} {number}", stemmed=stemmed, requires_all=match is Match.ALL).query()
        expected = {doc["id"] for doc in DOCUMENTS if case.matches(doc)}
        assert find(Query(case.text, match, Syntax.SEARCH)) == expected, (case.text, match)
        sizes.add(len(expected))
    assert len(sizes) > QUERIES / 3  # The queries are not all too wide or too narrow.


@contextmanager
def searching(site, index, **scope):
    with site.backend.open(Scope(index=index, **scope)) as snapshot:

        def find(query):
            hits = list(snapshot.listing(query, ALL_TIME))
            assert snapshot.count(query, ALL_TIME) == len(hits)
            assert all(hit.score > 0 for hit in hits)
            return {hit.id for hit in hits}

        yield find


def linking(server, index, language):
    result = replace(samples.one(), text_fields=("title", "body"), language=language)
    result = replace(result, tested_fields=tuple(MAPPING))
    return lambda query: found_by_link(
        server, index, replace(result, query=query.text, match=query.match, syntax=query.syntax)
    )


@pytest.fixture(scope="module")
def other_index(server):
    return foreign(server, DOCUMENTS, MAPPING, shards=2)


def test_on_an_index_of_stems(site, loaded_once):
    with searching(site, loaded_once(site, documents)) as find:
        check(find, stemmed=True, seed=1)


def test_in_chosen_text_fields(site, loaded_once):
    """No query holds an id, so these fields give what title and body do, unstemmed."""
    with searching(site, loaded_once(site, documents), text_fields=("title", "body", "id")) as find:
        check(find, stemmed=False, seed=2)


def test_on_another_programs_index(server, other_index):
    with searching(server, other_index) as find:
        check(find, stemmed=False, seed=3)


def test_on_text_that_scores_every_word_alike(opensearch):
    alike = {name: {"type": "match_only_text"} for name in ("title", "body")}
    with searching(opensearch, foreign(opensearch, DOCUMENTS, MAPPING | alike)) as find:
        check(find, stemmed=False, seed=6)


def test_through_the_link_to_an_index_of_stems(server, loaded_once):
    check(linking(server, loaded_once(server, documents), "english"), stemmed=True, seed=4)


def test_through_the_link_to_another_programs_index(server, other_index):
    check(linking(server, other_index, None), stemmed=False, seed=5)


@pytest.mark.parametrize(
    ("text", "passes"),
    [
        ("status >= 500", lambda status: status >= 500),
        ("status < 99.5", lambda status: status < 99.5),
        ("status:[0 TO 200}", lambda status: 0 <= status < 200),
    ],
)
def test_numbers_compare_alike_however_each_index_maps_them(server, text, passes):
    name, having = server.new_name(), [doc for doc in DOCUMENTS if "status" in doc]
    foreign(server, having[::3], MAPPING, name=f"{name}-a")
    foreign(server, having[1::3], MAPPING | {"status": {"type": "keyword"}}, name=f"{name}-b")
    as_texts = [doc | {"status": str(abs(doc["status"]))} for doc in having[2::3]]
    foreign(server, as_texts, DYNAMIC, name=f"{name}-c")
    stored = [*having[::3], *having[1::3], *as_texts]
    with searching(server, f"{name}-*") as find:
        found = find(Query(text, syntax=Syntax.SEARCH))
    assert found == {doc["id"] for doc in stored if passes(int(doc["status"]))}
