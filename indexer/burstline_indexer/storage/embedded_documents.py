"""An article as the document that tantivy indexes."""

from collections.abc import Iterator, Sequence

import tantivy

from burstline_indexer.core.json import to_json
from burstline_indexer.core.portions import portions_of
from burstline_indexer.core.values import as_list
from burstline_indexer.storage import embedded_index as stored
from burstline_indexer.storage import schema
from burstline_indexer.storage.embedded_words import written_words
from burstline_indexer.storage.schema import BODY, MAX_FILTER_CHARS, STEMS, TITLE, Article

_OWN_FIELDS = frozenset(schema.OWN_FIELDS)


def add_articles(writer: tantivy.IndexWriter, articles: Sequence[Article]) -> None:
    for portion in portions_of(articles, sum(len(it.source.get(BODY, "")) for it in articles)):
        for document in _documents_of(portion):
            writer.add_document(document)


def _documents_of(articles: Sequence[Article]) -> Iterator[tantivy.Document]:
    spaced = written_words().spaced
    titles, bodies = (
        spaced([it.source.get(name, "") for it in articles]) for name in (TITLE, BODY)
    )
    for article, title, body in zip(articles, titles, bodies, strict=True):
        source, document = article.source, tantivy.Document()
        document.add_text(stored.ID, article.id)
        document.add_integer(stored.TIME_MS, article.time_ms)
        document.add_bytes(stored.SOURCE, to_json(source))
        document.add_text(STEMS, source.get(STEMS, ""))
        document.add_text(TITLE, title)
        document.add_text(BODY, body)
        for fingerprint in source.get(schema.FINGERPRINTS, ()):
            document.add_text(stored.FINGERPRINTS, stored.fingerprint_term(fingerprint))
        for name, held in source.items():
            if name not in _OWN_FIELDS:
                for value in as_list(held):
                    if type(value) is not str or len(value) <= MAX_FILTER_CHARS:
                        document.add_text(stored.COLUMNS, stored.column_term(name, value))
        yield document
