"""Several methods and parameter values, compared on one read of the hits."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from burstline.detection.hit_set import HitSet
from burstline.detection.pipeline import result_of
from burstline.domain.options import Method, ModelOptions, Parameters
from burstline.domain.results import Result
from burstline.model.parameters import parameters_of
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.progress import progress

MAX_SETTINGS = 60

# For each of ModelOptions' fields that was given, its values.
Choices = Mapping[str, Sequence[Any]]


def combinations(base: ModelOptions, choices: Choices) -> list[ModelOptions]:
    """Every combination of the values, with the first field changing slowest."""
    count = math.prod(map(len, choices.values()))
    if count > MAX_SETTINGS:
        raise UsageError(
            f"These values make {count:,} settings, past the limit of {MAX_SETTINGS}.",
            hint="Give fewer values, or vary one option at a time.",
        )
    return [
        replace(base, **dict(zip(choices, values, strict=True)))
        for values in product(*choices.values())
    ]


def one_at_a_time(
    hit_set: HitSet, base: ModelOptions, fixed: Sequence[str] = ()
) -> list[ModelOptions]:
    """`base`, then each change of one field that is not `fixed`.

    With the paper's settings, these are the values of its second experiment.
    """
    usual = parameters_of(base, hit_set.hits)
    changes: Choices = {
        "method": list(Method),
        "beta": [1.5],
        "gamma": [float(f"{usual.gamma * factor:.6g}") for factor in (10, 0.1)],
        "delta": [usual.delta / 10] if base.paper else [usual.delta / 10, usual.delta * 10],
    }
    varied = (combinations(base, {name: changes[name]}) for name in changes if name not in fixed)
    return [base, *(options for settings in varied for options in settings)]


def compare(hit_set: HitSet, settings: Sequence[ModelOptions]) -> list[Result]:
    """One result per distinct setting: a delta changes nothing for kleinberg, for instance."""
    distinct: dict[Parameters, ModelOptions] = {}
    for options in settings:
        distinct.setdefault(parameters_of(options, hit_set.hits), options)
    results = []
    with progress("Comparing settings", len(distinct)) as advance:
        for options in distinct.values():
            results.append(result_of(hit_set, options))
            advance(1)
    return results
