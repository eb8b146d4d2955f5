"""Texts that an export cuts short, and gives whole in another column."""

import functools
import re

from burstline_indexer.readers.rows import FlatRow, text_of
from burstline_indexer.text import column_names

_FULL_WORDS = column_names.names("full fulltext extended note long complete untruncated")
_REPOST_WORDS = frozenset(("retweeted", "retweet", "referenced"))
_REPOST = re.compile(r"RT @\w{1,50}: ")
_OPENING_CHARS = 20


@functools.lru_cache(maxsize=4096)
def is_full_form(column: str) -> bool:
    """By name: `full_text`, `note_tweet.text`, or the text of the post that a row repeats."""
    words = column_names.path_words(column)
    is_text = column_names.body_tier(column) in (0, 1) and "entities" not in words
    if not _REPOST_WORDS.isdisjoint(words):
        return is_text and words.isdisjoint(("quoted", "user", "author"))
    return is_text and not _FULL_WORDS.isdisjoint(words) and not column_names.is_of_related(column)


def fullest(cut: str, fields: FlatRow, columns: list[str]) -> str:
    """The longest form of a text among a row's columns; the text itself if none of them is one."""
    marker = found[0] if (found := _REPOST.match(cut)) else ""
    # What follows the ellipsis is a link to the whole.
    kept = cut.removeprefix(marker).rsplit("…", 1)[0].removesuffix("...")
    opening = kept[:_OPENING_CHARS]
    forms = []
    for column in filter(is_full_form, columns):
        is_repost = not _REPOST_WORDS.isdisjoint(column_names.path_words(column))
        held = fields[column]
        for text in held if is_repost and isinstance(held, list) else [text_of(held)]:
            if not isinstance(text, str) or len(text) <= len(kept):
                continue
            if is_repost:
                forms += [marker + text] if marker and opening in text else []
            elif opening in text or " " in text:  # And so no link or file name.
                forms.append(text)
    return max(forms, key=len, default=cut)
