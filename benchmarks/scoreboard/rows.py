"""A line of the board, and how a part's lines are printed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from burstline.domain.results import Burst
from burstline.domain.spans import Span
from burstline_indexer.core.times import DAY_MS, from_ms

OURS = "burstline"
_VERDICTS = {True: "met", False: "MISSED", None: ""}
_MOST_SHOWN = 4


@dataclass(frozen=True)
class Row:
    name: str
    value: float | str | None = None  # With none, the row is a note.
    target: str = ""
    met: bool | None = None
    rivals: Mapping[str, float] = field(default_factory=dict)
    details: Sequence[str] = ()  # Never of held-out data, or it would get tuned on.


def figure(
    name: str,
    by_method: Mapping[str, float],
    *,
    least: float | None = None,
    most: float | None = None,
    details: Sequence[str] = (),
) -> Row:
    """A number for burstline and for each rival, with at most one bound."""
    value = by_method[OURS]
    rivals = {method: each for method, each in by_method.items() if method != OURS}
    target, met = "", None
    if least is not None:
        target, met = f">= {_text(least)}", bool(value >= least)
    elif most is not None:
        target, met = f"<= {_text(most)}", bool(value <= most)
    return Row(name, value, target, met, rivals, details)


def check(name: str, holds: object, measured: str, details: Sequence[str] = ()) -> Row:
    """A case, whose name says what must hold."""
    return Row(name, measured, met=bool(holds), details=details)


def span_text(span: Span | None) -> str:
    if span is None:
        return "none"
    form = "%Y-%m-%d" if span.length_ms >= 3 * DAY_MS else "%Y-%m-%d %H:%M"
    first, last = (from_ms(ms).strftime(form) for ms in (span.start_ms, span.end_ms - 1))
    return f"{first}..{last.removeprefix(first[:10] + ' ')}"


def bursts_text(bursts: Sequence[Burst]) -> str:
    shown = ", ".join(span_text(burst.span) for burst in bursts[:_MOST_SHOWN])
    more = len(bursts) - _MOST_SHOWN
    return f"{shown} and {more} more" if more > 0 else shown or "no burst"


def table(title: str, rows: Sequence[Row], with_details: bool) -> str:
    rivals = list(dict.fromkeys(method for row in rows for method in row.rivals))
    head = ["", title, OURS, "target" * any(row.target for row in rows), *rivals]

    def cells(row: Row) -> list[str]:
        others = (_text(row.rivals.get(method, "")) for method in rivals)
        return [_VERDICTS[row.met], row.name, _text(row.value), row.target, *others]

    grid = [head, *(cells(row) for row in rows if row.value is not None)]
    widths = [max(len("MISSED"), *map(len, column)) for column in zip(*grid, strict=True)]

    def line(texts: Sequence[str]) -> str:
        return "  ".join(map(str.ljust, texts, widths)).rstrip()

    lines = [line(head)]
    for row in rows:
        lines.append(line(["", row.name] if row.value is None else cells(row)))
        lines += [line(["", f"    | {detail}"]) for detail in row.details if with_details]
    return "\n".join(lines)


def _text(value: float | str | None) -> str:
    return f"{value:.3f}" if isinstance(value, float) else str(value)
