"""The grammar of the search syntax, and the errors that point into a query."""

from functools import cache
from typing import Any

from lark import Lark, ParseTree, Token, UnexpectedInput

from burstline.query.writing import QUOTES
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.text import shortened

_MOST_TOKENS = 2000

# The lexer tries only the terminals that may come next. So a small "and" is a word where no
# operator can stand, a small "not" is one between words, and a value may hold a colon.
# What looks like a tag or a ticker, as in Texaco <TX>, is no comparison.
_GRAMMAR = r"""
    either: both (_OR both)*
    both: run (_AND run)*
    run: (item | small_not) item*
    small_not: _SMALL_NOT item -> excluded
    ?item: atom | (_NOT | _MINUS) item -> excluded | _PLUS atom -> required
    ?atom: WORD | URL | PHRASE | _OPEN either _CLOSE | test
    test: FIELD (VALUE | PHRASE | BETWEEN | _OPEN either _CLOSE)

    _OR.5: /OR(?![^\s(QUOTES])|\|\||or(?=\s*[(QUOTES]|\s+[^\s)])/
    _AND.5: /AND(?![^\s(QUOTES])|&&|and(?=\s*[(QUOTES]|\s+[^\s)])/
    _NOT.5: /NOT(?![^\s(QUOTES])/
    _SMALL_NOT.5: /not(?=\s*[(QUOTES]|\s+[^\s)])/
    _MINUS.5: /(?<![^\s(])[-−–](?=[\w(@#$QUOTES])/
    _PLUS.5: /(?<![^\s(])\+(?=[\w(@#$QUOTES])/
    URL.4: /(?:[A-Za-z][\w+.-]{0,30}:\/\/|www\.|mailto:)(?:[^\s()]|\([^\s()]*\))+/
    FIELD.3: /(?:(?:[^\W\d]|@)(?:\\.|[\w.@-]){0,300}(?<![.-])|[QUOTES][^QUOTES]{1,300}[QUOTES])/ \
        /(?!\s*<[^\s<>]+>|\s+<[^\W\d])/ \
        /(?:\s*(?::\s*)?[<>]=?|\s*!=|\s*==|\s+=(?=\s)|:(?![:\\])|\s+:(?=\s))/
    PHRASE.2: /[QUOTES](?:\\.|[^\\QUOTES])*[QUOTES]/
    BETWEEN.2: /[\[{]\s*\S+\s+TO\s+\S+?\s*[\]}]/
    VALUE: /(?!(?<=\s)(?:AND|OR|NOT|and|or|not)\b|[<>=\[{])(?:\\.|[^\s()QUOTES])+/
    WORD: /(?!(?:AND|OR|NOT)(?![^\s()QUOTES])|&&|\|\|)/ \
        /(?:\\.|[^\s()QUOTES]|(?<=\w)"(?=\w)|(?<=\d)"|(?<=\w)\(\))+/
    _OPEN: "("
    _CLOSE: ")"
    %ignore /\s+/
""".replace("QUOTES", QUOTES)


class BrokenQueryError(UsageError):
    def __init__(self, text: str, at: int, cause: str, hint: str = "") -> None:
        rest, before = shortened(text[at:], 30), text.rstrip()[-30:]
        place = f"character {at + 1}, {rest!r}" if rest else f"its end, after {before!r}"
        super().__init__(
            f"The query cannot be read at {place}: {cause}.",
            hint=hint or "Mend it, or give `syntax=plain` to search for every word as it stands.",
        )


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="either", parser="lalr", propagate_positions=True)


def parse_tree(text: str) -> ParseTree:
    parser: Any = _parser().parse_interactive(text)
    open_at: list[int] = []
    last: Token | None = None
    try:
        for number, token in enumerate(parser.lexer_thread.lex(parser.parser_state)):
            if number == _MOST_TOKENS:
                raise BrokenQueryError(text, token.start_pos, "it is too long", "Shorten it.")
            parser.feed_token(token)
            if token.type == "_OPEN":
                open_at.append(token.start_pos)
            elif token.type == "_CLOSE":
                open_at.pop()
            last = token
        tree: ParseTree = parser.feed_eof(last)
    except UnexpectedInput:
        raise _explained(text, last, open_at) from None
    return tree


def _explained(text: str, last: Token | None, open_at: list[int]) -> BrokenQueryError:
    """The error for whatever follows the last token that could be read."""
    rest = text[last.end_pos if last else 0 :].lstrip()
    at = len(text) - len(rest)
    if rest and rest[0] in QUOTES:
        return BrokenQueryError(text, at, "this quote is never closed")
    if rest.startswith(")") and not open_at:
        return BrokenQueryError(text, at, "this parenthesis was never opened")
    if last and last.type == "FIELD":
        return BrokenQueryError(text, at, f"{last.value!r} needs a value")
    if not rest and open_at:
        return BrokenQueryError(text, open_at[-1], "this parenthesis is never closed")
    return BrokenQueryError(text, at, "a word, a phrase or a test of a field is missing")
