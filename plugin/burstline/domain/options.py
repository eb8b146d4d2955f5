"""What a user asks for: which documents (`Search`) and how to judge them (`ModelOptions`)."""

import unicodedata
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from itertools import chain

from burstline_indexer.core.errors import UsageError

_HUGE = 1e100  # Past this the costs leave the range of a float.


class Match(StrEnum):
    ANY = "any"
    ALL = "all"


class Syntax(StrEnum):
    PLAIN = "plain"
    LUCENE = "lucene"
    DSL = "dsl"


class Method(StrEnum):
    CORRECTED = "corrected"
    KLEINBERG = "kleinberg"
    WEIGHTED = "weighted"


class Relevance(StrEnum):
    BM25 = "bm25"
    COSINE = "cosine"


class Baseline(StrEnum):
    AUTO = "auto"
    VOLUME = "volume"
    RHYTHM = "rhythm"
    UNIFORM = "uniform"


class Copies(StrEnum):
    AUTO = "auto"
    ONCE = "once"
    ALL = "all"


class Fetch(StrEnum):
    AUTO = "auto"
    HITS = "hits"
    BUCKETS = "buckets"


# (field, value) pairs. Values of one field are alternatives; different fields must all hold.
Filters = tuple[tuple[str, str], ...]


@dataclass(frozen=True, kw_only=True)
class Search:
    """A stream of documents. `start` and `end` are inclusive, and may be text like `now-7d`."""

    index: str
    query: str = ""
    match: Match = Match.ANY
    syntax: Syntax = Syntax.PLAIN
    filters: Filters = ()
    start: str | datetime | None = None
    end: str | datetime | None = None
    timezone: str = "UTC"
    time_field: str | None = None
    text_fields: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        try:
            "".join([self.index, self.query, *self.text_fields, *chain(*self.filters)]).encode()
        except UnicodeEncodeError as error:
            raise UsageError(
                "The query, the index or a field is not valid UTF-8.",
                hint="Check the encoding of the terminal or the script.",
            ) from error


@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    """None stands for the default, which depends on `paper`, the method or the data."""

    method: Method = Method.CORRECTED
    relevance: Relevance | None = None
    baseline: Baseline | None = None
    beta: float | None = None
    gamma: float | None = None
    delta: float | None = None  # Per day.
    copies: Copies | None = None
    alpha: float | None = None
    paper: bool = False
    fetch: Fetch = Fetch.AUTO

    def __post_init__(self) -> None:
        rules = (
            ("beta", self.beta is None or 1 < self.beta < _HUGE, "above 1, such as 1.1"),
            ("gamma", self.gamma is None or 0 <= self.gamma < _HUGE, "from 0 up, such as 0.01"),
            ("delta", self.delta is None or self.delta > 1 / _HUGE, "above 0 (per day), or inf"),
            ("alpha", self.alpha is None or 0 < self.alpha <= 1, "above 0 and at most 1"),
        )
        for name, holds, wanted in rules:
            if not holds:
                raise UsageError(
                    f"{name} cannot be {getattr(self, name)}.",
                    hint=f"Give --{name} a number {wanted}.",
                )


def parse_filters(texts: list[str]) -> Filters:
    """Read FIELD=VALUE texts."""
    pairs = [text.partition("=") for text in texts]
    for field, equals, _ in pairs:
        if not equals or not field.strip():
            raise UsageError(
                f"The filter {field + equals!r} is not FIELD=VALUE.",
                hint="Write it like --filter source=reuters.",
            )
    return tuple((field.strip(), value.strip()) for field, _, value in pairs)


def filter_values(filters: Filters) -> dict[str, list[str]]:
    """The alternatives for each field."""
    return {field: [value for name, value in filters if name == field] for field, _ in filters}


def unicode_forms(text: str) -> list[str]:
    """An é may be one character or two, depending on the keyboard and on who made the index."""
    composed, decomposed = unicodedata.normalize("NFC", text), unicodedata.normalize("NFD", text)
    return list(dict.fromkeys([text, composed, decomposed]))


def filters_text(filters: Filters) -> str:
    return ", ".join(f"{field}={value}" for field, value in filters)


def scope_text(index: str, filters: Filters) -> str:
    """For a topic's name, so the same in whatever order the filters were given."""
    return ", ".join(filter(None, [index, filters_text(tuple(sorted(filters)))]))
