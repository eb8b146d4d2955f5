"""Text to sentences, whether it is prose, a hard-wrapped wire story or a log."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

import sentencex

from burstline_indexer.core.text import printable
from burstline_indexer.text.languages import code_of

_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*\n")
_SENTENCE_END = re.compile(r"""[.!?]["'”’)]?(?:\s|$)|[。！？]""")
# A bullet, or the time or level that opens a log line.
_OWN_LINE = re.compile(
    r"\s*(?:[-*•・] |\[?(?:\d{4}[-/]\d\d[-/]\d\d|(?:\w{3} +\d+ )?\d\d:\d\d:\d\d"
    r"|(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\b))"
)
_WRAP_COLUMNS = range(30, 121)
# Where the segmenter ends a sentence too early. A NUL stands for its cut.
_FALSE_END = re.compile(
    r"[!-~]\0[!-~]"  # org.apache.Foo
    r"|\b(?:[A-Za-z]\.){2,} \0(?!\W?(?:The|He|She|It|They|We|But)\b)"  # 10 a.m. Monday
    r"|[」』）]\0[とっ]"  # 「はい？」と聞いた
)
_SEAM_CHARS = 12
# Text with no line ends is taken in parts, which bounds the work on any one sentence.
_PART = re.compile(r".{1,5000}(?:$|[.!?] |。)|.{1,5000} |.{1,5000}", re.DOTALL)


def passages(text: str) -> Iterator[str]:
    """The paragraphs with their wrapped lines joined, and the lines that stand alone."""
    for paragraph in _PARAGRAPH_BREAK.split(text):
        for passage in _unwrapped(paragraph):
            yield from _PART.findall(" ".join(passage.split()))


def sentences(passage: str, language: str) -> list[str]:
    """Each is one line that a terminal can show."""
    found: list[str] = []
    for piece in sentencex.segment(code_of(language), printable(passage)):
        if found and _FALSE_END.search(f"{found[-1][-_SEAM_CHARS:]}\0{piece[:_SEAM_CHARS]}"):
            found[-1] += piece
        else:
            found.append(piece)
    return [sentence.strip() for sentence in found]


def _unwrapped(paragraph: str) -> list[str]:
    lines = paragraph.strip("\r\n").splitlines()
    if len(lines) < 2 or not _SENTENCE_END.search(paragraph):
        return lines
    width = _columns(max(lines, key=len)[: _WRAP_COLUMNS.stop])
    if width not in _WRAP_COLUMNS:
        return lines
    joined = [[lines[0]]]
    for number, (last, line) in enumerate(pairwise(lines)):
        # A wire story's first line is short where its dateline was cut off.
        ends_early = number > 0 and _columns(last) < width / 2 and not line[:1].islower()
        if ends_early or _indent(line) > _indent(last) or _OWN_LINE.match(line):
            joined.append([])
        joined[-1].append(line)
    return [" ".join(each) for each in joined]


def _columns(line: str) -> int:
    wide = 0 if line.isascii() else sum(unicodedata.east_asian_width(c) in "WF" for c in line)
    return len(line) + wide


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
