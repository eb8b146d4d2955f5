"""Streams for discovery, and the check that it found the demo's stories."""

from datetime import datetime, timedelta

import pytest

from burstline.demo.news import PLANTED, generate_rows
from burstline_indexer.load import load_rows
from burstline_indexer.readers.options import LoadOptions

DAY = timedelta(days=1)
LABELS = {story.label for story in PLANTED}


def period(story):
    return datetime.fromisoformat(story["start"]), datetime.fromisoformat(story["end"])


def labels_found(answer):
    """For each story, the planted one that has its time and its best article, or None."""
    labels = {row["id"]: row["labels"] for row in generate_rows()}

    def is_same(story, planted):
        start, end = period(story)
        in_time = abs(start - planted.start) < DAY and end < planted.end + DAY
        is_most_of_it = end - start > (planted.end - planted.start) / 2
        return in_time and is_most_of_it and planted.label in labels[story["documents"][0]["id"]]

    return [
        next((planted.label for planted in PLANTED if is_same(story, planted)), None)
        for story in answer["bursts"]
    ]


def routine_rows():
    """The demo's stream without its stories."""
    return [row for row in generate_rows() if LABELS.isdisjoint(row["labels"])]


def with_ending(rows, first, beyond, ending):
    """`ending(row)` is added to the body of these rows."""
    changed = [row | {"body": f"{row['body']} {ending(row)}"} for row in rows[first:beyond]]
    return rows[:first] + changed + rows[beyond:]


@pytest.fixture(scope="session")
def index_rows():
    def load_into(site, rows, index=None, **options):
        index = index or site.new_name()
        load_rows(site.target, index, rows, LoadOptions(**options))
        return index

    return load_into


@pytest.fixture(scope="session")
def news(index_rows):
    """`news(site)` loads the demo's stream once, and gives its index's name."""
    loaded = {}

    def index_on(site):
        if site.engine not in loaded:
            loaded[site.engine] = index_rows(site, generate_rows())
        return loaded[site.engine]

    return index_on


@pytest.fixture
def discover(burstline_cli):
    def run(site, index, *options, limits=None):
        arguments = ("--index", index, "--format", "json", *site.args, *options)
        return burstline_cli("discover", *arguments, limits=limits).json()

    return run
