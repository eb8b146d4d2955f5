"""The indices, aliases and data streams that can be searched."""

import msgspec

from burstline.backends.base import Backend
from burstline.backends.listing import IndexKind


class IndexSummary(msgspec.Struct, frozen=True, kw_only=True):
    name: str  # As `index` takes it.
    kind: IndexKind  # What the name stands for.
    documents: int  # How many it holds.


def indices(backend: Backend) -> list[IndexSummary]:
    """By name, without hidden, system and result indices."""
    kinds = {each.name: each.kind for each in backend.indices() if not each.is_internal}
    return [
        IndexSummary(name=name, kind=kinds[name], documents=documents)
        for name, documents in backend.sizes(list(kinds)).items()
    ]
