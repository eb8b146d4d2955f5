"""A view of an index whose texts come with their secrets masked.

The analysis reads documents only through it, so no title, quote, term or hint can hold a secret.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from msgspec.structs import replace

from burstline.domain.secrets import may_hold_plain_secret, without_plain_secrets, without_secrets
from burstline.domain.spans import Span
from burstline.engines.base import (
    Hit,
    Labelled,
    LabelSource,
    Lookup,
    Slice,
    Snapshot,
    TermSource,
)
from burstline.query.parse import Query
from burstline_indexer.text.offsets import without_markup

_T = TypeVar("_T")


@dataclass(frozen=True)
class Masker:
    is_log: Callable[[], bool]  # Asked late, since it takes a sample of the documents.

    def text(self, text: str) -> str:
        mask = without_secrets if self.is_log() else without_plain_secrets
        # A colour code or an entity may stand between a name and its value, but not in a quote.
        seen = without_markup(text) if _has_markup(text) else text
        if (masked := mask(seen)) != seen:
            return masked
        return text if seen == text else mask(text)

    def hits(self, hits: list[Hit]) -> list[Hit]:
        return list(map(self._hit if hits and self.is_log() else self._prose, hits))

    def _prose(self, hit: Hit) -> Hit:
        both = f"{hit.title}\n{hit.text}"
        return self._hit(hit) if _has_markup(both) or may_hold_plain_secret(both) else hit

    def _hit(self, hit: Hit) -> Hit:
        return replace(hit, title=self.text(hit.title), text=self.text(hit.text), stems="")


def _has_markup(text: str) -> bool:
    return "<" in text or "&" in text or "\x1b" in text


@dataclass(frozen=True)
class _Masked(Generic[_T]):
    """Whatever gives no text is the source's own."""

    _source: _T
    _masker: Masker

    def __getattr__(self, name: str) -> Any:
        return getattr(self._source, name)


class MaskedSnapshot(_Masked[Snapshot]):
    """Its `lines` are as they were logged, for templates, which mask far more."""

    @property
    def lookup(self) -> Lookup:
        return _MaskedLookup(self._source.lookup, self._masker)

    @property
    def terms(self) -> TermSource:
        return _MaskedTerms(self._source.terms, self._masker)

    @property
    def labels(self) -> LabelSource:
        return _MaskedLabels(self._source.labels, self._masker)

    def narrowed(self, field: str, value: str) -> Snapshot:
        return MaskedSnapshot(self._source.narrowed(field, value), self._masker)

    def best_documents(self, query: Query, spans: Sequence[Span], limit: int) -> list[Hit]:
        return self._masker.hits(self._source.best_documents(query, spans, limit))

    def documents(self, query: Query, ids: Sequence[str]) -> list[Hit]:
        return self._masker.hits(self._source.documents(query, ids))


class _MaskedLookup(_Masked[Lookup]):
    def near_words(self, word: str, edits: int) -> list[Hit]:
        return self._masker.hits(self._source.near_words(word, edits))

    def near_values(self, field: str, value: str, edits: int) -> list[str]:
        """A masked value would be no use as a filter, so it is left out."""
        values = self._source.near_values(field, value, edits)
        return [it for it in values if without_secrets(f"{field}={it}") == f"{field}={it}"]


class _MaskedTerms(_Masked[TermSource]):
    def documents_with(self, term: str, span: Span, limit: int) -> list[Hit]:
        return self._masker.hits(self._source.documents_with(term, span, limit))

    def sample(self, query: Query, part: Slice, most: int) -> list[Hit]:
        return self._masker.hits(self._source.sample(query, part, most))


class _MaskedLabels(_Masked[LabelSource]):
    def documents(
        self, field: str, span: Span, cells: Sequence[str] | None = None
    ) -> tuple[int, Iterable[Labelled]]:
        count, documents = self._source.documents(field, span, cells)
        return count, (
            Labelled(it.time_ms, it.labels, self._masker.text(it.text)) for it in documents
        )
