"""A function's options as keyword arguments: reading them, and showing them in `help`."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from enum import EnumType
from inspect import Parameter
from typing import Any

from burstline_indexer.core.errors import BurstlineError
from burstline_indexer.core.options import REQUIRED, Option, read_options
from burstline_indexer.core.text import listed


def read_keywords(name: str, options: Sequence[Option], given: Mapping[str, Any]) -> dict[str, Any]:
    known = [each.field for each in options]
    if unknown := given.keys() - known:
        raise TypeError(f"{name}() has no option {listed(unknown)}. It has {', '.join(known)}.")
    return read_options(options, given)


def show_options(
    function: Callable[..., object], options: Iterable[Option], positional: Sequence[str] = ()
) -> None:
    """List each option in the signature and the docstring, for `help` and a notebook's Tab key."""
    signature = inspect.signature(function)
    variadic = Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD
    parameters = [each for each in signature.parameters.values() if each.kind not in variadic]
    lines = []
    for each in options:
        is_positional = each.field in positional
        kind = Parameter.POSITIONAL_OR_KEYWORD if is_positional else Parameter.KEYWORD_ONLY
        default = None if each.default is REQUIRED else getattr(each.default, "value", each.default)
        parameters.append(Parameter(each.field, kind, default=default))
        choices = each.kind.__members__.values() if isinstance(each.kind, EnumType) else ()
        values = f" One of {', '.join(map(str, choices))}." if choices else ""
        lines.append(f"{each.field}: {each.help.replace('Repeatable', 'One or a list')}{values}")
    parameters.sort(key=lambda parameter: parameter.kind)
    vars(function)["__signature__"] = signature.replace(parameters=parameters)
    function.__doc__ = "\n".join([inspect.getdoc(function) or "", "", *lines])


@contextmanager
def showing_hints() -> Iterator[None]:
    """A traceback prints an error's notes, and would leave its hint unseen."""
    try:
        yield
    except BurstlineError as error:
        error.add_note(error.hint)
        raise
