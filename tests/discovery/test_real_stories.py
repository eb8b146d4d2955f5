"""The figures on stories in docs/figures.md."""

from random import Random

from benchmarks.stories import crisis_figures, reuters_figures
from burstline.discovery.pipeline import discover_stories
from burstline.domain.commands import DiscoverOptions
from burstline.domain.options import Scope
from tests.support.corpora import SHARED, rows_of
from tests.support.indices import index_rows


def scored(site, index, top, score):
    scope = Scope(index=index)
    stories = discover_stories(site.backend, scope, DiscoverOptions(top=top))[0].bursts
    with site.backend.open(scope) as snapshot:
        return stories, score(snapshot, stories, SHARED)


def test_reuters_events_are_among_the_top_100(embedded, corpus, shared):
    shared("data/events-reuters.json")  # Skips if it is missing.
    stories, figures = scored(embedded, corpus(embedded, "reuters21578"), 100, reuters_figures)
    assert figures == {
        "stories": 100,
        "matched": 33,
        "close": 25,
        "close_in_top_10": 7,
        "repeats": 1,
        "twins": 0,
    }
    assert len({story.documents[0].id for story in stories}) == len(stories)


def test_crisis_events_come_once_each(embedded, corpus):
    stories, figures = scored(embedded, corpus(embedded, "crisislex_t26"), 40, crisis_figures)
    assert figures == {"stories": 30, "events": 26, "repeats": 3, "about_none": 1}
    # Every handle and link in the corpus was replaced by these, so they name no story.
    assert not any({"user", "example"} & set(story.query.split()) for story in stories)


def test_reuters_with_shuffled_times_has_no_story(discover, embedded):
    rows = rows_of("reuters21578")
    for seed in range(10):
        times = Random(seed).sample([row["time"] for row in rows], len(rows))
        shuffled = (row | {"time": time} for row, time in zip(rows, times, strict=True))
        assert discover(embedded, index_rows(embedded, shuffled))["bursts"] == [], seed
