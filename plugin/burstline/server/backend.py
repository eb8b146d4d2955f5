"""A backend as clients may use it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, cast

from burstline.backends.base import Backend
from burstline.backends.listing import IndexName
from burstline.domain.limits import Limits
from burstline.domain.options import DEFAULT_PREFIX, Scope
from burstline.domain.spans import ALL_TIME, Span
from burstline.engines.base import Snapshot, ValueSource
from burstline.server.errors import for_clients
from burstline.server.index_rules import IndexRules
from burstline.store.store import Store
from burstline_indexer.core.errors import BurstlineError, UsageError
from burstline_indexer.writers.base import IndexWriter


@dataclass(frozen=True)
class ServedBackend:
    """It opens only the allowed indices, and does not tell where they are."""

    _whole: Backend
    _rules: IndexRules
    address = "this server"

    @property
    def limits(self) -> Limits:
        return self._whole.limits

    @property
    def is_opensearch(self) -> bool:
        return self._whole.is_opensearch

    @contextmanager
    def open(self, scope: Scope, within: Span = ALL_TIME) -> Iterator[Snapshot]:
        self._rules.check(scope.index, self._whole.indices)
        with self._whole.open(scope, within) as snapshot:
            yield cast(Snapshot, _DiscreetSnapshot(snapshot))

    def indices(self) -> list[IndexName]:
        found = {name: IndexName(name) for name in self._rules.exact_names if ":" in name}
        found |= {it.name: it for it in self._whole.indices() if self._rules.serves(it)}
        return [found[name]._replace(is_internal=False) for name in sorted(found)]

    def sizes(self, names: Sequence[str]) -> dict[str, int]:
        return self._whole.sizes(names)

    def writer(self, index: str) -> IndexWriter:
        self._rules.check(index, self._whole.indices)
        return self._whole.writer(index)

    def store(self, prefix: str = DEFAULT_PREFIX) -> Store:
        return self._whole.store(prefix)


class _DiscreetSnapshot:
    """If causes cannot be counted, the error's words become a note of a result that is sent."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._snapshot, name)
        return _DiscreetValues(found) if name == "values" else found


class _DiscreetValues:
    def __init__(self, values: ValueSource) -> None:
        self._values = values

    def __getattr__(self, name: str) -> Any:
        def call(*arguments: Any, **named: Any) -> Any:
            try:
                return method(*arguments, **named)
            except UsageError:
                raise
            except BurstlineError as error:
                raise for_clients(error) from None

        method = getattr(self._values, name)
        return call if callable(method) else method
