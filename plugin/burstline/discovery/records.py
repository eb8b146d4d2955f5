"""The answer of `burstline discover`."""

from datetime import datetime
from typing import NamedTuple

import msgspec

from burstline.domain.filters import Filters
from burstline.domain.results import Burst, Result
from burstline.domain.times import Resolution


class Story(Burst, frozen=True, kw_only=True):
    """The burst that `detect` finds for `query`, but for three fields.

    `p_value` allows for the terms tried, `score` ranks among stories, and `terms` name the story.
    In a log, `patterns` holds the one pattern that it is a burst of.
    """

    query: str  # Words or phrases that find the story again.
    topic: str | None = None  # Set once it is saved.


class Findings(NamedTuple):
    stories: list[tuple[Story, Result]]  # Best first, each with the detection of its query.
    tried: int
    p_factor: float
    more: bool
    notes: tuple[str, ...]


class Discovery(msgspec.Struct, frozen=True, kw_only=True):
    """The stories of a period."""

    index: str
    documents: int  # How many lie in the span and pass the filters.
    complete: bool
    start: datetime = msgspec.field(name="from")
    end: datetime = msgspec.field(name="to")
    alpha: float  # The largest p-value listed.
    terms_tried: int  # How many terms were screened for a burst.
    p_factor: float  # Every p-value was multiplied by at least this.
    more: bool  # Whether candidates were left untested.
    bursts: tuple[Story, ...]  # The stories, best first.
    is_log: bool = False  # If so, the terms tried were message patterns.
    notes: tuple[str, ...] = ()
    resolution: Resolution = Resolution.MILLISECOND
    timezone: str = "UTC"
    filters: Filters = ()
    time_field: str = "@timestamp"
    text_fields: tuple[str, ...] = ()
