"""Streams for discovery, and the check that it found the demo's stories."""

from datetime import datetime, timedelta

import pytest

from burstline.demo.news import PLANTED, generate_rows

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
def news(loaded_once):
    """`news(site)` gives the name of an index of the demo's stream."""
    return lambda site: loaded_once(site, generate_rows)


@pytest.fixture
def discover(burstline_cli):
    def run(site, index, *options, limits=None):
        arguments = ("--index", index, "--format", "json", *site.args, *options)
        return burstline_cli("discover", *arguments, limits=limits).json()

    return run
