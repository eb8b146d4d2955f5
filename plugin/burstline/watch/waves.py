"""Which rises of a topic's groups or stories belong together."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import timedelta

from msgspec.structs import replace

from burstline.domain.results import BurstKind
from burstline.watch.ledger import Wave
from burstline.watch.notices import Notice

MOST_ALONE = 2  # A wave with more members is a storm.
_MOST_APART = 3  # Of a wave's rises, how many are sent alone for having a message of their own.
_TEMPLATES_KEPT = 20
_NEAR = timedelta(minutes=10)
# Hosts that log little show an outage late. So the same message joins a wave from further off: up
# to this many times as far as its onsets have spread, and at most so far.
_SPREADS, _FURTHEST = 2, timedelta(hours=1)


def is_storm(wave: Wave) -> bool:
    return len(wave.members) > MOST_ALONE


def sorted_into(waves: list[Wave], rises: Sequence[Notice]) -> dict[int, list[Notice]]:
    """The rises by the position of their wave. New waves are added to the list."""
    batches: dict[int, list[Notice]] = defaultdict(list)
    known = len(waves)
    for rise in sorted(rises, key=lambda rise: rise.onset):
        position = next((at for at, wave in enumerate(waves) if _belongs(rise, wave)), len(waves))
        if position == len(waves):
            waves.append(Wave(kind=rise.episode.kind, onset=rise.onset, latest_onset=rise.onset))
        wave = waves[position]
        templates = tuple(dict.fromkeys([*wave.templates, *_templates([rise])]))[:_TEMPLATES_KEPT]
        latest = max(wave.latest_onset, rise.onset)
        waves[position] = replace(wave, latest_onset=latest, templates=templates)
        batches[position].append(rise)
    # After downtime or a mute window, many that began apart are due at once.
    for kind in BurstKind:
        fresh = [at for at in batches if at >= known and waves[at].kind is kind]
        if len(fresh) > _MOST_APART:
            for position in fresh[:-1]:
                batches[fresh[-1]] += batches.pop(position)
    return batches


def set_apart(wave: Wave, batch: Sequence[Notice], seen: Sequence[str]) -> list[Notice]:
    """The rises that tell what no other does, such as the database's among its clients'.

    `seen` are the wave's templates before this batch.
    """
    counts = Counter([*seen, *_templates(batch)])

    def differs(rise: Notice) -> bool:
        first = rise.alert.burst.patterns[:1]
        is_unique = any(pattern.new and counts[pattern.template] == 1 for pattern in first)
        return rise.alert.is_story or (is_unique and len(counts) > 1)

    apart = sorted(filter(differs, batch), key=lambda rise: -rise.alert.burst.score)
    return apart[: _MOST_APART - wave.apart]


def _belongs(rise: Notice, wave: Wave) -> bool:
    if rise.episode.kind is not wave.kind or (wave.ended_at and rise.onset > wave.ended_at):
        return False
    if abs(rise.onset - wave.onset) <= _NEAR:
        return True
    if wave.kind is BurstKind.DROP:  # A silence starts at the last hit, which may be long before.
        return rise.onset <= wave.latest_onset + _NEAR and wave.onset <= rise.alert.burst.end
    reach = min(max(_SPREADS * (wave.latest_onset - wave.onset), _NEAR), _FURTHEST)
    reach = _FURTHEST if rise.episode.id in wave.members else reach
    is_near = wave.onset - _NEAR <= rise.alert.burst.end and rise.onset <= wave.latest_onset + reach
    return is_near and any(template in wave.templates for template in _templates([rise]))


def _templates(rises: Sequence[Notice]) -> list[str]:
    """A burst with no pattern, as in news, has the empty one."""
    bursts = (rise.alert.burst for rise in rises)
    return [burst.patterns[0].template if burst.patterns else "" for burst in bursts]
