"""Makes one cause of the values that mark the same hits, and chooses the value that leads it."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from burstline.causes.contrast import LEAST_EXPLAINED, Contrast
from burstline.causes.portions import FEWEST_USUAL
from burstline.causes.roles import Role, name_words, role_in
from burstline.domain.results import FieldValue

_MAIN_PART = 0.5
_SPREADS = 2  # Standard deviations by which chance moves a count.

Contrasts = Callable[..., Contrast]  # Of the hits that hold all of the values given.


class Explanation(NamedTuple):
    leading: FieldValue
    together: tuple[FieldValue, ...]


def explanations(values: Sequence[FieldValue], of: Contrasts, fields: int) -> list[Explanation]:
    """Best first. One that says where much of it happened goes before one that says what."""
    left, found = sorted(values, key=lambda it: (-of(it).evidence, it)), []
    while left:
        best = left[0]
        same = [it for it in left if _lies_in(it, best, of) and _lies_in(best, it, of)]
        same.sort(key=lambda it: preference(it, of(it)))
        found.append(Explanation(same[0], tuple(same[1:])))
        left = [it for it in left if it not in same]
        parts = [it for it in left if _lies_in(it, best, of)]
        # When all hosts of a service fail, none is worth naming. When some stand out, all are.
        uneven = {it.field for it in parts if _stands_out(it, best, of, fields)}
        left = [it for it in left if it not in parts or it.field in uneven]

    def is_main_place(it: Explanation) -> bool:
        return role_in(it.leading) <= Role.PART and of(it.leading).explained >= _MAIN_PART

    return sorted(found, key=is_main_place, reverse=True)


def preference(held: FieldValue, contrast: Contrast) -> tuple[object, ...]:
    """Places first. Between a host and its service the evidence decides, and then the name."""
    role, words = role_in(held), name_words(held.field)
    is_name = words[-1:] == ["name"] or len(words) == 1
    return max(role, Role.PART), -round(contrast.evidence, 6), role, not is_name, len(words), held


def _lies_in(part: FieldValue, whole: FieldValue, of: Contrasts) -> bool:
    """Whether little changed in the hits that hold the one value without the other."""
    rest = of(part).without(of(part, whole))
    return rest.change <= max(
        LEAST_EXPLAINED * of(part).change, _SPREADS * math.sqrt(rest.expected)
    )


def _stands_out(part: FieldValue, whole: FieldValue, of: Contrasts, fields: int) -> bool:
    within = of(part, whole).within(of(whole))
    return within.usual_total < FEWEST_USUAL or within.is_significant(fields)
