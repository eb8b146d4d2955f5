"""Exit codes and the errors that a user can act on, shared by the indexer and the plugin."""

from enum import IntEnum
from typing import Any, ClassVar


class Exit(IntEnum):
    DONE = 0
    FAILED = 1
    USAGE = 2
    INCOMPLETE = 3
    BURSTING = 4


class BurstlineError(Exception):
    """A failure, with what happened in the message and what to try in the hint.

    Both name an option as Python does, in backticks. See `core.options`.
    """

    exit_code: ClassVar[Exit] = Exit.FAILED

    def __init__(self, message: str, *, hint: str) -> None:
        super().__init__(message)
        self.hint = hint

    def __reduce__(self) -> tuple[Any, ...]:
        # Subclasses take other arguments than their message, so unpickling must skip __init__.
        return type(self).__new__, (type(self), *self.args), vars(self)


class UsageError(BurstlineError, ValueError):
    """A wrong option or input."""

    exit_code = Exit.USAGE


class MissingIndexError(UsageError):
    def __init__(self, name: str) -> None:
        super().__init__(
            f"There is no index {name!r}.",
            hint="Check `index` and `url`, or load articles with `burstline index`.",
        )
