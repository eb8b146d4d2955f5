"""Opens the indices of a data folder that a name, a pattern or a list means."""

from fnmatch import fnmatchcase
from pathlib import Path

from burstline.domain.limits import Limits
from burstline.domain.options import Scope
from burstline.engines.embedded.snapshot import EmbeddedSnapshot
from burstline_indexer.core.errors import MissingIndexError
from burstline_indexer.storage import embedded_index
from burstline_indexer.storage.embedded_union import open_together
from burstline_indexer.storage.embedded_upgrade import is_outdated
from burstline_indexer.storage.schema import IndexMeta


def open_embedded(data_dir: Path, scope: Scope, limits: Limits) -> EmbeddedSnapshot:
    names = _names_meant(scope.index, embedded_index.list_indices(data_dir))
    is_old = all(is_outdated(embedded_index.index_folder(data_dir, name)) for name in names)
    index, metas = open_together(data_dir, names)
    columns = tuple(sorted({column for meta in metas for column in meta.columns}))
    return EmbeddedSnapshot(
        index,
        IndexMeta(metas[0].language, columns),
        scope,
        limits,
        stemmed_alike=len({meta.language for meta in metas}) == 1,
        upgraded=(lambda: open_together(data_dir, names, upgrade=True)[0]) if is_old else None,
    )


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
