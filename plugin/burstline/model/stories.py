"""From overlapping candidates to one period per story, each with its evidence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from burstline.model.arrays import Flags, Floats, running_total
from burstline.model.candidates import Candidates
from burstline.model.clock import Clock
from burstline.model.ladder import Rung
from burstline.model.significance import dispersion, p_value, surprise
from burstline.model.tuning import T

_LONGEST_SHARE = 0.5  # What lasts longer than this part of the span is its normal state.
_MOST_WINDOWS = 2000
_MOST_VERIFIED = 25

Period = tuple[float, float]  # The end is exclusive.


@dataclass(frozen=True)
class Story:
    start: float
    end: float
    rung: int  # Where its evidence is strongest.
    state: int
    surprise: float
    score: float

    @property
    def period(self) -> Period:
        return self.start, self.end


class Background:
    """The clock and the rungs with some periods cut out: what a burst is compared with."""

    def __init__(self, rungs: Sequence[Rung], clock: Clock, cut_out: Sequence[Period]) -> None:
        self.rungs, self.clock, self.cut_out = rungs, clock, cut_out
        self._edges = np.array(_union(cut_out), np.float64).reshape(-1, 2)
        self._cut_shares = np.array(
            _union(list(zip(*clock.covering(*self._edges.T), strict=True))), np.float64
        ).reshape(-1, 2)
        self.share = 1 - float(np.diff(self._cut_shares).sum())

    def total(self, rung: Rung) -> float:
        return rung.total - float(np.diff(rung.before(self._edges)).sum())

    def hits(self, rung: Rung, starts: Floats, ends: Floats) -> Floats:
        cuts = rung.before(self._edges)
        return _squeezed(rung.before(ends), cuts) - _squeezed(rung.before(starts), cuts)

    def shares(self, starts: Floats, ends: Floats) -> Floats:
        """Of the clock that is left."""
        lower, upper = (_squeezed(s, self._cut_shares) for s in self.clock.covering(starts, ends))
        return (upper - lower) / max(self.share, 1e-12)

    def rate(self, rung: Rung) -> float:
        """Hits per whole clock, at the pace of what is left. Never 0, so that ratios are finite."""
        return max(self.total(rung), 1.0) / self.share if self.share > 1e-9 else rung.total

    def dispersion(self, rung: Rung, share: float) -> float:
        """Of the rung's counts in windows about as long as `share` of the clock."""
        total = self.total(rung)
        windows = int(
            min(
                max(1 / max(share, 1e-9), T.disp_windows),
                total / T.disp_mean,
                _MOST_WINDOWS,
                len(rung.cells) / 2,
            )
        )
        if windows < 2 or self.share < 1e-9:
            return 1.0
        # Put the cuts back into the windows' edges, to find them on the whole clock.
        edges = np.linspace(0, self.share, windows + 1)
        cut_at = _squeezed(self._cut_shares[:, 0], self._cut_shares)
        edges += running_total(np.diff(self._cut_shares)[:, 0])[np.searchsorted(cut_at, edges)]
        times = np.interp(edges, self.clock.shares, self.clock.times)
        # A cell lies whole in one window, so move the edges to cells and allow for the move.
        after = np.searchsorted(rung.cells.end, times).clip(max=len(rung.cells) - 1)
        times = np.minimum(times, rung.cells.start[after])
        shares = np.diff(_squeezed(self.clock.share(times), self._cut_shares))
        counts = self.hits(rung, times[:-1], times[1:])
        expected = shares / self.share * total
        usable = expected > 0.25 * total / windows
        if not usable.any():
            return 1.0
        mean = total / windows
        return dispersion(
            np.maximum(mean + (counts - expected)[usable] * np.sqrt(mean / expected[usable]), 0)
        )


def find_stories(
    rungs: Sequence[Rung], clock: Clock, candidates: Candidates, alpha: float, most: int
) -> list[Story]:
    """Take the best candidate, cut it out, and judge the rest against what is left.

    A later one that touches a story extends it. Best first. If none passes `alpha`, the best is
    given all the same.
    """
    stories: list[Story] = []
    silenced: list[Period] = []
    for _ in range(4 * most):
        cut_out = [story.period for story in stories] + silenced
        found = _best(Background(rungs, clock, cut_out), candidates, alpha)
        if found is None or (stories and p_value(found.surprise) > alpha):
            break
        touched = [story for story in stories if _touch(story, found, clock)]
        if not touched:
            if len(stories) == most:
                break
            stories.append(found)
        elif (
            p_value(found.surprise) > min(alpha, 0.05)
            or rungs[found.rung].floor < T.ext_floor * rungs[touched[0].rung].floor
        ):
            silenced.append(found.period)
        else:
            parts = [*touched, found]
            stories = [story for story in stories if story not in touched]
            stories.append(
                replace(
                    max(parts, key=lambda story: story.score),
                    start=min(story.start for story in parts),
                    end=max(story.end for story in parts),
                    state=max(story.state for story in parts),
                )
            )
        if p_value(found.surprise) > alpha:
            break
    return sorted(stories, key=lambda story: (-story.score, story.start))


