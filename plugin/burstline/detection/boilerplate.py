"""Boilerplate: the words that documents hold only in addresses, or in text that they all repeat."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import chain
from typing import NamedTuple

from burstline_indexer.text.analyzer import Analyzer

_ADDRESS = re.compile(
    r"(?:://|(?<![\w.])www\.|@\w)[!-~]*"
    r"|\.(?:com|org|net|gov|edu)\b[!-~]*|\.[a-z]{2,3}/[!-~]*"
)
_ADDRESS_HEAD = re.compile(r"[\w.+-]{0,80}$", re.ASCII)
# What sets a part of a text apart: a line break, brackets, a label's colon or a menu's bar.
_BLOCK_END = re.compile(r"[\n\r|()\[\]•■»【】（）：｜]|:(?!\S)|\s[-–—/>·]+\s|(?=©)")
_SENTENCE_END = re.compile(r"[。！？]|[.!?](?!\S)")
_DIGITS = re.compile(r"\d+")
_FEWEST_REPEATS = 3  # Two articles on one subject may well share a sentence.
_PASSAGE_WORDS = 8  # So many words in a row seldom recur by chance.
_FEWEST_FOR_PASSAGES = 5


class SegmentedText(NamedTuple):
    """A document, cut where boilerplate could begin or end."""

    segments: Counter[str]  # Sentences or less, in lower case, without addresses and digits.
    set_apart: frozenset[str]  # Those that stand outside the running text.
    addresses: list[str]
    credit: str  # The last segment, if it is set apart.


class KeyedText(NamedTuple):
    keys: list[str]  # Of its words, in order, the title's first.
    in_title: frozenset[str]


def segmented(title: str, body: str) -> SegmentedText:
    addresses: list[str] = []
    segments: Counter[str] = Counter()
    set_apart, last = set(), ""
    for text in (title, body):
        blocks = _BLOCK_END.split("\n".join(_around_addresses(text.lower(), addresses)))
        # The longest block is the running text. A line's first words say what happened.
        running = max(blocks, key=len)
        is_line = "\n" not in text and (text is title or not title)
        for block in blocks:
            is_message = is_line and block is blocks[0] and len(block.split()) > 1
            for sentence in _SENTENCE_END.split(block):
                segment = " ".join(_DIGITS.sub("", sentence).split())
                if segment and "#" not in segment:  # A hashtag names the subject.
                    segments[last := segment] += 1
                    if block is not running and not is_message:
                        set_apart.add(segment)
    return SegmentedText(segments, frozenset(set_apart), addresses, last * (last in set_apart))


def _around_addresses(text: str, addresses: list[str]) -> Iterator[str]:
    """The text between URLs, e-mail addresses and handles, which are added to `addresses`."""
    end = 0
    for found in _ADDRESS.finditer(text):
        head = _ADDRESS_HEAD.search(text, max(found.start() - 80, end), found.start())
        start = head.start() if head else found.start()
        yield text[end:start]
        addresses.append(text[start : found.end()])
        end = found.end()
    yield text[end:]


def routine_segments(texts: Iterable[SegmentedText]) -> set[str]:
    """The segments that several of these documents have."""
    return _repeated(text.segments for text in texts)


def _repeated(groups: Iterable[Iterable[str]]) -> set[str]:
    repeats = Counter(chain.from_iterable(groups))
    return {segment for segment, count in repeats.items() if count >= _FEWEST_REPEATS}


def _opening(credit: str) -> str:
    """What stays the same in a line such as "Reporting by ...", whose names differ."""
    return " ".join(credit.split()[:2])


class Boilerplate:
    """`key in Boilerplate(...)` tells whether a word says nothing about these documents.

    They must hold no copies of each other. A short sentence that they repeat may be their news, so
    it is boilerplate only if it is set apart, or is `routine` at other times.
    """

    def __init__(
        self,
        texts: Sequence[tuple[KeyedText, SegmentedText]],
        routine: Set[str],
        analyzer: Analyzer,
    ) -> None:
        self._texts = [text for text, _ in texts]
        self._fixed: list[Counter[str]] = []  # For each text, the words of its boilerplate.
        apart = _repeated(parts.set_apart for _, parts in texts)
        credits = _repeated([_opening(parts.credit)] for _, parts in texts)
        for text, parts in texts:
            own = [parts.credit] * (_opening(parts.credit) in credits)
            shared = [
                it for it in parts.segments.elements() if it in apart or it in routine or it in own
            ]
            words = analyzer.words(" ".join(shared + parts.addresses))
            # With next to nothing beside it, as in a log line, what is repeated is the message.
            has_own_text = len(text.keys) - len(words) >= min(len(words), _PASSAGE_WORDS)
            self._fixed.append(Counter(key for key, _ in words if has_own_text))

    def __contains__(self, key: str) -> bool:
        uses = [text.keys.count(key) for text in self._texts]
        only_there = sum(
            0 < used <= fixed[key] for used, fixed in zip(uses, self._fixed, strict=True)
        )
        return 3 * only_there > 2 * sum(map(bool, uses)) or self._is_in_shared_passage(key)

    def _is_in_shared_passage(self, key: str) -> bool:
        """Whether most documents carry it in a footer that no punctuation sets apart."""
        if len(self._texts) < _FEWEST_FOR_PASSAGES:
            return False
        length = _PASSAGE_WORDS
        passages: Counter[tuple[str, ...]] = Counter()
        for keys, in_title in self._texts:
            if key in keys and key not in in_title:
                places = keys.index(key), len(keys) - 1 - keys[::-1].index(key)
                starts = {place - back for place in places for back in range(length)}
                starts -= set(range(-length, length))  # The opening is no footer.
                runs = {tuple(keys[start : start + length]) for start in starts}
                passages.update(run for run in runs if len(run) == length)
        return 2 * max(passages.values(), default=0) > len(self._texts)
