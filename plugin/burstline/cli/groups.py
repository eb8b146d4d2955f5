"""Lets commands share a whole group of options, declared once."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, get_args


@dataclass(frozen=True)
class Group:
    """In `Annotated[T, Group(build)]`: take `build`'s parameters as options, and pass its T."""

    build: Callable[..., Any]


def expand_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Give Typer a signature in which each group is replaced by its options."""
    options: list[inspect.Parameter] = []
    groups: dict[str, Group] = {}
    for name, parameter in inspect.signature(command).parameters.items():
        marks = [mark for mark in get_args(parameter.annotation) if isinstance(mark, Group)]
        if marks:
            groups[name] = marks[0]
            options.extend(inspect.signature(marks[0].build).parameters.values())
        else:
            options.append(parameter)

    @functools.wraps(command)
    def expanded(**given: Any) -> None:
        built = {
            name: group.build(
                **{key: given.pop(key) for key in inspect.signature(group.build).parameters}
            )
            for name, group in groups.items()
        }
        command(**given, **built)

    signature = inspect.Signature([item.replace(kind=item.KEYWORD_ONLY) for item in options])
    vars(expanded)["__signature__"] = signature
    expanded.__annotations__ = {item.name: item.annotation for item in options}
    return expanded
