"""What a load needs from the index that it writes to."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.json import Json
from burstline_indexer.storage.schema import Article, IndexMeta
from burstline_indexer.text.analyzer import Analyzer


@dataclass(frozen=True)
class Refusal:
    """An article that the engine did not store."""

    article: Article
    reason: str
    id_is_taken: bool = False


class IndexWriter(Protocol):
    """One index. Nothing is written before `begin`, and `close` is always called."""

    senders: int  # How many threads write beside the one that reads. With none, that one does.

    def inspect(self) -> IndexMeta | None:
        """Describe the index; None if it is yet to be made. Raises if burstline did not make it."""

    def begin(self, analyzer: Analyzer) -> None:
        """Get ready to write, making the index if need be."""

    def write(self, articles: Sequence[Article], *, overwrite: bool) -> list[Refusal]:
        """Store the articles, and return those that were not stored."""

    def stored(self, ids: Sequence[str]) -> dict[str, Json]:
        """The documents that earlier loads stored under any of these ids."""

    def with_fingerprints(self, fingerprints: Sequence[str]) -> dict[str, Json]:
        """The documents of earlier loads that have any of these fingerprints, and maybe others."""

    def delete(self, ids: Sequence[str]) -> None: ...

    def finish(self, columns: Iterable[str]) -> None:
        """Make everything written searchable."""

    def close(self) -> None:
        """Release the index. An engine that can drop an unfinished load does so."""


def foreign_index_error(name: str) -> UsageError:
    return UsageError(
        f"{name!r} exists and is not an index of burstline's articles, so nothing was loaded.",
        hint="Choose a new name for `index`. `burstline detect` can search this one as it is.",
    )
