"""The answer of `compare`."""

from datetime import datetime
from enum import StrEnum
from typing import Any

import msgspec

from burstline.domain.json import plain
from burstline.domain.results import Result


class LeadVerdict(StrEnum):
    LED = "led"
    TOGETHER = "together"  # Related, but the hits do not show which began first.
    UNLINKED = "unlinked"  # Close in time, and nothing else is known to connect them.


class Lead(msgspec.Struct, frozen=True, kw_only=True):
    """Two topics' bursts that overlap or adjoin. Only the verdict says whether the first led."""

    first: str  # The label of the topic whose burst starts no later than the other's.
    second: str  # The label of the other topic.
    first_burst: str  # The id of the first topic's burst.
    second_burst: str  # The id of the second topic's burst.
    first_start: datetime  # The start of the first burst.
    second_start: datetime  # The start of the second burst.
    lead_s: float  # The seconds between the two starts.
    checked_hits: int  # The second topic's hits during its burst.
    shared_hits: int  # Those of them that match the first query too.
    # Tables show `together` as "too close to call", and `unlinked` as "no link shown".
    verdict: LeadVerdict


class ComparedTopic(msgspec.Struct, frozen=True, kw_only=True):
    label: str
    result: Result


class Comparison(msgspec.Struct, frozen=True, kw_only=True):
    """The topics are in the order asked for, and their curves have the same buckets."""

    topics: tuple[ComparedTopic, ...]
    leads: tuple[Lead, ...]  # Oldest first.
    complete: bool
    documents: int  # In the span, whatever part of it the curves show.
    overlay: bool = False  # Whether its chart has all topics in one panel.

    def to_dict(self) -> dict[str, Any]:
        """As `burstline compare --format json` prints it. A topic is `detect`'s with a label."""
        return {
            "complete": self.complete,
            "topics": [{"label": it.label, **it.result.to_dict()} for it in self.topics],
            "leads": plain(self.leads, self.topics[0].result.zone),
        }
