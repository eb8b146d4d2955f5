"""When was this topic really active, and why?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from burstline_indexer.core.errors import BurstlineError

if TYPE_CHECKING:
    from burstline.api import detect, detect_counts
    from burstline.domain.results import Result
    from burstline.model.series import decode, kleinberg

__all__ = ["BurstlineError", "Result", "decode", "detect", "detect_counts", "kleinberg"]

_HOMES = {
    "Result": "domain.results",
    "decode": "model.series",
    "detect": "api",
    "detect_counts": "api",
    "kleinberg": "model.series",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command starts without numpy or a client."""
    if name not in _HOMES:
        raise AttributeError(f"module 'burstline' has no attribute {name!r}")
    return getattr(import_module(f"burstline.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
