"""The watch file: TOML to frozen settings. Its keys are the command line's options."""

import dataclasses
import json
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import Any

from burstline.backends.location import Location
from burstline.domain.options import ModelOptions, Search, Syntax
from burstline.store.store import check_topic
from burstline.watch.keys import TOP_KEYS, TOPIC_KEYS, naming, quoted, read_table
from burstline_indexer.cluster.access import ClusterAccess
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.paths import expanded

MAX_FILE_BYTES = 10_000_000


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
    window: timedelta = timedelta(days=30)
    interval: timedelta = timedelta(minutes=5)
    delay: timedelta = timedelta(0)
    alert_alpha: float = 0.005
    alert_within: timedelta | None = None
    alert_sources: tuple[AlertSource, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Config:
    topics: tuple[Topic, ...]
    location: Location = field(default_factory=Location)
    prefix: str = "burstline"
    kibana_url: str | None = field(default=None, repr=False)
    keep_runs: timedelta = timedelta(days=30)


def load_config(file: Path, given: Location | None = None, prefix: str | None = None) -> Config:
    """Check the whole file. `given` and `prefix` come from the command line, and win."""
    file = expanded(file)
    table = _parse(file)
    with naming(str(file)):
        sections = {name: table.pop(name, {}) for name in ("defaults", "topics")}
        top = read_table(table, TOP_KEYS, "", file.parent)
        defaults = read_table(sections["defaults"], TOPIC_KEYS, "defaults.", file.parent)
        if not sections["topics"] or not isinstance(sections["topics"], dict):
            raise UsageError(
                "topics: No topic is named.",
                hint="Give each topic a table such as [topics.floods], with its query and index.",
            )
        topics = [
            _topic(name, keys, defaults, file.parent) for name, keys in sections["topics"].items()
        ]
    settings = _pick(top | ({"prefix": prefix} if prefix else {}), Config)
    return Config(topics=tuple(topics), location=_location(top, given or Location()), **settings)


def _parse(file: Path) -> dict[str, Any]:
    try:
        with file.open("rb") as stream:
            content = stream.read(MAX_FILE_BYTES + 1)
        if len(content) <= MAX_FILE_BYTES:
            return tomllib.loads(content.decode("utf-8-sig"))
        cause = f"It is larger than {MAX_FILE_BYTES:,} bytes"
    except OSError as error:
        cause = str(error.strerror)
    except UnicodeDecodeError:
        cause = "It is not UTF-8"
    except RecursionError:
        cause = "It is nested too deeply"
    except ValueError as error:
        cause = str(error)
    raise UsageError(
        f"{file}: {cause}.",
        hint="Give a TOML file saved as UTF-8. Text needs quotes; 'single' ones keep backslashes.",
    )


def _topic(name: str, table: Any, defaults: dict[str, Any], folder: Path) -> Topic:
    place = f"topics.{quoted(name)}"
    own = read_table(table, TOPIC_KEYS, f"{place}.", folder)
    keys = dict(defaults)
    for alternatives in (("window", "start"), ("alert", "alert_file")):
        if any(key in own for key in alternatives):
            keys = {key: value for key, value in keys.items() if key not in alternatives}
    keys |= own
    with naming(place):
        check_topic(name)
        if "index" not in keys:
            raise UsageError("It has no index.", hint='Set index = "NAME" here or in [defaults].')
        if "window" in keys and "start" in keys:
            raise UsageError("It has both window and from.", hint="Keep one of them.")
        search = Search(**_pick(keys, Search))
    if search.syntax is Syntax.DSL:
        with naming(f"{place}.query"):
            _check_dsl(search.query)
    source = f"{place if 'alert' in own or 'alert_file' in own else 'defaults'}.alert"
    sources = [AlertSource(key=source, urls=keys["alert"])] if keys.get("alert") else []
    if "alert_file" in keys:
        sources.append(AlertSource(key=f"{source}-file", file=keys["alert_file"]))
    return Topic(
        name=name,
        search=search,
        model=ModelOptions(**_pick(keys, ModelOptions)),
        alert_sources=tuple(sources),
        **_pick(keys, Topic),
    )


def _check_dsl(query: str) -> None:
    try:
        if isinstance(json.loads(query), dict):
            return
    except (ValueError, RecursionError):
        pass
    raise UsageError(
        "It is not a JSON object.", hint="""Write it like '{"match": {"body": "flood"}}'."""
    )


def _location(top: dict[str, Any], given: Location) -> Location:
    own = ClusterAccess(**_pick(top, ClusterAccess))
    cluster = (given.access.url, given.access.cloud_id)
    if own.names_a_cluster and any(cluster) and cluster != (own.url, own.cloud_id):
        # The file's credentials are not for another cluster.
        own = ClusterAccess(timeout=own.timeout)
    return given.over(Location(own, top.get("data_dir")))


def _pick(values: Mapping[str, Any], record: type) -> dict[str, Any]:
    names = [item.name for item in dataclasses.fields(record)]
    return {name: values[name] for name in names if name in values}
