"""Masks what varies in a log line, and whatever must not reach a chat room."""

import re
from functools import lru_cache

from burstline.domain.results import MASK
from burstline.domain.secrets import without_private_values
from burstline.engines.lines import CUT
from burstline_indexer.core.text import printable
from burstline_indexer.text.scripts import UNSPACED

_CHARS_READ = 1000
_MOST_CHARS = 200
# Every analyzer splits at what ends a token, so a token that is kept can be searched for.
_INNER = rf"""[^\s=,;()\[\]{{}}<>"|*…{UNSPACED}\u3000-\u3004\uff01-\uff0f\uff1a-\uff1f]"""
TOKEN = re.compile(
    rf"[{UNSPACED}]{{1,100}}|[\w/\\~$%+@](?:(?:(?!\.\.){_INNER})*(?![{UNSPACED}])[\w/\\%+\u0300-\u0dff])?"
)

_LAST_TOKEN = re.compile(r"[\w@.+-]{1,100}$")
# A URL, a path with a query, and an e-mail address may hold what would end a token.
_ADDRESS = re.compile(r"""(?<![^\s"'(<\[=])(?:[\w+.-]+://|/[^\s"'?]*\?)[^\s"'<>]+""")
_EMAIL = re.compile(r"""(?<![^\s"(<\[=,;])[^\s"(<\[=,;@]+(?:\+[^\s"(<\[,;@]+)?@[^\s")>\],;]*\w""")
_DATE_NAMES = re.compile(
    r"\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6},? +(?=\d|[A-Z][a-z]{2,8} +\d)"
    r"|(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:uary|ruary|ch|il|e|y|ust|t?ember|ober)?"
    r" +(?=\d)|(?<=:\d\d )(?:[AP]M|UTC|[A-Z]{1,3}T)\b ?)"
)
_VARIABLE = re.compile(
    r".*[\d@\\%].*|[/~].*|.*/.*[/.].*|.*\..*/.*"  # Numbers, ids, addresses and paths.
    r"|[a-z_-]{2,}(?:\.[a-z_-]+)+"  # Hosts and files, but not java.io.IOException.
    r"|(?:.*[_-])?(?:[a-f]{7,}|[A-F]{7,})|(?:[a-fA-F]{2}[:-]){3,}.*"
    r"|.*(?:[a-z]{24}|[A-Z]{24}|[^\W_]{48}).*"
)
_LONG_RUN = re.compile("[A-Za-z+/]{12,}")
_RUN_OF_MASKS = re.compile(r"<\*>(?:[\s,:;.-]*<\*>)+")


def masked(text: str) -> str:
    """One line with a mask for each token that varies. Of a stack trace, the line that names it."""
    line = _headline(text)
    is_long = len(line) > _CHARS_READ
    line = _LAST_TOKEN.sub("", line[:_CHARS_READ]) if is_long else line
    line = without_private_values(printable(" ".join(line.replace("\x1b[", " ").split())))
    if "/" in line:
        line = _ADDRESS.sub(MASK, line)
    if "@" in line:
        line = _EMAIL.sub(MASK, line)
    line = _DATE_NAMES.sub(lambda found: MASK + " " * found[0].endswith(" "), line)
    line = TOKEN.sub(lambda found: _masked_token(found[0]), line)
    if len(line) > _MOST_CHARS:
        ends = (it.end() for it in re.finditer(r"<\*>|" + TOKEN.pattern, line))
        line, is_long = line[: max((end for end in ends if end < _MOST_CHARS), default=0)], True
    return line + CUT * is_long


def _headline(text: str) -> str:
    text = text.strip()
    if text.startswith("Traceback (most recent call last)"):  # Python names the error last.
        return text.rpartition("\n")[2]
    return text.partition("\n")[0]


@lru_cache(maxsize=10_000)
def _masked_token(token: str) -> str:
    if _VARIABLE.fullmatch(token) or any(map(_is_random, _LONG_RUN.findall(token))):
        return MASK
    return token


def _is_random(letters: str) -> bool:
    """Half of random letters are capitals, and far fewer of those of a name like ReadTimeout."""
    return 0.3 <= sum(map(str.isupper, letters)) / len(letters) <= 0.85


def is_word(token: str) -> bool:
    return any(map(str.isalpha, token))


@lru_cache(maxsize=10_000)
def words_of(form: str) -> tuple[str, ...]:
    """The words of a masked line, in order."""
    return tuple(filter(is_word, TOKEN.findall(form)))


def shown(form: str) -> str:
    """A masked line as a template, in which a list of values is one mask however long it is."""
    return _RUN_OF_MASKS.sub(MASK, form)
