"""Which rows are one article, and where an index may hold it. No I/O.

With `id_field`, rows with one id are one article. Without it, rows are one article only if they
are equal: in id, time and text where a column looks like an id, and else in every cell but a row
number. The last row loaded for an article is the one that is kept.
"""

import hashlib
from enum import Enum, auto

from msgspec import Struct, structs

from burstline_indexer.columns.full_text import continues, is_cut
from burstline_indexer.core.json import Json
from burstline_indexer.storage.schema import BODY, FINGERPRINTS, STEMS, TIME, TITLE, Article

# One id over 512 bytes would make a server refuse its whole request. This leaves room to derive.
_MAX_ID_BYTES = 480
# An id or a text at least this long does not match by chance, unlike row 7 or "disk full".
_DISTINCTIVE_ID_CHARS, _DISTINCTIVE_STEMS = 16, 20


class IdSource(Enum):
    NAMED = auto()  # The `id_field` column.
    GUESSED = auto()  # A column that looks like an id.
    ROW = auto()  # The hash of the row.


class Identity(Struct, frozen=True):
    """How a row is matched with stored articles. `article.id` is the id that it prefers."""

    article: Article
    key: str  # Equal for the rows of one load that are one article.
    id_source: IdSource

    @property
    def spare_id(self) -> str:
        """The id to use if another article already has the guessed one."""
        return f"{self.article.id}~{self.article.row_hash}"

    @property
    def fingerprints(self) -> list[str]:
        if self.id_source is not IdSource.ROW:
            return list(self.article.source[FINGERPRINTS])
        # An earlier load may have taken one of its cells as the id, and then kept one copy.
        return [self.article.row_hash] if self.key.endswith("-1") else []

    @property
    def hashed_ids(self) -> list[str]:
        """Other ids that only this row can have had. Some indices hashed its row number too."""
        article = self.article
        hashes = dict.fromkeys([article.row_hash, article.numbered_hash])
        if self.id_source is IdSource.ROW:
            return [f"{each}-1" for each in hashes if each != article.row_hash]
        return [name for each in hashes for name in (f"{article.id}~{each}", f"{each}-1")]

    def is_stored_as(self, document: Json) -> bool:
        """Whether the document that has `article.id` is this article."""
        if self.id_source is not IdSource.GUESSED or self.has_content_of(document):
            return True
        if FINGERPRINTS not in document and self._is_other_reading_of(document):
            return True
        # With no fingerprints, it is unknown whether another time is only another `timezone`.
        return (
            FINGERPRINTS not in document
            and self._has_text_of(document)
            and (
                len(self.article.id) >= _DISTINCTIVE_ID_CHARS
                or len(set(self.article.source[STEMS].split())) >= _DISTINCTIVE_STEMS
            )
        )

    def has_content_of(self, document: Json) -> bool:
        """For a document with the same id or a fingerprint in common: whether the rows agree."""
        as_written = zip(self.fingerprints[:2], document.get(FINGERPRINTS, ()), strict=False)
        return any(ours == theirs for ours, theirs in as_written) or (
            self._has_text_of(document) and document[TIME] == self.article.source[TIME]
        )

    def _is_other_reading_of(self, document: Json) -> bool:
        """Whether it differs only by a title more or less, or by a body that was stored cut."""
        source = self.article.source
        ours, theirs = ({each.get(TITLE), each.get(BODY)} - {None} for each in (source, document))
        if document[TIME] != source[TIME] or not (ours and theirs):
            return False
        cut = document.get(BODY, "")
        if is_cut(cut) and continues(cut, source.get(BODY, "")):
            return document.get(TITLE) == source.get(TITLE)
        return ours <= theirs or theirs <= ours

    def _has_text_of(self, document: Json) -> bool:
        return all(document.get(field) == self.article.source.get(field) for field in (TITLE, BODY))


def identity_of(article: Article, id_is_guessed: bool, occurrence: int) -> Identity:
    """`occurrence` numbers a table's equal rows that have no id, so that all of them are kept."""
    if not article.id:
        key = f"{article.row_hash}-{occurrence}"
        return Identity(structs.replace(article, id=key), key, IdSource.ROW)
    if len(article.id.encode()) > _MAX_ID_BYTES:
        article = structs.replace(article, id=hashlib.sha256(article.id.encode()).hexdigest())
    # These find a row that is read with other options; one whose other cells have changed; and
    # one whose time is written in another zone.
    read = f"{article.text_hash}@{article.time_ms}"
    article.source[FINGERPRINTS] = marks = [article.row_hash, read]
    if article.written_ms != article.time_ms:
        marks.insert(1, f"{article.text_hash}@{article.written_ms}")
    if id_is_guessed:
        return Identity(article, read, IdSource.GUESSED)
    return Identity(article, f"id {article.id}", IdSource.NAMED)
