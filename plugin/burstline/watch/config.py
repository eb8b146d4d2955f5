"""The watch file: from TOML to settings."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from burstline.backends.location import Location
from burstline.domain.options import Direction, ExplainOptions, ModelOptions, Search
from burstline.query.parse import Query
from burstline.store.store import check_topic
from burstline.watch.keys import TOP_KEYS, TOPIC_KEYS, as_keys, quoted, read_table
from burstline.watch.settings import AlertSource, Config, Topic
from burstline_indexer.cluster.access import ClusterAccess
from burstline_indexer.core.addresses import expanded
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.options import declared, naming, record_of

MAX_FILE_BYTES = 10_000_000
# A topic that sets one of a pair takes neither from the defaults.
_ALTERNATIVES = (("window", "start"), ("alert", "alert_file"), ("explain_fields", "no_explain"))
# A topic that discovers makes its own queries, and chooses their model.
_NOT_WITH_DISCOVER = {
    *("query", "match", "syntax", "by"),
    *(each.field for each in declared(ModelOptions) if each.field != "alpha"),
}


def load_config(
    file: Path, given: Location | None = None, prefix: str | None = None, **options: Any
) -> Config:
    """Check the whole file. The other arguments come from the command line, and win."""
    file = expanded(file)
    table = _parse(file)
    with in_file(file):
        sections = {name: table.pop(name, {}) for name in ("defaults", "topics")}
        top = read_table(table, TOP_KEYS, "", file.parent)
        defaults = read_table(sections["defaults"], TOPIC_KEYS, "defaults.", file.parent)
        if not sections["topics"] or not isinstance(sections["topics"], dict):
            raise UsageError(
                "topics: No topic is named.",
                hint="Give each topic a table such as [topics.floods], with its query and index.",
            )
        topics = tuple(_topic(*each, defaults, file.parent) for each in sections["topics"].items())
    top |= {name: value for name, value in {"prefix": prefix, **options}.items() if value}
    return record_of(Config, top, topics=topics, location=_location(top, given or Location()))


@contextmanager
def in_file(file: Path) -> Iterator[None]:
    """Put the file's name before any complaint, and name options by their keys."""
    try:
        yield
    except UsageError as error:
        raise UsageError(f"{file}: {as_keys(str(error))}", hint=as_keys(error.hint)) from None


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
    for alternatives in _ALTERNATIVES:
        if any(key in own for key in alternatives):
            keys = {key: value for key, value in keys.items() if key not in alternatives}
    if (keys | own).get("discover"):
        _check_discovering(own, place)
        keys = {key: value for key, value in keys.items() if key not in _NOT_WITH_DISCOVER}
    keys |= own
    with naming(place):
        check_topic(name)
        if "index" not in keys:
            raise UsageError("It has no index.", hint='Set index = "NAME" here or in [defaults].')
        if "window" in keys and "start" in keys:
            raise UsageError("It has both window and from.", hint="Keep one of them.")
        if keys.get("explain_fields") and keys.get("no_explain"):
            raise UsageError("It has both explain-field and no-explain.", hint="Keep one of them.")
        search, explain = record_of(Search, keys), record_of(ExplainOptions, keys)
    if search.syntax:  # Otherwise it depends on what the topic has saved, so a run checks it.
        with naming(f"{place}.query"):
            Query.of(search)
    source = f"{place if 'alert' in own or 'alert_file' in own else 'defaults'}.alert"
    sources = [AlertSource(key=source, urls=keys["alert"])] if keys.get("alert") else []
    if "alert_file" in keys:
        sources.append(AlertSource(key=f"{source}-file", file=keys["alert_file"]))
    model = record_of(ModelOptions, keys)
    parts = {"search": search, "model": model, "explain": explain, "alert_sources": tuple(sources)}
    return record_of(Topic, keys, name=name, **parts)


def _check_discovering(own: dict[str, Any], place: str) -> None:
    for key, each in TOPIC_KEYS.items():
        if (
            each.field in _NOT_WITH_DISCOVER
            and own.get(each.field, Direction.UP) is not Direction.UP
        ):
            raise UsageError(
                f"{place}.{key}: A topic that discovers finds its own queries, and only bursts.",
                hint=f"Leave {key} out, or set discover = false. A filter narrows the documents.",
            )


def _location(top: dict[str, Any], given: Location) -> Location:
    own = record_of(ClusterAccess, top)
    cluster = (given.access.url, given.access.cloud_id)
    if own.names_a_cluster and any(cluster) and cluster != (own.url, own.cloud_id):
        # The file's credentials are not for another cluster.
        own = ClusterAccess(timeout=own.timeout)
    return given.over(Location(own, top.get("data_dir")))
