"""Folds the alerts of many groups that rise or end together into a few.

The first two rises are sent as they come. The rest are held, and sent as one after a pause that
grows each time. Ends are held until the last of them, or until they stop coming.
"""

from collections.abc import Callable, Sequence
from datetime import timedelta

from msgspec.structs import replace

from burstline.watch.folding import folded
from burstline.watch.gate import Gate
from burstline.watch.ledger import Alert, AlertEvent, Episode, Ledger, Reason, Wave
from burstline.watch.notices import Notice
from burstline.watch.waves import MOST_ALONE, is_storm, set_apart, sorted_into

_RISE_PAUSES = [timedelta(minutes=minutes) for minutes in (5, 5, 15, 45, 120)]
# Since the latest end: if most of a storm is over for the first time, and otherwise.
_END_PAUSE, _LONG_END_PAUSE = timedelta(minutes=20), timedelta(hours=1)


class StormPass:
    """One run over a topic's waves. `episodes` are as the run has left them."""

    def __init__(self, gate: Gate, ledger: Ledger, episodes: Sequence[Episode]) -> None:
        self._gate, self._before, self._waves = gate, ledger.waves, list(ledger.waves)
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
        for rise in rises:  # Or an episode's last end would follow its new rise.
            for position in self._holding(rise.episode.id, ends=True):
                self._send_ends(position)
        batches = sorted_into(self._waves, rises)
        held = {alert_id for each in batches.items() for alert_id in self._join(*each)}
        for episode, alert, _ in notices:
            if alert.event.closes and (storm := self.storm_of(episode.id)) is not None:
                self._hold(storm, episode.id, alert)
            elif alert.id not in held:
                self._sent.append(alert)
        for position in range(len(self._waves)):
            if self._ends_are_due(self._waves[position]):
                self._send_ends(position)
            if self._rises_are_due(self._waves[position]):
                self._send_rises(position)
        return self._sent

    def storm_of(self, episode_id: str) -> int | None:
        """The position of the latest storm that an episode is part of."""
        storms = (at for at, wave in enumerate(self._waves) if is_storm(wave))
        return max((at for at in storms if episode_id in self._waves[at].members), default=None)

    def incident_of(self, rise_id: str) -> str:
        """The id of the alert in which a rise was sent."""
        return next((sent for sent, rises in self.folded.items() if rise_id in rises), rise_id)

    def is_held(self, episode_id: str) -> bool:
        return bool(self._holding(episode_id, ends=False))

    def kept(self) -> tuple[Wave, ...]:
        start = self._gate.survey.result.start
        used = (wave for wave in self._waves if wave.members or wave.apart)
        return tuple(it for it in used if it.held or self._going(it) or it.latest_onset >= start)

    def _join(self, position: int, batch: Sequence[Notice]) -> list[str]:
        """Take rises into a wave, and give the ids of those that it holds back."""
        wave = self._waves[position]
        seen = self._before[position].templates if position < len(self._before) else ()
        apart = set_apart(wave, batch, seen)
        batch = [rise for rise in batch if rise not in apart]
        members = tuple(dict.fromkeys([*wave.members, *(rise.episode.id for rise in batch)]))
        wave = self._waves[position] = replace(wave, members=members, apart=wave.apart + len(apart))
        if not is_storm(wave):
            sent_at = self._gate.now if batch else wave.sent_at
            self._waves[position] = replace(wave, announced=len(members), sent_at=sent_at)
            return []
        is_over = wave.ended_at and not wave.held and not self._going(wave)
        for rise in batch:
            # One that comes to light when both it and the storm are over is no news.
            if not (is_over and rise.alert.event is AlertEvent.BEGAN_AND_ENDED):
                self._hold(position, rise.episode.id, rise.alert)
        return [rise.alert.id for rise in batch]

    def _rises_are_due(self, wave: Wave) -> bool:
        if wave.sent_at is None or (not wave.folded_rises and len(wave.held) > MOST_ALONE):
            return True
        if len(_held_ends(wave)) >= len(self._going(wave)) > 0:
            return False  # The storm is dying down, so these may be over soon too.
        pause = _RISE_PAUSES[min(wave.folded_rises, len(_RISE_PAUSES) - 1)]
        return self._gate.now - wave.sent_at >= pause

    def _ends_are_due(self, wave: Wave) -> bool:
        times, going = [end.raised_at for end in _held_ends(wave)], len(self._going(wave))
        if not times or not going:
            return bool(times)
        pause = _END_PAUSE if len(times) >= going and not wave.ended_at else _LONG_END_PAUSE
        return self._gate.now - max(times) >= pause

    def _send_rises(self, position: int) -> None:
        if rises := self._take(position, lambda alert: not alert.event.closes):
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
        if self._waves[position].sent_at is None:
            self._send_rises(position)  # Nothing has told of this storm yet.
        held = self._waves[position].held
        over = [key for key, alerts in held.items() if any(it.event.closes for it in alerts)]
        ends = self._take(position, lambda alert: alert.event.closes)
        ended = [rise_id for end in ends for rise_id in end.closes]
        # A rise that is over before its turn is named with the ends, and opens no incident.
        unsent = {it.id: it for it in self._take(position, lambda alert: alert.id in ended)}
        ends += self._take(position, lambda alert: alert.event is AlertEvent.BEGAN_AND_ENDED)
        for other in {at for episode_id in over for at in self._holding(episode_id, ends=False)}:
            self._send_rises(other)  # Or an episode's rise would follow its end.
        incidents = dict.fromkeys(self.incident_of(it) for it in ended if it not in unsent)
        left = {sent: sorted({*rises} - {*ended}) for sent, rises in self.folded.items()}
        self.folded = {sent: tuple(rises) for sent, rises in left.items() if rises}
        wave = self._waves[position]
        self._waves[position] = replace(wave, ended_at=wave.ended_at or self._gate.now)
        told_at = wave.ended_at
        if incidents or not told_at or any(it.raised_at <= told_at for it in unsent.values()):
            going = (episode.ongoing for episode in self._going(wave) if episode.id not in over)
            remaining = tuple(it.group.value if it.group else it.title for it in going if it)
            closes = tuple(incident for incident in incidents if incident not in self.folded)
            # Drops that only count as usual by now must not be said to be back.
            lasting = [end for end in ends if end.reason is Reason.LASTING]
            back = [end for end in ends if end.reason is not Reason.LASTING]
            *others, last = (
                folded(self._gate, it, remaining=remaining) for it in (lasting, back) if it
            )
            self._sent += [*(replace(it, closes=()) for it in others), replace(last, closes=closes)]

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

    def _take(self, position: int, is_taken: Callable[[Alert], bool]) -> list[Alert]:
        wave = self._waves[position]
        rest = {key: [it for it in held if not is_taken(it)] for key, held in wave.held.items()}
        self._waves[position] = replace(wave, held={key: (*it,) for key, it in rest.items() if it})
        return [alert for held in wave.held.values() for alert in held if is_taken(alert)]


def _held_ends(wave: Wave) -> list[Alert]:
    return [alert for alerts in wave.held.values() for alert in alerts if alert.event.closes]
