"""What discovery asks of an engine: which terms a slice of time holds, and in which documents."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol, cast

from burstline.engines.base import Hit, Snapshot, Span

if TYPE_CHECKING:
    from burstline.engines.cluster.snapshot import ClusterSnapshot
    from burstline.engines.embedded.snapshot import EmbeddedSnapshot

MOST_TERMS = 60_000  # Per slice. A server answers with at most 65,535 buckets.


class Slice(NamedTuple):
    span: Span
    documents: int


class SliceTerms(NamedTuple):
    documents: int  # How many were counted: all of the slice's, or a random sample of them.
    counts: dict[str, int]  # For each indexed term, how many of them hold it.


class TermSource(Protocol):
    """Terms are as the index holds them, which may be stems or pairs of characters."""

    def count_terms(self, slices: Sequence[Slice]) -> Iterator[SliceTerms]:
        """One answer per slice, in order. The engine counts; no document is sent."""

    def documents_with(self, term: str, span: Span, limit: int) -> list[Hit]:
        """The documents that the term describes best, best first."""


def term_source(snapshot: Snapshot) -> TermSource:
    # Asking by class would import both engines, and a run needs only one.
    if hasattr(snapshot, "searcher"):
        from burstline.engines.embedded.terms import EmbeddedTerms

        return EmbeddedTerms(cast("EmbeddedSnapshot", snapshot))
    from burstline.engines.cluster.terms import ClusterTerms

    return ClusterTerms(cast("ClusterSnapshot", snapshot))
