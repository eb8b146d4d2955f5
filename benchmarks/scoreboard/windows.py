"""What NAB and AIT share: streams with labelled windows, and the two rows that score them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from benchmarks.scoreboard.rows import OURS, Row, figure, span_text
from benchmarks.scoreboard.scoring import outside, windows_hit
from burstline.domain.spans import Span


@dataclass(frozen=True)
class Judged:
    """One stream, and what each method reported on it."""

    wanted: Sequence[Span]  # The windows to hit.
    windows: Sequence[Span]  # All windows. A burst in any of them is no false alarm.
    bursts: Mapping[str, Sequence[Span]]


def tally(streams: Sequence[Judged], method: str) -> tuple[int, int]:
    """Windows hit, and bursts outside any window."""
    return (
        sum(len(windows_hit(each.bursts[method], each.wanted)) for each in streams),
        sum(len(outside(each.bursts[method], each.windows)) for each in streams),
    )


def window_rows(
    name: str,
    streams: Sequence[Judged],
    methods: Sequence[str],
    *,
    least_hit: int | None = None,
    most_outside: int | None = None,
    is_tuning: bool = False,
) -> Iterator[Row]:
    tallies = {method: tally(streams, method) for method in methods}
    missed, strays = [], []
    for each in streams if is_tuning else ():
        missed += [f"missed {span_text(span)}" for span in outside(each.wanted, each.bursts[OURS])]
        strays += map(span_text, sorted(outside(each.bursts[OURS], each.windows)))
    hit, others = ({method: pair[n] for method, pair in tallies.items()} for n in (0, 1))
    wanted = sum(len(each.wanted) for each in streams)
    yield figure(f"{name}: windows hit of {wanted}", hit, least=least_hit, details=missed)
    yield figure(f"{name}: bursts outside", others, most=most_outside, details=strays)
