"""The answer of `burstline terms`."""

from datetime import datetime
from typing import Literal

import msgspec

from burstline.domain.filters import Filters
from burstline.domain.times import Resolution

TermKind = Literal["word", "phrase", "value"]
Unit = Literal["document", "passage"]


class TermBurst(msgspec.Struct, frozen=True, kw_only=True):
    """A term's strongest burst."""

    term: str  # As it is mostly written.
    start: datetime  # The start of its strongest period.
    end: datetime  # The end of that period, inclusive.
    strength: float  # Ranks the rows of one run.
    hits: int  # Documents with the term in the period.
    expected: float  # How many there would be at the term's overall rate.
    lift: float
    p_value: float  # Whether the term bursts at all, adjusted for all terms tried.
    related: tuple[str, ...] = ()  # Weaker terms that burst with it, in the same documents.
    headline: str = ""  # Of the document that fits the term best. A field's value has none.


class TermBursts(msgspec.Struct, frozen=True, kw_only=True):
    """The terms with the strongest bursts."""

    index: str
    documents: int  # How many lie in the span and pass the filters.
    complete: bool
    start: datetime = msgspec.field(name="from")
    end: datetime = msgspec.field(name="to")
    kind: TermKind  # What is listed.
    field: str | None  # The field whose values are listed, if any.
    unit: Unit = "document"  # What `hits` and `expected` count.
    alpha: float  # The false discovery rate.
    terms_tried: int = 0  # How many terms were tested.
    more: bool = False  # Whether further terms passed the test.
    bursts: tuple[TermBurst, ...] = ()  # The rows, strongest first.
    notes: tuple[str, ...] = ()
    resolution: Resolution = Resolution.MILLISECOND
    timezone: str = "UTC"
    filters: Filters = ()
    time_field: str = "@timestamp"
    text_fields: tuple[str, ...] = ()
