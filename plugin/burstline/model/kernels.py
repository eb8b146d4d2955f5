"""Runs the model's inner loops under numba, once the work is worth numba's start-up.

Starting numba takes longer than a whole small query. So a loop is interpreted until the process
has spent about that long on loops, and compiled from then on. Both ways give the same result.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

_T = TypeVar("_T")


@dataclass
class LoopRunner:
    steps_to_interpret: float = 250_000

    def expect(self, steps: float) -> None:
        """Announce work, so that none of it is interpreted if it will need the compiler anyway."""
        if steps > self.steps_to_interpret:
            self.steps_to_interpret = 0

    def compile_from_now_on(self) -> None:
        """For a caller that will run the model many times."""
        self.steps_to_interpret = 0

    def run(self, loop: Callable[..., _T], steps: int, *arguments: Any) -> _T:
        """Call `loop`, which takes only numbers and flat, contiguous arrays."""
        self.steps_to_interpret -= steps
        if self.steps_to_interpret <= 0:
            result: _T = _compiled(loop)(*arguments)
            return result
        # The interpreter indexes a memoryview several times faster than an array.
        return loop(*(item.data if isinstance(item, np.ndarray) else item for item in arguments))


LOOPS = LoopRunner()  # Shared, because numba starts once in a process.


@functools.cache
def _compiled(loop: Callable[..., Any]) -> Any:
    import numba

    try:
        return numba.njit(cache=True, nogil=True)(loop)
    except RuntimeError:  # No folder can hold the cache, as in a read-only container.
        return numba.njit(nogil=True)(loop)
