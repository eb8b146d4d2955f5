"""One interval for each story: joins its parts, drops its tail and finds its flares."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from burstline.domain.options import DEFAULT_ALPHA
from burstline.model.clock import Period, overlap
from burstline.model.peaks import ScanTest
from burstline.model.placing import Interval
from burstline.model.significance import FEWEST_HITS

MOST_BURSTS = 200
_MOST_UNTESTED = 25
_MOST_FLARES = 5
_FLARE_ALPHA = 0.001  # Strict, as each burst is one more search.


class Selection(NamedTuple):
    """Both lists are best first, and hold only what overlaps the period asked for."""

    significant: list[Interval]
    weaker: list[Interval]  # Those that pass a looser alpha or, if none does, the likeliest.
    raised: list[Period]  # All that is significant, with tails and history.


def select(test: ScanTest, alpha: float, asked_from: float) -> Selection:
    strict_alpha = min(alpha, DEFAULT_ALPHA)
    bursts, tails = _stories(test, strict_alpha)
    raised = [each.period for each in (*bursts, *tails)]

    def shown(intervals: Iterable[Interval]) -> list[Interval]:
        def hits(it: Interval) -> float:
            return test.scans[it.threshold].threshold.between(max(it.start, asked_from), it.end)

        return [each for each in intervals if hits(each) > 0]

    # A tail is no burst, but a new rise in it is one.
    bursts = shown([*bursts, *(it for tail in shown(tails) for it in _flares(test, tail))])
    significant = [replace(it, flares=tuple(shown(_flares(test, it)))) for it in _ranked(bursts)]
    if significant and alpha == strict_alpha:
        return Selection(significant, [], raised)
    most = _MOST_UNTESTED if alpha > strict_alpha else 3
    found = shown(test.disjoint(1, raised, most, asked_from))
    others = [each for each in found if not any(_touches(test, it, each) for it in bursts)]
    weaker = _ranked([each for each in others if strict_alpha < each.p_value <= alpha])
    weaker = weaker[: max(_MOST_UNTESTED - len(significant), 0)]
    if not significant and not weaker:
        weaker = sorted((it for it in others if it.p_value > alpha), key=lambda it: it.p_value)[:1]
    return Selection(significant, weaker, raised)


def _stories(test: ScanTest, alpha: float) -> tuple[list[Interval], list[Interval]]:
    """The bursts, and the tails that fade from them."""
    bursts: list[Interval] = []
    tails: list[Interval] = []
    steep = test.settings.steep
    for found in islice(test.passing(alpha, [], MOST_BURSTS), 4 * MOST_BURSTS):
        # What is far steeper than a tail beside it is something new.
        fading = [it for it in tails if _rate_ratio(test, it, found.period) * steep > 1]
        near = [each for each in bursts + fading if _touches(test, each, found)]
        parts = [found, *(each for each in near if _continues(test, each, found))]
        hull = _joined(parts).period
        inside = [it for it in bursts + tails if it not in parts and overlap(it.period, hull)]
        holds_a_burst = any(it in bursts for it in parts + inside)
        if holds_a_burst and _outweigh(test, parts, inside):
            bursts = [it for it in bursts if it not in parts + inside] + [_joined(parts + inside)]
            tails = [it for it in tails if it not in parts + inside]
        elif any(it in tails if it in parts else _is_tail(found, it) for it in near):
            tails.append(found)
        else:
            bursts.append(found)
    return bursts, tails


def _outweigh(test: ScanTest, parts: list[Interval], inside: list[Interval]) -> bool:
    """Whether what lies between the parts is a mere flare of theirs, and not the main event."""
    threshold = test.scans[parts[0].threshold].threshold
    hits = [sum(threshold.between(*it.period) for it in each) for each in (parts, inside)]
    return hits[0] > 2 * hits[1]


def _flares(test: ScanTest, interval: Interval) -> Iterator[Interval]:
    """Steep rises out of a period that is under way. Its first rush is none."""
    (first, last), settings = test.clock.span, test.settings
    outside = [(first, interval.start), (interval.end, last)]
    for found in islice(test.passing(_FLARE_ALPHA, outside, _MOST_FLARES), _MOST_FLARES):
        threshold, lead = test.scans[found.threshold].threshold, (interval.start, found.start)
        if threshold.between(*found.period) >= threshold.between(*interval.period) / 2:
            return
        if threshold.between(*lead) >= FEWEST_HITS and all(
            _rate_ratio(test, found, other) >= settings.steep for other in (lead, interval.period)
        ):
            yield replace(found, score=min(found.score, interval.score))


def _touches(test: ScanTest, known: Interval, found: Interval) -> bool:
    """Whether the gap between them is a mere lull, such as a weekend, beside the known one."""
    gap = min(known.end, found.end), max(known.start, found.start)
    by_wall = (gap[1] - gap[0]) / (known.end - known.start)
    if by_wall > 1:
        return False
    by_clock = test.clock.between(*gap) / max(test.clock.between(*known.period), 1e-12)
    return min(by_wall, by_clock) <= test.settings.lull


def _continues(test: ScanTest, burst: Interval, found: Interval) -> bool:
    return _rate_ratio(test, burst, found.period) < test.settings.usual_excess


def _is_tail(found: Interval, known: Interval) -> bool:
    """A long rise before a burst is one of its own. A short one is only the burst's foot."""
    return found.start > known.start or found.end - found.start <= known.end - known.start


def _rate_ratio(test: ScanTest, interval: Interval, other: Period) -> float:
    """An interval's hit rate over another period's: the lower of those by clock and wall time.

    A burst that runs on evenly through a quiet night is denser there on the clock alone.
    """
    scan, own = test.scans[interval.threshold], interval.period
    hits = scan.threshold.between(*own) / max(scan.threshold.between(*other), 1e-9)
    by_clock = scan.clock.between(*other) / max(scan.clock.between(*own), 1e-12)
    return hits * min(by_clock, (other[1] - other[0]) / (own[1] - own[0]))


def _joined(parts: Sequence[Interval]) -> Interval:
    return replace(
        max(parts, key=lambda interval: interval.score),
        start=min(interval.start for interval in parts),
        end=max(interval.end for interval in parts),
        state=max(interval.state for interval in parts),
        p_value=min(interval.p_value for interval in parts),
    )


def _ranked(intervals: list[Interval]) -> list[Interval]:
    return sorted(intervals, key=lambda it: (-it.score, it.start))[:MOST_BURSTS]


def ranked_after(first: Sequence[Interval], later: Sequence[Interval]) -> list[Interval]:
    """One list, with the later ones' scores lowered so that sorting by score keeps its order."""
    lowest = min((it.score for each in first for it in (each, *each.flares)), default=math.inf)
    highest = max((each.score for each in later), default=0)
    factor = min(lowest / highest / 2, 1) if highest else 1

    def lowered(interval: Interval) -> Interval:
        flares = tuple(map(lowered, interval.flares))
        return replace(interval, score=interval.score * factor, flares=flares)

    return [*first, *map(lowered, later)]
