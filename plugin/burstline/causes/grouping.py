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
        left = [it for it in left if it not in same and not _only_shares(it, best, of, fields)]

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


def _only_shares(part: FieldValue, whole: FieldValue, of: Contrasts, fields: int) -> bool:
    """As one host does when all hosts of its service fail."""
    within = of(part, whole).within(of(whole))
    if within.usual_total < FEWEST_USUAL or not _lies_in(part, whole, of):
        return False
    return not (within.total and within.is_significant(fields))
