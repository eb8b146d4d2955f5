"""What one run of a topic found, as the rules for alerts see it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from burstline.domain.results import Burst, Document, Result
from burstline.watch.ledger import Period, StoryMark


class NewWords(NamedTuple):
    period: Period
    words: tuple[str, ...]
    documents: tuple[Document, ...]


# Whether a burst's latest hits in one period have words that those in the known ones lack.
FindWords = Callable[[Burst, Period, Sequence[Period]], NewWords | None]
# How many hits a burst's group has in a period.
CountHits = Callable[[Burst, Period], int]


@dataclass(frozen=True)
class Survey:
    """The two functions search the index, so they are called only where the result cannot tell."""

    result: Result
    find_words: FindWords = lambda *_: None
    count_hits: CountHits = lambda *_: 0
    stories: Mapping[str, StoryMark] = field(default_factory=dict)  # By the id of their burst.
    warm_at: datetime | None = None  # When the warm-up ends or ended, unless that is long past.

    @property
    def is_warming_up(self) -> bool:
        return self.warm_at is not None and self.result.end < self.warm_at
