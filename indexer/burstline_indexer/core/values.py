"""Values from numpy, pandas and other Python code, as the plain ones that a file would hold."""

import sys
from collections.abc import Iterable, Mapping
from typing import Any


def plain_value(value: Any) -> Any:
    """None for a missing value, a list for a collection, and a built-in for a numpy scalar.

    Anything else becomes its text, which for a date or a time is one that the loader reads.
    """
    # A caller who has such values has imported their library; nobody else should have to.
    numpy, pandas = sys.modules.get("numpy"), sys.modules.get("pandas")
    if pandas and (value is pandas.NA or value is pandas.NaT):
        return None
    if numpy and isinstance(value, numpy.generic | numpy.ndarray) and value.ndim == 0:
        if value.dtype.kind in "mM":  # `item` would give nanoseconds as a bare number.
            return None if numpy.isnat(value) else str(value)
        return plain_value(value.item())
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, set | frozenset):  # Their order differs from one process to the next.
        return sorted(value, key=str)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return list(value) if isinstance(value, Iterable) else str(value)
