"""Folds the alerts of many groups that rise or end together into a few.

The first few rises are sent as they come. The rest are held, and sent as one after a pause that
grows each time. Ends are held until the last of them, or until such a pause is over.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta

from msgspec.structs import replace

from burstline.watch.folding import folded
from burstline.watch.gate import Gate
from burstline.watch.ledger import Alert, AlertEvent, Episode, Ledger, Wave
from burstline.watch.notices import Notice
from burstline.watch.waves import is_storm, set_apart, sorted_into

_RISE_PAUSE, _END_PAUSE = timedelta(minutes=5), timedelta(minutes=10)
_PAUSE_GROWTH, _MOST_GROWTHS = 3, 3


class StormPass:
    """One run over a topic's waves. `episodes` are as the run has left them."""

    def __init__(self, gate: Gate, ledger: Ledger, episodes: Sequence[Episode]) -> None:
        self._gate, self._waves = gate, list(ledger.waves)
        self._open = {episode.id: episode for episode in episodes if episode.ongoing}
        self.folded = dict(ledger.folded)
        self._sent: list[Alert] = []

    def fold(self, notices: Sequence[Notice]) -> list[Alert]:
        """The alerts to send now."""
        rises = [
            notice
            for notice in notices
            if not notice.alert.event.closes and (notice.episode.group or notice.alert.is_story)
        ]
        alone = {notice.alert.id for notice in notices} - {rise.alert.id for rise in rises}
        for episode_id in {rise.episode.id for rise in rises}:
            for position in self._holding(episode_id, ends=True):
                self._send_ends(position)  # Or its end would follow its next beginning.
        for position, batch in sorted_into(self._waves, rises).items():
            alone |= self._join(position, batch)
        for episode, alert, _ in notices:
            storm = self.storm_of(episode.id) if alert.event.closes else None
            if storm is not None:
                self._hold(storm, episode.id, alert)
            elif alert.id in alone:
                self._sent.append(alert)
        for position, wave in enumerate(self._waves):
            if self._is_over(wave.sent_at, _RISE_PAUSE, wave.folded_rises - 1):
                self._send_rises(position)
            since = min((alert.raised_at for alert in _held(wave, ends=True)), default=None)
            if not self._going(wave) or self._is_over(since, _END_PAUSE, wave.folded_ends):
                self._send_ends(position)
        return self._sent

    def storm_of(self, episode_id: str) -> int | None:
        """The position of the latest storm that an episode is part of."""
        storms = (
            at for at, it in enumerate(self._waves) if is_storm(it) and episode_id in it.members
        )
        return max(storms, default=None)

    def incident_of(self, rise_id: str) -> str:
        """The id of the alert in which a rise was sent."""
        return next((sent for sent, rises in self.folded.items() if rise_id in rises), rise_id)

    def is_held(self, episode_id: str) -> bool:
        return bool(self._holding(episode_id, ends=False))

    def kept(self) -> tuple[Wave, ...]:
        start = self._gate.survey.result.start
        return tuple(
            wave
            for wave in self._waves
            if wave.held
            or self._going(wave)
            or ((wave.members or wave.apart) and wave.latest_onset >= start)
        )

    def _join(self, position: int, batch: Sequence[Notice]) -> set[str]:
        """Take rises into a wave, and give the ids of those that are sent as they are."""
        wave = self._waves[position]
        if wave.folded_ends and not self._going(wave):
            # One that comes to light only when the storm is over is no news.
            batch = [rise for rise in batch if rise.alert.event is not AlertEvent.BEGAN_AND_ENDED]
        wave, apart = set_apart(wave, batch)
        alone = {rise.alert.id for rise in apart}
        batch = [rise for rise in batch if rise.alert.id not in alone]
        members = tuple(dict.fromkeys([*wave.members, *(rise.episode.id for rise in batch)]))
        wave = self._waves[position] = replace(wave, members=members)
        if not is_storm(wave):
            self._waves[position] = replace(wave, announced=len(members))
            return alone | {rise.alert.id for rise in batch}
        for rise in batch:
            self._hold(position, rise.episode.id, rise.alert)
        return alone

    def _send_rises(self, position: int) -> None:
        if rises := self._take(position, ends=False):
            wave = self._waves[position]
            alert = folded(self._gate, rises, earlier=wave.announced)
            self._sent.append(alert)
            if opened := [it.id for it in rises if it.event is not AlertEvent.BEGAN_AND_ENDED]:
                self.folded[alert.id] = tuple(opened)
            self._waves[position] = replace(
                wave,
                announced=len(wave.members),
                folded_rises=wave.folded_rises + 1,
                sent_at=self._gate.now,
            )

    def _send_ends(self, position: int) -> None:
        for episode_id, alerts in self._waves[position].held.items():
            if any(alert.event.closes for alert in alerts):
                for other in self._holding(episode_id, ends=False):
                    self._send_rises(other)  # Or its beginning would follow its end.
        if not (ends := self._take(position, ends=True)):
            return
        ended = dict.fromkeys(rise_id for end in ends for rise_id in end.closes)
        incidents = dict.fromkeys(map(self.incident_of, ended))
        left = {
            sent: [it for it in rises if it not in ended] for sent, rises in self.folded.items()
        }
        self.folded = {sent: tuple(rises) for sent, rises in left.items() if rises}
        wave = self._waves[position]
        remaining = tuple(
            episode.group.value if episode.group else episode.ongoing.title
            for episode in self._going(wave)
            if episode.ongoing
        )
        closes = tuple(incident for incident in incidents if incident not in self.folded)
        self._sent.append(replace(folded(self._gate, ends, remaining=remaining), closes=closes))
        self._waves[position] = replace(wave, folded_ends=wave.folded_ends + 1)

    def _is_over(self, since: datetime | None, pause: timedelta, growths: int) -> bool:
        pause *= _PAUSE_GROWTH ** min(max(growths, 0), _MOST_GROWTHS)
        return since is None or self._gate.now - since >= pause

    def _going(self, wave: Wave) -> list[Episode]:
        return [self._open[member] for member in wave.members if member in self._open]

    def _hold(self, position: int, episode_id: str, alert: Alert) -> None:
        wave = self._waves[position]
        held = wave.held | {episode_id: (*wave.held.get(episode_id, ()), alert)}
        self._waves[position] = replace(wave, held=held)

    def _holding(self, episode_id: str, *, ends: bool) -> list[int]:
        return [
            position
            for position, wave in enumerate(self._waves)
            if any(alert.event.closes == ends for alert in wave.held.get(episode_id, ()))
        ]

    def _take(self, position: int, *, ends: bool) -> list[Alert]:
        wave = self._waves[position]
        rest = {
            episode_id: tuple(alert for alert in alerts if alert.event.closes != ends)
            for episode_id, alerts in wave.held.items()
        }
        self._waves[position] = replace(wave, held={key: it for key, it in rest.items() if it})
        return _held(wave, ends=ends)


def _held(wave: Wave, *, ends: bool) -> list[Alert]:
    return [
        alert for alerts in wave.held.values() for alert in alerts if alert.event.closes == ends
    ]
