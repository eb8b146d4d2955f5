"""The options of single commands. They stand apart from the code, so that `--help` is quick."""

import re
from dataclasses import dataclass
from datetime import timedelta, tzinfo
from enum import EnumType
from functools import partial
from pathlib import Path
from typing import Any

from burstline.domain.links import kibana_url_option
from burstline.domain.options import (
    DEFAULT_ALPHA,
    DEFAULT_PREFIX,
    PROBABILITY,
    READ_OPTIONS,
    ModelOptions,
    When,
    checked_when,
    prefix_option,
)
from burstline_indexer.core.options import Option, declared, encoding_option, must_be, option
from burstline_indexer.core.times import parse_duration, parse_timeout, zone_named

_POSITIVE = (lambda number: number >= 1, "from 1 up")
_LIST_LENGTH = (lambda top: 1 <= top <= 1000, "from 1 to 1000")

metrics_port_option = partial(
    option,
    help="Serve Prometheus metrics on this port.",
    metavar="PORT",
    allows=(lambda port: 1 <= port <= 65_535, "from 1 to 65535"),
)
metrics_host_option = partial(
    option, help="The address to serve them on. Default: 127.0.0.1.", metavar="ADDRESS"
)
logs_option = partial(option, help="Service logs with incidents, in place of news.")
topic_option = partial(
    option, help="Save under this name. Default: the query, if that name is free."
)


def _several(one: Option) -> Option:
    """An option of the model, taking any number of values."""

    def values(texts: list[str]) -> list[Any]:
        words = ",".join(texts).replace(",", " ").lower().split() or [""]
        if any(re.match(r"0\d", word) for word in words):  # The tail of 0,01.
            raise must_be("numbers with a decimal point, separated by commas", "0.01,0.1")
        return list(dict.fromkeys(map(one.read, words)))

    choices = f" Any of: {', '.join(one.kind)}." if isinstance(one.kind, EnumType) else ""
    return Option(
        (), one.help + choices, "VALUES", parse=values, field=one.field, kind=tuple[str, ...]
    )


SWEPT_OPTIONS = [
    _several(each) for each in declared(ModelOptions) if each.field not in READ_OPTIONS
]


@dataclass(frozen=True, kw_only=True)
class Saving:
    save: bool = option(False, "Write the results back.")
    prefix: str = prefix_option(DEFAULT_PREFIX)


@dataclass(frozen=True, kw_only=True)
class DiscoverOptions:
    top: int = option(20, "How many stories to list.", allows=_LIST_LENGTH)
    alpha: float = option(
        DEFAULT_ALPHA, "Largest p-value reported, allowing for the terms tried.", allows=PROBABILITY
    )


@dataclass(frozen=True, kw_only=True)
class TermOptions:
    top: int = option(25, "How many terms to list.", "N", allows=_LIST_LENGTH)
    field: str | None = option(None, "List this field's values, such as keywords.", "FIELD")
    phrases: bool = option(False, "List phrases of two to four words.")
    alpha: float = option(
        DEFAULT_ALPHA, "The false discovery rate; 1 for no test.", allows=PROBABILITY
    )
    stop_words: tuple[str, ...] = option(
        (), "A word, phrase or value to leave out. Repeatable.", "WORD", "stop-word"
    )
    stop_word_files: tuple[str, ...] = option(
        (), "A file of them, by lines or commas; - is stdin. Repeatable.", "FILE", "stop-words"
    )
    encoding: str | None = encoding_option(None)


@dataclass(frozen=True, kw_only=True)
class LabelOptions:
    """Which labelled documents make a topic."""

    label_field: str | None = option(None, "Holds the labels. Default: found by name.", "FIELD")
    labels: tuple[str, ...] = option(
        (), "A label or a pattern like 'topics:*'. Repeatable.", "LABEL", "label"
    )
    min_documents: int | None = option(
        None, "Leave smaller labels out. Default: 1, or 10 in an evaluation.", "N", allows=_POSITIVE
    )
    max_documents: int | None = option(None, "Leave larger labels out.", "N", allows=_POSITIVE)

    @property
    def names_labels(self) -> bool:
        return any(getattr(self, each.field) for each in declared(LabelOptions))


