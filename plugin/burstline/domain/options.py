"""What a user asks for: which documents (`Search`) and how to judge them (`ModelOptions`).

Each option stands here once. The command line, the watch file and Python take it from here.
"""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from functools import partial

from burstline.domain.filters import Filters, parse_filters
from burstline.domain.times import parse_when
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.json import to_json
from burstline_indexer.core.options import REQUIRED, Option, declared, naming, option
from burstline_indexer.core.times import zone_named

DEFAULT_ALPHA = 0.05
DEFAULT_PREFIX = "burstline"

_HUGE = 1e100  # Past this the costs leave the range of a float.


class Match(StrEnum):
    ANY = "any"
    ALL = "all"


class Syntax(StrEnum):
    SEARCH = "search"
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


class Direction(StrEnum):
    UP = "up"
    DOWN = "down"
    BOTH = "both"

    @property
    def rises(self) -> bool:
        return self is not Direction.DOWN

    @property
    def falls(self) -> bool:
        return self is not Direction.UP


def checked_when(given: object) -> str | datetime:
    """It stays text until a run reads it, as `now` moves. A date stands for its whole day."""
    if isinstance(given, datetime):
        return given
    parse_when(str(given), UTC, datetime.now(UTC))
    return str(given)


def _zone_name(given: object) -> str:
    return zone_named(given).key


def checked_prefix(given: object) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9._-]{0,99}", prefix := str(given)):
        raise UsageError(
            f"The prefix {prefix!r} cannot start an index's name.",
            hint="Give `prefix` up to 100 lower-case letters, digits, dots, '_' and '-'.",
        )
    return prefix


def check_utf8(what: str, texts: object) -> None:
    try:
        to_json(texts)
    except UnicodeEncodeError as error:
        hint = "Check the encoding of the terminal or the script."
        raise UsageError(f"{what} is not valid UTF-8.", hint=hint) from error


def full_help(each: Option) -> str:
    """An option's help, with the numbers that it allows."""
    return f"{each.help} A number {each.allows[1]}." if each.allows else each.help


prefix_option = partial(
    option, help="The start of the names under which results are saved.", parse=checked_prefix
)
PROBABILITY = (lambda p: 0 < p <= 1, "above 0 and at most 1")
When = str | datetime | None


@dataclass(frozen=True, kw_only=True)
class Scope:
    """The documents that a command looks at."""

    index: str = option(
        REQUIRED,
        "An index, alias, data stream or pattern, or a list such as news-*,-news-old.",
        "NAME",
    )
    filters: Filters = option(
        (),
        "Keep only documents with FIELD=VALUE. It also takes !=, <, <=, >, >= and * in the "
        "value. Repeatable.",
        "FIELD=VALUE",
        "filter",
        parse_filters,
    )
    start: When = option(
        None,
        "Start at this date or time, such as 2024-03, 2024-03-11T14:30 or now-7d.",
        "WHEN",
        "from",
        checked_when,
    )
    end: When = option(
        None,
        "End at this date or time. A day, a month or a year counts whole.",
        "WHEN",
        "to",
        checked_when,
    )
    timezone: str = option(
        "UTC",
        "The zone of the dates that you give, of the daily rhythm and of the times shown.",
        "ZONE",
        parse=_zone_name,
    )
    time_field: str | None = option(
        None, "The field with each document's time. Default: found in the mapping.", "FIELD"
    )
    text_fields: tuple[str, ...] = option(
        (), "A field to search. Repeatable. Default: found in the mapping.", "FIELD", "text-field"
    )

    def __post_init__(self) -> None:
        check_utf8("The query, the index or a field", list(vars(self).values()))


@dataclass(frozen=True, kw_only=True)
class Search(Scope):
    """A query on those documents."""

    query: str = option(
        "",
        'Words, "a phrase", -word, OR, word*, field:value. Default: every document.',
        positional=True,
    )
    match: Match = option(Match.ANY, "Whether a hit needs any of the query's words, or all.")
    syntax: Syntax | None = option(None, "How to read the query. Default: search.")
    by: str | None = option(
        None, "Analyse each value of this field by itself, such as each host.", "FIELD"
    )


@dataclass(frozen=True, kw_only=True)
class ExplainOptions:
    """Which fields may be named as a burst's causes."""

    explain_fields: tuple[str, ...] = option(
        (),
        "Look for causes only in this field. Repeatable. Default: all fields but those that "
        "look secret, personal or unique.",
        "FIELD",
        "explain-field",
    )
    no_explain: bool = option(False, "Look for no causes.")

    def __post_init__(self) -> None:
        if self.explain_fields and self.no_explain:
            message = "`explain_fields` and `no_explain` rule each other out."
            raise UsageError(message, hint="Give one of them.")


USUAL_CAUSES = ExplainOptions()
NO_CAUSES = ExplainOptions(no_explain=True)


@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    """None stands for a default that depends on `paper`, the method or the data."""

    direction: Direction = option(Direction.UP, "Find bursts (up), drops (down) or both.")
    method: Method = option(
        Method.CORRECTED,
        "How relevance is used: corrected lengthens the gap after a weak hit, weighted counts a "
        "hit as its relevance cubed, and kleinberg ignores relevance.",
    )
    relevance: Relevance | None = option(
        None, "How hits are scored. Default: bm25, or cosine for long documents."
    )
    baseline: Baseline | None = option(
        None,
        "What is normal: the volume of all documents, the weekly rhythm, or a uniform rate. "
        "Default: auto.",
    )
    beta: float | None = option(
        None,
        "The ratio between the rates of neighbouring states. Default: 1.1.",
        allows=(lambda beta: 1 < beta < _HUGE, "above 1, such as 1.1"),
    )
    gamma: float | None = option(
        None,
        "The cost of going up a state. A larger one gives a coarser curve. Default: 0.01, or "
        "0.1 for the weighted method.",
        allows=(lambda gamma: 0 <= gamma < _HUGE, "from 0 up, such as 0.01"),
    )
    delta: float | None = option(
        None,
        "The rate at which relevance decays. A smaller one discounts weak hits more. Default: a "
        "tenth of the hits per day.",
        allows=(lambda delta: delta > 1 / _HUGE, "above 0 (per day), or inf"),
    )
    copies: Copies | None = option(
        None, "Whether near copies count once, or all count as in a log. Default: auto."
    )
    alpha: float | None = option(
        None,
        f"The largest p-value listed. With 1, nothing is tested. Default: {DEFAULT_ALPHA}.",
        allows=PROBABILITY,
    )
    fetch: Fetch = option(
        Fetch.AUTO,
        "Read all hits, or have the engine count them in buckets. auto takes buckets on a "
        "cluster past 200,000 hits.",
    )
    paper: bool = option(
        False, "Use the settings of Cui and Kitagawa's paper. Options that you give still win."
    )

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
