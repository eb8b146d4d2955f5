"""What the application asks of a backend."""

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Protocol

from burstline.domain.limits import Limits
from burstline.domain.options import DEFAULT_PREFIX, Scope
from burstline.domain.spans import ALL_TIME, Span
from burstline.store.store import Store
from burstline_indexer.writers.base import IndexWriter

if TYPE_CHECKING:
    from burstline.engines.base import Snapshot


class Backend(Protocol):
    """A search engine, with the writer of its article indices and the store of its results."""

    @property
    def address(self) -> str:
        """For messages. It holds no secret."""

    @property
    def limits(self) -> Limits: ...

    @property
    def is_opensearch(self) -> bool: ...

    def open(self, scope: Scope, within: Span = ALL_TIME) -> AbstractContextManager["Snapshot"]:
        """As `Engine.open`. It imports numpy, which commands that do not search are spared."""

    def writer(self, index: str) -> IndexWriter: ...

    def store(self, prefix: str = DEFAULT_PREFIX) -> Store:
        """Nothing is created until the first write, and there is nothing to close."""
