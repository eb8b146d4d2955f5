"""What a check of `burstline doctor` comes to."""

from dataclasses import dataclass
from enum import StrEnum

from burstline_indexer.connection import ServerError
from burstline_indexer.core.errors import BurstlineError


class Verdict(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "failed"


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    check: str
    message: str
    hint: str = ""


def ok(check: str, message: str) -> Finding:
    return Finding(Verdict.OK, check, message)


def failed(check: str, error: BurstlineError) -> Finding:
    hint = error.hint
    if isinstance(error, ServerError) and "doctor" in hint:  # Its own hint would lead back here.
        hint = (
            "Grant a privilege that it names." if error.status == 403 else "See the cluster's log."
        )
    return Finding(Verdict.FAILED, check, str(error), hint)
