"""Comparisons on fields that hold their values as text, as all of burstline's columns do.

As text, 99 comes after 500. So a comparison with a number becomes regular expressions for the
numbers that pass it, which every engine runs on its term dictionary with no script.
"""

import re
import textwrap
from decimal import Decimal

from burstline.query.tree import Range
from burstline_indexer.core.errors import UsageError

_MOST_DIGITS = 40
_LONGEST_PATTERN = 990  # A server takes 1,000 characters.
_NUMBER = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?")
_PLUS, _MINUS = "[+]?", "[-]"
_FRACTION = "([.][0-9]*)?"
_ANY = ("[0-9]+" + _FRACTION, "[.][0-9]+")
_MANTISSA = f"[1-9]{_FRACTION}[eE]"
_ANY_SCIENTIFIC = _MANTISSA + "[-+]?[0-9]+"


def compares_numbers(test: Range) -> bool:
    if re.fullmatch(r"[-+]?[0-9]+(,[0-9]+)+(\.[0-9]+)?", test.bound):
        hint = "Write it with no thousands separator, and a point for decimals."
        raise UsageError(f"The number {test.bound} is ambiguous.", hint=hint)
    return bool(_NUMBER.fullmatch(test.bound))


def text_bound(test: Range) -> str:
    """The bound in the order of text. A month or a day counts whole, as it does in `end`."""
    is_date = re.fullmatch(r"\d{4}-\d\d(-\d\d)?", test.bound)
    return test.bound + "~" if is_date and test.operator in (">", "<=") else test.bound


def number_patterns(test: Range) -> list[str]:
    """Patterns for whole values, of which a number that passes the test matches at least one."""
    bound = Decimal(test.bound)
    if len(f"{bound:f}") > _MOST_DIGITS:
        cause = f"The number {test.bound[: 2 * _MOST_DIGITS]} has over {_MOST_DIGITS} digits."
        raise UsageError(cause, hint="Round it.")
    choices = [each for side in test.operator for each in _signed(bound, side, scientific=True)]
    lines = textwrap.wrap(
        " ".join(choices), _LONGEST_PATTERN, break_long_words=False, break_on_hyphens=False
    )
    return [line.replace(" ", "|") for line in lines]


def _signed(bound: Decimal, side: str, *, scientific: bool) -> list[str]:
    """`side` is <, = or >, here and below."""

    def sizes(side: str) -> list[str]:
        size = bound.copy_abs()
        return _plain(size, side) + (_scientific(size, side) if scientific else [])

    own, other = (_MINUS, _PLUS) if bound < 0 or (not bound and side == "<") else (_PLUS, _MINUS)
    if side == "=":
        return [(own if bound else "[-+]?") + each for each in sizes("=")]
    if (side == ">") == (own == _PLUS):  # Away from zero.
        return [own + each for each in sizes(">")]
    every = [*_ANY, _ANY_SCIENTIFIC] if scientific else _ANY
    return [own + each for each in sizes("<")] + [other + each for each in every]


def _scientific(size: Decimal, side: str) -> list[str]:
    """Such as 1.5e-07, which is how small and huge floats are written."""
    if not size:
        return [_ANY_SCIENTIFIC] if side == ">" else []
    mantissa, exponent = map(Decimal, f"{size:e}".split("e"))
    same = "|".join(_signed(exponent, "=", scientific=False))
    others = [] if side == "=" else _signed(exponent, side, scientific=False)
    by_mantissa = [f"{each}[eE]({same})" for each in _plain(mantissa, side)]
    return by_mantissa + [_MANTISSA + each for each in others]


def _plain(size: Decimal, side: str) -> list[str]:
    whole, _, fraction = f"{size:f}".partition(".")
    fraction = fraction.rstrip("0")
    to_point = f"0*{whole.lstrip('0')}[.]"  # The zero of 0.5 may be left out.
    if side == "=":
        return [f"{to_point}{fraction}0*"] if fraction else [f"0*{whole}([.]0*)?", f"{to_point}0+"]
    wholes = [f"{start}[0-9]{{{left}}}" for start, left in _departures(whole, side)]
    fractions = [f"{start}[0-9]*" for start, _ in _departures(fraction, side)]
    others = []
    if side == ">":
        wholes.append(f"[1-9][0-9]{{{len(whole)},}}")
        fractions.append(f"{fraction}0*[1-9][0-9]*")
    else:
        wholes += [f"[0-9]{{1,{len(whole) - 1}}}"] * (len(whole) > 1)
        fractions += [fraction[:length] for length in range(1, len(fraction))]
        others = [f"0*{whole}[.]?"] * bool(fraction) + ["[.][0-9]+"] * (whole != "0")
    return [*(f"0*{it}{_FRACTION}" for it in wholes), *(to_point + it for it in fractions), *others]


def _departures(digits: str, side: str) -> list[tuple[str, int]]:
    """The ways to follow the digits and then go above or below one, and how many are then left."""
    found = []
    for place, digit in enumerate(map(int, digits)):
        low, high = (digit + 1, 9) if side == ">" else (0, digit - 1)
        if low <= high:
            found.append((f"{digits[:place]}[{low}-{high}]", len(digits) - place - 1))
    return found
