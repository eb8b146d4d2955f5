"""Regular expressions that find a word in a value that is not split into words.

They keep to what Lucene and tantivy read alike, and match whole values, as both do.
"""

import re
from collections.abc import Sequence

from burstline.query.tree import Phrase, Prefix, Word

UNSPACED_SCRIPT = re.compile("[\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7a3\uf900-\ufaff]")

_SEPARATOR = "[^0-9A-Za-z_\u00c0-\u1fff]"


def is_phrase(term: Word | Phrase | Prefix) -> bool:
    """Whether its parts must stand together, where an analyzer splits it."""
    has_parts = isinstance(term, Prefix) and not term.text.isalnum()
    return isinstance(term, Phrase) or has_parts or bool(UNSPACED_SCRIPT.search(term.text))


def holding(text: str, *, as_prefix: bool = False) -> str:
    """Values that hold the word or phrase, in any letter case."""
    words = (word.strip(".,;:!?\"'()[]") or word for word in text.split())
    literal = f"{_SEPARATOR}+".join("".join(map(_either_case, word)) for word in words)
    if UNSPACED_SCRIPT.search(text):
        return f".*{literal}.*"
    return f"(.*{_SEPARATOR})?{literal}" + (".*" if as_prefix else f"({_SEPARATOR}.*)?")


def holding_pieces(pieces: Sequence[str]) -> str:
    """Values that hold the pieces of a wildcard from one edge of a word to another."""
    literal = ".*".join("".join(map(_either_case, piece)) for piece in pieces)
    return f"(.*{_SEPARATOR})?{literal}({_SEPARATOR}.*)?"


def exactly(text: str) -> str:
    return "".join(each if each.isalnum() else _any_of(each) for each in text)


def _either_case(character: str) -> str:
    cases = {each for each in (character, character.lower(), character.upper()) if len(each) == 1}
    return _any_of("".join(sorted(cases)))


def _any_of(characters: str) -> str:
    return "[" + re.sub(r"[\\\[\]^&~-]", r"\\\g<0>", characters) + "]"
