"""Masks the values that a text itself calls secret or personal, and tokens of well-known forms."""

import re
from functools import cache

from burstline.domain.outcomes import is_outcome
from burstline.domain.results import MASK

# In a name, these mean a secret even in prose, where a key or a pass is something else.
_PLAINLY_SECRET = "pass(?:word|wd|phrase)|pwd|secret|token|(?:api|access|private)[_-]?key"
_SECRET = "pass(?:word|wd|phrase|code)?|pwd|secret|token|key|credentials?"
# These also name a program or a step, as in "auth: connection refused".
_ACCESS = "auth|signature|sig|session(?:_?id)?"
_PERSON = "user(?:_?name|_?id)?|login|e?mail"
_KEY_END = r"""\\?["']?\s{0,20}"""
_QUOTED = r"""\\"(?:(?!\\").)*(?:\\")?|"(?:\\.|[^"])*"?|'[^']*'?"""
_VALUE = rf"(?:bearer\s+)?(?:{_QUOTED}|\S+)"

# The name of a parameter in an address.
SECRET_PARAMETER = (
    r"[\w.-]{0,80}(?:token|key|secret|passw|pwd|auth|session|sig|credential|code|jwt)[\w.-]{0,80}"
)
_PARAMETER = re.compile(
    rf"((?:[?&#]|%3f|%26)(?:{SECRET_PARAMETER}|\w{{0,20}}(?:sid|sessid|otp|ticket))(?:=|%3d))"
    r"""(?!<\*>)[^\s&"']+""",
    re.IGNORECASE,
)
# In each alternative of a pattern, the group stays and what follows it is masked.
_IN_ANY_TEXT = re.compile(
    rf"""((?:{_PLAINLY_SECRET})(?:=|\\?["']:\s*(?=\\?["'])))(?!<\*>)(?:{_QUOTED}|\S+)"""
    r"|(://[^\s/@:]{0,200}:)[^\s/]{1,200}(?=@)"
    r"|(authorization:\s*(?:basic|bearer)\s+|\bbearer\s+(?=\S{16})(?=\S{0,100}[\d_]))\S+",
    re.IGNORECASE,
)
_KNOWN_FORM = re.compile(
    r"(?<![\w/-])(?:eyJ[\w-]{8,}\.[\w.-]+|A[KS]IA[A-Z0-9]{16}\b"
    r"|(?:[spr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-)[\w-]{8,})"
    r"|-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?s:.*?)(?:-----END [A-Z ]{0,40}-----|\Z)"
)
# Most texts have none of these, and looking for them is far quicker than the patterns.
_SIGNS = ("=", '":', "':", "://", "bearer", "Bearer", "BEARER", "zation:", "ZATION:")
_SIGNS_OF_FORMS = ("eyJ", "AKIA", "ASIA", "_", "glpat-", "xox", "-----BEGIN")
_ANY_SIGN = re.compile("|".join(map(re.escape, _SIGNS + _SIGNS_OF_FORMS)))
_MAY_NAME_ONE = re.compile(f"{_SECRET}|{_ACCESS}|{_PERSON}|bearer|cookie")


def may_hold_plain_secret(text: str) -> bool:
    return bool(_ANY_SIGN.search(text))


def without_plain_secrets(text: str) -> str:
    """Masks only what no sentence would have, so that prose stays as it is."""
    if not may_hold_plain_secret(text):
        return text
    if any(map(text.__contains__, _SIGNS)):
        text = _IN_ANY_TEXT.sub(_after_group, text)
    return _KNOWN_FORM.sub(MASK, text) if any(map(text.__contains__, _SIGNS_OF_FORMS)) else text


def without_secrets(line: str) -> str:
    """For a log, where "secret: x" is no figure of speech. People's names stay."""
    if "=" in line or "%3" in line:
        line = _PARAMETER.sub(_after_group, line)
    return without_plain_secrets(_without_named(line, with_people=False))


def without_private_values(line: str) -> str:
    """Masks what a log line calls a secret or a person."""
    return _without_named(line, with_people=True)


def _without_named(line: str, *, with_people: bool) -> str:
    if not _MAY_NAME_ONE.search(line.lower()):
        return line
    sure, unless_an_outcome = _named_values(with_people)
    return unless_an_outcome.sub(_masked_value, sure.sub(_after_group, line))


@cache
def _named_values(with_people: bool) -> tuple[re.Pattern[str], re.Pattern[str]]:
    user, username, person = ("|user", "|username", f"|{_PERSON}") if with_people else [""] * 3
    sure = (
        rf"((?:authorization|cookie){_KEY_END}[=:]\s*).+"
        rf"|((?:{_SECRET}){_KEY_END}=>?\s*|--[\w-]{{0,80}}(?:{_SECRET})\s+|\bbearer\s+)"
        rf"(?!<\*>[&\"']){_VALUE}"  # The rest of an address whose parameter is masked stays.
        rf"|((?:{_SECRET}{user}){_KEY_END}[:\s]\s*|(?:{_ACCESS}{person}){_KEY_END}[=:]\s*)"
        rf"(?:{_QUOTED})"
    )
    unless_an_outcome = (
        rf"((?:{_SECRET}{username}){_KEY_END}:(?!:)\s*|\b(?:{_SECRET}) (?:is|was) )(\S+)"
        rf"|((?:{_ACCESS}{person})=)([^\s,;&]+)"
    )
    return re.compile(sure, re.IGNORECASE), re.compile(unless_an_outcome, re.IGNORECASE)


def _after_group(found: re.Match[str]) -> str:
    return found[found.lastindex or 0] + MASK


def _masked_value(found: re.Match[str]) -> str:
    """But "token: expired" tells what happened, and gives nothing away."""
    key, value = filter(None, found.groups())
    return found[0] if value.startswith(MASK) or is_outcome(value) else key + MASK
