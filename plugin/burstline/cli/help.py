"""`--help` that shows a switch as one. Typer would write `<bool>`, as if it took a value."""

from typing import Any

from typer.core import TyperCommand, TyperGroup, TyperOption


def _without_switch_values(parameters: list[Any]) -> list[Any]:
    for parameter in parameters:
        if isinstance(parameter, TyperOption) and parameter.is_flag:
            parameter.metavar = ""
    return parameters


class Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _without_switch_values(super().get_params(ctx))


class CommandGroup(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _without_switch_values(super().get_params(ctx))
