"""Reuters-21578, against three model-labelled lists. A and B are for tuning, and C is held out."""

from collections.abc import Iterator, Sequence

from benchmarks.scoreboard.board import Board
from benchmarks.scoreboard.corpora import ROOT
from benchmarks.scoreboard.news import Bests, alarm_details, best_bursts, false_alarms
from benchmarks.scoreboard.rows import OURS, Row, figure, span_text
from burstline.domain.spans import Span
from burstline.evaluation.events import Event, EventList, is_found, read_events
from burstline_indexer.core.times import from_ms

INDEX = "reuters21578"


def lists(board: Board) -> tuple[EventList, EventList, EventList]:
    return (
        read_events(board.corpora.shared / "data" / "events-reuters.json"),
        read_events(ROOT / "evaluation" / "reuters-tuning.json"),
        read_events(ROOT / "evaluation" / "reuters-held-out.json"),
    )


def rows(board: Board) -> Iterator[Row]:
    a, b, c = lists(board)
    events, words = a.events + b.events, a.neutral_words + b.neutral_words
    queries = [*(event.query for event in events + c.events), *words, *c.neutral_words]
    bests = best_bursts(board, INDEX, queries)
    yield figure(f"A and B: found of {len(events)}", _found(events, bests), least=52)
    yield figure(f"A and B: false alarms of {len(words)}", false_alarms(bests, words), most=4)
    for name, listed in (("A", a), ("B", b)):
        events, words = listed.events, listed.neutral_words
        missed = [
            f"{event.query}: {span_text(best)}, labelled {event.start}..{event.end}"
            for event in events
            if not _is_found(event, best := bests[OURS][event.query])
        ]
        yield figure(f"  {name}: found of {len(events)}", _found(events, bests), details=missed)
        alarms, details = false_alarms(bests, words), alarm_details(bests, words)
        yield figure(f"  {name}: false alarms of {len(words)}", alarms, details=details)
    events, words = c.events, c.neutral_words
    yield figure(f"C, held out: found of {len(events)}", _found(events, bests), least=20)
    yield figure(f"C, held out: false alarms of {len(words)}", false_alarms(bests, words))


def _found(events: Sequence[Event], bests: Bests) -> dict[str, int]:
    return {
        method: sum(_is_found(event, best[event.query]) for event in events)
        for method, best in bests.items()
    }


def _is_found(event: Event, best: Span | None) -> bool:
    return best is not None and is_found(event, from_ms(best.start_ms), from_ms(best.end_ms - 1))
