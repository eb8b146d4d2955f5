"""What the application asks of a backend."""

from typing import Protocol

from burstline.domain.limits import Limits
from burstline.domain.options import DEFAULT_PREFIX
from burstline.engines.base import Engine
from burstline.store.store import Store
from burstline_indexer.writers.base import IndexWriter


class Backend(Engine, Protocol):
    """A search engine, with the writer of its article indices and the store of its results."""

    @property
    def address(self) -> str:
        """For messages. It holds no secret."""

    @property
    def limits(self) -> Limits: ...

    @property
    def is_opensearch(self) -> bool: ...

    def writer(self, index: str) -> IndexWriter: ...

    def store(self, prefix: str = DEFAULT_PREFIX) -> Store:
        """Nothing is created until the first write, and there is nothing to close."""
