"""Which groups are worth the whole detector, and in what order."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from burstline.detection.splitting import GroupHits, cells_of
from burstline.model.cells import Cells
from burstline.model.clock import Clock, Period, overlap
from burstline.model.grid import Granularity
from burstline.model.hits import Hits
from burstline.model.screen import Suspect, suspected_falls, suspected_rises
from burstline.model.settings import Settings
from burstline.model.significance import adjusted, bar, p_value
from burstline.model.thresholds import cut_offs

_T = TypeVar("_T")

_ALWAYS_TRIED = 3  # The best suspects. A series' own rhythm may make more of one.
_FEW_SERIES = 30  # So few can all be searched for drops, and for each of many bursts.
_OF_ONE_TIME = 10  # So many findings of the same time come before the others of that time.
_RECENT_SHARE = 0.02  # Of the span.


class Screen(NamedTuple):
    clock: Clock  # The rhythm of all groups together.
    granularity: Granularity
    asked_from: float
    settings: Settings
    alpha: float
    values: int  # How many were tested.

    def risen(self, groups: Sequence[GroupHits], lives: Sequence[Period]) -> list[int]:
        is_strict = len(groups) > _FEW_SERIES
        rises = partial(
            suspected_rises, settings=self.settings, least=self._least, is_strict=is_strict
        )

        def suspects(group: GroupHits, life: Period) -> list[Suspect]:
            return [
                it for cells in self._at_thresholds(group) for it in rises(cells, self.clock, life)
            ]

        return self._chosen(list(map(suspects, groups, lives)))

    def fallen(self, groups: Sequence[GroupHits]) -> list[int]:
        if len(groups) <= _FEW_SERIES:
            return list(range(len(groups)))
        clock, settings, least = self.clock, self.settings, self._least
        return self._chosen([suspected_falls(it.cells, clock, settings, least) for it in groups])

    @property
    def _least(self) -> float:
        return max(bar(self.alpha), 0)

    def _chosen(self, suspects: list[list[Suspect]]) -> list[int]:
        """The numbers of the groups that may pass once all are allowed for."""
        found = [
            (suspect, number)
            for number, own in enumerate(suspects)
            for suspect in own
            if suspect.period[1] > self.asked_from
        ]
        found.sort(key=lambda pair: -pair[0].evidence)
        q_values = adjusted(np.array([p_value(it.evidence) for it, _ in found]), self.values)
        passed = found[: max(int((q_values <= self.alpha).sum()), _ALWAYS_TRIED)]
        ranked = fairly_ranked([(it.period, number) for it, number in passed], self.clock.span)
        return list(dict.fromkeys(ranked))

    def _at_thresholds(self, group: GroupHits) -> Iterator[Cells]:
        """All its hits, and its best few, since weak hits can hide a small burst."""
        yield group.cells
        if group.exact is None or not np.ptp(group.exact.scores):
            return
        times_ms, scores = group.exact
        for least in cut_offs(scores, len(scores), self.settings):
            kept = scores >= least
            yield cells_of(Hits(times_ms[kept], scores[kept]), self.granularity)


def fairly_ranked(best_first: Sequence[tuple[Period, _T]], span: Period) -> list[_T]:
    """The order in which to spend a limit.

    One outage of every host must not crowd out all else, least of all what has only just begun.
    """
    recent_from = span[1] - _RECENT_SHARE * (span[1] - span[0])
    taken: list[Period] = []
    ranks = []
    for period, _ in best_first:
        is_echo = sum(_is_same_time(period, other) for other in taken) >= _OF_ONE_TIME
        taken += [period] * (not is_echo and len(taken) < 50 * _OF_ONE_TIME)
        ranks.append((is_echo, period[1] < recent_from))
    return [best_first[i][1] for i in sorted(range(len(ranks)), key=ranks.__getitem__)]


def _is_same_time(one: Period, other: Period) -> bool:
    """A brief burst inside a long one is of a time of its own."""
    lengths = one[1] - one[0], other[1] - other[0]
    return overlap(one, other) and max(lengths) <= 10 * min(lengths)
