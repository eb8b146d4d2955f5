"""What the application asks of a backend."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Protocol

from burstline.backends.listing import IndexName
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

    def indices(self) -> list[IndexName]:
        """Every name that the user can see, in order, the hidden ones too."""

    def sizes(self, names: Sequence[str]) -> dict[str, int]:
        """How many documents each holds. One that cannot be searched by time is left out."""

    def writer(self, index: str) -> IndexWriter: ...

    def store(self, prefix: str = DEFAULT_PREFIX) -> Store:
        """Nothing is created until the first write, and there is nothing to close."""
