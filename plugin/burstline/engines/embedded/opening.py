"""Opens the indices of a data folder that a name, a pattern or a list means."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

import tantivy

from burstline.domain.limits import Limits
from burstline.domain.options import Scope
from burstline.engines.embedded.snapshot import EmbeddedSnapshot
from burstline.engines.memo import Memo
from burstline_indexer.core.errors import MissingIndexError, UsageError
from burstline_indexer.storage import embedded_index
from burstline_indexer.storage.embedded_union import open_together
from burstline_indexer.storage.embedded_upgrade import is_outdated, upgrade_when_free
from burstline_indexer.storage.schema import IndexMeta

# Mapping the files again would take a tenth of a query's time. But an open index keeps the space
# of its files even when they are deleted, so it is soon closed.
_OPEN = Memo(size=8, idle_s=60)


@dataclass(frozen=True)
class _OpenIndex:
    index: tantivy.Index
    meta: IndexMeta
    stemmed_alike: bool
    is_old: bool


def open_embedded(
    data_dir: Path, scope: Scope, limits: Limits, *, may_upgrade: bool = True
) -> EmbeddedSnapshot:
    names = _names_meant(scope.index, embedded_index.list_indices(data_dir))
    opened = _OPEN.get(
        (data_dir, *names),
        lambda: _opened(data_dir, names, may_upgrade),
        is_valid=lambda it: it.meta.state == _state(data_dir, names),
    )

    def upgraded() -> tantivy.Index:
        _upgrade(data_dir, names, may_upgrade)
        return open_together(data_dir, names)[0]

    return EmbeddedSnapshot(
        opened.index,
        opened.meta,
        scope,
        limits,
        stemmed_alike=opened.stemmed_alike,
        upgraded=upgraded if opened.is_old else None,
    )


def _opened(data_dir: Path, names: list[str], may_upgrade: bool) -> _OpenIndex:
    state = _state(data_dir, names)
    old = [name for name in names if is_outdated(embedded_index.index_folder(data_dir, name))]
    is_old = old == names
    if old and not is_old:  # Indices of two formats cannot be read as one.
        _upgrade(data_dir, old, may_upgrade)
    index, metas = open_together(data_dir, names)
    columns = tuple(sorted({column for meta in metas for column in meta.columns}))
    meta = IndexMeta(metas[0].language, columns)
    # A commit may have come meanwhile, and an old index may be upgraded under its reader.
    if not is_old and state == _state(data_dir, names):
        meta = replace(meta, state=state)
    return _OpenIndex(index, meta, len({it.language for it in metas}) == 1, is_old)


def _upgrade(data_dir: Path, names: list[str], is_allowed: bool) -> None:
    for name in names:
        folder = embedded_index.index_folder(data_dir, name)
        if not is_allowed and is_outdated(folder):
            raise UsageError(
                f"This search needs {name!r} in a newer format, and the server is read-only.",
                hint="Run it once as a `burstline` command, which upgrades the index.",
            )
        upgrade_when_free(folder)


def _state(data_dir: Path, names: list[str]) -> Hashable:
    folders = (embedded_index.index_folder(data_dir, name) for name in names)
    return tuple(map(embedded_index.committed_state, folders))


def _names_meant(expression: str, known: list[str]) -> list[str]:
    """As on a server, a name must exist, a pattern need not match, and -NAME takes some away."""
    chosen: set[str] = set()
    for part in map(str.strip, expression.split(",")):
        pattern = part.removeprefix("-").replace("[", "[[]")
        matches = {name for name in known if fnmatchcase(name, pattern)}
        if part.startswith("-"):
            chosen -= matches
        elif matches or "*" in part:
            chosen |= matches
        else:
            raise MissingIndexError(part)
    if not chosen:
        raise MissingIndexError(expression)
    return sorted(chosen)
