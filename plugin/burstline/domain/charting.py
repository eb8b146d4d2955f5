"""The options of curves, comparisons, figures and lists. None of them changes a burst."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from burstline.domain.options import When, check_utf8, checked_when
from burstline.domain.times import parse_interval
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.options import REQUIRED, must_be, option
from burstline_indexer.core.text import counted

MOST_TOPICS = 8  # As many lines as a reader can tell apart.
MOST_LISTED = 10_000  # Of a period's documents, on all pages.
PX_PER_INCH = 96

_UNIT_PX = {"px": 1, "in": PX_PER_INCH, "cm": PX_PER_INCH / 2.54, "mm": PX_PER_INCH / 25.4}
_SIZE = re.compile(r"(\d+(?:\.\d+)?)(px|in|cm|mm)?(?:[x×](\d+(?:\.\d+)?)(px|in|cm|mm)?)?")
_NARROWEST_PX, _LOWEST_PX, _LARGEST_PX = 280, 100, 4000


class TimeRange(NamedTuple):
    """Both ends are included, and None is an open one."""

    start: When = None
    end: When = None


def parse_range(given: object) -> TimeRange:
    """From FROM..TO, or from a pair."""
    ends = given.split("..") if isinstance(given, str) else given
    if not isinstance(ends, list | tuple) or len(ends) != 2 or not any(ends):
        raise must_be("two times with two dots between them", "2025-03-01..2025-03-14")
    tidy = (end.strip() if isinstance(end, str) else end for end in ends)
    return TimeRange(*(checked_when(end) if end else None for end in tidy))


@dataclass(frozen=True, kw_only=True)
class CurveOptions:
    """How hits are shown over time."""

    interval: int | None = option(  # In milliseconds, as `parse_interval` gives it.
        None,
        "The width of the chart's buckets, such as 15m, 1h, 2w, 3M, day, week, month, quarter "
        "or year. Default: up to 400 buckets.",
        "WIDTH",
        parse=parse_interval,
    )
    share: bool = option(False, "Show hits as a share of all documents.")
    zoom: TimeRange | None = option(
        None,
        "Draw only this part of the span, in up to 200 finer buckets. One end may be left out.",
        "FROM..TO",
        parse=parse_range,
    )


@dataclass(frozen=True, kw_only=True)
class PageOptions:
    """Which of a query's hits to list."""

    during: TimeRange | None = option(
        None, "A burst's start and end. Default: the whole span.", "FROM..TO", parse=parse_range
    )
    min_relevance: float = option(
        0.0,
        "Give a burst's min_relevance to list only the hits that it counts.",
        allows=(lambda least: 0 <= least <= 1, "from 0 to 1"),
    )
    page: int = option(1, "Which page to list.", "N", allows=(lambda page: page >= 1, "from 1 up"))
    per_page: int = option(
        20,
        "How many documents a page has.",
        "N",
        allows=(lambda size: 1 <= size <= 200, "from 1 to 200"),
    )

    def __post_init__(self) -> None:
        if (self.page - 1) * self.per_page >= MOST_LISTED:
            raise UsageError(
                f"Only the best {MOST_LISTED:,} documents can be paged through.",
                hint="Give a lower `page`, and a shorter period with `during`.",
            )


@dataclass(frozen=True, kw_only=True)
class CompareOptions:
    queries: tuple[str, ...] = option(
        REQUIRED, f"From 2 to {MOST_TOPICS} queries, one for each topic.", positional=True
    )
    labels: tuple[str, ...] = option(
        (), "A topic's name, in the order of the queries. Repeatable.", "NAME", "label"
    )
    overlay: bool = option(False, "Draw the topics as lines on one scale. Default: a panel each.")

    def __post_init__(self) -> None:
        check_utf8("A query or a label", [self.queries, self.labels])
        count = len(self.queries)
        if not 2 <= count <= MOST_TOPICS:
            raise UsageError(
                f"A comparison takes from 2 to {MOST_TOPICS} queries, not {count}.",
                hint="Put each topic's words in one pair of quotes. For one topic, use `detect`.",
            )
        if len(self.labels) > count:
            raise UsageError(
                f"There are {counted(len(self.labels), 'label')} for {count} queries.",
                hint="Give `labels` at most once for each query, in the same order.",
            )
        for kind, texts in {"query": self.queries, "name": self.names}.items():
            text, uses = Counter(" ".join(text.split()) for text in texts).most_common(1)[0]
            if uses > 1:
                raise UsageError(f"Two topics have the {kind} {text!r}.", hint="Give each its own.")

    @property
    def names(self) -> list[str]:
        """Each topic's label or, where that is missing or empty, its query."""
        labels = self.labels + ("",) * (len(self.queries) - len(self.labels))
        return [
            label.strip() or query.strip() or "All documents"
            for label, query in zip(labels, self.queries, strict=True)
        ]


class Size(NamedTuple):
    width_px: float
    height_px: float | None = None  # Default: what the content needs.
    unit: str = "px"  # As it was given.

    def length_text(self, length_px: float) -> str:
        decimals = 1 if self.unit in ("in", "cm") else 0
        return f"{length_px / _UNIT_PX[self.unit]:.{decimals}f}{self.unit}"


def parse_size(given: object) -> Size:
    """From a width, or a width and a height: 1200x700, 180x110mm, 3.5in."""
    found = _SIZE.fullmatch("".join(str(given).lower().split()))
    if not found:
        raise must_be("a width, or a width and a height", "1200x700, 180x110mm, 8.5cm or 7x4in")
    width, width_unit, height, height_unit = found.groups()
    unit = height_unit or width_unit or "px"
    width_px = float(width) * _UNIT_PX[width_unit or unit]
    size = Size(width_px, float(height) * _UNIT_PX[unit] if height else None, unit)
    sides = {"width": (size.width_px, _NARROWEST_PX), "height": (size.height_px, _LOWEST_PX)}
    for side, (length_px, least_px) in sides.items():
        if length_px is not None and not least_px <= length_px <= _LARGEST_PX:
            least, most = size.length_text(least_px), size.length_text(_LARGEST_PX)
            raise UsageError(
                f"The {side} cannot be {size.length_text(length_px)}.",
                hint=f"Give one from {least} to {most}. The units are px, mm, cm and in.",
            )
    return size


@dataclass(frozen=True, kw_only=True)
class FigureOptions:
    title: str | None = option(
        None, "The heading of the figure or page. Default: the answer.", "TEXT"
    )
    source: str | None = option(None, "A line under the figure that credits the data.", "TEXT")
    size: Size | None = option(
        None,
        "The figure's size: 1200x700, 180x110mm, 7x4in, or only a width such as 8.5cm.",
        "SIZE",
        parse=parse_size,
    )

    @property
    def source_line(self) -> str:
        """It opens with "Source:", unless it has such a word of its own."""
        text = (self.source or "").strip()
        return text if not text or re.match(r"\w+ ?[:：](?!//)", text) else f"Source: {text}"


USUAL_CURVE, USUAL_FIGURE = CurveOptions(), FigureOptions()
