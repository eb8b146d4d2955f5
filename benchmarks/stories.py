"""How many labelled events `burstline discover` lists, and how often it lists one twice.

python -m benchmarks.stories --data-dir DIR [--shared ../shared] [--set NAME=VALUE ...]

DIR is an embedded data folder with the indices reuters21578, crisislex_t26 and nyt_2017_2020.
"""

import argparse
import gzip
import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, replace
from datetime import date
from functools import cache
from itertools import combinations
from pathlib import Path

import msgspec

from burstline.backends.location import Location
from burstline.discovery.pipeline import discover_stories
from burstline.discovery.records import Story
from burstline.discovery.settings import DEFAULTS, StorySettings
from burstline.domain.commands import DiscoverOptions
from burstline.domain.options import Scope
from burstline.domain.spans import ALL_TIME
from burstline.engines.base import Engine, Snapshot
from burstline.evaluation.events import is_found, read_events
from burstline.query.parse import Query

Figures = dict[str, int]
Labels = Mapping[str, Sequence[str]]  # By document id.


class TaggedEvent(msgspec.Struct, frozen=True):
    """A run of documents with one of the newspaper's subject tags."""

    name: str
    start: date
    last: date
    half: str


def run(engine: Engine, shared: Path, settings: StorySettings = DEFAULTS) -> dict[str, Figures]:
    """The figures of each corpus, which the engine must hold under its name."""

    def stories_of(scope: Scope, top: int) -> Sequence[Story]:
        return discover_stories(engine, scope, DiscoverOptions(top=top), settings)[0].bursts

    def scored(
        index: str, score: Callable[[Snapshot, Sequence[Story], Path], Figures], top: int
    ) -> Figures:
        with engine.open(Scope(index=index)) as snapshot:
            return score(snapshot, stories_of(Scope(index=index), top), shared)

    nyt = Scope(index="nyt_2017_2020")
    years = [replace(nyt, start=f"{year}-01-01", end=f"{year}-12-31") for year in range(2017, 2021)]
    with engine.open(nyt) as snapshot:
        yearly = [story for year in years for story in stories_of(year, 30)]
        by_year = nyt_figures(snapshot, yearly, shared)
    return {
        "Reuters, top 100": scored("reuters21578", reuters_figures, 100),
        "CrisisLex, top 40": scored("crisislex_t26", crisis_figures, 40),
        "NYT, top 100": scored(nyt.index, nyt_figures, 100),
        "NYT, top 30 a year": by_year,
    }


def reuters_figures(snapshot: Snapshot, stories: Sequence[Story], shared: Path) -> Figures:
    """An event is `matched` by a story with its dates whose query has 3 of its 12 best hits.

    Common words can match by chance, so `close` asks for them among the story's own best 30, and
    `repeats` counts the events with two such stories. `twins` are pairs of stories of one time
    with a third of their 12 best hits in common.
    """

    @cache
    def best(query: str, count: int) -> set[str]:
        return {hit.id for hit in snapshot.best_documents(Query(query), [ALL_TIME], count)}

    matched = close = early = repeats = 0
    first = {story.query for story in stories[:10]}
    for event in read_events(shared / "data/events-reuters.json").events:
        ids = best(event.query, 12)
        queries = [story.query for story in stories if is_found(event, story.start, story.end)]
        matched += any(len(snapshot.documents(Query(query), list(ids))) >= 3 for query in queries)
        own = [query for query in queries if len(ids & best(query, 30)) >= 3]
        close += len(own) > 0
        early += not first.isdisjoint(own)
        repeats += len(own) > 1
    twins = sum(
        one.span.overlaps(other.span) and len(best(one.query, 12) & best(other.query, 12)) >= 4
        for one, other in combinations(stories, 2)
    )
    return {
        "stories": len(stories),
        "matched": matched,
        "close": close,
        "close_in_top_10": early,
        "repeats": repeats,
        "twins": twins,
    }


def crisis_figures(snapshot: Snapshot, stories: Sequence[Story], shared: Path) -> Figures:
    """A story is about the event that most of its 100 best tweets are labelled with."""
    labels = _labels(shared / "data/crisislex_t26.jsonl.gz")
    votes = [_votes(snapshot, story, labels, 100) for story in stories]
    events = [label for each in votes for label, _ in each.most_common(1)]
    return {
        "stories": len(stories),
        "events": len(set(events)),
        "repeats": len(events) - len(set(events)),
        "about_none": len(stories) - len(events),
    }


def nyt_figures(snapshot: Snapshot, stories: Sequence[Story], shared: Path) -> Figures:
    """A story is about an event if it overlaps its days and half its 10 best hits have its tag."""
    labels = _labels(shared / "data/nyt_2017_2020.jsonl.gz")
    listed = json.loads((shared / "data/nyt_2017_2020_events.json").read_bytes())["events"]
    votes = [_votes(snapshot, story, labels, 10) for story in stories]
    figures = {"stories": len(stories), "events_a": 0, "events_b": 0, "repeats": 0}
    for event in msgspec.convert(listed, list[TaggedEvent]):
        about = sum(
            story.start.date() <= event.last
            and event.start <= story.end.date()
            and tags[event.name] >= 5
            for story, tags in zip(stories, votes, strict=True)
        )
        figures[f"events_{event.half}"] += about > 0
        figures["repeats"] += max(about - 1, 0)
    return figures


def _votes(snapshot: Snapshot, story: Story, labels: Labels, count: int) -> Counter[str]:
    best = snapshot.best_documents(Query(story.query), [story.span], count)
    return Counter(label for hit in best for label in labels[hit.id])


@cache
def _labels(corpus: Path) -> Labels:
    with gzip.open(corpus) as lines:
        return {row["id"]: row["labels"] for row in map(json.loads, lines)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir", type=Path, required=True)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    options = parser.parse_args()
    names = [field.name for field in fields(StorySettings)]
    settings = DEFAULTS
    for change in options.set:
        name, _, value = change.partition("=")
        if name not in names:
            parser.error(f"there is no setting {name!r}; choose from {', '.join(names)}")
        try:
            settings = replace(settings, **{name: type(getattr(DEFAULTS, name))(value)})
        except ValueError as error:
            parser.error(f"{name}: {error}")
    with Location(data_dir=options.data_dir).open() as backend:
        for title, figures in run(backend, options.shared, settings).items():
            print(f"{title:20}", *(f"{name} {value:<4}" for name, value in figures.items()))


if __name__ == "__main__":
    main()
