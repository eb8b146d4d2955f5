"""Runs the model's inner loops under numba, once the work is worth numba's start-up.

Starting numba takes longer than a whole query. So a loop is interpreted until the work to come is
known to take longer still, and compiled from then on. Both ways give the same result.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from burstline_indexer.core.progress import Progress

_T = TypeVar("_T")

# A step is one observation for the decoder. Interpreting so many takes as long as starting numba.
START_UP_STEPS = 400_000
_FEWEST_DONE = 3  # Pieces of a task, from which the rest of it is estimated.


@dataclass
class LoopRunner:
    # Even unannounced work is compiled after so many. A program that has made a dozen queries is
    # likely to make more.
    patience: float = START_UP_STEPS / 3
    _steps: float = 0
    _steps_before: dict[str, float] = field(default_factory=dict)  # By the label of a task.

    def expect(self, steps: float) -> None:
        """Announce work that is certain to come."""
        if steps > START_UP_STEPS:
            self.compile_from_now_on()

    def compile_from_now_on(self) -> None:
        """For a caller that will run the model many times."""
        self.patience = 0

    def expect_one_command(self) -> None:
        """The work so far then says little about more to come."""
        self.patience = 5 * START_UP_STEPS

    def follow(self, task: Progress) -> None:
        """A progress callback, which expects the rest of a task to be like its start."""
        before = self._steps_before.setdefault(task.label, self._steps)
        if task.is_finished:
            del self._steps_before[task.label]
        elif task.total and task.done >= _FEWEST_DONE:
            self.expect((self._steps - before) * (task.total / task.done - 1))

    def run(self, loop: Callable[..., _T], steps: float, *arguments: Any) -> _T:
        """Call `loop`, which takes only numbers and flat, contiguous arrays."""
        self._steps += steps
        self.expect(steps)
        if self._steps >= self.patience:
            result: _T = _compiled(loop)(*arguments)
            return result
        # The interpreter indexes a memoryview several times faster than an array.
        return loop(*(item.data if getattr(item, "ndim", 0) else item for item in arguments))


LOOPS = LoopRunner()  # Shared, because numba starts once in a process.


@functools.cache
def _compiled(loop: Callable[..., Any]) -> Any:
    import numba

    try:
        return numba.njit(cache=True, nogil=True)(loop)
    except RuntimeError:  # No folder can hold the cache, as in a read-only container.
        return numba.njit(nogil=True)(loop)
