"""When the bursts of one group, kind or story begin an episode, and when they alert again."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from msgspec.structs import replace

from burstline.domain.results import Burst, BurstKind, FieldValue, Result, Status
from burstline.domain.spans import Span
from burstline.store.records import key_of
from burstline.watch.endings import ending_of, may_go_on
from burstline.watch.gate import Gate
from burstline.watch.ledger import AlertEvent, Episode, Period, Reason
from burstline.watch.lulls import continues, follows, lull_after
from burstline.watch.notices import Notice, alert_of
from burstline.watch.strength import is_as_strong, is_stronger, level_of, strength_of
from burstline_indexer.core.times import MILLISECOND

_CAUSES_KEPT, _VALUES_KEPT = 10, 100
# A drop that was said to be over alerts again at once, and then after 1, 3, 7... times this.
_RELAPSE_STEP = timedelta(minutes=15)


@dataclass
class SeriesPass:
    """One run over one series. Its alerts gather in `notices`."""

    gate: Gate
    found: Sequence[Burst]  # With their flares.
    notices: list[Notice] = field(default_factory=list)

    @property
    def result(self) -> Result:
        return self.gate.survey.result

    @property
    def bursts(self) -> list[Burst]:
        whole = (burst for burst in self.found if burst.parent is None)
        return sorted(whole, key=lambda burst: burst.start)

    def advance(self, known: Sequence[Episode]) -> list[Episode]:
        episodes = [self._extended(episode) for episode in known]
        for burst in self.bursts:
            self._consider(burst, episodes)
        for position, episode in enumerate(episodes):
            parts = [burst for burst in self.bursts if continues(episode, burst, self.result)]
            if parts:
                episode = replace(episode, story=self.gate.survey.stories.get(parts[-1].id))
            episodes[position], alert = ending_of(self.gate, episode, parts)
            self.notices += [Notice(episode, alert, episode.start)] if alert else []
        return episodes

    def _extended(self, episode: Episode) -> Episode:
        """The episode, extended over the bursts that continue it.

        A closed one extends by at most one lull. The detector often joins the first hits of a new
        event to the last burst for a run or two, and covering them would suppress its alert.
        """
        for burst in self.bursts if episode.announced or episode.lasting else ():
            reach = episode.end + lull_after((episode.start, episode.end), self.result)
            is_near = episode.ongoing or episode.lasting or burst.end <= reach
            if is_near and continues(episode, burst, self.result):
                start = min(episode.start, burst.start) if episode.ongoing else episode.start
                episode = replace(episode, start=start, end=max(episode.end, burst.end))
        for burst in sorted(self.found, key=lambda burst: burst.start):
            period = episode.level.period
            if (
                period
                and is_as_strong(burst, episode.level)
                and follows(period, burst, self.result)
            ):
                period = min(period[0], burst.start), max(period[1], burst.end)
                episode = replace(episode, level=replace(episode.level, period=period))
        return episode

    def _consider(self, burst: Burst, episodes: list[Episode]) -> None:
        """Alert if the burst is news, and bring the episodes up to date."""
        own = [episode for episode in episodes if continues(episode, burst, self.result)]
        if announced := [episode for episode in own if episode.announced]:
            episode = max(announced, key=lambda episode: episode.end)
            episodes[episodes.index(episode)] = self._continued(episode, burst)
            return
        if any(_is_old_news(episode, burst) for episode in own):
            return
        episode = Episode(
            id=key_of(burst.id, burst.start),
            start=burst.start,
            end=burst.end,
            rises=0,
            kind=burst.kind,
            group=burst.group,
            story=self.gate.survey.stories.get(burst.id),
            lasting=burst.kind is BurstKind.DROP and self.gate.has_lasted(burst.start, burst.end),
        )
        if episode.lasting or not self.gate.is_recent(burst):
            episodes.append(replace(episode, level=level_of(burst, until=self.result.end)))
        elif peaks := self._peaks(burst):
            # Where the whole is too weak to alert, a flare in it may not be.
            peak = burst if burst in peaks else peaks[0]
            episodes.append(self._raised(episode, peak, None))

    def _peaks(self, burst: Burst) -> list[Burst]:
        """Of a burst and its flares, those that may alert, strongest first."""
        if burst.p_value > self.gate.topic.alert_alpha:
            return []
        flares = (flare for flare in self.found if flare.parent == burst.id)
        return sorted(filter(self.gate.lets_through, [burst, *flares]), key=strength_of)[::-1]

    def _continued(self, episode: Episode, burst: Burst) -> Episode:
        """An announced episode, after a burst that continues it has alerted if it should."""
        level, peaks = episode.level, self._peaks(burst)
        for peak in peaks:
            if is_stronger(peak, episode):
                return self._raised(episode, peak, Reason.STRONGER)
            if peak.end > level.until and self._has_relapsed(episode, peak):
                return self._raised(episode, peak, Reason.RELAPSE)
        for peak in peaks:
            if peak.end > level.until and _has_moved(peak, episode.named):
                return self._raised(episode, peak, Reason.NEW_CAUSE)
        if burst not in peaks:
            return episode
        # Causes come to light as hits add up. One in a field that had none is no news.
        fields = {value.field for value in episode.named}
        learnt = [value for value in _values(burst) if value.field not in fields]
        episode = replace(episode, named=(*episode.named, *learnt)[-_VALUES_KEPT:])
        has_words = burst.kind is BurstKind.BURST and episode.story is None
        return self._after_new_words(episode, burst) if has_words else episode

    def _has_relapsed(self, episode: Episode, peak: Burst) -> bool:
        level = episode.level
        if peak.kind is BurstKind.DROP and not (episode.ongoing or episode.lasting):
            patience = _RELAPSE_STEP * (2 ** min(episode.rises - 1, 10) - 1)
            lasted = peak.end - max(peak.start, level.until)
            if peak.status is Status.ONGOING and lasted >= patience:
                return True
        is_apart = level.period is not None and not follows(level.period, peak, self.result)
        is_cut = peak.kind is BurstKind.DROP and peak.start <= self.result.start
        return is_apart and not (is_cut or episode.lasting) and is_as_strong(peak, level)

    def _after_new_words(self, episode: Episode, burst: Burst) -> Episode:
        gate, until = self.gate, episode.level.until
        if burst.end <= max(until, episode.compared_until or until):
            return episode
        fresh = max(burst.start, until + MILLISECOND), burst.end
        new = (
            gate.survey.find_words(burst, fresh, episode.causes) if gate.is_recent(burst) else None
        )
        if not new or gate.hides(Span.between(*new.period)):
            return replace(episode, compared_until=burst.end)
        # Its causes and its other patterns are mostly those of the earlier hits.
        patterns = tuple(
            pattern
            for pattern in burst.patterns
            if any(word.casefold() in pattern.template.casefold() for word in new.words)
        )
        about = replace(
            burst, terms=new.words, documents=new.documents, causes=(), patterns=patterns
        )
        return self._raised(episode, about, Reason.NEW_CAUSE, new.period)

    def _raised(
        self, episode: Episode, burst: Burst, reason: Reason | None, period: Period | None = None
    ) -> Episode:
        period = period or (burst.start, burst.end)
        episode = replace(
            episode,
            end=max(episode.end, burst.end),
            announced=True,
            lasting=False,
            level=level_of(burst, until=max(burst.end, episode.level.until)),
            causes=(*episode.causes, period)[-_CAUSES_KEPT:],
            named=tuple(dict.fromkeys([*episode.named, *_values(burst)]))[-_VALUES_KEPT:],
        )
        if not self.gate.is_recent(burst):
            return episode
        episode = replace(episode, rises=episode.rises + 1, told_at=self.gate.now)
        event = AlertEvent.ESCALATED if episode.ongoing else AlertEvent.BEGAN
        if not (
            episode.ongoing or burst.status is Status.ONGOING or may_go_on(episode, self.result)
        ):
            event = AlertEvent.BEGAN_AND_ENDED
        alert = alert_of(self.gate, episode, event, burst, reason)
        self.notices.append(Notice(episode, alert, period[0]))
        if event is AlertEvent.BEGAN_AND_ENDED:
            return episode
        return replace(episode, ongoing=burst, open_alerts=(*episode.open_alerts, alert.id))


def _is_old_news(episode: Episode, burst: Burst) -> bool:
    """Whether a burst adds nothing to an episode that was never announced."""
    is_over = burst.status is not Status.ONGOING and burst.end <= episode.level.until
    return (is_over or episode.lasting) and not is_stronger(burst, episode)


def _values(burst: Burst) -> list[FieldValue]:
    return [value for cause in burst.causes for value in (cause.leading, *cause.together)]


def _has_moved(burst: Burst, named: Sequence[FieldValue]) -> bool:
    """Whether its first cause is, say, another host. A host of the known service is none."""
    if not burst.causes or burst.causes[0].leading in named:
        return False
    first, fields = burst.causes[0], {value.field for value in named}
    return any(
        each.field in fields and each not in named for each in (first.leading, *first.together)
    )
