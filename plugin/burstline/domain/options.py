"""What a user asks for: which documents (`Search`) and how to judge them (`ModelOptions`).

Each option stands here once. The command line, the watch file and Python take it from here.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from itertools import chain
from typing import Annotated

from burstline.domain.times import parse_when
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.options import Option, converted, declared, naming
from burstline_indexer.core.times import zone_named
from burstline_indexer.core.values import as_list, plain_value, value_text, whole_if_integral

DEFAULT_ALPHA = 0.05
DEFAULT_PREFIX = "burstline"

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


def parse_filters(given: object) -> Filters:
    """From FIELD=VALUE texts, or from a mapping of each field to its value or values."""
    if isinstance(given, Mapping):
        return tuple(
            (field, text) for field in given for text in _filter_texts(field, given[field])
        )
    pairs = [text.partition("=") for text in converted(given, tuple[str, ...])]
    for field, equals, _ in pairs:
        if not equals or not field.strip():
            raise UsageError(
                f"The filter {field + equals!r} is not FIELD=VALUE.",
                hint="Write it like `filters=source=reuters`.",
            )
    return tuple((field.strip(), value.strip()) for field, _, value in pairs)


def _filter_texts(field: str, given: object) -> list[str]:
    """The values as the loader stores them, where 7.0 is 7."""
    texts = []
    for value in map(plain_value, as_list(plain_value(given))):
        if isinstance(value, float):
            value = whole_if_integral(value)
        if value is None or isinstance(value, list | dict):
            raise UsageError(
                f"The filter on {field!r} holds a missing or nested value.",
                hint="Give it one value, or a flat list of values.",
            )
        texts.append(value_text(value))
    if not texts:
        raise UsageError(
            f"The filter on {field!r} has no values, so nothing could pass it.",
            hint="Give it a value, or leave the field out.",
        )
    return texts


def checked_when(given: object) -> str | datetime:
    """It stays text until a run reads it, as `now` moves. A date stands for its whole day."""
    if isinstance(given, datetime):
        return given
    parse_when(str(given), UTC, datetime.now(UTC))
    return str(given)


def checked_prefix(given: object) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9._-]{0,99}", prefix := str(given)):
        raise UsageError(
            f"The prefix {prefix!r} cannot start an index's name.",
            hint="Give `prefix` up to 100 lower-case letters, digits, dots, '_' and '-'.",
        )
    return prefix


PREFIX = Option("Replaces 'burstline' in the result indices' names.", parse=checked_prefix)
PROBABILITY = (lambda p: 0 < p <= 1, "above 0 and at most 1")
When = str | datetime | None


@dataclass(frozen=True, kw_only=True)
class Scope:
    """The documents that a command looks at."""

    index: Annotated[str, Option("An index, alias, pattern or data stream.", "NAME")]
    filters: Annotated[
        Filters,
        Option("Keep matching documents. Repeatable.", "FIELD=VALUE", "filter", parse_filters),
    ] = ()
    start: Annotated[When, Option("A date, a time or now-7d.", "WHEN", "from", checked_when)] = None
    end: Annotated[When, Option("Inclusive; a date counts whole.", "WHEN", "to", checked_when)] = (
        None
    )
    timezone: Annotated[
        str,
        Option(
            "For dates given, the daily rhythm and times shown.",
            "ZONE",
            parse=lambda name: zone_named(name).key,
        ),
    ] = "UTC"
    time_field: Annotated[str | None, Option("Default: found in the mapping.", "FIELD")] = None
    text_fields: Annotated[
        tuple[str, ...], Option("Repeatable. Default: found in the mapping.", "FIELD", "text-field")
    ] = ()

    def __post_init__(self) -> None:
        texts = [value for value in vars(self).values() if isinstance(value, str)]
        try:
            "".join([*texts, *self.text_fields, *chain(*self.filters)]).encode()
        except UnicodeEncodeError as error:
            raise UsageError(
                "The query, the index or a field is not valid UTF-8.",
                hint="Check the encoding of the terminal or the script.",
            ) from error

    @property
    def needs_text(self) -> bool:
        """Whether the index must have a text field. Commands that take no query read its words."""
        return True


@dataclass(frozen=True, kw_only=True)
class Search(Scope):
    """A query on those documents."""

    query: Annotated[
        str, Option("Plain words. With none, every document is a hit.", positional=True)
    ] = ""
    match: Annotated[Match, Option("A hit holds any of the words, or all.")] = Match.ANY
    syntax: Annotated[Syntax, Option("How to read the query.")] = Syntax.PLAIN

    @property
    def needs_text(self) -> bool:
        return bool(self.query.strip()) and self.syntax is Syntax.PLAIN


@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    """None stands for a default that depends on `paper`, the method or the data."""

    method: Annotated[Method, Option("How relevance enters.")] = Method.CORRECTED
    relevance: Annotated[Relevance | None, Option("Default: bm25.")] = None
    baseline: Annotated[Baseline | None, Option("What counts as normal. Default: auto.")] = None
    beta: Annotated[
        float | None,
        Option(
            "Rate ratio of states. Default: 1.1.",
            allows=(lambda beta: 1 < beta < _HUGE, "above 1, such as 1.1"),
        ),
    ] = None
    gamma: Annotated[
        float | None,
        Option(
            "Cost of climbing. Default: 0.01; weighted 0.1.",
            allows=(lambda gamma: 0 <= gamma < _HUGE, "from 0 up, such as 0.01"),
        ),
    ] = None
    delta: Annotated[
        float | None,
        Option(
            "Decay per day, or inf. Default: follows the hit rate.",
            allows=(lambda delta: delta > 1 / _HUGE, "above 0 (per day), or inf"),
        ),
    ] = None
    copies: Annotated[Copies | None, Option("Whether near copies count once. Default: auto.")] = (
        None
    )
    alpha: Annotated[
        float | None,
        Option(
            f"Largest p-value reported; 1 for no test. Default: {DEFAULT_ALPHA}.",
            allows=PROBABILITY,
        ),
    ] = None
    fetch: Annotated[Fetch, Option("Page through every hit, or aggregate in the engine.")] = (
        Fetch.AUTO
    )
    paper: Annotated[bool, Option("The paper's settings; other options win.")] = False

    def __post_init__(self) -> None:
        for each in declared(ModelOptions):
            with naming(f"`{each.field}`"):
                each.checked(getattr(self, each.field))

    @property
    def scoring(self) -> Relevance:
        return self.relevance or (Relevance.COSINE if self.paper else Relevance.BM25)


@dataclass(frozen=True, kw_only=True)
class Parameters(ModelOptions):
    """The options as a run used them, with every default filled in."""

    relevance: Relevance
    baseline: Baseline
    beta: float
    gamma: float
    delta: float
    copies: Copies
    alpha: float


# These decide how hits are read. Any other option can be varied on one read.
READ_OPTIONS = ("relevance", "fetch", "paper")


def filters_text(filters: Filters) -> str:
    return ", ".join(f"{field}={value}" for field, value in filters)


def scope_text(index: str, filters: Filters) -> str:
    """For a topic's name, so the same in whatever order the filters were given."""
    return ", ".join(filter(None, [index, filters_text(tuple(sorted(filters)))]))
