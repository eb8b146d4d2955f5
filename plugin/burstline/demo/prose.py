"""Writes one article from the phrases in phrases.toml."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from random import Random
from typing import Any

_CHOICE = re.compile(r"\{([^{}]*)\}")
_SLOT = re.compile(r"\$([a-z_]+)")


@cache
def phrases() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "phrases.toml").read_text(encoding="utf-8"))


def write_article(subject: dict[str, Any], random: Random) -> tuple[str, str]:
    """The title and body of an article on one of the beats or stories."""
    slots = {name: _pick(words, random) for name, words in phrases()["words"].items()}

    def filled(phrase: str) -> str:
        text = _CHOICE.sub(lambda choice: _pick(choice[1].split("|"), random), phrase)
        text = _SLOT.sub(lambda slot: slots[slot[1]], text)
        return text[0].upper() + text[1:]

    sentences = [
        _pick(subject["leads"], random),
        *_some(subject["sentences"], _pick((2, 3), random), random),
        *_some(phrases()["closings"], _pick((1, 2, 2), random), random),
    ]
    return filled(_pick(subject["titles"], random)), " ".join(map(filled, sentences))


# Only `random()` is promised to give the same numbers in every version of Python.
def _pick(choices: Sequence[Any], random: Random) -> Any:
    return choices[int(random.random() * len(choices))]


def _some(choices: Sequence[str], count: int, random: Random) -> list[str]:
    return sorted(choices, key=lambda _: random.random())[:count]
