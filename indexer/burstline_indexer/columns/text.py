"""Finds the columns that hold each row's title and text."""

import re
from collections.abc import Collection

from burstline_indexer.columns.full_text import continues, is_cut, is_full_form
from burstline_indexer.columns.sample import Sample, best_ranked
from burstline_indexer.readers.rows import text_of
from burstline_indexer.text import column_names

_Ranks = dict[str, tuple[int, ...]]

# Letters in chunks that are no link, address, code or path.
_WORD = re.compile(r"(?<!\S)[^\w\s]*([^\W\d]+(?:['’-][^\W\d]+)*)[^\w\s]*(?!\S)")
_WIDE_LETTER = re.compile("[\u3040-\u9fff\uac00-\ud7a3]")
PROSE_LETTERS = 40  # Less than this, beside a title, is a label or a name.
_ATTACHMENT_WORDS = column_names.names(
    "media embed embeds oembed card preview webpage link attachment attachments music chat"
)
_CLEAR_LEAD = 2  # A column with this many times the letters of any other is the text.


def choose_title(sample: Sample, among: Collection[str]) -> str | None:
    bodies = [column for column in among if column_names.is_body_name(column)]
    has_text = any(
        column_names.body_tier(column) is not None and _is_common(sample, column)
        for column in among
    )
    ranks: _Ranks = {}
    for column in among:
        name = column_names.unwrapped(column)
        key, words = column_names.key_of(name), column_names.words_of(name)
        if key in column_names.TITLE or column.casefold().startswith("headline."):
            ranks[column] = (0, name.count("."), key != "title", key != "main")
        elif words and words[-1] in column_names.TITLE and words[0] not in ("source", "job", "sub"):
            ranks[column] = (1, name.count("."), False, False)
        elif key == "subject" and bodies:
            ranks[column] = (2, name.count("."), False, False)
        elif key == column_names.EVENT_NAME and not has_text:  # As in an audit log.
            ranks[column] = (3, name.count("."), False, False)
    return next(iter(best_ranked(_without_foreign(sample, ranks, bodies))), None)


def choose_body(sample: Sample, among: Collection[str], title: str | None) -> list[str]:
    if title and not column_names.is_of_related(title):
        among = [column for column in among if not _is_detail(sample, column, title)]
    letters = {column: mean_letters(sample, column) for column in among}
    most = max(letters.values(), default=0)
    own = (count for column, count in letters.items() if not column_names.is_of_related(column))
    least = max(own, default=most) / 20
    ranks = {}
    for column in among:
        tier, name = column_names.body_tier(column), column_names.unwrapped(column)
        is_plain = column_names.key_of(name) in ("body", "text", "message") and "." not in name
        # "content" may hold a kind and "article" a number, so they must also look like text.
        if tier is not None and (is_plain or letters[column] > least):
            ranks[column] = (
                len(sample.columns[column]) < len(sample.rows) / 10,
                column_names.is_of_related(column),
                tier,
                name.count("."),
                column_names.is_markup_name(name),
                not column_names.is_body_name(name),
                sample.is_in_list(column),
            )
    choices = best_ranked(ranks)
    if not choices:
        if most == 0 and not title:
            raise sample.lacks("no column of text", "text_fields")
        if title and most < PROSE_LETTERS:
            # A text that few rows have, such as the message of an error, may still be named.
            rare = (each for each in among if column_names.body_tier(each) in (0, 1))
            return [each for each in rare if letters[each] and is_beside(each, title)][:1]
        choices = [column for column in among if letters[column] * _CLEAR_LEAD > most]
    # Rows from two sources, each with its own name for the text.
    if all(sum(column in fields for column in choices) <= 1 for fields in sample.rows):
        return list({column.casefold(): column for column in choices}.values())
    choices = [column for column in choices if not is_full_form(column)] or choices
    # The same text twice, as in `message` and `message.keyword`, is not ambiguous; nor is a text
    # beside its start.
    longest = max(choices, key=letters.__getitem__)
    if all(is_within(sample, other, longest) for other in choices):
        return [longest]
    commonest = max(choices, key=lambda column: len(sample.columns[column]))
    if all(is_within(sample, commonest, other, where_both=True) for other in choices):
        return [commonest]  # The others will stand in for it.
    raise sample.undecided("text", choices, "text_fields")


def summary_beside(sample: Sample, among: Collection[str], body: str) -> list[str]:
    """A news service may give only the start of each body, and a summary that says more."""
    values = sample.columns[body]
    if sum(is_cut(text_of(value)) for value in values) <= len(values) / 2:
        return []
    return [
        column
        for column in among
        if column != body
        and column_names.key_of(column) in column_names.SUMMARY
        and is_beside(column, body)
    ][:1]


def wordy_columns(sample: Sample, letters: float = PROSE_LETTERS) -> list[str]:
    return [column for column in sample.columns if mean_letters(sample, column) >= letters]


def is_beside(column: str, body: str) -> bool:
    """Whether a column is in the object that holds the body, or in one around it."""
    return column_names.parent_of(body).startswith(column_names.parent_of(column))


def _without_foreign(sample: Sample, titles: _Ranks, bodies: list[str]) -> _Ranks:
    """The title of an envelope, an attachment or a link does not head a message."""
    main = min(bodies, key=lambda body: (not _is_common(sample, body), body.count(".")), default="")
    has_own_text = bool(main) or (
        any(map(_is_attached, titles)) and any("." not in name for name in wordy_columns(sample))
    )

    def is_foreign(title: str) -> bool:
        if title.startswith(column_names.OWN_PARENTS) or is_beside(title, main):
            return False
        is_occasional = not _is_common(sample, title) or sample.is_in_list(title)
        return (
            title.startswith("parent.")
            or (has_own_text and _is_attached(title))
            or (bool(main) and (is_occasional or column_names.is_of_related(title)))
        )

    return {title: rank for title, rank in titles.items() if not is_foreign(title)}


def _is_detail(sample: Sample, column: str, title: str) -> bool:
    """Whether a column describes a record's author, labels or references, and not the record."""
    return column_names.is_of_related(column) or (
        column_names.key_of(column) in column_names.SUMMARY
        and not is_beside(column, title)
        and (sample.is_in_list(column) or _is_attached(column))
    )


def _is_attached(column: str) -> bool:
    return not _ATTACHMENT_WORDS.isdisjoint(column_names.path_words(column_names.parent_of(column)))


def _is_common(sample: Sample, column: str) -> bool:
    return len(sample.columns[column]) >= len(sample.rows) / 2


def is_within(sample: Sample, cut: str, whole: str, *, where_both: bool = False) -> bool:
    """Whether in each row one column has the text of another, or its start."""
    return all(
        fields[cut] == fields.get(whole)
        or continues(text_of(fields[cut]), text_of(fields.get(whole)))
        for fields in sample.rows
        if cut in fields and (whole in fields or not where_both)
    )


def mean_letters(sample: Sample, column: str) -> float:
    """Letters of words per row."""
    values = sample.columns[column]
    texts = [
        text_of(value)[:2000] if isinstance(value, (str, list)) else ""
        for value in values[:: 1 + len(values) // 100]
    ]
    return sum(map(letters_in, texts)) / len(texts) * len(values) / len(sample.rows)


def letters_in(text: str) -> int:
    """Of its words. A Chinese, Japanese or Korean character says as much as two."""
    return max(sum(map(len, _WORD.findall(text))), 2 * len(_WIDE_LETTER.findall(text)))