@dataclass(frozen=True, kw_only=True)
class KeywordOptions(LabelOptions):
    ids: tuple[str, ...] = option((), "An example in the index. Repeatable.", "ID", "id")
    files: tuple[str, ...] = option(
        (), "An example as a text file; - is stdin. Repeatable.", "FILE", "file"
    )
    encoding: str | None = encoding_option(None)
    top: int = option(
        10, "Words per query.", "N", allows=(lambda top: 1 <= top <= 200, "from 1 to 200")
    )


@dataclass(frozen=True, kw_only=True)
class EvaluateOptions(LabelOptions):
    labels_to: When = option(
        None,
        "The end of the span for the labels, and not for the events.",
        "WHEN",
        parse=checked_when,
    )
    figure_label: str | None = option(None, "In the charts. Default: a typical one.", "LABEL")
    events: tuple[str, ...] = option(
        (), "Dated events and neutral words, as JSON. Repeatable.", "FILE"
    )


@dataclass(frozen=True, kw_only=True)
class ReportOptions:
    topics: tuple[str, ...] = option((), "Repeatable. Default: all.", "NAME", "topic")
    since: str | None = option(
        None, "Leave out what ended before a date, a time or now-1d.", "WHEN"
    )
    ongoing: bool = option(False, "Only what is bursting now.")
    stale_after: timedelta | None = option(
        None, "Such as 6h. Default: three missed runs, or 2d.", "DURATION", parse=parse_duration
    )
    timezone: tzinfo | None = option(None, "Default: this computer's.", "ZONE", parse=zone_named)
    kibana_url: str | None = kibana_url_option(None)
    prefix: str = prefix_option(DEFAULT_PREFIX)


@dataclass(frozen=True, kw_only=True)
class DashboardOptions:
    indices: tuple[str, ...] = option(
        (), "An article index with no saved topic yet. Repeatable.", "NAME", "index"
    )
    time_field: str = option("@timestamp", "Of the indices that are named.", "FIELD")
    opensearch: bool = option(False, "For OpenSearch Dashboards.")
    prefix: str = prefix_option(DEFAULT_PREFIX)


@dataclass(frozen=True, kw_only=True)
class ServeOptions:
    host: str = option("127.0.0.1", "Listen here. Any but loopback needs a token.", "ADDRESS")
    port: int = option(
        8765,
        "Listen on this port; 0 for any that is free.",
        "PORT",
        allows=(lambda port: 0 <= port <= 65_535, "from 0 to 65535"),
    )
    indices: tuple[str, ...] = option(
        (), "Serve only this index, alias or pattern. Repeatable.", "NAME", "index"
    )
    read_only: bool = option(False, "Save, delete and load nothing.")
    allow_dsl: bool = option(False, "Accept the query DSL, and all of Lucene's syntax.")
    token_file: Path | None = option(
        None, "Holds the token that clients must give; or set BURSTLINE_TOKEN.", from_env=True
    )
    host_names: tuple[str, ...] = option(
        (), "A name that clients reach it by, as behind a proxy. Repeatable.", "NAME", "host-name"
    )
    workers: int = option(
        4, "Requests worked on at once.", "N", allows=(lambda n: 1 <= n <= 256, "from 1 to 256")
    )
    queue: int = option(
        64, "Requests that may wait their turn.", "N", allows=(lambda n: n >= 0, "from 0 up")
    )
    time_limit: float = option(
        120, "Seconds for one request, with its wait.", "DURATION", parse=parse_timeout
    )
    prefix: str = prefix_option(DEFAULT_PREFIX)
