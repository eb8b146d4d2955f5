"""Splits a title or body as a server's standard analyzer does, so that both find the same."""

from functools import cache

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer


def _any(*classes: str) -> str:
    """A character of these word-break classes, with any marks that belong to it."""
    own = "".join(rf"\p{{wb={name}}}" for name in classes)
    return rf"(?:[{own}]{_MARKS})"


# The word boundaries of Unicode's UAX #29.
_MARKS = r"[\p{wb=Extend}\p{wb=Format}\p{wb=ZWJ}]*"
_LETTER, _DIGIT, _JOINER = _any("ALetter", "Hebrew_Letter"), _any("Numeric"), _any("ExtendNumLet")
_LETTERS = f"{_LETTER}(?:{_any('MidLetter', 'MidNumLet', 'Single_Quote')}{_LETTER})*"
_DIGITS = f"{_DIGIT}(?:{_any('MidNum', 'MidNumLet', 'Single_Quote')}{_DIGIT})*"
_CORE = f"(?:(?:{_LETTERS}|{_DIGITS})+|{_any('Katakana')}+)"
# tantivy follows every branch at every character, so this is half the work of its writer.
_WORD = (
    f"{_JOINER}*{_CORE}(?:{_JOINER}+{_CORE}?)*"
    rf"|[\p{{Han}}\p{{Hiragana}}\p{{Extended_Pictographic}}]{_MARKS}"
    r"|[\p{Thai}\p{Lao}\p{Myanmar}\p{Khmer}&&[\p{L}\p{M}]]+"
)


@cache
def written_words() -> TextAnalyzer:
    return TextAnalyzerBuilder(Tokenizer.regex(_WORD)).filter(Filter.lowercase()).build()
