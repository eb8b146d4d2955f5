"""Finds the columns whose cells join several values, such as keywords, and splits them."""

import functools
import re
from collections.abc import Iterable, Mapping

from burstline_indexer.columns.sample import Sample
from burstline_indexer.core.values import split_values
from burstline_indexer.readers.rows import FlatRow
from burstline_indexer.text import column_names

_LISTED = (
    "keyword keywords tag tags hashtags label labels topics subjects categories category themes "
    "terms descriptors mesh author authors creators inventors editors affiliations institutions "
    "countries organizations persons genres schlagworte schlagworter stichworter autoren auteurs "
    "autores motscles palabrasclave palavraschave キーワード 著者 关键词 作者"
)
_LIST_WORDS = frozenset(_LISTED.split())
_TEXT_WORDS = (column_names.TITLE | column_names.BODY | column_names.LESSER_BODY) - {"subject"}
_TEXT_WORDS |= {"agent", "useragent", "ua", "note", "notes", "bio", "error", "reason", "sql"}
# Web of Science's authors, keywords, categories and research areas, beside its tag for the id.
_WEB_OF_SCIENCE = frozenset({"AU", "AF", "DE", "ID", "WC", "SC"})
_SEPARATORS = {";": re.compile("[;；]"), "|": re.compile(r"\|")}
_NO_LABEL = re.compile(r"[=<>{}]|[!?]$|\w/\d")
_MOST_WORDS = 6  # In a value that is a label and no clause.
_LABEL_SHARE, _MOVING_SHARE = 0.9, 0.3
_CELLS_JUDGED = 300


def joined_columns(sample: Sample, among: Iterable[str]) -> dict[str, str]:
    """Each column that joins values in the sample, with its separator."""
    is_web_of_science = {"UT", "PY"} <= sample.columns.keys()
    found = {}
    for column in among:
        if is_web_of_science and column in _WEB_OF_SCIENCE:
            found[column] = ";"
        elif separator := _separator_in(column, sample.columns[column]):
            found[column] = separator
    return found


def with_lists(fields: FlatRow, joined: Mapping[str, str]) -> FlatRow:
    """Split cells in place. A column that is named like a list needs no proof in the sample."""
    for column, cell in fields.items():
        if isinstance(cell, str) and (column in joined or ";" in cell):
            separator = joined.get(column) or (";" if _is_list_name(column) else None)
            if separator and _SEPARATORS[separator].search(cell):
                fields[column] = list(dict.fromkeys(split_values(cell, separator))) or cell
    return fields


@functools.lru_cache(maxsize=4096)
def _is_list_name(column: str) -> bool:
    """The names "Author Keywords" and "Author full names" are, and "author_bio" is not."""
    words = column_names.words_of(column)
    if "authors" in words or "author" in words:
        words = [word for word in words if word not in ("s", "full", "name", "names", "id", "ids")]
    return not _LIST_WORDS.isdisjoint([*words[-1:], "".join(words)]) or words[:1] == ["keywords"]


def _separator_in(column: str, values: list[object]) -> str | None:
    cells = [value for value in values if isinstance(value, str)]
    whole = "".join(cells)
    for separator, mark in _SEPARATORS.items():
        if not mark.search(whole):
            continue
        if _is_list_name(column) and separator == ";":
            return separator
        if not _TEXT_WORDS.isdisjoint(column_names.words_of(column)[-1:]):
            return None
        rows = [
            split_values(cell, separator) for cell in list(dict.fromkeys(cells))[:_CELLS_JUDGED]
        ]
        if _are_labels(rows) and _change_places(rows):
            return separator
    return None


def _are_labels(rows: list[list[str]]) -> bool:
    values = [value for row in rows for value in row]
    labels = sum(len(each.split()) <= _MOST_WORDS and not _NO_LABEL.search(each) for each in values)
    return labels >= _LABEL_SHARE * len(values)


def _change_places(rows: list[list[str]]) -> bool:
    """A label stands first in one cell and later in another. "Timed out; retrying" has an order."""
    firsts = {row[0] for row in rows if row}
    several = [row for row in rows if len(row) > 1]
    moved = sum(not firsts.isdisjoint(row[1:]) for row in several)
    return bool(several) and moved >= _MOVING_SHARE * len(several)
