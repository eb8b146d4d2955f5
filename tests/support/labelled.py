"""A small labelled corpus."""

import random
from datetime import UTC, datetime, timedelta

import pytest

START = datetime(2024, 3, 1, tzinfo=UTC)
DAYS = 40
FILLER = """
market city council report office people week road school plan price garden music paper river
window table engine letter doctor winter summer bridge station museum theatre kitchen forest
"""
# Each label's words, and the days on which it is in the news.
STORIES = {
    "strike": ("dockers harbour strike strikes union picket wages cranes", (10, 11)),
    "flood": ("flood flooded floods levee rainfall sandbags evacuation dam", (25, 26)),
    "vote": ("ballot election voters candidates polling turnout mayor recount", (33,)),
}


def labelled_news():
    """Thirty articles a day, a third of which mention a story in passing, and the stories."""
    rng = random.Random(4)
    every_word = " ".join(words for words, _ in STORIES.values()).split()
    rows = []

    def add(day, words, labels):
        words = [*words, *rng.choices(FILLER.split(), k=25), "the", "although", "1987"]
        rng.shuffle(words)
        time = START + timedelta(days=day, seconds=rng.randrange(86400))
        title, body = " ".join(words[:4]).title(), " ".join(words[4:])
        rows.append(
            {"id": f"n{len(rows)}", "time": time.isoformat(), "title": title, "body": body}
            | {"labels": labels, "desk": rng.choice(["east", "west"])}
        )

    for day in range(DAYS):
        for _ in range(30):
            add(day, [rng.choice(every_word)] * (rng.random() < 1 / 3), [])
    for label, (words, days) in STORIES.items():
        for day in days:
            for _ in range(15):
                add(day, rng.choices(words.split(), k=12), [label])
    add(18, ["dockers", "levee"], ["strike", "flood"])
    return rows


@pytest.fixture(scope="session")
def labelled_index(loaded_once):
    """`labelled_index(site)` gives the name of an index of the labelled news."""
    return lambda site: loaded_once(site, labelled_news)
