"""A thread pool that does not hold up a failure or Ctrl-C."""

from concurrent.futures import ThreadPoolExecutor
from typing import Literal


class Pool(ThreadPoolExecutor):
    """If its `with` block raises, it cancels queued work and does not wait for running work.

    That work may be a request to a hung server, which would take the whole time-out.
    """

    def __exit__(self, kind: object, error: object, traceback: object) -> Literal[False]:
        self.shutdown(wait=error is None, cancel_futures=error is not None)
        return False
