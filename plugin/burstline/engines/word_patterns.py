"""Regular expressions that find a word in a value that is not split into words.

They keep to what Lucene and tantivy read alike, and match whole values, as both do.
"""

import re

UNSPACED_SCRIPT = re.compile("[\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7a3\uf900-\ufaff]")

_SEPARATOR = "[^0-9A-Za-z_\u00c0-\u1fff]"


def holding(word: str) -> str:
    """Values that hold the word, in any letter case."""
    literal = "".join(map(_either_case, word.strip(".,;:!?\"'()[]") or word))
    if UNSPACED_SCRIPT.search(word):
        return f".*{literal}.*"
    return f"(.*{_SEPARATOR})?{literal}({_SEPARATOR}.*)?"


def exactly(text: str) -> str:
    return "".join(each if each.isalnum() else _any_of(each) for each in text)


def _either_case(character: str) -> str:
    cases = {each for each in (character, character.lower(), character.upper()) if len(each) == 1}
    return _any_of("".join(sorted(cases)))


def _any_of(characters: str) -> str:
    return "[" + re.sub(r"[\\\[\]^&~-]", r"\\\g<0>", characters) + "]"
