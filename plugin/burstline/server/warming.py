"""Does in the background what would make the first query slow: imports, and numba's start."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from burstline.app.detect import detect
from burstline.backends.memory import MemoryBackend
from burstline.demo.loading import load_rows_of_demo
from burstline.demo.news import generate_rows
from burstline.domain.options import ModelOptions, Search
from burstline.model.kernels import LOOPS
from burstline.report.views.detect import detect_report
from burstline_indexer.core.cancellation import Cancelled, cancelled_by

_log = logging.getLogger(__name__)
_INDEX = "warm-up"
_QUERY = 'harbour OR "dockers strike"'  # With an operator, which loads the parser.


@contextmanager
def warming_up() -> Iterator[None]:
    stop = threading.Event()
    LOOPS.compile_from_now_on()
    threading.Thread(target=_rehearse, args=(stop,), name="burstline-warm-up").start()
    try:
        yield
    finally:
        stop.set()


def _rehearse(stop: threading.Event) -> None:
    """A whole query on the demo's news in memory, so that the user's engine is asked nothing."""
    with suppress(Cancelled), cancelled_by(stop):
        backend = MemoryBackend()
        load_rows_of_demo(backend, _INDEX, generate_rows())
        detect_report(detect(backend, Search(index=_INDEX, query=_QUERY), ModelOptions()))
        _log.info("Warmed up.")
