"""The settings that a watch has beside those of `detect`."""

from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial
from pathlib import Path

from burstline.backends.location import Location
from burstline.domain.commands import metrics_host_option, metrics_port_option
from burstline.domain.links import kibana_url_option
from burstline.domain.options import (
    DEFAULT_PREFIX,
    PROBABILITY,
    USUAL_CAUSES,
    ExplainOptions,
    ModelOptions,
    Search,
    prefix_option,
)
from burstline.watch.ledger import Severity
from burstline.watch.mute import Mute, parse_mutes
from burstline_indexer.core.options import must_be, option
from burstline_indexer.core.times import parse_duration


def _positive_duration(given: object) -> timedelta:
    if not (duration := parse_duration(given)):
        raise must_be("longer than zero", '"5m"')
    return duration


_length = partial(option, parse=_positive_duration)
# Where the file sets no `alert-within`: the share of the span in which an ended burst is news.
_RECENT_SHARE = 0.25


@dataclass(frozen=True, kw_only=True)
class AlertOptions:
    alert: tuple[str, ...] = option(
        (), "Where alerts go: one URL or a list. Environment variables in it are filled in."
    )
    alert_file: Path | None = option(None, "A file with one alert URL on each line.")


@dataclass(frozen=True, kw_only=True)
class AlertSource:
    """Alert URLs as the file gives them: in place, with any ${VARIABLE}, or in a file."""

    key: str
    urls: tuple[str, ...] = field(default=(), repr=False)
    file: Path | None = None


@dataclass(frozen=True, kw_only=True)
class Topic:
    name: str
    search: Search  # It has a start only if the file gives `from` in place of a window.
    model: ModelOptions = field(default_factory=ModelOptions)
    explain: ExplainOptions = USUAL_CAUSES
    alert_sources: tuple[AlertSource, ...] = ()
    window: timedelta = _length(timedelta(days=30), "How far back each run looks.")
    interval: timedelta = _length(timedelta(minutes=5), "How often it runs.")
    delay: timedelta = option(
        timedelta(0),
        "End the window this long ago, for documents that are indexed late.",
        parse=parse_duration,
    )
    alert_alpha: float = option(0.005, "Largest p-value that alerts.", allows=PROBABILITY)
    alert_within: timedelta | None = _length(
        None,
        "How long after its end a newly found burst still alerts. Default: a quarter of the "
        "window.",
    )
    discover: bool = option(
        False, "Find stories with no query, as `discover` does, and alert on each."
    )
    min_lift: float | None = option(
        None, "The least lift that alerts.", allows=(lambda lift: 1 <= lift < 1e100, "from 1 up")
    )
    min_hits: int | None = option(
        None, "The fewest hits that alert.", allows=(lambda hits: hits >= 0, "from 0 up")
    )
    mute: tuple[Mute, ...] = option(
        (),
        "One period or a list, such as 'Sat,Sun', in which nothing new alerts.",
        parse=parse_mutes,
    )
    remind: timedelta | None = option(
        None, "How often an open story is sent again. Default: never.", parse=parse_duration
    )
    severity: Severity | None = option(None, "How urgent its alerts are.")
    warm_up: timedelta | None = option(
        None, "Nothing alerts until the index reaches back this far.", parse=parse_duration
    )

    def news_within(self, span: timedelta) -> timedelta:
        """For how long after its end a burst is news, in a run over this span."""
        return self.alert_within or span * _RECENT_SHARE


@dataclass(frozen=True, kw_only=True, repr=False)  # No repr: Kibana's URL may hold a password.
class Config:
    topics: tuple[Topic, ...]
    location: Location = field(default_factory=Location)
    prefix: str = prefix_option(DEFAULT_PREFIX)
    kibana_url: str | None = kibana_url_option(None)
    keep_runs: timedelta = _length(timedelta(days=30), "How long the records of runs are kept.")
    concurrency: int = option(
        4,
        "How many topics run side by side, each with one request at a time.",
        allows=(lambda count: 1 <= count <= 64, "from 1 to 64"),
    )
    metrics_port: int | None = metrics_port_option(None)
    metrics_host: str = metrics_host_option("127.0.0.1")
