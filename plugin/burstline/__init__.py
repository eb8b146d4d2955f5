"""When was this topic really active, and why?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from burstline_indexer.core.errors import BurstlineError

if TYPE_CHECKING:
    from burstline.api import compare, detect, detect_counts, discover, terms
    from burstline.domain.results import Result
    from burstline.model.series import decode, kleinberg

__all__ = [
    "BurstlineError",
    "Result",
    "compare",
    "decode",
    "detect",
    "detect_counts",
    "discover",
    "kleinberg",
    "terms",
]

_HOMES = {
    **dict.fromkeys(("compare", "detect", "detect_counts", "discover", "terms"), "api"),
    **dict.fromkeys(("decode", "kleinberg"), "model.series"),
    "Result": "domain.results",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command starts without numpy or a client."""
    if name not in _HOMES:
        raise AttributeError(f"module 'burstline' has no attribute {name!r}")
    return getattr(import_module(f"burstline.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
