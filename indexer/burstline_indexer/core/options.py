"""How an option is declared, once, for the command line, the watch file and Python.

An option is a dataclass field or a parameter whose default is `option(...)`. Messages name one in
backticks, as `time_field` or `fetch=hits`, and each interface respells that in its own way.
"""

import dataclasses
import functools
import inspect
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from enum import EnumType
from pathlib import Path
from types import UnionType
from typing import Any, NamedTuple, TypeVar, get_args, get_origin

import msgspec

from burstline_indexer.core.addresses import expanded
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.values import as_list, plain_value

_Record = TypeVar("_Record")

REQUIRED = inspect.Parameter.empty
_WANTED = {
    bool: ("true or false", "true"),
    int: ("a whole number", "10"),
    float: ("a number", "0.05"),
    str: ("text", '"this", in quotes'),
    tuple: ("text or a list of texts", '["a", "b"]'),
}


class Option(NamedTuple):
    default: Any
    help: str
    metavar: str | None = None
    name: str | None = None  # As typed, if that is not the field's name with dashes.
    parse: Callable[[Any], Any] | None = None  # Default: conversion to the field's type.
    allows: tuple[Callable[[Any], bool], str] | None = None  # A test of a number, and in words.
    from_env: bool = False  # Whether the command line also reads BURSTLINE_<FIELD>.
    positional: bool = False
    field: str = ""  # `declared` fills in the field's name,
    kind: Any = None  # and its type without None.

    @property
    def key(self) -> str:
        """Its key in a watch file and, after two dashes, its flag."""
        return self.name or self.field.replace("_", "-")

    def read(self, given: Any) -> Any:
        """The field's value for what a user gave."""
        return self.checked(self.parse(given) if self.parse else converted(given, self.kind))

    def checked(self, value: Any) -> Any:
        if self.allows and value is not None and not self.allows[0](value):
            hint = f"Change `{self.field}` to a number {self.allows[1]}."
            raise UsageError(f"It cannot be {value}.", hint=hint)
        return value


def option(default: Any, *details: Any, **named: Any) -> Any:
    """A dataclass field that is an option. The arguments are those of `Option`."""
    metadata = {"option": Option(default, *details, **named)}
    return dataclasses.field(
        default=dataclasses.MISSING if default is REQUIRED else default, metadata=metadata
    )


encoding_option = functools.partial(
    option, help="The files' encoding. Default: detected.", metavar="NAME"
)


@functools.cache
def declared(owner: Callable[..., Any]) -> tuple[Option, ...]:
    """The options among a dataclass's fields or a function's parameters."""
    fields = getattr(owner, "__dataclass_fields__", {})
    found = []
    for name, parameter in inspect.signature(owner).parameters.items():
        if each := getattr(fields.get(name, parameter.default), "metadata", {}).get("option"):
            kind = parameter.annotation
            kind = get_args(kind)[0] if isinstance(kind, UnionType) else kind
            found.append(each._replace(field=name, kind=kind))
    return tuple(found)


def read_options(options: Iterable[Option], given: Mapping[str, Any]) -> dict[str, Any]:
    """The values of those options that were given, by field. None stands for not given."""
    values = {}
    for each in options:
        if given.get(each.field) is not None:
            with naming(f"`{each.field}`"):
                values[each.field] = each.read(given[each.field])
    return values


def record_of(record: Callable[..., _Record], values: Mapping[str, Any], **others: Any) -> _Record:
    """A record of its own options among values that have been read."""
    own = {each.field: values[each.field] for each in declared(record) if each.field in values}
    return record(**own, **others)


def converted(given: Any, kind: Any) -> Any:
    """No message repeats the value, which may be a secret under the wrong key."""
    value = plain_value(given)
    if kind is Path:
        if "://" in (value := converted(value, str)) or "\0" in value:
            raise must_be("the path of a file or folder, and not a URL", '"secrets/a"')
        return expanded(value)
    if get_origin(kind) is tuple:
        with suppress(UsageError):
            return tuple(converted(item, get_args(kind)[0]) for item in as_list(value))
    elif kind is str and isinstance(value, str):
        return value
    else:
        with suppress(ValueError):
            return msgspec.convert(value, kind, strict=False)
    if isinstance(kind, EnumType):
        choices = list(map(str, kind.__members__.values()))
        raise must_be(f"one of {', '.join(choices)}", f'"{choices[0]}"')
    raise must_be(*_WANTED[get_origin(kind) or kind])


def must_be(wanted: str, example: str) -> UsageError:
    return UsageError(f"It must be {wanted}.", hint=f"Write it like {example}.")


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Put a name before any complaint about its value."""
    try:
        yield
    except UsageError as error:
        raise UsageError(f"{name}: {error}", hint=error.hint) from None


def respelt(text: str, names: Mapping[str, str], with_value: str = "{} {}") -> str:
    """A message with each option named as one interface does."""

    def name(found: re.Match[str]) -> str:
        if found[1] not in names:
            return found[0]
        return with_value.format(names[found[1]], found[2]) if found[2] else names[found[1]]

    return re.sub(r"`(\w+)(?:=([^`]+))?`", name, text)
