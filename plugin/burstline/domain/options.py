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
from burstline_indexer.core.options import REQUIRED, declared, naming, option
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


prefix_option = partial(
    option, help="Replaces 'burstline' in the result indices' names.", parse=checked_prefix
)
PROBABILITY = (lambda p: 0 < p <= 1, "above 0 and at most 1")
When = str | datetime | None


@dataclass(frozen=True, kw_only=True)
class Scope:
    """The documents that a command looks at."""

    index: str = option(REQUIRED, "An index, alias, pattern or data stream.", "NAME")
    filters: Filters = option(
        (),
        "Also !=, <, <=, >, >= and * in the value. Repeatable.",
        "FIELD=VALUE",
        "filter",
        parse_filters,
    )
    start: When = option(None, "A date, a time or now-7d.", "WHEN", "from", checked_when)
    end: When = option(None, "Inclusive; a date counts whole.", "WHEN", "to", checked_when)
    timezone: str = option(
        "UTC", "For dates given, the daily rhythm and times shown.", "ZONE", parse=_zone_name
    )
    time_field: str | None = option(None, "Default: found in the mapping.", "FIELD")
    text_fields: tuple[str, ...] = option(
        (), "Repeatable. Default: found in the mapping.", "FIELD", "text-field"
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
    match: Match = option(Match.ANY, "Of words side by side, a hit holds any or all.")
    syntax: Syntax | None = option(None, "How to read the query. Default: search.")
    by: str | None = option(None, "One analysis for each value, such as each host.", "FIELD")


@dataclass(frozen=True, kw_only=True)
class ExplainOptions:
    """Which fields may be named as a burst's causes."""

    explain_fields: tuple[str, ...] = option(
        (), "Look for causes here. Repeatable. Default: chosen safely.", "FIELD", "explain-field"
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

    direction: Direction = option(Direction.UP, "Find bursts, drops or both.")
    method: Method = option(Method.CORRECTED, "How relevance enters.")
    relevance: Relevance | None = option(None, "Default: bm25; cosine for long documents.")
    baseline: Baseline | None = option(None, "What counts as normal. Default: auto.")
    beta: float | None = option(
        None,
        "Rate ratio of states. Default: 1.1.",
        allows=(lambda beta: 1 < beta < _HUGE, "above 1, such as 1.1"),
    )
    gamma: float | None = option(
        None,
        "Cost of climbing. Default: 0.01; weighted 0.1.",
        allows=(lambda gamma: 0 <= gamma < _HUGE, "from 0 up, such as 0.01"),
    )
    delta: float | None = option(
        None,
        "Decay per day, or inf. Default: follows the hit rate.",
        allows=(lambda delta: delta > 1 / _HUGE, "above 0 (per day), or inf"),
    )
    copies: Copies | None = option(None, "Whether near copies count once. Default: auto.")
    alpha: float | None = option(
        None,
        f"Largest p-value reported; 1 for no test. Default: {DEFAULT_ALPHA}.",
        allows=PROBABILITY,
    )
    fetch: Fetch = option(Fetch.AUTO, "Page through every hit, or aggregate in the engine.")
    paper: bool = option(False, "The paper's settings; other options win.")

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
