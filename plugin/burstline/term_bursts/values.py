"""The values of a field as terms, such as a paper's keywords or a log line's host."""

import ast
import html
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from burstline.detection.stream import Stream
from burstline.discovery.term_table import tabulated
from burstline.domain.spans import Span
from burstline.engines.base import SliceTerms, check_count, label_set
from burstline.model.hits import Histogram
from burstline.term_bursts.counts import Spelling, TermCounts, Timeline, Uses, UseTable
from burstline.term_bursts.occurrences import Occurrences, frequent_entries
from burstline.term_bursts.settings import TermSettings
from burstline_indexer.core.progress import progress
from burstline_indexer.core.values import split_values

_LONGEST_LIST_CHARS = 10_000
# Python's parser would print a warning for some other texts, and for an escape that it lacks.
_STRING = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+["]"""
_ITEM = rf"\s*+(?:{_STRING}|-?[\d.]++(?:e[-+]?\d++)?|None|True|False)\s*+"
_LIST = re.compile(rf"""\[(?=['"]){_ITEM}(?:,{_ITEM})*+,?\s*\]\s*""")
_ESCAPE = re.compile(r"""(\\[\\'"bfnrtxuU])|\\""")


def values_in(cell: str) -> dict[str, str]:
    """From the key of each value in a cell to its spelling."""
    parts = [cell]
    if len(cell) <= _LONGEST_LIST_CHARS and _LIST.fullmatch(cell):  # A list, saved as text.
        with suppress(ValueError, SyntaxError):
            literal = _ESCAPE.sub(lambda found: found[1] or r"\\", cell)
            parts = sorted(label_set(ast.literal_eval(literal)))
    found = (" ".join(it.split()) for part in parts for it in split_values(html.unescape(part)))
    return {value_key(value): value for value in found if any(map(str.isalnum, value))}


def value_key(value: str) -> str:
    """The same for values that differ only in case or spacing."""
    return "".join(unicodedata.normalize("NFKC", value).casefold().split())


def count_values(stream: Stream, field: str, settings: TermSettings) -> TermCounts | None:
    """None if no document has the field."""
    labels, volume = stream.snapshot.labels, stream.volume
    filled = labels.histogram(field, None, stream.span, volume.width_ms)
    if not len(filled.counts):
        return None
    # Keywords that old papers lack are missing data. An error code that most lines lack is not.
    is_usual = filled.counts.sum() >= settings.usual_field * stream.size
    timeline = Timeline(filled if is_usual else volume, stream.span)
    if (counted := labels.count_cells(field, timeline.slices)) is not None:
        return CountedValues(stream, field, timeline, counted, settings)
    return ReadValues(stream, field, timeline.volume, settings)


class _Spellings:
    """Which cells hold each value, and how it is mostly spelt."""

    def __init__(self) -> None:
        self.cells: defaultdict[str, set[str]] = defaultdict(set)
        self._values: dict[str, dict[str, str]] = {}
        self._documents: defaultdict[str, int] = defaultdict(int)

    def add(self, cell: str, documents: int) -> Iterable[str]:
        self._documents[cell] += documents
        if cell not in self._values:
            self._values[cell] = values_in(cell)
            for key in self._values[cell]:
                self.cells[key].add(cell)
        return self._values[cell]

    def of(self, key: str) -> Spelling:
        uses: Counter[str] = Counter()
        for cell in self.cells[key]:
            uses[self._values[cell][key]] += self._documents[cell]
        return Spelling(min(uses, key=lambda value: (-uses[value], value)))


class CountedValues:
    """The engine counts whole cells, and each value gets the sum of the cells that hold it."""

    def __init__(
        self,
        stream: Stream,
        field: str,
        timeline: Timeline,
        counted: Iterable[SliceTerms],
        settings: TermSettings,
    ) -> None:
        self._stream, self._field, self._spellings = stream, field, _Spellings()
        self._keys, before, sizes = tabulated(
            map(self._by_value, counted), len(timeline.slices), settings.fewest_documents, bool
        )
        self.table = UseTable.of_engine(timeline, before, sizes)

    def over_time(self, row: int, strongest: Span) -> Uses:
        stream, cells = self._stream, sorted(self._spellings.cells[self._keys[row]])
        found = stream.snapshot.labels.histogram(
            self._field, cells, stream.span, stream.volume.width_ms
        )
        return self.table.timeline.uses(found)

    def spelling(self, row: int, span: Span) -> Spelling:
        return self._spellings.of(self._keys[row])

    def _by_value(self, cells: SliceTerms) -> SliceTerms:
        counts: dict[str, int] = {}
        for cell, documents in cells.counts.items():
            for key in self._spellings.add(cell, documents):
                counts[key] = min(counts.get(key, 0) + documents, cells.documents)
        return SliceTerms(cells.documents, counts)


class ReadValues:
    def __init__(
        self, stream: Stream, field: str, volume: Histogram, settings: TermSettings
    ) -> None:
        self._spellings = _Spellings()
        numbers: dict[str, int] = {}
        pairs: list[tuple[int, int]] = []
        times_ms: list[int] = []
        count, documents = stream.snapshot.labels.documents(field, stream.span)
        with progress("Reading values", count) as advance:
            for time_ms, cells, _ in documents:
                keys = (key for cell in cells for key in self._spellings.add(cell, 1))
                pairs += ((numbers.setdefault(key, len(numbers)), len(times_ms)) for key in keys)
                times_ms.append(time_ms)
                advance(1)
        check_count(count, len(times_ms))
        terms, owners = np.array(pairs, np.int64).reshape(-1, 2).T
        # In the order of their keys, so that ties rank alike on every engine.
        keys_in_order = sorted(numbers)
        places = np.argsort([numbers[key] for key in keys_in_order])
        frequent, entries = frequent_entries(
            places[terms], owners, np.ones(count, np.int64), settings.fewest_documents
        )
        self._keys = [keys_in_order[number] for number in frequent.tolist()]
        timeline = Timeline(volume, stream.span)
        self._counts = Occurrences(timeline, np.array(times_ms, np.int64), entries)
        self.table = self._counts.table

    def over_time(self, row: int, strongest: Span) -> Uses:
        return self._counts.over_time(row)

    def spelling(self, row: int, span: Span) -> Spelling:
        return self._spellings.of(self._keys[row])
