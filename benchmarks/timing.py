"""Timing several tasks against each other."""

import time
from collections.abc import Callable
from statistics import median


def seconds(task: Callable[[], object]) -> float:
    started = time.perf_counter()
    task()
    return time.perf_counter() - started


def medians(*tasks: Callable[[], object], rounds: int, warm_ups: int = 1) -> list[float]:
    """The tasks take turns, so that a busy moment of the machine costs them all alike."""
    timed = [[seconds(task) for task in tasks] for _ in range(warm_ups + rounds)]
    return [median(column) for column in zip(*timed[warm_ups:], strict=True)]
