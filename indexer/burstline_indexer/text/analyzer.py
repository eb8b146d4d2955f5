"""Text to stems, for articles and queries alike. A change to them needs a new format version."""

import functools
import html
import re
import threading
import unicodedata
from collections.abc import Callable, Iterator
from itertools import chain, starmap
from operator import itemgetter
from typing import TypeVar

import Stemmer

from burstline_indexer.text.languages import language_named, stop_list_of
from burstline_indexer.text.scripts import HAN, HIRAGANA, KATAKANA, UNSPACED

_T = TypeVar("_T")

_MAX_STEM_CHARS = 100  # The servers' whitespace tokenizer would split a word past 255.
_MAX_REMEMBERED = 200_000
_PARAGRAPHS_REMEMBERED, _LONGEST_PARAGRAPH = 60_000, 500

# Python's \w leaves out combining marks, which are the vowels of Indic scripts.
_LETTER = rf"(?:[^\W_{UNSPACED}]++|[\u0300-\u036f\u0900-\u0963\u0966-\u0df3])"
_SPACED_WORD = (
    rf"[A-Za-z](?:\.[A-Za-z])+(?!{_LETTER})"  # u.s
    rf"|[A-Za-z]{{1,2}}&[A-Za-z]{{1,2}}(?!{_LETTER})"  # at&t
    rf"|[A-Za-z](?:\+\+|#(?!{_LETTER}))"  # c++, c#
    rf"|{_LETTER}+(?:(?:'|(?<=\d)[.,](?=\d)){_LETTER}+)*"  # o'brien, 3.5
)
TOKEN = f"([{UNSPACED}]+)|({_SPACED_WORD})"
# Colour codes, and HTML by its tags' names: "<Texaco Inc>" and "List<String>" are text.
MARKUP = re.compile(
    r"\x1b\[[\d;]*[A-Za-z]|</?(?:[abipsu]|abbr|article|blockquote|body|br|code|div|em|figcaption"
    r"|figure|font|h[1-6r]|html|iframe|img|li|[ou]l|pre|section|small|span|strong|su[bp]|table"
    r"|tbody|t[dhr])(?:\s+[\w-]+=[^<>]*)?\s?/?>"
)
ENTITY = re.compile(r"&#?\w{2,8};")
# Soft hyphens, joiners, variation selectors, and the optional vowels of Hebrew and Arabic.
IGNORED = re.compile(
    "[\xad\u200c-\u200f\u2060\ufeff\ufe00-\ufe0f\U000e0100-\U000e01ef"
    "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f\u0670]"
)
APOSTROPHE = re.compile("[’‘ʼ′´`＇]")
_ACCENT = re.compile("(?<=[a-zα-ω])[\u0300-\u036f]+")
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ё": "е"}
)
_ELISION = "^(?:[cdjlmnst]|qu|jusqu|lorsqu|puisqu|un|[dns]?[aeu]ll|quest)'"
_AFFIXES = {"french": _ELISION, "italian": _ELISION, "catalan": _ELISION, "turkish": "'.*"}
_JOINERS = ("", "-", "‐", "_")

BREAK = ("", "")  # Among `Analyzer.tokens`, what no phrase reaches across.
# Two thirds of the stems of Japanese, none of which is one of its `words`. Both engines read this.
_NO_JAPANESE_WORD = f".*[{HIRAGANA}].*|[{HAN}][{KATAKANA}]?|[{KATAKANA}][{HAN}]?"


class _Memo(dict[str, _T]):
    """A bounded cache whose hits run no Python code, which makes stemming several times faster."""

    def __init__(self, compute: Callable[[str], _T]) -> None:
        self._compute = compute

    def __missing__(self, key: str) -> _T:
        value = self._compute(key)
        if len(self) >= _MAX_REMEMBERED:
            self.clear()
        if len(key) <= 24:
            self[key] = value
        return value


_THRICE = _Memo(lambda character: f"{character} {character} {character}")
_TWICE = _Memo(lambda word: (word, word))  # Shared, so that a paragraph takes little memory.