def find_flares(
    rungs: Sequence[Rung], clock: Clock, candidates: Candidates, story: Story, alpha: float
) -> Iterator[Story]:
    """Periods that stand out from the rest of their story, and are the lesser part of it."""
    inside = (candidates.start >= story.start) & (candidates.end <= story.end)
    candidates = Candidates(*(column[inside] for column in candidates))
    cut_out = [(clock.span[0], story.start), (story.end, clock.span[1])]
    for _ in range(5):
        background = Background(rungs, clock, cut_out)
        found = _best(background, candidates, alpha, nested=True)
        if found is None or p_value(found.surprise) > alpha:
            return
        cut_out = [*cut_out, found.period]
        rung = rungs[found.rung]
        hits = rung.between(*found.period)
        lower, upper = clock.covering(*np.array([found.period]).T)
        expected = Background(rungs, clock, cut_out).rate(rung) * float((upper - lower)[0])
        if hits >= rung.between(*story.period) / 2:
            return
        if hits >= 3 * expected:
            yield found


def rung_penalties(rungs: Sequence[Rung]) -> Floats:
    """-ln of each rung's part of the error rate. High rungs have the least evidence to spare."""
    weights = np.array([rung.total for rung in rungs]) ** -T.rung_power
    return np.asarray(-np.log(weights / weights.sum()))


def _best(
    background: Background, candidates: Candidates, alpha: float, nested: bool = False
) -> Story | None:
    rungs, clock = background.rungs, background.clock
    _, starts, ends, _ = candidates
    shares = background.shares(starts, ends)
    hits, totals = np.zeros(len(starts)), np.ones(len(starts))
    for number, rung in enumerate(rungs):
        on_rung = candidates.rung == number
        hits[on_rung] = background.hits(rung, starts[on_rung], ends[on_rung])
        totals[on_rung] = max(background.total(rung), 1)
    penalties = rung_penalties(rungs)[candidates.rung]
    weights = np.array(
        [np.exp(-r.cells.weakness.sum() / r.cells.hits.sum()) ** T.rel_power for r in rungs]
    )[candidates.rung]
    at_most = surprise(hits, totals, shares) - penalties
    lower, upper = clock.covering(starts, ends)
    wall = (ends - starts) / (clock.span[1] - clock.span[0])
    eligible: Flags = np.isfinite(at_most) & (np.minimum(upper - lower, wall) <= _LONGEST_SHARE)
    eligible &= hits * (1 - shares) >= T.min_lift * shares * (totals - hits)
    order = np.flatnonzero(eligible)

    def rank(value: float, i: int) -> tuple[bool, float]:
        return p_value(value) <= min(alpha, 0.05), float(np.logaddexp(0, value) * weights[i])

    bar = -np.log(-np.log1p(-min(alpha, 0.05)))
    order = order[
        np.lexsort((-np.logaddexp(0, at_most[order]) * weights[order], at_most[order] < bar))
    ]
    best: tuple[tuple[bool, float], Story] | None = None
    tried: dict[int, int] = {}
    for i in order:
        if best and rank(at_most[i], i) <= best[0]:
            break
        number = int(candidates.rung[i])
        tried[number] = tried.get(number, 0) + 1
        if tried[number] > _MOST_VERIFIED:
            continue
        period = (float(starts[i]), float(ends[i]))
        rest = Background(rungs, clock, [*background.cut_out, period])
        clumping = rest.dispersion(rungs[number], float(shares[i]))
        value = float(surprise(hits[i], totals[i], shares[i], clumping) - penalties[i])
        if best is None or rank(value, i) > best[0]:
            best = (
                rank(value, i),
                Story(*period, number, int(candidates.state[i]), value, rank(value, i)[1]),
            )
    return best[1] if best else None


def _touch(one: Story, other: Story, clock: Clock) -> bool:
    """Whether two periods overlap, or the lull between them is short beside them."""
    early, late = sorted((one, other), key=lambda story: story.start)
    if late.start <= early.end:
        return True
    if ((early.end <= clock.holes) & (clock.holes <= late.start)).any():
        return False
    lengths = np.diff(clock.share(np.array([*early.period, *late.period])))
    return bool(lengths[1] <= T.join * (lengths[0] + lengths[2]))


def _union(periods: Sequence[Period]) -> list[Period]:
    merged: list[Period] = []
    for start, end in sorted(periods):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        elif start < end:
            merged.append((start, end))
    return merged


def _squeezed(values: Floats, cuts: Floats) -> Floats:
    """Positions on a line from which the sorted, disjoint (from, to) rows of `cuts` are removed."""
    if not len(cuts):
        return values
    removed = np.repeat(running_total(cuts[:, 1] - cuts[:, 0]), 2)[1:-1]
    return np.asarray(values - np.interp(values, cuts.ravel(), removed))
