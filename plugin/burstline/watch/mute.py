"""Mute windows: as the watch file gives them, and the spans of time that they stand for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta, tzinfo

from dateutil.tz import datetime_exists

from burstline.domain.spans import Span
from burstline.domain.times import parse_when
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.options import converted
from burstline_indexer.core.text import shortened
from burstline_indexer.core.times import from_ms, to_ms

_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAY, _MINUTE = timedelta(days=1), timedelta(minutes=1)
_HOURS = re.compile(r"(?:^| )(\d\d?):([0-5]\d)-(\d\d?):([0-5]\d)$")
_HINT = (
    'Write it like "02:00-02:30", "Sat,Sun", "Mon-Fri 22:00-06:00" or '
    '"2025-03-01T22:00 to 2025-03-02T04:00".'
)


@dataclass(frozen=True)
class WeeklyMute:
    """By the clock on the wall. It starts on each of the days, and may end on the next."""

    days: tuple[int, ...]  # Monday is 0.
    start: timedelta  # After midnight.
    end: timedelta

    def spans(self, around: Span, zone: tzinfo) -> Iterator[Span]:
        first, last = (from_ms(ms).astimezone(zone).date() for ms in around)
        for number in range(-1, (last - first).days + 1):
            midnight = datetime.combine(first + number * _DAY, time(), zone)
            if midnight.weekday() in self.days:
                start, end = midnight + self.start, midnight + self.end
                # Where the clocks skip its start, it starts as they jump.
                while not datetime_exists(start) and not datetime_exists(start - _MINUTE):
                    start -= _MINUTE
                yield Span(to_ms(start), max(to_ms(end.replace(fold=fold)) for fold in (0, 1)))


@dataclass(frozen=True)
class OneOffMute:
    start: str
    end: str  # A date counts whole.

    def spans(self, around: Span, zone: tzinfo) -> Iterator[Span]:
        now = datetime.now(UTC)
        start, end = parse_when(self.start, zone, now), parse_when(self.end, zone, now)
        whole = parse_when(self.end, zone, now, round_up=True)
        yield Span(to_ms(start), to_ms(whole) + (whole > end))


Mute = WeeklyMute | OneOffMute


def parse_mutes(given: object) -> tuple[Mute, ...]:
    return tuple(_mute(" ".join(text.split())) for text in converted(given, tuple[str, ...]))


def muted_ms(mutes: Sequence[Mute], span: Span, zone: tzinfo) -> int:
    """How much of the span the windows cover, which may overlap each other."""
    covered, reached = 0, span.start_ms
    for start_ms, end_ms in sorted(each for mute in mutes for each in mute.spans(span, zone)):
        start_ms, end_ms = max(start_ms, reached), min(end_ms, span.end_ms)
        if start_ms < end_ms:
            covered, reached = covered + end_ms - start_ms, end_ms
    return covered


def _mute(text: str) -> Mute:
    try:
        return _one_off(text) if re.match(r"\d{4}-", text) else _weekly(text)
    except ValueError as error:
        message = f"{shortened(text, 60)!r} is not a mute window: {error}."
        raise UsageError(message, hint=_HINT) from None


def _one_off(text: str) -> OneOffMute:
    start, *rest = re.split(r" to | ?/ ?| ?\.\. ?", text, maxsplit=1)
    mute = OneOffMute(start, rest[0] if rest else start)
    if not re.match(r"\d{4}-", mute.end):
        raise ValueError("its end needs a date")
    try:
        [span] = mute.spans(Span(0, 0), UTC)
    except UsageError:
        raise ValueError("it needs two dates or times") from None
    if span.length_ms <= 0:
        raise ValueError("it must end after it starts")
    return mute


def _weekly(text: str) -> WeeklyMute:
    text = re.sub(r" ?([,–-]) ?", r"\1", text).replace("–", "-")
    start, end = timedelta(0), _DAY
    if hours := _HOURS.search(text):
        start, end = (timedelta(hours=int(hours[at]), minutes=int(hours[at + 1])) for at in (1, 3))
        if start >= _DAY or end > _DAY or start == end:
            raise ValueError("it needs two different times from 00:00 to 24:00")
        text = text[: hours.start()]
    runs = text.split(",") if text or not hours else ["mon-sun"]
    days = {day for run in runs for day in _days(run)}
    return WeeklyMute(tuple(sorted(days)), start, end if end > start else end + _DAY)


def _days(run: str) -> list[int]:
    """From "Sat" or "Fri-Mon"."""
    ends = [
        next((day for day, name in enumerate(_DAYS) if word in (name, name[:3])), None)
        for word in run.lower().split("-", 1)
    ]
    first, last = ends[0], ends[-1]
    if first is None or last is None:
        raise ValueError("it needs days, two times, or both")
    return [(first + step) % 7 for step in range((last - first) % 7 + 1)]
