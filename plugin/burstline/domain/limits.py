"""Sizes and waits that no option sets. A backend carries them, so that a test can shrink them."""

from dataclasses import dataclass, field

from burstline_indexer.core.retry import Backoff


@dataclass(frozen=True)
class Limits:
    page_size: int = 10_000  # Hits in one answer from a cluster,
    documents_page_size: int = 1000  # or documents with their text.
    window_hits: int = 50_000  # Hits in one search of the embedded engine.
    sample_documents: int = 1500  # Per slice of time, when a cluster counts terms.
    first_lines: int = 500  # Log lines in the first page that is read for patterns,
    most_lines: int = 50_000  # in all pages,
    most_forms: int = 5000  # and that still differ once they are masked.
    usual_clauses: int = 1000  # In the search that leaves common patterns out, on any server,
    most_clauses: int = 8000  # and on one that takes more.
    most_labels: int = 10_000
    lease_renewal_s: float = 5.0
    lease_expiry_s: float = 30.0
    backoff: Backoff = field(default_factory=Backoff)
