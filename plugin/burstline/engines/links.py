"""Finds an article's own address among its fields."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from burstline.domain.secrets import SECRET_PARAMETER
from burstline_indexer.text.column_names import words_of

_LINK_WORDS = frozenset(("url", "link", "permalink", "href", "uri", "weburl", "lien", "enlace"))
# Such a field holds the address of something else.
_OTHER_WORDS = frozenset((
    "image", "images", "img", "photo", "picture", "thumbnail", "thumb", "avatar", "icon", "logo",
    "media", "multimedia", "video", "profile", "user", "author", "entities", "urls", "links",
    "referrer", "referer", "request", "webhook", "callback", "redirect", "license", "licence",
))  # fmt: skip
_MOST_UNNAMED = 20
_ADDRESS = re.compile(r"https?://[^\s/@\x00-\x1f]+(?:[/?#][^\s\x00-\x1f]{0,2000})?", re.IGNORECASE)
_SECRET = re.compile(f"[?&#;]{SECRET_PARAMETER}=", re.IGNORECASE)


@lru_cache(maxsize=64)
def link_fields(fields: tuple[str, ...], *, of_any_name: bool) -> list[str]:
    """The fields that may hold it, the likeliest first."""
    named: list[str] = []
    others: list[str] = []
    for field in sorted(fields, key=lambda field: (field.count("."), len(field), field)):
        if _OTHER_WORDS.isdisjoint(words_of(field.replace(".", " "))):
            (others if _LINK_WORDS.isdisjoint(words_of(field)) else named).append(field)
    return named + (others[:_MOST_UNNAMED] if of_any_name else [])


def link_in(fields: Sequence[str], values_of: Callable[[str], Iterable[object]]) -> str | None:
    """Results are stored and passed on, so an address that holds a password or token is no link."""
    texts = (value.strip() for it in fields for value in values_of(it) if isinstance(value, str))
    return next((it for it in texts if _ADDRESS.fullmatch(it) and not _SECRET.search(it)), None)
