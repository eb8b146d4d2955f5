"""The answer of `burstline terms`."""

from datetime import datetime
from typing import Literal

import msgspec

from burstline.domain.filters import Filters
from burstline.domain.times import Resolution

TermKind = Literal["word", "phrase", "value"]
Unit = Literal["document", "passage"]


class TermBurst(msgspec.Struct, frozen=True, kw_only=True):
    """A term's strongest burst. `end` is inclusive, as in a `Burst`."""

    term: str
    start: datetime
    end: datetime
    strength: float
    hits: int
    expected: float
    lift: float
    p_value: float  # Of the term, adjusted for all terms tried.
    related: tuple[str, ...] = ()  # Weaker terms that burst with it, in the same documents.
    headline: str = ""  # Of the document that fits the term best. A field's value has none.


class TermBursts(msgspec.Struct, frozen=True, kw_only=True):
    """`bursts` is ranked strongest first."""

    index: str
    documents: int
    complete: bool
    start: datetime = msgspec.field(name="from")
    end: datetime = msgspec.field(name="to")
    kind: TermKind
    field: str | None
    unit: Unit = "document"  # What `hits` and `expected` count.
    alpha: float
    terms_tried: int = 0
    more: bool = False  # Whether further terms passed the test.
    bursts: tuple[TermBurst, ...] = ()
    notes: tuple[str, ...] = ()
    resolution: Resolution = Resolution.MILLISECOND
    timezone: str = "UTC"
    filters: Filters = ()
    time_field: str = "@timestamp"
    text_fields: tuple[str, ...] = ()
