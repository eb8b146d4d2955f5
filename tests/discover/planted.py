"""Streams for discovery, and the check that it found the demo's stories."""

from datetime import datetime, timedelta

from burstline.demo.news import PLANTED, generate_rows

LABELS = {story.label for story in PLANTED}


def period(story):
    return datetime.fromisoformat(story["start"]), datetime.fromisoformat(story["end"])


def labels_found(answer):
    """For each story, the planted one that has its time and a word of it, or None."""

    def is_same(story, planted):
        start, end = period(story)
        in_time = abs(start - planted.start) < timedelta(hours=30) > abs(end - planted.end)
        return in_time and not set(planted.query.split()).isdisjoint(story["terms"])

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
