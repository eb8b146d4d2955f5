"""The options of single commands. They stand apart from the code, so that `--help` is quick."""

from dataclasses import dataclass
from datetime import timedelta, tzinfo
from typing import Annotated

from burstline.domain.links import KIBANA_URL
from burstline.domain.options import (
    DEFAULT_ALPHA,
    DEFAULT_PREFIX,
    PREFIX,
    PROBABILITY,
    When,
    checked_when,
)
from burstline_indexer.core.options import ENCODING, Option, declared
from burstline_indexer.core.times import parse_duration, zone_named

_POSITIVE = (lambda number: number >= 1, "from 1 up")


@dataclass(frozen=True, kw_only=True)
class Saving:
    save: Annotated[bool, Option("Write the results back.")] = False
    prefix: Annotated[str, PREFIX] = DEFAULT_PREFIX


@dataclass(frozen=True, kw_only=True)
class DiscoverOptions:
    top: Annotated[
        int,
        Option(
            "How many stories to list.", allows=(lambda top: 1 <= top <= 1000, "from 1 to 1000")
        ),
    ] = 20
    alpha: Annotated[
        float, Option("Largest p-value reported, allowing for the terms tried.", allows=PROBABILITY)
    ] = DEFAULT_ALPHA


@dataclass(frozen=True, kw_only=True)
class LabelOptions:
    """Which labelled documents make a topic."""

    label_field: Annotated[
        str | None, Option("Holds the labels. Default: found by name.", "FIELD")
    ] = None
    labels: Annotated[
        tuple[str, ...],
        Option("A label or a pattern like 'topics:*'. Repeatable.", "LABEL", "label"),
    ] = ()
    min_documents: Annotated[
        int | None,
        Option(
            "Leave smaller labels out. Default: 1, or 10 in an evaluation.", "N", allows=_POSITIVE
        ),
    ] = None
    max_documents: Annotated[
        int | None, Option("Leave larger labels out.", "N", allows=_POSITIVE)
    ] = None

    @property
    def names_labels(self) -> bool:
        return any(getattr(self, each.field) for each in declared(LabelOptions))


@dataclass(frozen=True, kw_only=True)
class KeywordOptions(LabelOptions):
    ids: Annotated[tuple[str, ...], Option("An example in the index. Repeatable.", "ID", "id")] = ()
    files: Annotated[
        tuple[str, ...],
        Option("An example as a text file; - is stdin. Repeatable.", "FILE", "file"),
    ] = ()
    encoding: Annotated[str | None, ENCODING] = None
    top: Annotated[
        int, Option("Words per query.", "N", allows=(lambda top: 1 <= top <= 200, "from 1 to 200"))
    ] = 10


@dataclass(frozen=True, kw_only=True)
class EvaluateOptions(LabelOptions):
    labels_to: Annotated[
        When,
        Option(
            "The end of the span for the labels, and not for the events.",
            "WHEN",
            parse=checked_when,
        ),
    ] = None
    figure_label: Annotated[
        str | None, Option("In the charts. Default: a typical one.", "LABEL")
    ] = None
    events: Annotated[
        tuple[str, ...], Option("Dated events and neutral words, as JSON. Repeatable.", "FILE")
    ] = ()


@dataclass(frozen=True, kw_only=True)
class ReportOptions:
    topics: Annotated[tuple[str, ...], Option("Repeatable. Default: all.", "NAME", "topic")] = ()
    since: Annotated[
        str | None, Option("Leave out what ended before a date, a time or now-1d.", "WHEN")
    ] = None
    ongoing: Annotated[bool, Option("Only what is bursting now.")] = False
    stale_after: Annotated[
        timedelta | None,
        Option("Such as 6h. Default: three missed runs, or 2d.", "DURATION", parse=parse_duration),
    ] = None
    timezone: Annotated[
        tzinfo | None, Option("Default: this computer's.", "ZONE", parse=zone_named)
    ] = None
    kibana_url: Annotated[str | None, KIBANA_URL] = None
    prefix: Annotated[str, PREFIX] = DEFAULT_PREFIX


@dataclass(frozen=True, kw_only=True)
class DashboardOptions:
    indices: Annotated[
        tuple[str, ...],
        Option("An article index with no saved topic yet. Repeatable.", "NAME", "index"),
    ] = ()
    time_field: Annotated[str, Option("Of the indices that are named.", "FIELD")] = "@timestamp"
    opensearch: Annotated[bool, Option("For OpenSearch Dashboards.")] = False
    prefix: Annotated[str, PREFIX] = DEFAULT_PREFIX
