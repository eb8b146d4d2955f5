"""Which bursts deserve an alert. No I/O.

Bursts grow, split, merge, vanish and return as documents arrive, so their ids cannot say what
has been announced. The ledger keeps episodes instead: stretches of time that have alerted. A
burst that overlaps an episode, or follows it closely, alerts only if it is clearly stronger than
the episode's last alert, or has another cause than any of them. Far weaker bursts keep an
episode open, but if its full strength returns after a lull, that alerts too.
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
    Episode,
    Ledger,
    Period,
    Reason,
)
from burstline.watch.settings import Topic
from burstline_indexer.core.times import MILLISECOND

STRONGER = 3.0  # Times the lift of the last alert.
# A lift among only the best hits is inflated by selection. Beside a lift among all hits, it counts
# as no more than this.
_MOST_LIFT_OF_STRONG_HITS = 10.0
# Where the file sets no `alert-within`: the share of the span in which an ended burst is news.
_RECENT_SHARE = 0.25
# News pauses for a night or a weekend. A lull may last this many times as long as the episode so
# far, and this share of the span, before what follows is a new episode.
_LULL_LENGTHS, _LULL_SHARE = 2.5, 0.1
_CAUSES_KEPT = 10


class NewWords(NamedTuple):
    period: Period
    words: tuple[str, ...]
    documents: tuple[Document, ...]


# Whether a burst's latest hits in one period have another cause than those in the known ones.
FindCause = Callable[[Burst, Period, Sequence[Period]], NewWords | None]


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
    within = topic.alert_within or span * _RECENT_SHARE
    analysed_to, news_from = result.end, None
    if ledger and ledger.settings == settings:
        news_from = ledger.analysed_to - within
        if abs(result.end - ledger.analysed_to) < within / 10:
            analysed_to = ledger.analysed_to  # So that most runs leave the ledger unwritten.

    run = _AlertPass(topic, result, now, news_from, find_cause)
    known = (
        [_with_level(episode, ledger.analysed_to) for episode in ledger.stories] if ledger else []
    )
    episodes = [run.extended(episode) for episode in known]
    for burst in run.bursts:
        run.consider(burst, episodes)
    episodes = [run.closed_if_over(episode) for episode in episodes]
    # An end comes before the next beginning, but after the episode's own rise.
    alerts = sorted(run.alerts, key=lambda pair: pair[0])
    raised = [alert for _, alert in alerts]
    after = Ledger(
        settings=settings,
        analysed_to=analysed_to,
        stories=tuple(
            episode for episode in episodes if episode.ongoing or episode.end >= result.start - span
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
    alerts: list[tuple[datetime, Alert]] = field(default_factory=list)  # By their episode's start.

    @property
    def bursts(self) -> list[Burst]:
        whole = (burst for burst in self.result.bursts if burst.parent is None)
        return sorted(whole, key=lambda burst: burst.start)

    def extended(self, episode: Episode) -> Episode:
        """The episode, extended over the bursts that continue it.

        A closed one extends by at most one lull. The detector often joins the first hits of a new
        event to the last burst for a run or two, and covering them would suppress its alert.
        """
        for burst in self.bursts if episode.announced else ():
            is_near = episode.ongoing or burst.end <= episode.end + self._lull(
                (episode.start, episode.end)
            )
            if is_near and self._continues(episode, burst):
                start = min(episode.start, burst.start) if episode.ongoing else episode.start
                episode = replace(episode, start=start, end=max(episode.end, burst.end))
        for burst in sorted(self.result.bursts, key=lambda burst: burst.start):
            period = episode.level.period
            if period and _is_as_strong(burst, episode.level) and self._follows(period, burst):
                period = min(period[0], burst.start), max(period[1], burst.end)
                episode = replace(episode, level=replace(episode.level, period=period))
        return episode

    def consider(self, burst: Burst, episodes: list[Episode]) -> None:
        """Alert if the burst is news, and bring the episodes up to date."""
        own = [episode for episode in episodes if self._continues(episode, burst)]
        if announced := [episode for episode in own if episode.announced]:
            episode = max(announced, key=lambda episode: episode.end)
            episodes[episodes.index(episode)] = self._continued(episode, burst)
            return
        if any(_is_old_news(episode, burst) for episode in own):
            return
        episode = Episode(
            id=key_of(burst.id, burst.start), start=burst.start, end=burst.end, rises=0
        )
        if not self._is_recent(burst):
            episodes.append(replace(episode, level=_level_of(burst, until=self.result.end)))
        elif burst.p_value <= self.topic.alert_alpha:
            episodes.append(self._raised(episode, burst, None, (burst.start, burst.end)))

    def closed_if_over(self, episode: Episode) -> Episode:
        last_seen = episode.ongoing
        if last_seen is None or last_seen.start > self.result.end:
            return episode
        parts = [burst for burst in self.bursts if self._continues(episode, burst)]
        if going := [part for part in parts if part.status is Status.ONGOING]:
            return replace(episode, ongoing=going[0])
        # A run cannot disprove a burst that began before its span.
        event = (
            AlertEvent.ENDED
            if parts or last_seen.start < self.result.start
            else AlertEvent.WITHDRAWN
        )
        ended = replace(last_seen, status=Status.ENDED)
        shown = max(parts, key=lambda part: part.score, default=ended)
        self._alert(episode, event, shown, closes=episode.open_alerts)
        level = replace(episode.level, until=max(episode.level.until, episode.end))
        return replace(episode, ongoing=None, open_alerts=(), level=level)

    def _continued(self, episode: Episode, burst: Burst) -> Episode:
        """An announced episode, after a burst that continues it has alerted if it should."""
        level = episode.level
        if burst.p_value > self.topic.alert_alpha:
            return episode
        flares = (flare for flare in self.result.bursts if flare.parent == burst.id)
        for peak in sorted([burst, *flares], key=lambda each: -each.lift):
            if _is_stronger(peak, level):
                return self._raised(episode, peak, Reason.STRONGER, (peak.start, peak.end))
            is_apart = level.period and not self._follows(level.period, peak)
            if is_apart and peak.end > level.until and _is_as_strong(peak, level):
                return self._raised(episode, peak, Reason.RELAPSE, (peak.start, peak.end))
        if burst.end <= max(level.until, episode.compared_until or level.until):
            return episode
        fresh = max(burst.start, level.until + MILLISECOND), burst.end
        if self._is_recent(burst) and (cause := self.find_cause(burst, fresh, episode.causes)):
            about = replace(burst, terms=cause.words, documents=cause.documents)
            return self._raised(episode, about, Reason.NEW_CAUSE, cause.period)
        return replace(episode, compared_until=burst.end)

    def _raised(
        self, episode: Episode, burst: Burst, reason: Reason | None, period: Period
    ) -> Episode:
        episode = replace(
            episode,
            end=max(episode.end, burst.end),
            announced=True,
            level=_level_of(burst, until=max(burst.end, episode.level.until)),
            causes=(*episode.causes, period)[-_CAUSES_KEPT:],
        )
        if not self._is_recent(burst):
            return episode
        episode = replace(episode, rises=episode.rises + 1)
        if not episode.ongoing and burst.status is not Status.ONGOING:
            self._alert(episode, AlertEvent.BEGAN_AND_ENDED, burst, reason)
            return episode
        alert = self._alert(
            episode, AlertEvent.ESCALATED if episode.ongoing else AlertEvent.BEGAN, burst, reason
        )
        return replace(episode, ongoing=burst, open_alerts=(*episode.open_alerts, alert.id))

    def _alert(
        self,
        episode: Episode,
        event: AlertEvent,
        burst: Burst,
        reason: Reason | None = None,
        closes: tuple[str, ...] = (),
    ) -> Alert:
        alert = Alert(
            id=_alert_id(episode, event),
            event=event,
            burst=as_saved(self.topic.name, self.result, burst, self.now),
            raised_at=self.now,
            filters=self.result.filters,
            reason=reason,
            closes=closes,
        )
        self.alerts.append((episode.start, alert))
        return alert

    def _is_recent(self, burst: Burst) -> bool:
        is_new = self.news_from is not None and burst.end >= self.news_from
        return is_new or burst.status is Status.ONGOING

    def _lull(self, after: Period) -> timedelta:
        span = self.result.end - self.result.start
        return min((after[1] - after[0]) * _LULL_LENGTHS, span * _LULL_SHARE)

    def _follows(self, period: Period, burst: Burst) -> bool:
        return burst.span.overlaps(Span.between(period[0], period[1] + self._lull(period)))

    def _continues(self, episode: Episode, burst: Burst) -> bool:
        overlaps = burst.span.overlaps(Span.between(episode.start, episode.end))
        return overlaps or (
            episode.announced and self._follows((episode.start, episode.end), burst)
        )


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


def _is_old_news(episode: Episode, burst: Burst) -> bool:
    """Whether a burst adds nothing to an episode that was never announced."""
    is_over = burst.status is not Status.ONGOING and burst.end <= episode.level.until
    return is_over and not _is_stronger(burst, episode.level)


def _level_of(burst: Burst, until: datetime) -> AlertLevel:
    is_strong = burst.min_relevance > 0
    return AlertLevel(
        until=until,
        hits=burst.hits,
        lift=burst.lift,
        strong_hits_only=is_strong,
        period=(burst.start, burst.end),
    )


def _with_level(episode: Episode, analysed_to: datetime) -> Episode:
    """Fill in what an episode that was stored with no level tells of its first alert."""
    if episode.level != UNKNOWN_LEVEL:
        return episode
    if not episode.announced:
        return replace(episode, level=AlertLevel(until=max(episode.end, analysed_to)))
    return replace(
        episode,
        level=_level_of(episode.ongoing, episode.end)
        if episode.ongoing
        else AlertLevel(until=episode.end),
        causes=((episode.start, episode.end),),
        open_alerts=(_alert_id(episode, AlertEvent.BEGAN),) if episode.ongoing else (),
    )


def _alert_id(episode: Episode, event: AlertEvent) -> str:
    return f"{episode.id}-{event}" + (f"-{episode.rises}" if episode.rises > 1 else "")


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