class Analyzer:
    """Stems one language. Scripts without spaces are searchable whatever the language.

    Such a run is indexed as its characters with each pair in between (東 東京 京 京都 都), so any
    part of it is a term or a phrase. Safe to share between threads.
    """

    def __init__(self, language: str = "english") -> None:
        self.language, algorithm = language_named(language)
        self.stemmer = f"snowball-{algorithm}-{Stemmer.version()}"
        self.stop_list, self._is_stop_word = stop_list_of(algorithm)
        # A pattern of stems that are not worth counting, if there are many.
        self.wordless = _NO_JAPANESE_WORD if self.language == "japanese" else None
        self._algorithm = algorithm
        self._snowball = Stemmer.Stemmer(algorithm, 0)
        self._snowball_lock = threading.Lock()
        self._token = re.compile(TOKEN)
        self._affix = re.compile(_AFFIXES.get(algorithm, "'s$"))
        self._stem_of = _Memo(self._stem)
        self._stems_of = _Memo(self.chunk_stems)
        self._words_of = _Memo(self.chunk_words)
        self._tokens_of = _Memo(self.chunk_tokens)
        self._cut_lately = functools.lru_cache(_PARAGRAPHS_REMEMBERED)(self._cut_anew)

    def stems(self, text: str) -> list[str]:
        """What is indexed for `text`, in order."""
        return self.joined_stems(text).split()

    def joined_stems(self, text: str) -> str:
        """The stems with a space between them, as they are stored."""
        return " ".join(filter(None, map(self._stems_of.__getitem__, chunks_of(text))))

    def query_terms(self, text: str) -> list[tuple[str, ...]]:
        """One tuple per word: a stem, or several that must match as a phrase (covid-19, 東京都)."""
        folded = self._fold(" ".join(chunks_of(text)))
        phrases: list[list[str]] = []
        end = None
        for token in self._token.finditer(folded):
            if end is None or folded[end : token.start()] not in _JOINERS:
                phrases.append([])
            end = token.end()
            phrases[-1] += self._token_stems(*token.groups()).split()
        return [_without_implied_ends(phrase) for phrase in phrases if phrase]

    def words(self, text: str) -> list[tuple[str, str]]:
        """Each word but the stop words, as a key to group by and a form to show."""
        return list(chain.from_iterable(map(self._words_of.__getitem__, chunks_of(text))))

    def tokens(self, text: str) -> list[tuple[str, str]]:
        """The `words`, with each stop word under an empty key and a `BREAK` for punctuation."""
        return list(chain.from_iterable(map(self._tokens_of.__getitem__, chunks_of(text))))

    def chunk_stems(self, chunk: str) -> str:
        """The `joined_stems` of a stretch of text that has no markup."""
        if word := self._plain_word(chunk):
            return self._stem_of[word]
        tokens = self._token.findall(self._fold(chunk))
        return " ".join(filter(None, starmap(self._token_stems, tokens)))

    def _plain_word(self, chunk: str) -> str:
        """Most chunks are one word that needs no folding but of its case. Else this is empty."""
        word = chunk.strip('.,;:!?"()[]“”‘’')
        is_plain = word.isascii() and word.isalnum() and self._algorithm != "turkish"
        return word.lower() if is_plain else ""

    # These two give tuples, which the garbage collector need not walk through again and again.
    def chunk_words(self, chunk: str) -> tuple[tuple[str, str], ...]:
        """The `words` of one of `chunks_of` a text."""
        if not (word := self._plain_word(chunk)):
            return tuple(filter(itemgetter(0), self._cut(chunk)))
        if word != chunk:
            return self._words_of[word]
        return ((stem, word),) if (stem := self._stem(word)) else ()

    def chunk_tokens(self, chunk: str) -> tuple[tuple[str, str], ...]:
        """Its `tokens`."""
        if not (word := self._plain_word(chunk)):
            return self._cut(chunk)
        before = () if chunk[0].isalnum() else (BREAK,)
        after = () if chunk[-1].isalnum() else (BREAK,)
        return *before, (self._stem_of[word], word), *after

    def _cut(self, chunk: str) -> tuple[tuple[str, str], ...]:
        # Without spaces a chunk is a paragraph: slow to cut, and soon asked for again.
        is_kept = not chunk.isascii() and len(chunk) <= _LONGEST_PARAGRAPH
        return self._cut_lately(chunk) if is_kept else self._cut_anew(chunk)

    def _cut_anew(self, chunk: str) -> tuple[tuple[str, str], ...]:
        parts = self._token.split(self._fold(chunk))
        gaps, runs, words = parts[::3], parts[1::3], parts[2::3]
        words_of_runs = self._words_of_runs(gaps, runs, words) if any(runs) else iter(())
        tokens = []
        for gap, word in zip(gaps, words, strict=False):
            if gap not in _JOINERS:
                tokens.append(BREAK)
            if word:
                form = self._affix.sub("", word) if "'" in word else word
                # Case folding leaves no final sigma.
                tokens.append((self._stem_of[word], form[:-1] + "ς" if form[-1:] == "σ" else form))
            else:
                tokens += map(_TWICE.__getitem__, next(words_of_runs))
        return (*tokens, BREAK) if gaps[-1] else tuple(tokens)

    def _words_of_runs(
        self, gaps: list[str], runs: list[str], words: list[str]
    ) -> Iterator[list[str]]:
        from burstline_indexer.text.segmentation import words_of_runs

        after_numbers = (
            (run, (gap or word or "")[-1:].isdigit())
            for run, gap, word in zip(runs, gaps, ["", *words], strict=False)
            if run
        )
        return words_of_runs(list(after_numbers), self.language)

    def _token_stems(self, run: str | None, word: str) -> str:
        if not run:
            return self._stem_of[word]
        # "東 東 東" and "京 京 京" meet in a pair. Less its ends, that gives "東 東京 京".
        return "".join(map(_THRICE.__getitem__, run))[2:-2]

    def _fold(self, text: str) -> str:
        if "&" in text:
            text = ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
        if self._algorithm == "turkish":
            text = unicodedata.normalize("NFC", text).replace("I", "ı")
        if text.isascii():
            return text.lower().replace("`", "'")
        # NFKC would glue "TM" to the word before it.
        text = APOSTROPHE.sub("'", IGNORED.sub("", text)).replace("™", " ")
        return unicodedata.normalize("NFKC", text).casefold().replace("i\u0307", "i")

    def _stem(self, word: str) -> str:
        """The stem of a folded word, or "" for a stop word."""
        if "'" in word:
            word = self._affix.sub("", word).removesuffix("'s")
        if self._is_stop_word(word):
            return ""
        # The other stemmers need their accents to know an ending.
        if self._algorithm == "english":
            word = _without_accents(word)
        word = word[:_MAX_STEM_CHARS]
        if "." in word or "&" in word:
            return word
        with self._snowball_lock:
            return _without_accents(self._snowball.stemWord(word) or word)


def chunks_of(text: str) -> list[str]:
    """What stands between spaces, without markup."""
    return (MARKUP.sub(" ", text) if "<" in text or "\x1b" in text else text).split()


@functools.cache
def shared_analyzer(language: str = "english") -> Analyzer:
    """One per language, so that a service's runs share its cache of stems."""
    return Analyzer(language)


def _without_accents(word: str) -> str:
    if word.isascii():
        return word
    bare = _ACCENT.sub("", unicodedata.normalize("NFD", word))
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


def _without_implied_ends(phrase: list[str]) -> tuple[str, ...]:
    """Drop a first or last character that the pair beside it already holds."""
    is_pair = re.compile(f"[{UNSPACED}]{{2}}").fullmatch
    start = 1 if len(phrase) > 2 and is_pair(phrase[1]) else 0
    end = -1 if len(phrase) > 2 and is_pair(phrase[-2]) else None
    return tuple(phrase[start:end])
