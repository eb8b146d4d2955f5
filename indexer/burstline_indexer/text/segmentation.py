"""Whole words in scripts without spaces, by ICU's dictionaries. What is indexed never uses this."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from icu4py.breakers import WordBreaker
from icu4py.locale import Locale

from burstline_indexer.text.scripts import HAN, HANGUL, HIRAGANA, KATAKANA, SOUTHEAST_ASIAN
from burstline_indexer.text.stopwords import word_list

_ANY_LANGUAGE = Locale("")  # ICU chooses a dictionary by the script.
_STRETCH = re.compile(f"([{KATAKANA}]+)|([{HANGUL}]+)|([{SOUTHEAST_ASIAN}]+)|([{HAN}{HIRAGANA}]+)")
_KANA = re.compile(f"[{HIRAGANA}{KATAKANA}]")
_KOREAN_PARTICLE = re.compile("(?<=..)(?:에서|으로|[은는이가을를의에])$")
# Unicode's normal form splits one vowel of Thai and one of Lao. The dictionaries do not.
_SPLIT_VOWELS = {"\u0e4d\u0e32": "\u0e33", "\u0ecd\u0eb2": "\u0eb3"}

# These read the dictionary's pieces, with a space on each side of every one.
_UNIT = re.compile(r"^(?: \S)+(?= )")  # After a number, as in 12月号.
_VERB_STEM = re.compile(f" [{HAN}](?= (?![のはがをにでともやへかだな])[{HIRAGANA}])")
# A lone character may be a prefix (新機能) or a suffix (被災地), so it joins both sides.
_AFFIX_SEAM = re.compile(f"(?<=[{HAN}]) (?=[{HAN}] )|(?<= [{HAN}]) (?=[{HAN}]+ )")
# A noun may have kana in it, as 取り組み has. Other endings are those of a verb.
_NOUN_OR_GRAMMAR = re.compile(
    rf"(\S*[{HAN}]\S*[{HAN}]\S*(?<=[{HAN}いきしちみりぎじびえけせねめれげべ])) "
    rf"|(?:[^{HAN} ]+ )+|\S+ "
)


def words_of_runs(runs: Sequence[tuple[str, bool]], language: str) -> Iterator[list[str]]:
    """The words of each run of such characters, with "" in the place of grammar between them.

    A run comes with whether it follows a number.
    """
    stretches = [_STRETCH.findall(run) for run, _ in runs]
    # Making a breaker takes longer than cutting a few words, so one cuts them all.
    lines = "\n".join([han for own in stretches for _, _, _, han in own if len(han) > 1])
    cut = iter(f" {' '.join(WordBreaker(lines, _ANY_LANGUAGE))} ".split("\n") if lines else ())
    for (run, after_number), own in zip(runs, stretches, strict=True):
        is_japanese = language == "japanese" or bool(_KANA.search(run))
        words: list[str] = []
        for katakana, hangul, southeast_asian, han in own:
            if len(han) > 1:
                pieces = _UNIT.sub("", next(cut)) if after_number and not words else next(cut)
                words += _japanese(pieces) if is_japanese else _chinese(pieces)
            elif southeast_asian:
                for split, whole in _SPLIT_VOWELS.items():
                    southeast_asian = southeast_asian.replace(split, whole)
                words += WordBreaker(southeast_asian, _ANY_LANGUAGE)
            elif hangul:
                words.append(_KOREAN_PARTICLE.sub("", hangul))
            else:
                words.append(katakana)  # A dictionary would cut a foreign name into syllables.
        yield [word if len(word) > 1 else "" for word in words]


def _japanese(pieces: str) -> list[str]:
    return _NOUN_OR_GRAMMAR.findall(_AFFIX_SEAM.sub("", _VERB_STEM.sub("", pieces)))


def _chinese(pieces: str) -> Iterator[str]:
    """Many lone characters are words here. A row of them is one that the dictionary lacks."""
    grammar = word_list("particles")
    for are_lone, group in groupby(pieces.split(), lambda it: len(it) == 1 and it not in grammar):
        row = list(group)
        yield from ["".join(row)] if are_lone else row
