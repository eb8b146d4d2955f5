"""Checks of what a topic sets beside its query: its groups, causes, warm-up and mute windows."""

from collections.abc import Iterator
from datetime import datetime

from burstline.causes.fields import named_fields
from burstline.causes.privacy import has_sensitive_name, has_sensitive_values
from burstline.detection.opening import open_stream
from burstline.detection.splitting import MOST_VALUES
from burstline.detection.stream import Stream
from burstline.doctor.findings import Finding, Verdict, failed, ok
from burstline.domain.spans import ALL_TIME, Span
from burstline.engines.base import Engine
from burstline.model.grid import WEEK_MS
from burstline.query.parse import Query
from burstline.watch.mute import OneOffMute, muted_ms
from burstline.watch.settings import Topic
from burstline.watch.window import Windows
from burstline_indexer.core.errors import BurstlineError
from burstline_indexer.core.times import to_ms, zone_named


def check_topic_keys(engine: Engine, check: str, topic: Topic, now: datetime) -> Iterator[Finding]:
    """For a topic whose search works."""
    try:
        with open_stream(engine, topic.search, now) as stream:
            if topic.discover and not stream.snapshot.layout.text_fields:
                message = "It discovers, but no text field stands out."
                yield Finding(Verdict.FAILED, check, message, "Name the field with text-field.")
            if fields := named_fields(stream, topic.explain):
                yield ok(check, f"Causes are looked for in {', '.join(fields)}.")
            if topic.search.by:
                yield from _check_groups(stream, check, topic, topic.search.by)
        if warm_at := Windows(engine).warm_at(topic, now, now):
            message = f"It is warming up: nothing alerts before {warm_at:%Y-%m-%d %H:%M} UTC."
            hint = "An index that keeps less than warm-up never alerts."
            yield Finding(Verdict.WARNING, check, message, hint)
    except BurstlineError as error:
        yield failed(check, error)
    yield from _check_mutes(check, topic, to_ms(now))


def _check_groups(stream: Stream, check: str, topic: Topic, by: str) -> Iterator[Finding]:
    groups = stream.snapshot.groups
    field = groups.field(by)
    values = groups.values(field, Query.of(topic.search), ALL_TIME, MOST_VALUES + 1)
    if len(values) > MOST_VALUES:
        message = f"{field} has over {MOST_VALUES:,} values, and only so many are tested."
        yield Finding(Verdict.WARNING, check, message, "Add a filter, or take a coarser field.")
    elif values:
        yield ok(check, f"Values of {field} among them: {len(values):,}.")
    else:
        yield Finding(Verdict.WARNING, check, f"None of them has {field}, so nothing is tested.")
    if has_sensitive_name(field) or (values and has_sensitive_values(field, values)):
        message = f"{field} looks secret or personal, and alerts will show its values."
        yield Finding(Verdict.WARNING, check, message)


def _check_mutes(check: str, topic: Topic, now_ms: int) -> Iterator[Finding]:
    zone, week = zone_named(topic.search.timezone), Span(now_ms, now_ms + WEEK_MS)
    if muted_ms(topic.mute, week, zone) == week.length_ms:
        yield Finding(Verdict.WARNING, check, "It is muted for all of the next seven days.")
    for mute in topic.mute:
        if isinstance(mute, OneOffMute) and next(mute.spans(week, zone)).end_ms <= now_ms:
            yield ok(check, f"The mute window from {mute.start} is over.")
