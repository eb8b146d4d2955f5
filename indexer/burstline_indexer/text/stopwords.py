"""Common words that are indexed, but never reported as keywords."""

import tomllib
from functools import cache
from importlib.resources import files

_CONTRACTIONS = ("n't", "'m", "'re", "'ve", "'ll", "'d")


@cache
def word_list(name: str) -> frozenset[str]:
    """One table of stopwords.toml."""
    lists = tomllib.loads((files(__package__) / "stopwords.toml").read_text(encoding="utf-8"))
    return frozenset(" ".join(lists[name].values()).split())


def is_common(word: str) -> bool:
    """Whether a lower-case, unstemmed word is too common or too short to be a keyword."""
    return word in word_list("common") or len(word) < 2 or word.endswith(_CONTRACTIONS)


def has_digit(word: str) -> bool:
    return any(map(str.isdigit, word))
