"""Known answers on real corpora, with default settings."""

from contextlib import contextmanager
from datetime import date

import numpy as np
import pytest

from burstline.detection.fetching import read_hits
from burstline.detection.opening import open_stream
from burstline.detection.pipeline import result_of
from burstline.domain.options import Fetch, ModelOptions, Search
from burstline.evaluation.events import read_events
from burstline.query.parse import Query
from tests.support.corpora import rows_of
from tests.support.indices import foreign
from tests.support.streams import detect, load


@contextmanager
def asking(site, index):
    with open_stream(site.backend, Search(index=index)) as stream:

        def ask(query, **options):
            model = ModelOptions(**options)
            return result_of(read_hits(stream, Query(query), model), model).bursts

        yield ask


def test_reuters_on_every_engine(site, corpus):
    index = corpus(site, "reuters21578")
    assert detect(site, index, "").hits == 21_578
    assert detect(site, index, "said").hits > 15_000
    volcker = detect(site, index, "volcker greenspan").bursts[0]
    assert volcker.start.date() == volcker.end.date() == date(1987, 6, 2)
    texaco = detect(site, index, "texaco pennzoil bankruptcy").bursts[0]
    assert texaco.peak.date() == texaco.end.date() == date(1987, 4, 13)


def test_buckets_and_hits_agree_on_the_best_burst(elasticsearch, corpus, shared):
    events = read_events(shared("data/events-reuters.json")).events
    hours_apart = []
    with asking(elasticsearch, corpus(elasticsearch, "reuters21578")) as ask:
        for event in events:
            by_hits, by_buckets = (
                [time.timestamp() for burst in bursts[:1] for time in (burst.start, burst.end)]
                for bursts in (ask(event.query, fetch=f) for f in (Fetch.HITS, Fetch.BUCKETS))
            )
            assert len(by_hits) == len(by_buckets), event.query
            if by_hits:
                hours_apart.append(abs(np.subtract(by_hits, by_buckets)).max() / 3600)
    assert (len(events), len(hours_apart), sum(it <= 1 for it in hours_apart)) == (34, 32, 30)
    assert max(hours_apart) < 3


def test_one_shard_five_shards_and_monthly_indices_give_the_same_bursts(server):
    fields = {"time": {"type": "date"}, "title": {"type": "text"}, "body": {"type": "text"}}
    rows = [{key: row.get(key) for key in fields} for row in rows_of("reuters21578")]
    monthly = server.new_name()
    for month in {row["time"][:7] for row in rows}:
        of_month = [row for row in rows if row["time"].startswith(month)]
        foreign(server, of_month, fields, name=f"{monthly}-{month}")
    layouts = [
        foreign(server, rows, fields),
        foreign(server, rows, fields, shards=5),
        f"{monthly}-*",
    ]
    for query in ("volcker greenspan", "texaco pennzoil bankruptcy", "iran oil platform gulf"):
        for fetch in ("hits", "buckets"):
            one, *others = [
                [(b.start, b.end, b.hits, b.level, b.terms, b.score) for b in result.bursts]
                for result in (detect(server, i, query, model={"fetch": fetch}) for i in layouts)
            ]
            assert one
            assert others == [one, one]


@pytest.mark.parametrize(
    ("query", "first", "last"),
    [("war", 1943, 1946), ("Vietnam", 1966, 1970), ("depression", 1930, 1932)],
)
def test_speeches_by_the_year(site, corpus, query, first, last):
    result = detect(site, corpus(site, "sotu"), query)
    best = result.bursts[0]
    assert result.parameters.relevance == "cosine"
    assert (best.start.year, best.end.year) == (first, last)


@pytest.mark.parametrize(
    "name", ["reuters21578", "crisislex_t26", "sotu", "bgl_logs", "livedoor_ja"]
)
def test_random_subsets_of_a_corpus_rarely_burst(embedded, name):
    random = np.random.default_rng(0)
    times = [row["time"] for row in rows_of(name)]
    shares = np.resize([0.01, 0.1, 0.3, 0.7], 20).clip(20 / len(times))
    marks = random.random((len(times), len(shares))) < shares
    texts = [" ".join(["text", *(f"mark{n}" for n in np.flatnonzero(row))]) for row in marks]
    with asking(embedded, load(embedded, zip(times, texts, strict=True))) as ask:
        assert sum(bool(ask(f"mark{n}")) for n in range(len(shares))) <= 1
