"""Writes articles to the embedded engine."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import filelock
import tantivy

from burstline_indexer.core.errors import BurstlineError, MissingIndexError
from burstline_indexer.core.json import Json
from burstline_indexer.storage import embedded_index, schema
from burstline_indexer.storage.embedded_documents import add_articles
from burstline_indexer.storage.embedded_index import (
    LOCK_FILE,
    WRITER_HEAP_BYTES,
    addresses_of,
    in_storage_order,
    source_of,
)
from burstline_indexer.storage.embedded_upgrade import upgrade
from burstline_indexer.storage.schema import Article, IndexMeta
from burstline_indexer.text.analyzer import Analyzer
from burstline_indexer.writers.base import Refusal, foreign_index_error


class EmbeddedWriter:
    """A load is one commit: a search sees all of it or none."""

    senders = 0  # tantivy has its own thread. One of ours would only contend for the GIL.

    def __init__(self, data_dir: Path, name: str) -> None:
        self._data_dir = data_dir
        self._name = name
        self._folder = embedded_index.index_folder(data_dir, name)
        self._cleanup = ExitStack()
        self._inspected: IndexMeta | None = None
        self._is_committed = False

    def inspect(self) -> IndexMeta | None:
        try:
            _, self._inspected = embedded_index.open_index(self._data_dir, self._name)
        except MissingIndexError:
            is_ours = (self._folder / LOCK_FILE).exists()
            if not is_ours and self._folder.exists() and any(self._folder.iterdir()):
                raise foreign_index_error(self._name) from None
            return None
        return self._inspected

    def begin(self, analyzer: Analyzer) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        in_use = BurstlineError(
            f"Another load is writing to {self._name!r}.", hint="Run this one when it has ended."
        )
        try:
            self._cleanup.enter_context(filelock.FileLock(self._folder / LOCK_FILE, timeout=0))
        except filelock.Timeout:
            raise in_use from None
        expected = self._inspected
        if self.inspect() != expected:
            raise in_use
        self._description = schema.describe(analyzer) | embedded_index.FORMAT_MARK
        upgrade(self._folder)
        self._free_unused_space()  # A killed load leaves its segments behind.
        self._cleanup.callback(self._free_unused_space)
        with self._writing():
            self._index = embedded_index.create_index(self._folder)
            self._earlier = self._index.searcher()
            self._writer = self._index.writer(WRITER_HEAP_BYTES, num_threads=1)
        self._cleanup.callback(self._stop_writer)

    def write(self, articles: Sequence[Article], *, overwrite: bool) -> list[Refusal]:
        if overwrite:
            self.delete([article.id for article in articles])
        with self._writing():
            add_articles(self._writer, articles)
        return []

    def stored(self, ids: Sequence[str]) -> dict[str, Json]:
        return self._find(embedded_index.ID, ids)

    def with_fingerprints(self, fingerprints: Sequence[str]) -> dict[str, Json]:
        terms = map(embedded_index.fingerprint_term, fingerprints)
        return self._find(embedded_index.FINGERPRINTS, [*terms, *fingerprints])

    def delete(self, ids: Sequence[str]) -> None:
        with self._writing():
            for each in ids:
                self._writer.delete_documents_by_term(embedded_index.ID, each)

    def finish(self, columns: Iterable[str]) -> None:
        with self._writing():
            embedded_index.write_meta(self._folder, self._description, columns)
            self._writer.commit()
        self._is_committed = True

    def close(self) -> None:
        self._cleanup.close()

    def _stop_writer(self) -> None:
        # A load that failed has its own error, and one that is committed needs no merge.
        with suppress(ValueError):
            self._writer.wait_merging_threads()

    def _free_unused_space(self) -> None:
        holds_articles = embedded_index.remove_unused_segments(self._folder)
        if not (holds_articles or self._inspected or self._is_committed):
            for file in self._folder.iterdir():
                if file.name != LOCK_FILE:
                    file.unlink()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError) as error:  # tantivy raises only the latter
            raise BurstlineError(
                f"Writing to {self._folder} failed: {error}",
                hint="Check the free space there, then run the same command again.",
            ) from error

    def _find(self, field: str, terms: Sequence[str]) -> dict[str, Json]:
        if not terms or not self._earlier.num_docs:
            return {}
        query = tantivy.Query.term_set_query(self._index.schema, field, terms)
        found = map(self._earlier.doc, in_storage_order(addresses_of(self._earlier, query)))
        return {each[embedded_index.ID][0]: source_of(each) for each in found}
