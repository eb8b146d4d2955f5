"""Known answers on real corpora, with default settings: the figures of docs/evaluation.md."""

import json
from collections import defaultdict
from contextlib import contextmanager
from datetime import date, datetime

import numpy as np
import pytest

from burstline.detection.fetching import read_hits
from burstline.detection.opening import open_stream
from burstline.detection.pipeline import result_of
from burstline.domain.options import Fetch, ModelOptions, Search
from burstline.evaluation.events import is_found, read_events
from burstline.query.parse import Query
from tests.support.corpora import rows_of
from tests.support.indices import foreign
from tests.support.sites import ROOT
from tests.support.streams import detect, load

INVENTED = [
    *("chicago floods", "tokyo earthquake", "paris train crash", "london bombings"),
    *("california wildfires", "miami typhoon", "berlin explosion", "sydney helicopter crash"),
    *("boston floods", "colorado earthquake", "canada airport shootings", "mexico meteor"),
]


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


@pytest.mark.parametrize(
    ("listed", "found_of", "alarms_of"), [("A", (32, 34), (0, 35)), ("B", (19, 27), (4, 68))]
)
def test_reuters_events_are_found_and_neutral_words_are_not(
    embedded, corpus, shared, listed, found_of, alarms_of
):
    """List C is left out, so that no change is tuned against it."""
    own = ROOT / "evaluation" / "reuters-tuning.json"
    known = read_events(shared("data/events-reuters.json") if listed == "A" else own)
    with asking(embedded, corpus(embedded, "reuters21578")) as ask:
        best = [(event, burst) for event in known.events for burst in ask(event.query)[:1]]
        alarms = [word for word in known.neutral_words if ask(word)]
    found = sum(is_found(event, burst.start, burst.end) for event, burst in best)
    assert (found, len(known.events)) == found_of
    assert (len(alarms), len(known.neutral_words)) == alarms_of, alarms


def test_buckets_and_hits_agree_on_the_best_burst(elasticsearch, corpus, shared):
    events = read_events(shared("data/events-reuters.json")).events
    with_a_burst = 0
    with asking(elasticsearch, corpus(elasticsearch, "reuters21578")) as ask:
        for event in events:
            by_hits, by_buckets = (
                [time.timestamp() for burst in bursts[:1] for time in (burst.start, burst.end)]
                for bursts in (ask(event.query, fetch=f) for f in (Fetch.HITS, Fetch.BUCKETS))
            )
            with_a_burst += bool(by_hits)
            assert by_buckets == pytest.approx(by_hits, abs=3600), event.query
    assert (with_a_burst, len(events)) == (33, 34)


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


def test_each_disaster_is_one_row_and_invented_ones_are_none(embedded, corpus, shared):
    labelled = defaultdict(list)
    for row in rows_of("crisislex_t26"):
        for label in row["labels"]:
            labelled[label].append(datetime.fromisoformat(row["time"]))
    whole = 0
    with asking(embedded, corpus(embedded, "crisislex_t26")) as ask:
        for event in json.loads(shared("data/crisislex_t26_events.json").read_text()):
            times = labelled[event["name"]]
            bursts = ask(event["title"].replace("Philipinnes", "Philippines"))
            shares = [np.mean([b.start <= time <= b.end for time in times]) for b in bursts]
            overlapping = [share for share in shares if share > 0]
            whole += len(overlapping) == 1 and overlapping[0] >= 0.5
        assert [query for query in INVENTED if ask(query)] == []
    assert whole == 26


@pytest.mark.parametrize(
    ("query", "first", "last"), [("depression", 1924, 1937), ("atomic", 1947, 1961)]
)
def test_speeches_by_the_year(site, corpus, query, first, last):
    best = detect(site, corpus(site, "sotu"), query).bursts[0]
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
