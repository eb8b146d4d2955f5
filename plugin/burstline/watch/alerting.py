"""Which bursts deserve an alert. No I/O.

Bursts grow, split, merge, vanish and return as documents arrive, so their ids cannot say what
has been announced. The ledger keeps the stretches of time that have: its stories. A burst that
overlaps a story, or follows it closely, alerts only if it is clearly stronger than the story's
last alert, or has another cause than any of them. Far weaker bursts keep a story going, but not
its peak: one that returns to it after a lull alerts too.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from msgspec.structs import replace

from burstline.domain.options import ModelOptions
from burstline.domain.results import Burst, Document, Result, Status
from burstline.domain.spans import Span
from burstline.store.reconcile import as_saved
from burstline.store.records import key_of, stream_of
from burstline.watch.ledger import (
    UNKNOWN_LEVEL,
    Alert,
    AlertEvent,
    AlertLevel,
    Incident,
    Ledger,
    Period,
    Reason,
)
from burstline.watch.settings import Topic
from burstline_indexer.core.times import MILLISECOND

STRONGER = 3.0  # Times the lift of the last alert.
# A lift among the best hits is inflated by choosing them. Beside a lift among all hits, it counts
# as no more than this.
_MOST_LIFT_OF_STRONG_HITS = 10.0
# Where the file sets no `alert-within`: the share of the span in which an ended burst is news.
_NEWS_SHARE = 0.25
# News pauses for a night or a weekend. A lull may last this many times as long as the story so
# far, and this share of the span, before what follows is a new story.
_LULL_LENGTHS, _LULL_SHARE = 2.5, 0.1
_CAUSES_KEPT = 10


class Cause(NamedTuple):
    period: Period
    words: tuple[str, ...]
    documents: tuple[Document, ...]


# Whether a burst's latest hits in one period have another cause than those in the known ones.
FindCause = Callable[[Burst, Period, Sequence[Period]], Cause | None]


def advance(
    ledger: Ledger | None,
    topic: Topic,
    result: Result,
    now: datetime,
    find_cause: FindCause = lambda *_: None,
) -> tuple[Ledger, list[Alert]]:
    """The ledger after this result, and the new alerts, which are also in its outbox."""
    settings = _settings(topic, result)
    span = result.end - result.start
    within = topic.alert_within or span * _NEWS_SHARE
    analysed_to, news_from = result.end, None
    if ledger and ledger.settings == settings:
        news_from = ledger.analysed_to - within
        if abs(result.end - ledger.analysed_to) < within / 10:
            analysed_to = ledger.analysed_to  # So that most runs leave the ledger unwritten.

    run = _AlertPass(topic, result, now, news_from, find_cause)
    known = [_with_level(story, ledger.analysed_to) for story in ledger.stories] if ledger else []
    stories = [run.grown(story) for story in known]
    for burst in run.bursts:
        run.judge(burst, stories)
    stories = [run.closed_if_over(story) for story in stories]
    # An end comes before the next beginning, but after the story's own rise.
    alerts = sorted(run.alerts, key=lambda pair: pair[0])
    raised = [alert for _, alert in alerts]
    after = Ledger(
        settings=settings,
        analysed_to=analysed_to,
        stories=tuple(
            story for story in stories if story.ongoing or story.end >= result.start - span
        ),
        outbox=(*(ledger.outbox if ledger else ()), *raised),
    )
    return after, raised


@dataclass
class _AlertPass:
    topic: Topic
    result: Result
    now: datetime
    news_from: datetime | None  # None in a first run, for which only what is ongoing is news.
    find_cause: FindCause
    alerts: list[tuple[datetime, Alert]] = field(default_factory=list)  # By their story's start.

    @property
    def bursts(self) -> list[Burst]:
        whole = (burst for burst in self.result.bursts if burst.parent is None)
        return sorted(whole, key=lambda burst: burst.start)

    def grown(self, story: Incident) -> Incident:
        """The story with the bursts that continue it.

        One that has closed follows them only a lull at a time. The first hits of a new event are
        often joined to the last story for a run or two, and growing with them would silence it.
        """
        for burst in self.bursts if story.announced else ():
            is_near = story.ongoing or burst.end <= story.end + self._lull((story.start, story.end))
            if is_near and self._continues(story, burst):
                start = min(story.start, burst.start) if story.ongoing else story.start
                story = replace(story, start=start, end=max(story.end, burst.end))
        for burst in sorted(self.result.bursts, key=lambda burst: burst.start):
            period = story.level.period
            if period and _is_as_strong(burst, story.level) and self._follows(period, burst):
                period = min(period[0], burst.start), max(period[1], burst.end)
                story = replace(story, level=replace(story.level, period=period))
        return story

    def judge(self, burst: Burst, stories: list[Incident]) -> None:
        """Alert if the burst is news, and bring the stories up to date."""
        own = [story for story in stories if self._continues(story, burst)]
        if announced := [story for story in own if story.announced]:
            story = max(announced, key=lambda story: story.end)
            stories[stories.index(story)] = self._with_news(story, burst)
            return
        if any(_is_history(story, burst) for story in own):
            return
        story = Incident(
            id=key_of(burst.id, burst.start), start=burst.start, end=burst.end, rises=0
        )
        if not self._is_recent(burst):
            stories.append(replace(story, level=_level_of(burst, until=self.result.end)))
        elif burst.p_value <= self.topic.alert_alpha:
            stories.append(self._risen(story, burst, None, (burst.start, burst.end)))

    def closed_if_over(self, story: Incident) -> Incident:
        last_seen = story.ongoing
        if last_seen is None or last_seen.start > self.result.end:
            return story
        parts = [burst for burst in self.bursts if self._continues(story, burst)]
        if going := [part for part in parts if part.status is Status.ONGOING]:
            return replace(story, ongoing=going[0])
        # A run cannot disprove a burst that began before its span.
        event = (
            AlertEvent.ENDED
            if parts or last_seen.start < self.result.start
            else AlertEvent.WITHDRAWN
        )
        ended = replace(last_seen, status=Status.ENDED)
        shown = max(parts, key=lambda part: part.score, default=ended)
        self._alert(story, event, shown, closes=story.open_alerts)
        level = replace(story.level, until=max(story.level.until, story.end))
        return replace(story, ongoing=None, open_alerts=(), level=level)

    def _with_news(self, story: Incident, burst: Burst) -> Incident:
        """An announced story, after a burst that continues it has alerted if it should."""
        level = story.level
        if burst.p_value > self.topic.alert_alpha:
            return story
        flares = (flare for flare in self.result.bursts if flare.parent == burst.id)
        for peak in sorted([burst, *flares], key=lambda each: -each.lift):
            if _is_stronger(peak, level):
                return self._risen(story, peak, Reason.STRONGER, (peak.start, peak.end))
            is_apart = level.period and not self._follows(level.period, peak)
            if is_apart and peak.end > level.until and _is_as_strong(peak, level):
                return self._risen(story, peak, Reason.RELAPSE, (peak.start, peak.end))
        if burst.end <= max(level.until, story.compared_until or level.until):
            return story
        fresh = max(burst.start, level.until + MILLISECOND), burst.end
        if self._is_recent(burst) and (cause := self.find_cause(burst, fresh, story.causes)):
            about = replace(burst, terms=cause.words, documents=cause.documents)
            return self._risen(story, about, Reason.NEW_CAUSE, cause.period)
        return replace(story, compared_until=burst.end)

    def _risen(
        self, story: Incident, burst: Burst, reason: Reason | None, period: Period
    ) -> Incident:
        story = replace(
            story,
            end=max(story.end, burst.end),
            announced=True,
            level=_level_of(burst, until=max(burst.end, story.level.until)),
            causes=(*story.causes, period)[-_CAUSES_KEPT:],
        )
        if not self._is_recent(burst):
            return story
        story = replace(story, rises=story.rises + 1)
        if not story.ongoing and burst.status is not Status.ONGOING:
            self._alert(story, AlertEvent.BEGAN_AND_ENDED, burst, reason)
            return story
        alert = self._alert(
            story, AlertEvent.ESCALATED if story.ongoing else AlertEvent.BEGAN, burst, reason
        )
        return replace(story, ongoing=burst, open_alerts=(*story.open_alerts, alert.id))

    def _alert(
        self,
        story: Incident,
        event: AlertEvent,
        burst: Burst,
        reason: Reason | None = None,
        closes: tuple[str, ...] = (),
    ) -> Alert:
        alert = Alert(
            id=_alert_id(story, event),
            event=event,
            burst=as_saved(self.topic.name, self.result, burst, self.now),
            raised_at=self.now,
            filters=self.result.filters,
            reason=reason,
            closes=closes,
        )
        self.alerts.append((story.start, alert))
        return alert

    def _is_recent(self, burst: Burst) -> bool:
        is_new = self.news_from is not None and burst.end >= self.news_from
        return is_new or burst.status is Status.ONGOING

    def _lull(self, after: Period) -> timedelta:
        span = self.result.end - self.result.start
        return min((after[1] - after[0]) * _LULL_LENGTHS, span * _LULL_SHARE)

    def _follows(self, period: Period, burst: Burst) -> bool:
        return burst.span.overlaps(Span.between(period[0], period[1] + self._lull(period)))

    def _continues(self, story: Incident, burst: Burst) -> bool:
        overlaps = burst.span.overlaps(Span.between(story.start, story.end))
        return overlaps or (story.announced and self._follows((story.start, story.end), burst))


def _is_stronger(burst: Burst, level: AlertLevel) -> bool:
    """A lift can also rise as the same hits are cut to a shorter period, which is no news."""
    is_same_period = not level.period or burst.span.overlaps(Span.between(*level.period))
    has_late_hits = is_same_period and burst.hits >= STRONGER * level.hits > 0
    lift, before = _comparable_lifts(burst, level)
    return (burst.end > level.until or has_late_hits) and lift >= STRONGER * before


def _is_as_strong(burst: Burst, level: AlertLevel) -> bool:
    lift, before = _comparable_lifts(burst, level)
    return STRONGER * lift > before


def _comparable_lifts(burst: Burst, level: AlertLevel) -> tuple[float, float]:
    if level.strong_hits_only and not burst.min_relevance:
        return burst.lift, min(level.lift, _MOST_LIFT_OF_STRONG_HITS)
    if burst.min_relevance and not level.strong_hits_only:
        return min(burst.lift, _MOST_LIFT_OF_STRONG_HITS), level.lift
    return burst.lift, level.lift


def _is_history(story: Incident, burst: Burst) -> bool:
    """Whether a burst adds nothing to a story that was never announced."""
    is_over = burst.status is not Status.ONGOING and burst.end <= story.level.until
    return is_over and not _is_stronger(burst, story.level)


def _level_of(burst: Burst, until: datetime) -> AlertLevel:
    is_strong = burst.min_relevance > 0
    return AlertLevel(
        until=until,
        hits=burst.hits,
        lift=burst.lift,
        strong_hits_only=is_strong,
        period=(burst.start, burst.end),
    )


def _with_level(story: Incident, analysed_to: datetime) -> Incident:
    """Fill in what a story that was stored with no level tells of its first alert."""
    if story.level != UNKNOWN_LEVEL:
        return story
    if not story.announced:
        return replace(story, level=AlertLevel(until=max(story.end, analysed_to)))
    return replace(
        story,
        level=_level_of(story.ongoing, story.end) if story.ongoing else AlertLevel(until=story.end),
        causes=((story.start, story.end),),
        open_alerts=(_alert_id(story, AlertEvent.BEGAN),) if story.ongoing else (),
    )


def _alert_id(story: Incident, event: AlertEvent) -> str:
    return f"{story.id}-{event}" + (f"-{story.rises}" if story.rises > 1 else "")


def _settings(topic: Topic, result: Result) -> str:
    """A digest of all that changes which bursts are found. Defaults are left out of it."""
    search = topic.search
    usual = vars(ModelOptions())
    given = {name: value for name, value in vars(topic.model).items() if value != usual[name]}
    given.pop("fetch", None)
    # Stored ledgers have these keys in this order, with the method and the fetch in any case.
    settings = {"method": topic.model.method, **given, "fetch": topic.model.fetch}
    if search.text_fields:
        settings["text_fields"] = sorted(search.text_fields)
    if search.timezone != "UTC":
        settings["timezone"] = search.timezone
    model = {name: str(value) for name, value in settings.items()}
    return key_of(stream_of(result), model, str(search.start or topic.window), topic.alert_alpha)
