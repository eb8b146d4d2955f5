import re
from collections import Counter
from datetime import datetime

import pytest

from burstline.demo.news import CUP_FINAL, END, HARBOUR_STRIKE, PLANTED, START, generate_rows


@pytest.fixture(scope="module")
def rows():
    return generate_rows()


def time_of(row):
    return datetime.fromisoformat(row["time"])


def test_a_seed_gives_one_stream(rows):
    assert generate_rows() == rows
    assert generate_rows(seed=1) != rows


def test_articles_are_whole_and_in_order(rows):
    assert len({row["id"] for row in rows}) == len(rows)
    assert [row["time"] for row in rows] == sorted(row["time"] for row in rows)
    assert START <= time_of(rows[0]) < time_of(rows[-1]) < END
    assert not [row for row in rows if re.search(r"[{}|$]|  ", row["title"] + row["body"])]


def test_the_stream_follows_the_day_and_the_week(rows):
    hours = Counter(time_of(row).hour for row in rows)
    days = Counter(time_of(row).weekday() for row in rows)
    assert hours[10] > 5 * hours[3] > 0
    assert days[0] > 2 * days[6] > 0


def test_only_the_few_resent_articles_repeat_a_text(rows):
    resent = sum(row["title"].startswith("Repeat: ") for row in rows)
    assert 10 < resent < 0.02 * len(rows)
    assert len({row["body"] for row in rows}) == len(rows) - resent


@pytest.mark.parametrize("story", PLANTED, ids=lambda story: story.label)
def test_a_planted_story_is_labelled_and_keeps_to_its_time(rows, story):
    own = [row for row in rows if story.label in row["labels"] and "Repeat" not in row["title"]]
    assert len(own) == story.articles
    assert all(story.start <= time_of(row) < story.end for row in own)


def test_a_plain_histogram_of_the_strike_peaks_at_the_cup_final(rows):
    hits = [row for row in rows if re.search(r"harbour|strik", row["body"], re.IGNORECASE)]
    ((day, _),) = Counter(time_of(row).date() for row in hits).most_common(1)
    assert CUP_FINAL.start.date() <= day <= CUP_FINAL.end.date()
    assert len(hits) > 10 * HARBOUR_STRIKE.articles
