"""Field values in the plain form that an index stores, whatever library they came from."""

import math
import re
import sys
from collections.abc import Iterable, Mapping
from typing import Any

# A semicolon in brackets, as in a browser's name, or at the end of `&amp;` separates nothing.
_VALUE = {
    ";": re.compile(r"(?:\([^()]*+\)|&(?:[a-z]{2,8}|#\w{2,7});|[^;；])++"),
    "|": re.compile(r"(?:\([^()]*+\)|[^|])++"),
    ",": re.compile(r"(?:\([^()]*+\)|[^,])++"),
}


def plain_value(value: Any) -> Any:
    """None for a missing value, a list for a collection, and a built-in for a numpy scalar.

    Anything else becomes its text, which for a date or a time is one that the loader reads.
    """
    # A caller who has such values has imported their library; nobody else should have to.
    numpy, pandas = sys.modules.get("numpy"), sys.modules.get("pandas")
    if pandas and (value is pandas.NA or value is pandas.NaT):
        return None
    if pandas and isinstance(value, pandas.Period):  # The text of a week or a quarter is no date.
        return str(value.asfreq("s", "start"))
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


def value_text(value: object) -> str:
    """A column's value as a filter takes it. As on a server, 7 is "7" and True is "true"."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def as_list(value: Any) -> list[Any]:
    """A field's values, whether it holds one or several."""
    return value if isinstance(value, list) else [value]


def split_values(cell: str, separator: str = ";") -> list[str]:
    """The values that are joined in a cell by semicolons, bars or commas."""
    return list(filter(None, map(str.strip, _VALUE[separator].findall(cell))))


def whole_if_integral(number: float) -> int | float | None:
    """Spreadsheets and data frames hold the id 7 as 7.0, and a missing value as NaN."""
    if not math.isfinite(number):
        return None
    return int(number) if number.is_integer() and abs(number) < 1e21 else float(number)
