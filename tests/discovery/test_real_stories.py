"""The figures of docs/discover.md."""

from collections import Counter
from itertools import combinations
from random import Random

from burstline.domain.options import Search
from burstline.domain.spans import ALL_TIME, Span
from burstline.evaluation.events import is_found, read_events
from burstline.query.parse import Query
from burstline_indexer.core.times import to_ms
from tests.support.corpora import rows_of
from tests.support.indices import index_rows
from tests.support.planted import period


def test_reuters_events_are_among_the_top_100(discover, embedded, corpus, shared):
    index = corpus(embedded, "reuters21578")
    stories = discover(embedded, index, "--top", 100)["bursts"]
    matched = close = shared_out = 0
    with embedded.backend.open(Search(index=index)) as snapshot:

        def best(query, count):
            return {item.id for item in snapshot.best_documents(Query(query), [ALL_TIME], count)}

        for event in read_events(shared("data/events-reuters.json")).events:
            ids = best(event.query, 12)
            queries = [story["query"] for story in stories if is_found(event, *period(story))]
            matched += any(len(snapshot.documents(Query(it), list(ids))) >= 3 for it in queries)
            # A query's common words can match by chance, so also ask for its own best hits.
            own = sum(len(ids & best(query, 30)) >= 3 for query in queries)
            close += own > 0
            shared_out += own > 1
        # No story twice: none has a third of its 12 best hits in common with another of its time.
        tops = [(story["query"], period(story), best(story["query"], 12)) for story in stories]
        for (one, (start, end), ids), (other, (since, until), others) in combinations(tops, 2):
            assert end < since or until < start or len(ids & others) < 4, (one, other)
    assert (len(stories), matched, close, shared_out) == (98, 32, 22, 2)
    shown = Counter(item["id"] for story in stories for item in story["documents"][:1])
    assert max(shown.values()) == 1


def test_crisis_events_come_once_each(discover, embedded, corpus):
    index = corpus(embedded, "crisislex_t26")
    labels = {row["id"]: row["labels"] for row in rows_of("crisislex_t26")}
    stories = discover(embedded, index, "--top", 40)["bursts"]
    events = []
    with embedded.backend.open(Search(index=index)) as snapshot:
        for story in stories:
            start, end = map(to_ms, period(story))
            best = snapshot.best_documents(Query(story["query"]), [Span(start, end + 1)], 100)
            votes = Counter(label for item in best for label in labels[item.id])
            events += [label for label, _ in votes.most_common(1)]
    repeats, about_none = len(events) - len(set(events)), len(stories) - len(events)
    assert (len(stories), len(set(events)), repeats, about_none) == (30, 26, 3, 1)


def test_reuters_with_shuffled_times_has_no_story(discover, embedded):
    rows = rows_of("reuters21578")
    for seed in range(10):
        times = Random(seed).sample([row["time"] for row in rows], len(rows))
        shuffled = (row | {"time": time} for row, time in zip(rows, times, strict=True))
        assert discover(embedded, index_rows(embedded, shuffled))["bursts"] == [], seed
