"""`detect` and `sweep`: the bursts of one query."""

import logging
import time
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from datetime import datetime

from burstline.backends.base import Backend
from burstline.detection.fetching import read_hits
from burstline.detection.opening import open_stream
from burstline.detection.pipeline import TakeHits, result_of
from burstline.detection.sweep import Choices, combinations, compare, one_at_a_time
from burstline.domain.options import ModelOptions, Search
from burstline.domain.results import Result
from burstline.engines.base import Engine
from burstline.model.settings import DEFAULTS, Settings
from burstline.query.parse import Query
from burstline.store.naming import default_topic
from burstline_indexer.core.errors import BurstlineError, UsageError

_log = logging.getLogger(__name__)


def detect(
    engine: Engine,
    search: Search,
    model: ModelOptions,
    *,
    now: datetime | None = None,
    take_hits: TakeHits | None = None,
    suggest: bool = True,
    settings: Settings = DEFAULTS,
) -> Result:
    query, with_history = Query.of(search), not model.paper
    with open_stream(engine, search, now, with_history=with_history, settings=settings) as stream:
        return result_of(read_hits(stream, query, model), model, take_hits, suggest=suggest)


def detect_and_save(
    backend: Backend,
    search: Search,
    model: ModelOptions,
    prefix: str,
    topic: str | None = None,
    take_hits: TakeHits | None = None,
) -> Result:
    """A failure is recorded too, so that `report` can tell of it. A typing mistake is not."""
    store = backend.store(prefix)

    def named(search: Search) -> AbstractContextManager[str]:
        return default_topic(store, search) if topic is None else nullcontext(topic)

    started = time.monotonic()
    try:
        result = detect(backend, search, model, take_hits=take_hits)
    except BurstlineError as error:
        if not isinstance(error, UsageError):
            with suppress(BurstlineError), named(search) as name:
                store.record_failure(name, str(error), time.monotonic() - started)
        raise
    duration_s = time.monotonic() - started
    settled = replace(search, time_field=result.time_field, text_fields=result.text_fields)
    with named(settled) as name:
        if topic is None and name != (search.query.strip() or search.index):
            _log.info("Saved as the topic %r, since another search has the plain name.", name)
        return store.save(name, result, duration_s)


def sweep(backend: Backend, search: Search, base: ModelOptions, choices: Choices) -> list[Result]:
    """Every combination of the choices or, if that is only one, one change at a time."""
    settings = combinations(base, choices)
    with open_stream(backend, search, with_history=not base.paper) as stream:
        hit_set = read_hits(stream, Query.of(search), base)
        if len(settings) == 1:
            settings = one_at_a_time(hit_set, settings[0], fixed=list(choices))
        return compare(hit_set, settings)
