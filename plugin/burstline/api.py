"""`burstline.detect`, for Python callers."""

import os
from collections.abc import Iterable, Mapping
from datetime import date, datetime
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from burstline.analysis import analyse
from burstline.engines import open_engine
from burstline.options import (
    Baseline,
    Copies,
    Fetch,
    Match,
    Method,
    ModelOptions,
    Relevance,
    Search,
    Syntax,
)
from burstline.result import Result
from burstline_indexer.connection import Connection
from burstline_indexer.errors import UsageError

if TYPE_CHECKING:
    from elasticsearch import Elasticsearch

_Choice = TypeVar("_Choice", bound=StrEnum)


def detect(
    client: "Elasticsearch | str | os.PathLike[str]",
    index: str,
    query: str = "",
    *,
    match: str = "any",
    syntax: str = "plain",
    filters: Mapping[str, object] | None = None,
    start: str | date | None = None,
    end: str | date | None = None,
    timezone: str = "UTC",
    time_field: str | None = None,
    text_fields: str | Iterable[str] = (),
    method: str = "corrected",
    relevance: str | None = None,
    baseline: str | None = None,
    beta: float | None = None,
    gamma: float | None = None,
    delta: float | None = None,
    copies: str | None = None,
    alpha: float | None = None,
    paper: bool = False,
    fetch: str = "auto",
) -> Result:
    """Find the periods in which `query` was really active. The options are the command's.

    `client` is an `elasticsearch.Elasticsearch`, which may point at OpenSearch, or the embedded
    engine's data folder. `filters` maps a field to a value or to a list of alternatives.
    """
    search = Search(
        index=index,
        query=query or "",
        match=_choice(Match, match),
        syntax=_choice(Syntax, syntax),
        filters=tuple(
            (field, str(value).lower() if isinstance(value, bool) else str(value))
            for field, values in (filters or {}).items()
            for value in (values if isinstance(values, list | tuple | set) else [values])
        ),
        start=_bound(start),
        end=_bound(end),
        timezone=timezone,
        time_field=time_field,
        text_fields=(text_fields,) if isinstance(text_fields, str) else tuple(text_fields),
    )
    model = ModelOptions(
        method=_choice(Method, method),
        relevance=_choice(Relevance, relevance) if relevance else None,
        baseline=_choice(Baseline, baseline) if baseline else None,
        beta=beta,
        gamma=gamma,
        delta=delta,
        copies=_choice(Copies, copies) if copies else None,
        alpha=alpha,
        paper=paper,
        fetch=_choice(Fetch, fetch),
    )
    if isinstance(client, str) and "://" in client:
        raise UsageError("detect takes a client, not a URL.", hint="Pass Elasticsearch(url).")
    backend = Path(client) if isinstance(client, str | os.PathLike) else Connection(client)
    return analyse(open_engine(backend), search, model)


def _choice(kind: type[_Choice], value: str) -> _Choice:
    try:
        return kind(value)
    except ValueError as error:
        name = kind.__name__.lower()
        raise UsageError(
            f"{name} cannot be {value!r}.", hint=f"Choose from: {', '.join(kind)}."
        ) from error


def _bound(when: str | date | None) -> str | datetime | None:
    """A date stands for its whole day, as on the command line."""
    return when if when is None or isinstance(when, str | datetime) else when.isoformat()
