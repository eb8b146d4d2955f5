"""What Python callers use: a function for each command, and results that suit a notebook."""

from burstline.api.functions import compare, detect, detect_counts, discover, terms
from burstline.api.results import RichComparison, RichDiscovery, RichResult, RichTerms

__all__ = [
    "RichComparison",
    "RichDiscovery",
    "RichResult",
    "RichTerms",
    "compare",
    "detect",
    "detect_counts",
    "discover",
    "terms",
]
