"""The settings that a watch has beside those of `detect`."""

from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Annotated

from burstline.backends.location import Location
from burstline.domain.links import KIBANA_URL
from burstline.domain.options import DEFAULT_PREFIX, PREFIX, PROBABILITY, ModelOptions, Search
from burstline_indexer.core.options import Option, must_be
from burstline_indexer.core.times import parse_duration


def _positive_duration(given: object) -> timedelta:
    if not (duration := parse_duration(given)):
        raise must_be("longer than zero", '"5m"')
    return duration


_length = partial(Option, parse=_positive_duration)


@dataclass(frozen=True, kw_only=True)
class AlertOptions:
    alert: Annotated[tuple[str, ...], Option("Where alerts go, as Apprise URLs.")] = ()
    alert_file: Annotated[Path | None, Option("Holds such URLs, one a line.")] = None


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
    alert_sources: tuple[AlertSource, ...] = ()
    window: Annotated[timedelta, _length("How far back each run looks.")] = timedelta(days=30)
    interval: Annotated[timedelta, _length("How often it runs.")] = timedelta(minutes=5)
    delay: Annotated[
        timedelta, Option("How long documents take to arrive.", parse=parse_duration)
    ] = timedelta(0)
    alert_alpha: Annotated[float, Option("Largest p-value that alerts.", allows=PROBABILITY)] = (
        0.005
    )
    alert_within: Annotated[timedelta | None, _length("How old an ended burst may be.")] = None


@dataclass(frozen=True, kw_only=True)
class Config:
    topics: tuple[Topic, ...]
    location: Location = field(default_factory=Location)
    prefix: Annotated[str, PREFIX] = DEFAULT_PREFIX
    kibana_url: Annotated[str | None, KIBANA_URL] = field(default=None, repr=False)
    keep_runs: Annotated[timedelta, _length("How long run records stay.")] = timedelta(days=30)
