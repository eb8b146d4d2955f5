"""Writes articles to the embedded engine."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import filelock
import msgspec
import tantivy

from burstline_indexer import embedded_index as layout
from burstline_indexer import schema
from burstline_indexer.errors import BurstlineError, MissingIndexError
from burstline_indexer.schema import Article
from burstline_indexer.stems import Analyzer
from burstline_indexer.target import Existing, Refusal, foreign_index_error

_WRITER_HEAP_BYTES = 64_000_000
_LOCK_FILE = "burstline.lock"


class EmbeddedTarget:
    """A load is one commit: a search sees all of it or none."""

    senders = 1

    def __init__(self, data_dir: Path, name: str) -> None:
        self._data_dir = data_dir
        self._name = name
        self._folder = layout.index_folder(data_dir, name)
        self._cleanup = ExitStack()
        self._inspected: Existing | None = None

    def inspect(self) -> Existing | None:
        try:
            _, meta = layout.open_index(self._data_dir, self._name)
        except MissingIndexError:
            is_ours = (self._folder / _LOCK_FILE).exists()
            if not is_ours and self._folder.exists() and any(self._folder.iterdir()):
                raise foreign_index_error(self._name) from None
            return None
        self._inspected = Existing(meta.language, meta.columns)
        return self._inspected

    def begin(self, analyzer: Analyzer) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        in_use = BurstlineError(
            f"Another load is writing to {self._name!r}.", hint="Run this one when it has ended."
        )
        try:
            self._cleanup.enter_context(filelock.FileLock(self._folder / _LOCK_FILE, timeout=0))
        except filelock.Timeout:
            raise in_use from None
        expected = self._inspected
        if self.inspect() != expected:
            raise in_use
        self._description = schema.describe(analyzer)
        self._index = layout.create_index(self._folder)
        self._earlier = self._index.searcher()
        self._writer = self._index.writer(_WRITER_HEAP_BYTES, num_threads=1)
        self._cleanup.callback(self._writer.wait_merging_threads)

    def write(self, articles: Sequence[Article], *, overwrite: bool) -> list[Refusal]:
        taken = {} if overwrite else self._find([article.id for article in articles])
        with self._writing():
            for article in articles:
                if overwrite:
                    self._writer.delete_documents_by_term(layout.ID, article.id)
                if article.id not in taken:
                    self._writer.add_document(_document(article))
        return [Refusal(each, "", id_is_taken=True) for each in articles if each.id in taken]

    def stored(self, ids: Sequence[str]) -> dict[str, dict[str, Any]]:
        return {key: msgspec.json.decode(source) for key, source in self._find(ids).items()}

    def finish(self, columns: Iterable[str]) -> None:
        layout.write_meta(self._folder, self._description, columns)
        with self._writing():
            self._writer.commit()

    def close(self) -> None:
        with self._writing():
            self._cleanup.close()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except ValueError as error:  # tantivy's one kind of error
            raise BurstlineError(
                f"Writing to {self._folder} failed: {error}",
                hint="Check the free space there, then run the same command again.",
            ) from error

    def _find(self, ids: Sequence[str]) -> dict[str, bytes]:
        if not ids or not self._earlier.num_docs:
            return {}
        query = tantivy.Query.term_set_query(self._index.schema, layout.ID, ids)
        hits = self._earlier.search(query, limit=len(ids), count=False).hits
        documents = (self._earlier.doc(address) for _, address in hits)
        return {document[layout.ID][0]: document[layout.SOURCE][0] for document in documents}


def _document(article: Article) -> tantivy.Document:
    document = tantivy.Document()
    document.add_text(layout.ID, article.id)
    document.add_integer(layout.TIME_MS, article.time_ms)
    document.add_text(layout.STEMS, article.source[schema.STEMS])
    document.add_bytes(layout.SOURCE, msgspec.json.encode(article.source))
    for name, held in article.source.items():
        if name not in schema.OWN_FIELDS:
            for value in held if isinstance(held, list) else [held]:
                if not isinstance(value, str) or len(value) <= schema.MAX_FILTER_CHARS:
                    document.add_text(layout.COLUMNS, layout.column_term(name, value))
    return document
