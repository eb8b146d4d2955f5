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
    option, help="The address on which to serve metrics. Default: 127.0.0.1.", metavar="ADDRESS"
)
logs_option = partial(option, help="Generate service logs with incidents, in place of news.")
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
    save: bool = option(False, "Save the results, for `report` and Kibana.")
    prefix: str = prefix_option(DEFAULT_PREFIX)


@dataclass(frozen=True, kw_only=True)
class DiscoverOptions:
    top: int = option(20, "How many stories to list.", allows=_LIST_LENGTH)
    alpha: float = option(
        DEFAULT_ALPHA,
        "The largest p-value listed, allowing for the terms tried. With 1, nothing is tested.",
        allows=PROBABILITY,
    )


@dataclass(frozen=True, kw_only=True)
class TermOptions:
    top: int = option(25, "How many terms to list.", "N", allows=_LIST_LENGTH)
    field: str | None = option(None, "List this field's values, such as keywords.", "FIELD")
    phrases: bool = option(False, "List phrases of two to four words.")
    alpha: float = option(
        DEFAULT_ALPHA,
        "The share of rows that may be false. With 1, nothing is tested.",
        allows=PROBABILITY,
    )
    stop_words: tuple[str, ...] = option(
        (), "A word, phrase or value to leave out. Repeatable.", "WORD", "stop-word"
    )
    stop_word_files: tuple[str, ...] = option(
        (),
        "A file of terms to leave out, or - for standard input. Repeatable.",
        "FILE",
        "stop-words",
    )
    encoding: str | None = encoding_option(None)


@dataclass(frozen=True, kw_only=True)
class LabelOptions:
    """Which labelled documents make a topic."""

    label_field: str | None = option(
        None,
        "The field with the labels. Default: label or labels, or else the only one named like "
        "topic, category, tag, class or section.",
        "FIELD",
    )
    labels: tuple[str, ...] = option(
        (), "Show only this label, or a pattern like 'topics:*'. Repeatable.", "LABEL", "label"
    )
    min_documents: int | None = option(
        None,
        "Leave out labels with fewer documents. Default: 1, or 10 in an evaluation.",
        "N",
        allows=_POSITIVE,
    )
    max_documents: int | None = option(
        None, "Leave out labels with more documents.", "N", allows=_POSITIVE
    )

    @property
    def names_labels(self) -> bool:
        return any(getattr(self, each.field) for each in declared(LabelOptions))


@dataclass(frozen=True, kw_only=True)
class KeywordOptions(LabelOptions):
    ids: tuple[str, ...] = option((), "The id of an example in the index. Repeatable.", "ID", "id")
    files: tuple[str, ...] = option(
        (),
        "An example as a text file of up to 10 million characters, or - for standard input. "
        "Repeatable.",
        "FILE",
        "file",
    )
    encoding: str | None = encoding_option(None)
    top: int = option(
        10,
        "How many words a query has.",
        "N",
        allows=(lambda top: 1 <= top <= 200, "from 1 to 200"),
    )


@dataclass(frozen=True, kw_only=True)
class EvaluateOptions(LabelOptions):
    labels_to: When = option(
        None,
        "The end of the span for the labels, and not for the events.",
        "WHEN",
        parse=checked_when,
    )
    figure_label: str | None = option(None, "The label to draw. Default: a typical one.", "LABEL")
    events: tuple[str, ...] = option(
        (), "A JSON file of dated events and neutral words, of up to 10 MB. Repeatable.", "FILE"
    )


@dataclass(frozen=True, kw_only=True)
class ReportOptions:
    topics: tuple[str, ...] = option((), "Show only this topic. Repeatable.", "NAME", "topic")
    since: str | None = option(
        None,
        "Leave out bursts that had been seen to end before this date, time or now-1d, and mark "
        "those that began or ended since.",
        "WHEN",
    )
    ongoing: bool = option(False, "Show only what is bursting now.")
    stale_after: timedelta | None = option(
        None,
        "When a topic counts as stale, such as 6h. Default: after three missed runs of a watch "
        "and at least 5m, or else 2d.",
        "DURATION",
        parse=parse_duration,
    )
    timezone: tzinfo | None = option(
        None, "The zone of the times shown. Default: this computer's.", "ZONE", parse=zone_named
    )
    kibana_url: str | None = kibana_url_option(None)
    prefix: str = prefix_option(DEFAULT_PREFIX)


@dataclass(frozen=True, kw_only=True)
class DashboardOptions:
    indices: tuple[str, ...] = option(
        (), "Add a data view for an index that has no saved topic yet. Repeatable.", "NAME", "index"
    )
    time_field: str = option("@timestamp", "The time field of those indices.", "FIELD")
    opensearch: bool = option(
        False, "Make it for OpenSearch Dashboards. Default: if the cluster is OpenSearch."
    )
    prefix: str = prefix_option(DEFAULT_PREFIX)


@dataclass(frozen=True, kw_only=True)
class ServeOptions:
    host: str = option(
        "127.0.0.1", "Listen on this address. Any but loopback needs a token.", "ADDRESS"
    )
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
        None, "A file with the token that clients must give. Or set BURSTLINE_TOKEN.", from_env=True
    )
    host_names: tuple[str, ...] = option(
        (),
        "A name that clients reach it by, as behind a proxy. It needs a token. Repeatable.",
        "NAME",
        "host-name",
    )
    workers: int = option(
        4,
        "How many requests are worked on at once.",
        "N",
        allows=(lambda n: 1 <= n <= 256, "from 1 to 256"),
    )
    queue: int = option(
        64, "How many requests may wait their turn.", "N", allows=(lambda n: n >= 0, "from 0 up")
    )
    time_limit: float = option(
        120,
        "The seconds that one request may take, with its wait.",
        "DURATION",
        parse=parse_timeout,
    )
    prefix: str = prefix_option(DEFAULT_PREFIX)
