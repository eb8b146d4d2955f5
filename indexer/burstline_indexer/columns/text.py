"""Finds the columns that hold each row's title and text."""

import re
from collections.abc import Collection

from burstline_indexer.columns.sample import Sample, best_ranked
from burstline_indexer.readers.rows import text_of
from burstline_indexer.text import column_names

# Letters in chunks that are no link, address, code or path.
_WORD = re.compile(r"(?<!\S)[^\w\s]*([^\W\d]+(?:['’-][^\W\d]+)*)[^\w\s]*(?!\S)")
_WIDE_LETTER = re.compile("[\u3040-\u9fff\uac00-\ud7a3]")
_PROSE_LETTERS = 40  # Less than this, beside a title, is a label or a name.
_CLEAR_LEAD = 2  # A column with this many times the letters of any other is the text.


def choose_title(sample: Sample, among: Collection[str]) -> str | None:
    has_body = any(column_names.key_of(column) in column_names.BODY for column in among)
    ranks = {}
    for column in among:
        key, words = column_names.key_of(column), column_names.words_of(column)
        if key in column_names.TITLE or column.casefold().startswith("headline."):
            ranks[column] = (0, column.count("."), key != "title", key != "main")
        elif words and words[-1] in column_names.TITLE and words[0] not in ("source", "job", "sub"):
            ranks[column] = (1, column.count("."), False, False)
        elif key == "subject" and has_body:
            ranks[column] = (2, column.count("."), False, False)
    return next(iter(best_ranked(ranks)), None)


def choose_body(sample: Sample, among: Collection[str], has_title: bool) -> list[str]:
    letters = {column: _mean_letters(sample, column) for column in among}
    most = max(letters.values(), default=0)
    ranks = {}
    for column in among:
        tier = _tier(column)
        is_plain = column_names.key_of(column) in ("body", "text", "message") and "." not in column
        # "content" may hold a kind and "article" a number, so they must also look like text.
        if tier is not None and (is_plain or letters[column] > most / 20):
            is_sparse = len(sample.columns[column]) < len(sample.rows) / 10
            ranks[column] = (is_sparse, tier, column.count("."))
    choices = best_ranked(ranks)
    if not choices:
        if most == 0 and not has_title:
            raise sample.lacks("no column of text", "text_fields")
        if has_title and most < _PROSE_LETTERS:
            return []
        choices = [column for column in among if letters[column] * _CLEAR_LEAD > most]
    # Rows from two sources, each with its own name for the text.
    if all(sum(column in fields for column in choices) <= 1 for fields in sample.rows):
        return list({column.casefold(): column for column in choices}.values())
    # The same text twice, as in `message` and `message.keyword`, is not ambiguous.
    if not all(_is_same(sample, choices[0], other) for other in choices[1:]):
        raise sample.undecided("text", choices, "text_fields")
    return choices[:1]


def _tier(column: str) -> int | None:
    """How strongly a name suggests the body: 0 is the strongest, and None not at all."""
    key, words = column_names.key_of(column), column_names.words_of(column)
    if key in column_names.BODY:
        return 0
    if words[-1:] in (["text"], ["body"], ["content"], ["message"]):
        return 1
    if key in ("abstract", "abstractnote"):
        return 2
    return 3 if key.removesuffix("s") in column_names.LESSER_BODY else None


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
