"""`burstline.detect`, for Python callers."""

import math
import os
from collections.abc import Iterable, Mapping
from datetime import date, datetime
from enum import StrEnum
from typing import TYPE_CHECKING, TypeVar

from burstline.detection.pipeline import analyse
from burstline.domain.options import (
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
from burstline.domain.results import Result
from burstline.engines import open_engine
from burstline_indexer.connection import Connection
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.paths import data_folder
from burstline_indexer.core.values import plain_value
from burstline_indexer.storage.schema import value_text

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
            (field, text)
            for field, values in (filters or {}).items()
            for text in _filter_texts(field, values)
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
    backend = data_folder(client) if isinstance(client, str | os.PathLike) else Connection(client)
    return analyse(open_engine(backend), search, model)


def _filter_texts(field: str, given: object) -> list[str]:
    """The values as the loader stores them, where 7.0 is 7."""
    values = plain_value(given)
    texts = []
    for value in map(plain_value, values if isinstance(values, list) else [values]):
        if isinstance(value, float):
            value = int(value) if value.is_integer() else value if math.isfinite(value) else None
        if value is None or isinstance(value, list | dict):
            raise UsageError(
                f"The filter on {field!r} holds a missing or nested value.",
                hint="Give it one value, or a flat list of values.",
            )
        texts.append(value_text(value))
    if not texts:
        raise UsageError(
            f"The filter on {field!r} has no values, so nothing could pass it.",
            hint="Give it a value, or leave the field out.",
        )
    return texts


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
    return when if when is None or isinstance(when, str | datetime) else str(when)
