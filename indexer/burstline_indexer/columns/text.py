"""Finds the columns that hold each row's title and text."""

import re
from collections.abc import Collection

from burstline_indexer.columns.full_text import is_full_form
from burstline_indexer.columns.sample import Sample, best_ranked
from burstline_indexer.readers.rows import text_of
from burstline_indexer.text import column_names

# Letters in chunks that are no link, address, code or path.
_WORD = re.compile(r"(?<!\S)[^\w\s]*([^\W\d]+(?:['’-][^\W\d]+)*)[^\w\s]*(?!\S)")
_WIDE_LETTER = re.compile("[\u3040-\u9fff\uac00-\ud7a3]")
_PROSE_LETTERS = 40  # Less than this, beside a title, is a label or a name.
_CLEAR_LEAD = 2  # A column with this many times the letters of any other is the text.


def choose_title(sample: Sample, among: Collection[str]) -> str | None:
    bodies = [column for column in among if column_names.is_body_name(column)]
    ranks = {}
    for column in among:
        name = column_names.unwrapped(column)
        key, words = column_names.key_of(name), column_names.words_of(name)
        if _heads_something_else(sample, column, bodies):
            continue
        if key in column_names.TITLE or column.casefold().startswith("headline."):
            ranks[column] = (0, name.count("."), key != "title", key != "main")
        elif words and words[-1] in column_names.TITLE and words[0] not in ("source", "job", "sub"):
            ranks[column] = (1, name.count("."), False, False)
        elif key == "subject" and bodies:
            ranks[column] = (2, name.count("."), False, False)
        elif key == "eventname" and not bodies:  # An audit log may have no other text.
            ranks[column] = (3, name.count("."), False, False)
    return next(iter(best_ranked(ranks)), None)


def choose_body(sample: Sample, among: Collection[str], title: str | None) -> list[str]:
    if title and not column_names.is_of_related(title):
        among = [column for column in among if not _is_detail(sample, column, title)]
    letters = {column: _mean_letters(sample, column) for column in among}
    most = max(letters.values(), default=0)
    own = (count for column, count in letters.items() if not column_names.is_of_related(column))
    least = max(own, default=most) / 20
    ranks = {}
    for column in among:
        tier, name = column_names.body_tier(column), column_names.unwrapped(column)
        is_plain = column_names.key_of(name) in ("body", "text", "message") and "." not in name
        # "content" may hold a kind and "article" a number, so they must also look like text.
        if tier is not None and (is_plain or letters[column] > least):
            is_sparse = len(sample.columns[column]) < len(sample.rows) / 10
            is_formatted = column_names.key_of(name) == "textdisplay"
            is_related = column_names.is_of_related(column)
            ranks[column] = (is_sparse, is_related, tier, name.count("."), is_formatted)
    choices = best_ranked(ranks)
    if not choices:
        if most == 0 and not title:
            raise sample.lacks("no column of text", "text_fields")
        if title and most < _PROSE_LETTERS:
            return []
        choices = [column for column in among if letters[column] * _CLEAR_LEAD > most]
    # Rows from two sources, each with its own name for the text.
    if all(sum(column in fields for column in choices) <= 1 for fields in sample.rows):
        return list({column.casefold(): column for column in choices}.values())
    choices = [column for column in choices if not is_full_form(column)] or choices
    # The same text twice, as in `message` and `message.keyword`, is not ambiguous.
    if not all(_is_same(sample, choices[0], other) for other in choices[1:]):
        raise sample.undecided("text", choices, "text_fields")
    return choices[:1]


def choose_stand_ins(sample: Sample, among: Collection[str], body: Collection[str]) -> list[str]:
    """The columns that hold the text in some rows: its full form, or that of rows with none."""
    beside_body = {
        name for fields in sample.rows if not fields.keys().isdisjoint(body) for name in fields
    }
    return [
        column
        for column in among
        if body
        and column not in body
        and column_names.body_tier(column) in (0, 1)
        and (
            is_full_form(column)
            or not (column in beside_body or column_names.is_of_related(column))
        )
        and _mean_letters(sample, column) > 0
    ]


def has_prose(sample: Sample) -> bool:
    return any(_mean_letters(sample, column) >= _PROSE_LETTERS for column in sample.columns)


def is_beside(column: str, body: str) -> bool:
    """Whether a column is in the object that holds the body, or in one around it."""
    return column_names.parent_of(body).startswith(column_names.parent_of(column))


def _heads_something_else(sample: Sample, title: str, bodies: list[str]) -> bool:
    """The title of an envelope, an attachment or a link does not head a message."""
    if title.startswith("parent."):
        return True
    if not bodies:
        return False
    main = min(bodies, key=lambda body: (not _is_common(sample, body), body.count(".")))
    return not is_beside(title, main) and (
        not _is_common(sample, title)
        or column_names.is_of_related(title)
        or isinstance(sample.columns[title][0], list)
    )


def _is_detail(sample: Sample, column: str, title: str) -> bool:
    """Whether a column describes a record's author, labels or references, and not the record."""
    return column_names.is_of_related(column) or (
        column_names.body_tier(column) == 3
        and not is_beside(column, title)
        and isinstance(sample.columns[column][0], list)
    )


def _is_common(sample: Sample, column: str) -> bool:
    return len(sample.columns[column]) >= len(sample.rows) / 2


def _is_same(sample: Sample, one: str, other: str) -> bool:
    return all(fields[other] == fields.get(one) for fields in sample.rows if other in fields)


def _mean_letters(sample: Sample, column: str) -> float:
    """Letters of words per row. A Chinese, Japanese or Korean character says as much as two."""
    values = sample.columns[column]
    texts = [
        text_of(value)[:2000] if isinstance(value, (str, list)) else ""
        for value in values[:: 1 + len(values) // 100]
    ]
    total = sum(
        max(sum(map(len, _WORD.findall(text))), 2 * len(_WIDE_LETTER.findall(text)))
        for text in texts
    )
    return total / len(texts) * len(values) / len(sample.rows)
