"""Masks the values that a line itself calls secret or personal, whatever they look like."""

import re

from burstline.domain.results import MASK
from burstline.patterns.outcomes import is_outcome

_SECRET = "pass(?:word|wd|phrase|code)?|pwd|secret|token|key|credentials?"
# These also name a program or a step, as in "auth: connection refused".
_PERSONAL = "auth|signature|sig|session(?:_?id)?|user(?:_?name|_?id)?|login|e?mail"
_KEY_END = r"""\\?["']?\s*"""
_QUOTED = r"""\\"(?:(?!\\").)*(?:\\")?|"(?:\\.|[^"])*"?|'[^']*'?"""
_VALUE = rf"(?:bearer\s+)?(?:{_QUOTED}|\S+)"

_MAY_HOLD_ONE = re.compile(f"{_SECRET}|{_PERSONAL}|bearer|cookie")
# In each alternative, the group stays and what follows it is masked.
_SURE = re.compile(
    rf"((?:authorization|cookie){_KEY_END}[=:]\s*).+"
    rf"|((?:{_SECRET}){_KEY_END}=>?\s*|--[\w-]*(?:{_SECRET})\s+|\bbearer\s+){_VALUE}"
    rf"|((?:{_SECRET}|user){_KEY_END}[:\s]\s*|(?:{_PERSONAL}){_KEY_END}[=:]\s*)(?:{_QUOTED})",
    re.IGNORECASE,
)
_UNLESS_AN_OUTCOME = re.compile(
    rf"((?:{_SECRET}|username){_KEY_END}:(?!:)\s*|\b(?:{_SECRET}) (?:is|was) )(\S+)"
    rf"|((?:{_PERSONAL})=)([^\s,;&]+)",
    re.IGNORECASE,
)


def without_secrets(line: str) -> str:
    if not _MAY_HOLD_ONE.search(line.lower()):
        return line
    line = _SURE.sub(lambda found: found[found.lastindex or 0] + MASK, line)
    return _UNLESS_AN_OUTCOME.sub(_masked_value, line)


def _masked_value(found: re.Match[str]) -> str:
    """But "token: expired" tells what happened, and gives nothing away."""
    key, value = filter(None, found.groups())
    return found[0] if value.startswith(MASK) or is_outcome(value) else key + MASK
