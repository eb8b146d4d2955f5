"""Where in a text each of its stems stands, so that a match can be shown."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from burstline_indexer.text import analyzer as rules
from burstline_indexer.text.analyzer import Analyzer

_BLOCK_TAG = re.compile(r"</?(?:p|br|div|li|h\d|t[rdh]|blockquote|figcaption|pre|section)\b")
_COMBINING_MARK = "\u0300"


class LocatedStem(NamedTuple):
    stem: str
    start: int
    end: int


def without_markup(text: str) -> str:
    """The text as a reader sees it. A tag that ends a paragraph leaves an empty line."""

    def gap(markup: re.Match[str]) -> str:
        if _BLOCK_TAG.match(markup[0]):
            return "\n\n"
        # The analyzer ends a word at any markup, so two words must not be joined here.
        sides = text[markup.start() - 1 : markup.start()] + text[markup.end() : markup.end() + 1]
        return " " if re.fullmatch(r"[\w>][\w<]", sides) else ""

    return rules.ENTITY.sub(lambda entity: html.unescape(entity[0]), rules.MARKUP.sub(gap, text))


def located_stems(text: str, analyzer: Analyzer) -> Iterator[LocatedStem]:
    """The stems of a text with no markup, in order."""
    # Folding would move the offsets, so only what decides a word's ends is replaced, one for one.
    evened = rules.APOSTROPHE.sub("'", rules.IGNORED.sub(_COMBINING_MARK, text))
    for token in re.finditer(rules.TOKEN, evened):
        start, end = token.span()
        stems = analyzer.stems(text[start:end])
        if re.fullmatch(r"(?:[A-Za-z]\.){2,}", text[start : end + 1]):  # The last dot of U.S.
            end += 1
        is_paired = token[1] and len(stems) == 2 * (end - start) - 1
        for number, stem in enumerate(stems):
            if is_paired:  # Characters, with each pair in between.
                yield LocatedStem(stem, start + number // 2, start + (number + 3) // 2)
            else:
                yield LocatedStem(stem, start, end)
