"""Texts that an export cuts short, and gives whole in another column."""

import functools
import re

from burstline_indexer.core.values import as_list
from burstline_indexer.readers.rows import FlatRow, text_of
from burstline_indexer.text import column_names

_FULL_WORDS = column_names.names("full fulltext extended untruncated")
# A `note_text` may as well be a note on the text, so its content must bear its name out.
_LONGER_WORDS = _FULL_WORDS | column_names.names("note long complete")
_REPOST_WORDS = column_names.names("retweeted retweet referenced")
_TEXT_WORDS = column_names.names("text fulltext body content message tweet")
_REPOST = re.compile(r"RT @\w{1,50}: ")
_PROBE_CHARS = 20


@functools.lru_cache(maxsize=4096)
def is_full_form(column: str) -> bool:
    """By name: `full_text`, `note_tweet.text`, or the text of the post that a row repeats."""
    words, own = column_names.path_words(column), set(column_names.words_of(column))
    if not own & _TEXT_WORDS or own - _TEXT_WORDS - _LONGER_WORDS - _REPOST_WORDS:
        return False
    related = words & (column_names.RELATED_WORDS | {"entities", "entity"})
    return bool(words & (_LONGER_WORDS | _REPOST_WORDS)) and related <= _REPOST_WORDS


def is_plainly_full(column: str) -> bool:
    words = column_names.path_words(column)
    return is_full_form(column) and bool(words & _FULL_WORDS) and not words & _REPOST_WORDS


def is_cut(text: str) -> bool:
    return _before_ellipsis(text) != text


def continues(cut: str, whole: str) -> bool:
    """Whether one text is the start of another. Their links and first mentions may differ."""
    kept = _before_ellipsis(cut)
    if len(kept) < _PROBE_CHARS:
        return bool(kept) and whole.startswith(kept)
    starts = 0, min(len(kept) // 2, len(kept) - _PROBE_CHARS)
    return len(whole) >= len(kept) and any(kept[at : at + _PROBE_CHARS] in whole for at in starts)


def fullest(text: str, fields: FlatRow, columns: list[str]) -> str:
    """The longest form of a text among a row's columns; the text itself if none of them is one."""
    marker = found[0] if (found := _REPOST.match(text)) else ""
    cut, forms = text.removeprefix(marker), []
    for column in columns:
        held = fields[column]
        if not _REPOST_WORDS.isdisjoint(column_names.path_words(column)):
            posts = map(str, as_list(held)) if marker else ()
            forms += [marker + post for post in posts if continues(cut, post)]
        elif continues(text, whole := text_of(held)):
            forms.append(whole)
        elif is_plainly_full(column) and " " in whole and whole not in text:
            forms.append(f"{text}\n\n{whole}")  # As a log's short message and its stack trace.
    return max(forms, key=lambda form: len(_before_ellipsis(form)), default=text)


def _before_ellipsis(text: str) -> str:
    """What follows the cut is a link to the whole, or a count such as "[+120 chars]"."""
    start, ellipsis, rest = text.rpartition("…")
    return start if ellipsis and len(rest.split(maxsplit=2)) <= 2 else text.removesuffix("...")
