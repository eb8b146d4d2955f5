"""Finds the stories of a stream: by its message patterns in a log, and by its words elsewhere."""

from datetime import datetime

from msgspec import structs

from burstline.causes.attribution import with_causes
from burstline.causes.portions import Question
from burstline.detection.no_hits import why_no_hits
from burstline.detection.opening import open_stream
from burstline.detection.stream import Stream
from burstline.discovery.log_stories import log_stories
from burstline.discovery.records import Discovery
from burstline.discovery.settings import DEFAULTS, StorySettings
from burstline.discovery.word_stories import word_stories
from burstline.domain.commands import DiscoverOptions
from burstline.domain.options import USUAL_CAUSES, ExplainOptions, Scope
from burstline.domain.results import Result, Status
from burstline.engines.base import Engine
from burstline.model.grid import granularity_of
from burstline.query.parse import EVERYTHING, Query
from burstline_indexer.core.progress import progress
from burstline_indexer.core.times import to_ms


def discover_stories(
    engine: Engine,
    scope: Scope,
    options: DiscoverOptions,
    settings: StorySettings = DEFAULTS,
    *,
    explain: ExplainOptions = USUAL_CAUSES,
    now: datetime | None = None,
    ending_after: datetime | None = None,
) -> tuple[Discovery, list[Result]]:
    """The best `top` stories and, for each, the detection of its query.

    With `ending_after`, stories that were over by then take up none of the places.
    """
    with open_stream(engine, scope, now, with_history=True) as stream:
        return _discovered(stream, options, settings, explain, ending_after)


def kept_discovery(
    engine: Engine,
    scope: Scope,
    options: DiscoverOptions,
    explain: ExplainOptions = USUAL_CAUSES,
    now: datetime | None = None,
) -> Discovery:
    """The same stories, from the last such call if it would find them again."""
    with open_stream(engine, scope, now, with_history=True) as stream:

        def found() -> tuple[int, Discovery]:
            return stream.present_ms, _discovered(stream, options, DEFAULTS, explain)[0]

        def still_holds(kept: tuple[int, Discovery]) -> bool:
            """Within one span, time changes only a status: after the last document, to ended."""
            then_ms, discovery = kept
            are_over = all(story.status is Status.ENDED for story in discovery.bursts)
            is_later = stream.span.end_ms <= then_ms <= stream.present_ms
            return then_ms == stream.present_ms or (are_over and is_later)

        key = Discovery, scope, stream.notes, options, explain
        return stream.memo.get(key, found, still_holds)[1]


def _discovered(
    stream: Stream,
    options: DiscoverOptions,
    settings: StorySettings,
    explain: ExplainOptions,
    ending_after: datetime | None = None,
) -> tuple[Discovery, list[Result]]:
    nothing = _without_stories(stream, options.alpha)
    if not stream.size:
        notes = (*why_no_hits(stream, EVERYTHING), *nothing.notes)
        return structs.replace(nothing, notes=notes), []
    after_ms = stream.span.start_ms
    after_ms = max(to_ms(ending_after), after_ms) if ending_after else after_ms
    with progress("Sampling documents", None):
        is_log = stream.is_log
    if is_log:
        found = log_stories(stream, options, after_ms)
    else:
        found = word_stories(stream, options, after_ms, settings)
    questions = [Question(story, Query.of(result), result) for story, result in found.stories]
    with progress("Finding causes", None):
        stories, failures = with_causes(questions, stream, explain)
    discovery = structs.replace(
        nothing,
        is_log=is_log,
        terms_tried=found.tried,
        p_factor=round(found.p_factor, 2),
        more=found.more,
        bursts=tuple(stories),
        notes=nothing.notes + found.notes + failures,
    )
    return discovery, [result for _, result in found.stories]


def _without_stories(stream: Stream, alpha: float) -> Discovery:
    return Discovery(
        **stream.result_fields(),
        documents=stream.size,
        alpha=alpha,
        terms_tried=0,
        p_factor=1.0,
        more=False,
        bursts=(),
        notes=stream.notes,
        resolution=granularity_of(stream.outermost_ms).resolution,
    )
