"""LaTeX in a field to plain text."""

import functools
import re

from pylatexenc.latex2text import LatexNodes2Text

_GROUP = r"\{(?:[^{}]|\{[^{}]{0,8}+\}){0,12}+\}"
# The library is slow, and takes a bare % for a comment. So it gets each command by itself.
_MARKUP = re.compile(
    rf"""\\(?:[`'^"~=.]|[bcdHkrtuv](?![A-Za-z])) ?(?:{_GROUP}|\\[ij](?![A-Za-z]) ?|[A-Za-z])"""
    rf"|\\frac{_GROUP}{_GROUP}"
    r"|\\[A-Za-z]{1,40}+ ?|\\.|\$(?:[\\_^{][^$]{0,60}+|[A-Za-z])\$|[{}]|(?<=\S)~(?=\S)"
)
_CONVERTER = LatexNodes2Text()
_NAMES = {"LaTeX", "TeX", "BibTeX"}


def without_latex(text: str) -> str:
    return " ".join(_MARKUP.sub(lambda found: _plain(found[0]), text).split())


@functools.lru_cache(maxsize=4096)
def _plain(markup: str) -> str:
    if markup in ("{", "}"):
        return ""
    name = markup[1:].strip()
    if name in _NAMES:
        return markup[1:]
    try:
        # The braces are for a command such as \emph, whose argument stays in the text.
        text: str = _CONVERTER.latex_to_text(markup + "{}" * 3)
    except (AttributeError, IndexError, KeyError, TypeError, ValueError):  # It lacks arguments.
        return ""
    # Letters such as \ss end at a space. After a sign such as \alpha, writers mean the space.
    return text + " " * (markup.endswith(" ") and len(name) > 2 and name.isalpha() and bool(text))
