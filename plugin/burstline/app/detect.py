"""`detect` and `sweep`: the bursts of one query."""

import logging
import time
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from datetime import datetime

from msgspec import structs

from burstline.app.explain import explained
from burstline.backends.base import Backend
from burstline.detection.fetching import read_hits
from burstline.detection.groups import analyse_groups
from burstline.detection.opening import open_stream
from burstline.detection.pipeline import Analysis, TakeHits, analyse
from burstline.detection.series import on_buckets, shown_buckets, with_documents
from burstline.detection.stream import Stream
from burstline.detection.sweep import Choices, combinations, compare, one_at_a_time
from burstline.domain.charting import USUAL_CURVE, CurveOptions
from burstline.domain.options import USUAL_CAUSES, ExplainOptions, ModelOptions, Search
from burstline.domain.results import Result
from burstline.engines.base import Engine
from burstline.model.settings import DEFAULTS, Settings
from burstline.query.parse import Query
from burstline.store.naming import STILL_PLAIN, default_topic, with_saved_meaning
from burstline_indexer.core.errors import BurstlineError, UsageError

_log = logging.getLogger(__name__)
_PLAIN_NAME_TAKEN = ", since another search has the plain name"


def detect(
    engine: Engine,
    search: Search,
    model: ModelOptions,
    curve: CurveOptions = USUAL_CURVE,
    explain: ExplainOptions = USUAL_CAUSES,
    *,
    now: datetime | None = None,
    take_hits: TakeHits | None = None,
    suggest: bool = True,
    settings: Settings = DEFAULTS,
) -> Result:
    return _detected(engine, search, model, curve, explain, take_hits, now, suggest, settings)[1]


def _detected(
    engine: Engine,
    search: Search,
    model: ModelOptions,
    curve: CurveOptions,
    explain: ExplainOptions,
    take_hits: TakeHits | None,
    now: datetime | None = None,
    suggest: bool = True,
    settings: Settings = DEFAULTS,
) -> tuple[Result, Result]:
    """The result to store, on its usual buckets, and the one to show."""
    if search.by and take_hits:
        raise UsageError(
            "With `by`, a hit has no one state to write to `hits_file`.",
            hint="Choose one group with `filters` in its place.",
        )
    query, history, falls = Query.of(search), not model.paper, model.direction.falls
    with open_stream(
        engine, search, now, with_history=history, with_silence=falls, settings=settings
    ) as stream:
        is_usual = not (curve.interval or curve.zoom)
        buckets = None if is_usual else shown_buckets(stream, curve, model.paper)
        analysis = detect_in(stream, query, search.by, model, explain, take_hits, suggest=suggest)
        shown = on_buckets(analysis, buckets([analysis])) if buckets else analysis.result
    return analysis.result, structs.replace(shown, shows_share=curve.share)


def detect_in(
    stream: Stream,
    query: Query,
    by: str | None,
    model: ModelOptions,
    explain: ExplainOptions,
    take_hits: TakeHits | None = None,
    *,
    suggest: bool = True,
) -> Analysis:
    """On a stream that is open, and that other queries may share."""
    if by is None:
        analysis = analyse(read_hits(stream, query, model), model, take_hits, suggest=suggest)
    else:
        analysis = analyse_groups(stream, query, by, model, suggest=suggest)
    analysis = explained(analysis, explain)
    return analysis._replace(result=with_documents(*analysis))


def detect_and_save(
    backend: Backend,
    search: Search,
    model: ModelOptions,
    prefix: str,
    topic: str | None = None,
    take_hits: TakeHits | None = None,
    curve: CurveOptions = USUAL_CURVE,
    explain: ExplainOptions = USUAL_CAUSES,
) -> Result:
    """A failure is recorded too, so that `report` can tell of it. A typing mistake is not."""
    store, given = backend.store(prefix), search
    search = with_saved_meaning(store, given, topic)

    def named(search: Search) -> AbstractContextManager[str]:
        return default_topic(store, search) if topic is None else nullcontext(topic)

    started = time.monotonic()
    try:
        result, shown = _detected(backend, search, model, curve, explain, take_hits)
    except BurstlineError as error:
        if not isinstance(error, UsageError):
            with suppress(BurstlineError), named(search) as name:
                store.record_failure(name, str(error), time.monotonic() - started)
        raise
    duration_s = time.monotonic() - started
    result = result if search is given else result.noting(STILL_PLAIN)
    by = result.by.field if result.by else None
    settled = replace(search, time_field=result.time_field, text_fields=result.text_fields, by=by)
    with named(settled) as name:
        if topic is None and (by or name != (search.query.strip() or search.index)):
            _log.info("Saved as the topic %r%s.", name, "" if by else _PLAIN_NAME_TAKEN)
        saved = store.save(name, result, duration_s)
    return structs.replace(shown, bursts=saved.bursts, notes=saved.notes)


def sweep(
    backend: Backend,
    search: Search,
    base: ModelOptions,
    choices: Choices,
    explain: ExplainOptions = USUAL_CAUSES,
) -> list[Result]:
    """Every combination of the choices or, if that is only one, one change at a time."""
    settings = combinations(base, choices)
    falls = any(each.direction.falls for each in settings)
    with open_stream(backend, search, with_history=not base.paper, with_silence=falls) as stream:
        hit_set = read_hits(stream, Query.of(search), base)
        if len(settings) == 1:
            settings = one_at_a_time(hit_set, settings[0], fixed=list(choices))
        analyses = (Analysis(result, hit_set, None) for result in compare(hit_set, settings))
        return [with_documents(*explained(analysis, explain)) for analysis in analyses]
