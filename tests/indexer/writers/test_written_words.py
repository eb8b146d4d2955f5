"""The words of a title or body, against the same rules as one regular expression."""

import sys

from hypothesis import given, settings
from hypothesis import strategies as st
from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

from burstline_indexer.storage.embedded_words import WordSplitter, written_words


def any_of(*classes):
    own = "".join(rf"\p{{wb={name}}}" for name in classes)
    return rf"(?:[{own}]{MARKS})"


MARKS = r"[\p{wb=Extend}\p{wb=Format}\p{wb=ZWJ}]*"
LETTER, DIGIT, JOINER = (
    any_of("ALetter", "Hebrew_Letter"),
    any_of("Numeric"),
    any_of("ExtendNumLet"),
)
LETTERS = f"{LETTER}(?:{any_of('MidLetter', 'MidNumLet', 'Single_Quote')}{LETTER})*"
DIGITS = f"{DIGIT}(?:{any_of('MidNum', 'MidNumLet', 'Single_Quote')}{DIGIT})*"
CORE = f"(?:(?:{LETTERS}|{DIGITS})+|{any_of('Katakana')}+)"
WORD = (
    f"{JOINER}*{CORE}(?:{JOINER}+{CORE}?)*"
    rf"|[\p{{Han}}\p{{Hiragana}}\p{{Extended_Pictographic}}]{MARKS}"
    r"|[\p{Thai}\p{Lao}\p{Myanmar}\p{Khmer}&&[\p{L}\p{M}]]+"
)
BY_PATTERN = TextAnalyzerBuilder(Tokenizer.regex(WORD)).filter(Filter.lowercase()).build()
OF_EVERY_KIND = "aZÉΣא1٣.'’:,;_\u202f \n\x00-アー東の々😀ℹ\u0301\u200d\xadกัำ"


def test_words_are_split_and_lowered():
    words = written_words().analyze("O’Brien's U.S. co-op: 3,000.5 __ a_b, 東京タワー")
    assert words == ["o’brien's", "u.s", "co", "op", "3,000.5", "a_b", "東", "京", "タワー"]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.text(OF_EVERY_KIND, max_size=30), max_size=8))
def test_each_text_of_a_batch_has_the_words_of_the_pattern(texts):
    words = written_words()
    indexed = list(map(words.tokenizer.analyze, words.spaced(texts)))
    assert indexed == list(map(BY_PATTERN.analyze, texts))


def test_every_character_is_of_its_kind():
    characters = filter(str.isprintable, map(chr, range(sys.maxunicode)))
    text = "".join(f"a{it}{it}a{it}1{it}1 " for it in characters)
    assert WordSplitter().analyze(text) == BY_PATTERN.analyze(text)


def test_half_a_character_parts_two_words():
    assert written_words().analyze("dam\ud83dflood") == ["dam", "flood"]
