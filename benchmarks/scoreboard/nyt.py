"""Four years of the New York Times, against the newspaper's own subject tags."""

from collections.abc import Iterator, Sequence
from datetime import date
from statistics import fmean
from typing import NamedTuple

from benchmarks.scoreboard.board import Board
from benchmarks.scoreboard.news import Bests, alarm_details, best_bursts, false_alarms
from benchmarks.scoreboard.rows import OURS, Row, figure, span_text
from benchmarks.scoreboard.scoring import day_iou, days
from burstline.domain.spans import Span

INDEX = "nyt_2017_2020"
_EVENTS, _NAMED = f"{INDEX}_events.json", f"{INDEX}_events_named.json"
_Targets = tuple[int | None, int | None, float | None]  # Overlaps, good IoUs and the mean IoU.
_NO_TARGETS = (None, None, None)


class Tagged(NamedTuple):
    query: str
    days: Span
    is_tuning: bool


def events(board: Board, file: str = _EVENTS) -> list[Tagged]:
    """Where the file names no halves, those at even places, from 0, are for tuning."""
    return [
        Tagged(
            event["query"],
            days(date.fromisoformat(event["start"]), date.fromisoformat(event["last"])),
            event["half"] == "a" if "half" in event else place % 2 == 0,
        )
        for place, event in enumerate(board.corpora.read_json(file)["events"])
    ]


def rows(board: Board) -> Iterator[Row]:
    tagged, named = events(board), events(board, _NAMED)
    words = board.corpora.read_json(_EVENTS)["neutral_words"]
    bests = best_bursts(board, INDEX, [*(event.query for event in tagged + named), *words])
    for name, listed, targets in (
        ("events", tagged, (110, 66, 0.5)),
        ("named events", named, (39, 28, None)),
    ):
        tuning = [event for event in listed if event.is_tuning]
        held_out = [event for event in listed if not event.is_tuning]
        yield from _placed(f"{len(listed)} {name}", listed, bests, targets)
        details = _details(tuning, bests)
        yield from _placed(f"  {len(tuning)} tuning", tuning, bests, _NO_TARGETS, details)
        yield from _placed(f"  {len(held_out)} held out", held_out, bests, _NO_TARGETS)
    yield figure(f"{len(words)} neutral words that burst", false_alarms(bests, words), most=8)
    even, odd = words[::2], words[1::2]
    details = alarm_details(bests, even)
    yield figure(f"  {len(even)} tuning", false_alarms(bests, even), details=details)
    yield figure(f"  {len(odd)} held out", false_alarms(bests, odd))


def _placed(
    name: str,
    listed: Sequence[Tagged],
    bests: Bests,
    targets: _Targets,
    details: Sequence[str] = (),
) -> Iterator[Row]:
    ious = {
        method: [day_iou(best[event.query], event.days) for event in listed]
        for method, best in bests.items()
    }
    overlaps = {method: sum(iou > 0 for iou in each) for method, each in ious.items()}
    good = {method: sum(iou >= 0.5 for iou in each) for method, each in ious.items()}
    means = {method: fmean(each) for method, each in ious.items()}
    yield figure(f"{name}: best burst overlaps", overlaps, least=targets[0])
    yield figure(f"{name}: IoU of 0.5 or more", good, least=targets[1])
    yield figure(f"{name}: mean IoU", means, least=targets[2], details=details)


def _details(listed: Sequence[Tagged], bests: Bests) -> list[str]:
    """The worst first."""
    return sorted(
        f"{day_iou(bests[OURS][query], label):.2f} {query}: "
        f"{span_text(bests[OURS][query])}, tagged {span_text(label)}"
        for query, label, _ in listed
    )
