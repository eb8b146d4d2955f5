"""A thread pool that does not hold up a failure or Ctrl-C."""

from concurrent.futures import ThreadPoolExecutor
from types import TracebackType
from typing import Literal


class Pool(ThreadPoolExecutor):
    """When its block fails, it drops the work that is queued and waits for none under way.

    That work may be a request to a hung server, which would take the whole time-out.
    """

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> Literal[False]:
        self.shutdown(wait=error is None, cancel_futures=error is not None)
        return False
