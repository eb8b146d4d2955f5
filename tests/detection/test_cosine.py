"""`--relevance cosine` against a computation that shares no code with it."""

import json
import math
import random
from collections import Counter

import pytest
import Stemmer

from burstline_indexer.storage import embedded_index
from tests.support.indices import DYNAMIC, add, foreign, index_rows
from tests.support.labelled import labelled_news

QUERY = "Harbour strikes strikes flooded market unheard"
ROWS = labelled_news()[::2]


def plain_terms(text):
    return text.lower().split()


def stemmed_terms(text, algorithm="english"):
    return Stemmer.Stemmer(algorithm).stemWords([w for w in plain_terms(text) if w != "the"])


def cosines(rows, terms_of, query=QUERY):
    counts = {row["id"]: Counter(terms_of(f"{row.get('title', '')} {row['body']}")) for row in rows}
    holders = Counter(term for held in counts.values() for term in held)

    def unit_vector(held):
        weights = {t: n * math.log(len(rows) / holders[t]) for t, n in held.items() if holders[t]}
        length = math.hypot(*weights.values())
        return {term: weight / length for term, weight in weights.items()}

    asked = unit_vector(Counter(terms_of(query)))
    return {
        id_: sum(weight * asked.get(term, 0) for term, weight in unit_vector(held).items())
        for id_, held in counts.items()
        if held.keys() & asked.keys()
    }


@pytest.fixture
def relevance(burstline_cli, tmp_path):
    def read(site, index, *options, query=QUERY):
        file = tmp_path / "hits.jsonl"
        options = ("--index", index, *(options or ["--paper"]), "--hits-file", file, *site.args)
        result = burstline_cli("detect", query, *options, "--format", "json").json()
        hits = [json.loads(line) for line in file.read_text().splitlines()]
        assert result["parameters"]["relevance"] == "cosine"
        assert len(hits) == result["hits"] > 10
        return {hit["id"]: hit["relevance"] for hit in hits}

    return read


def same_as(expected):
    return pytest.approx(expected, abs=1e-9)


def changes():
    """Rows to overwrite, rows to delete, and what is then left."""
    chosen = random.Random(1).sample(ROWS, 120)
    changed = [row | {"body": "harbour harbour lighthouse"} for row in chosen[:60]]
    left = [row for row in ROWS if row not in chosen] + changed
    return changed, chosen[60:], left


@pytest.fixture(scope="module")
def index(site):
    return index_rows(site, ROWS)


def test_the_paper_takes_the_cosine_as_it_is(site, index, relevance):
    assert relevance(site, index) == same_as(cosines(ROWS, stemmed_terms))


def test_otherwise_it_is_divided_by_the_highest(site, index, relevance):
    expected = cosines(ROWS, stemmed_terms)
    top = max(expected.values())
    found = relevance(site, index, "--relevance", "cosine")
    assert found == same_as({id_: cosine / top for id_, cosine in expected.items()})


def test_a_filter_or_a_span_changes_no_cosine(site, index, relevance):
    kept = {row["id"] for row in ROWS if row["desk"] == "east" and row["time"] >= "2024-03-20"}
    expected = {id_: value for id_, value in cosines(ROWS, stemmed_terms).items() if id_ in kept}
    narrowing = ("--filter", "desk=east", "--from", "2024-03-20")
    assert relevance(site, index, "--paper", *narrowing) == same_as(expected)


def test_overwritten_and_deleted_articles_leave_no_trace(site, relevance):
    changed, deleted, left = changes()
    index = index_rows(site, ROWS, id_field="id")
    index_rows(site, changed, index, id_field="id")
    if site.url:
        add(site, index, deleted, "delete")
    else:
        writer = embedded_index.open_index(site.target, index)[0].writer()
        for row in deleted:
            writer.delete_documents_by_term(embedded_index.ID, row["id"])
        writer.commit()
        writer.wait_merging_threads()
    assert relevance(site, index) == same_as(cosines(left, stemmed_terms))


@pytest.mark.parametrize("routed_by", [None, "desk"])
def test_a_foreign_index_of_several_shards_before_and_after_changes(server, relevance, routed_by):
    index = foreign(server, [], DYNAMIC, shards=4)
    add(server, index, ROWS, "index", routed_by)
    assert relevance(server, index) == same_as(cosines(ROWS, plain_terms))
    changed, deleted, left = changes()
    add(server, index, changed, "index", routed_by)
    add(server, index, deleted, "delete", routed_by)
    assert relevance(server, index) == same_as(cosines(left, plain_terms))


def test_a_pattern_counts_as_one_index_though_a_part_has_no_titles(server, relevance):
    name = server.new_name()
    untitled = [{k: v for k, v in row.items() if k != "title"} for row in ROWS[:200]]
    foreign(server, untitled, DYNAMIC, name=f"{name}-a")
    foreign(server, ROWS[200:], DYNAMIC, name=f"{name}-b", shards=2)
    expected = cosines(untitled + ROWS[200:], plain_terms)
    assert relevance(server, f"{name}-*") == same_as(expected)


def test_a_foreign_index_is_read_by_its_own_analyzer(opensearch, relevance):
    english = {"type": "text", "analyzer": "english"}
    index = foreign(opensearch, ROWS, {"title": english, "body": english}, shards=3)
    query = f"the {QUERY}"
    expected = cosines(ROWS, lambda text: stemmed_terms(text, "porter"), query)
    assert relevance(opensearch, index, query=query) == same_as(expected)
