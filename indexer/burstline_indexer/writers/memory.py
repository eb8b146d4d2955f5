"""Writes articles to an embedded index that lives in memory."""

from collections.abc import Iterable, Sequence

from burstline_indexer.core.json import Json
from burstline_indexer.storage import embedded_index
from burstline_indexer.storage.embedded_documents import add_articles
from burstline_indexer.storage.schema import Article, IndexMeta
from burstline_indexer.text.analyzer import Analyzer
from burstline_indexer.writers.base import Refusal


class MemoryWriter:
    """Makes one new index in one load. After `finish`, `index` and `meta` can be searched."""

    senders = 0
    meta: IndexMeta

    def __init__(self) -> None:
        self.index = embedded_index.create_index(None)
        self._writer = self.index.writer(embedded_index.WRITER_HEAP_BYTES, num_threads=1)

    def inspect(self) -> IndexMeta | None:
        return None

    def begin(self, analyzer: Analyzer) -> None:
        self._language = analyzer.language

    def write(self, articles: Sequence[Article], *, overwrite: bool) -> list[Refusal]:
        if overwrite:
            self.delete([article.id for article in articles])
        add_articles(self._writer, articles)
        return []

    def stored(self, ids: Sequence[str]) -> dict[str, Json]:
        return {}  # There was no earlier load.

    def with_fingerprints(self, fingerprints: Sequence[str]) -> dict[str, Json]:
        return {}

    def delete(self, ids: Sequence[str]) -> None:
        for each in ids:
            self._writer.delete_documents_by_term(embedded_index.ID, each)

    def finish(self, columns: Iterable[str]) -> None:
        self._writer.commit()
        self._writer.wait_merging_threads()
        self.index.reload()
        self.meta = IndexMeta(self._language, tuple(sorted(columns)))

    def close(self) -> None:
        del self._writer  # That ends its threads, after a failed load too.
