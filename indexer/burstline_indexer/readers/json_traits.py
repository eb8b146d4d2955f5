"""What the objects at one place in a JSON file look like: whether they have a time and a text."""

import re
from dataclasses import dataclass
from functools import cached_property

from burstline_indexer.readers.grid import is_date_cell
from burstline_indexer.readers.json_outline import Branch
from burstline_indexer.text import column_names

KeyPath = tuple[str, ...]

# Beside the records, these hold no records at any depth,
SIDE_SECTIONS = column_names.names(
    "includes included meta metadata aggregations facets state errors warnings contacts"
)
# and these are lists of something else, though each item may hold records.
_SIDE_LISTS = column_names.names(
    "users members participants authors accounts profiles channels sessions media places"
)
_STATUS = re.compile(r"(?:ok|(?:request |query )?success\w*|done)\W?", re.IGNORECASE)
_PROSE_WORDS = 5
_TIME_WORDS = column_names.TIME_WORDS | column_names.YEAR


@dataclass(frozen=True)
class Place:
    path: KeyPath
    branch: Branch
    time_field: str | None = None  # What the user named, whatever it looks like.
    has_time_inside: bool = False  # In a list that only nests some of its fields.

    @property
    def name(self) -> str:
        return ".".join(self.path) or "."

    @cached_property
    def times(self) -> frozenset[str]:
        examples = self.branch.examples
        return frozenset(
            name
            for name in examples
            if any(_is_time(name, value) for value in examples[name])
            or name.casefold() == (self.time_field or "").casefold()
        )

    @cached_property
    def is_dated(self) -> bool:
        return self.has_time_inside or self._mostly_has(self.times)

    @cached_property
    def has_own_time(self) -> bool:
        """A time other than that of a download."""
        words = column_names.BOOKKEEPING_WORDS
        own = (name for name in self.times if words.isdisjoint(column_names.path_words(name)))
        return self._mostly_has(frozenset(own))

    @cached_property
    def bodies(self) -> frozenset[str]:
        """The fields that are named as a body, unless they only say "OK"."""
        return frozenset(
            name
            for name, texts in self._texts.items()
            if column_names.is_body_name(name) and not all(map(_STATUS.fullmatch, texts))
        )

    @cached_property
    def named_texts(self) -> frozenset[str]:
        """Also titles, summaries and the like."""
        return self.bodies.union(
            name
            for name in self._texts
            if column_names.is_title_name(name) or column_names.body_tier(name)
        )

    @cached_property
    def has_text(self) -> bool:
        texts = (text for each in self._texts.values() for text in each)
        return bool(self.named_texts) or any(len(text.split()) >= _PROSE_WORDS for text in texts)

    @property
    def is_whole_file(self) -> bool:
        return not self.path and self.branch.objects == 1 and not self.branch.is_list

    @property
    def is_side_table(self) -> bool:
        keys = [column_names.key_of(key) for key in self.path]
        return not SIDE_SECTIONS.isdisjoint(keys) or not _SIDE_LISTS.isdisjoint(keys[-1:])

    def has_column(self, column: str) -> bool:
        wanted = column.strip().casefold().removeprefix("_source.")
        names = (name.casefold().removeprefix("_source.") for name in self.branch.examples)
        return wanted in names

    @cached_property
    def _texts(self) -> dict[str, list[str]]:
        return {
            name: texts
            for name, values in self.branch.examples.items()
            if (texts := [value for value in values if isinstance(value, str)])
        }

    def _mostly_has(self, names: frozenset[str]) -> bool:
        return bool(names) and 4 * sum(self.branch.counts[name] for name in names) >= (
            self.branch.sampled
        )


def _is_time(name: str, value: object) -> bool:
    """Under a name such as `date`, any spelling will do, since `date_format` may explain it."""
    words = column_names.words_of(column_names.unwrapped(name))
    if _TIME_WORDS.isdisjoint(words) and not name.lower().endswith(("date", "timestamp")):
        return is_date_cell(value)
    if isinstance(value, str):
        return sum(map(str.isdecimal, value)) >= 4 and len(value) <= 80
    # A duration is smaller than an epoch, though not than a year or a spreadsheet's date.
    is_plain = column_names.key_of(name) in column_names.TIME | column_names.YEAR or "date" in name
    return isinstance(value, (int, float)) and abs(value) >= (1000 if is_plain else 1e7)
