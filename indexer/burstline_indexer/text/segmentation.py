"""Whole words in scripts without spaces, by ICU's dictionaries. What is indexed never uses this."""

import re
from collections.abc import Iterator
from itertools import dropwhile, groupby, pairwise

from icu4py.breakers import WordBreaker

from burstline_indexer.text.scripts import HAN, HANGUL, HIRAGANA, KATAKANA, SOUTHEAST_ASIAN
from burstline_indexer.text.stopwords import word_list

_STRETCH = re.compile(f"([{KATAKANA}]+)|([{HANGUL}]+)|([{SOUTHEAST_ASIAN}]+)|([{HAN}{HIRAGANA}]+)")
_KANA = re.compile(f"[{HIRAGANA}{KATAKANA}]")
_ALL_HAN = re.compile(f"[{HAN}]+")
# A noun with kana in it, such as 取り組み. Other endings are those of a verb.
_MIXED_NOUN = re.compile(f".*[{HAN}].*[{HAN}].*(?<=[{HAN}いきしちみりぎじびえけせねめれげべ])")
_JAPANESE_PARTICLES = "のはがをにでともやへかだな"
_KOREAN_PARTICLE = re.compile("(?<=..)(?:에서|으로|[은는이가을를의에])$")


def words_of_run(run: str, language: str, *, after_number: bool) -> list[str]:
    """The words of a run of such characters, with "" in the place of grammar between them."""
    is_japanese = language == "japanese" or bool(_KANA.search(run))
    words: list[str] = []
    for katakana, hangul, southeast_asian, han in _STRETCH.findall(run):
        if katakana:
            words.append(katakana)  # A dictionary would cut a foreign name into syllables.
        elif hangul:
            words.append(_KOREAN_PARTICLE.sub("", hangul))
        elif southeast_asian:
            # Unicode's normal form splits one vowel of Thai and of Lao. The dictionary does not.
            whole = southeast_asian.replace("\u0e4d\u0e32", "\u0e33").replace(
                "\u0ecd\u0eb2", "\u0eb3"
            )
            words += WordBreaker(whole, "th")
        else:
            pieces = list(WordBreaker(han, "ja"))  # One dictionary serves both languages.
            if after_number and not words:
                pieces = ["", *dropwhile(lambda piece: len(piece) == 1, pieces)]  # As in 12月号.
            words += _japanese(pieces) if is_japanese else _chinese(pieces)
    return [word if len(word) > 1 else "" for word in words]


def _japanese(pieces: list[str]) -> Iterator[str]:
    compound: list[str] = []
    for piece in (*pieces, ""):
        if _ALL_HAN.fullmatch(piece):
            compound.append(piece)
            continue
        if compound and len(compound[-1]) == 1 and piece[:1] not in _JAPANESE_PARTICLES:
            compound.pop()  # The stem of a verb, whose ending follows.
        yield from _with_affixes(compound)
        compound = []
        if piece:
            yield piece if _MIXED_NOUN.fullmatch(piece) else ""


def _with_affixes(compound: list[str]) -> list[str]:
    """A lone character may be a prefix (新機能) or a suffix (被災地), so it joins both sides."""
    words: list[str] = []
    for before, piece in pairwise(["", *compound]):
        if words and 1 in (len(before), len(piece)):
            words[-1] += piece
        else:
            words.append(piece)
    return words


def _chinese(pieces: list[str]) -> Iterator[str]:
    """Many lone characters are words here. A row of them is one that the dictionary lacks."""
    grammar = word_list("particles")
    for are_lone, group in groupby(pieces, key=lambda it: len(it) == 1 and it not in grammar):
        row = list(group)
        yield from ["".join(row)] if are_lone else row
