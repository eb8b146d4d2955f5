"""A news wire for `benchmarks.watch`, and topics to watch in it.

Stretches of five weeks of a real corpus are laid over each other, as if from several newspapers.
So words keep their frequencies, stories their length and the week its rhythm.
"""

import gzip
import json
import random
import re
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from burstline_indexer.text.analyzer import shared_analyzer

START = datetime(2024, 1, 7, tzinfo=UTC)
NOW = START + timedelta(days=31, hours=13)  # A Wednesday, at the busiest time of day.
WINDOW = timedelta(days=30)
_STRETCH_DAYS = 35
_LATE_SHARE, _MOST_LATE = 0.1, timedelta(hours=6)
# A share of the topics, and the least and the most of all articles that hold one of their words.
_KINDS = ((0.4, 1e-4, 1e-3), (0.4, 1e-3, 5e-3), (0.2, 5e-3, 5e-2))
_TWO_WORDS_SHARE = 0.3


class Article(NamedTuple):
    arrives: datetime
    time: datetime
    row: dict[str, str]

    @property
    def words(self) -> set[str]:
        return set(re.findall(r"[a-z]{4,}", f"{self.row['title']} {self.row['body']}".lower()))


def wire(corpus: Path, papers: int) -> list[Article]:
    """In the order of their arrival. The corpus has dates only, so times of day are made up."""
    chance, articles, first = random.Random(0), [], None
    with gzip.open(corpus, "rt") as lines:
        for row in map(json.loads, lines):
            date = datetime.fromisoformat(row["time"][:10])
            first = first or date - timedelta(days=date.isoweekday() % 7)
            paper, day = divmod((date - first).days, _STRETCH_DAYS)
            if paper >= papers:
                continue
            time = START + timedelta(days=day, seconds=round(chance.gauss(14, 5) * 3600) % 86_400)
            late = _MOST_LATE * chance.random() * (chance.random() < _LATE_SHARE)
            text = {name: row.get(name, "") for name in ("id", "title", "body")}
            articles.append(Article(time + late, time, text | {"time": time.isoformat()}))
    return sorted(articles, key=lambda article: article.arrives)


def queries(articles: list[Article], count: int) -> list[str]:
    """Rare, middling and common ones, rarest first. No choice depends on what is yet to come."""
    past = [article for article in articles if article.arrives <= NOW]
    held = Counter(word for article in past for word in article.words)
    stems = shared_analyzer("english").stems
    held = Counter({word: n for word, n in held.items() if stems(word)})  # No stop words.
    chance, chosen = random.Random(1), set[str]()
    for number in range(count):
        [(_, least, most)] = chance.choices(_KINDS, [kind[0] for kind in _KINDS])
        words = sorted(word for word, n in held.items() if least <= n / len(past) < most)
        while len(chosen) == number:
            chosen.add(" ".join(chance.sample(words, 1 + (chance.random() < _TWO_WORDS_SHARE))))
    return sorted(chosen, key=lambda query: (sum(held[word] for word in query.split()), query))
