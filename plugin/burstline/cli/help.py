"""Where commands differ from Typer's: in how `--help` shows a switch, and what is a query."""

from typing import Any

from typer.core import TyperCommand, TyperGroup, TyperOption

from burstline_indexer.core.errors import UsageError


def _without_switch_values(parameters: list[Any]) -> list[Any]:
    """Typer would write `<bool>`, as if a switch took a value."""
    for parameter in parameters:
        if isinstance(parameter, TyperOption) and parameter.is_flag:
            parameter.metavar = ""
    return parameters


def _with_queries_last(arguments: list[str], parameters: list[Any]) -> list[str]:
    """After `--`, a query such as `-oil` is not taken for options, which all have two dashes."""
    options = [each for each in parameters if isinstance(each, TyperOption)]
    takes_value = {flag: not each.is_flag for each in options for flag in each.opts}
    flags: list[str] = []
    queries: list[str] = []
    rest = iter(arguments)
    for word in rest:
        if word == "--":
            queries += rest
        elif takes_value.get(word):
            if (value := next(rest, None)) is None:
                return [*flags, word]  # Typer says what is missing.
            flags += [word, value]
        elif word.startswith("--"):
            flags.append(word)
        elif word == "-h" or f"-{word}" in takes_value:
            raise UsageError(
                f"{word} is no option, as those have two dashes.",
                hint="If it is the query, put it last, after a lone pair of dashes.",
            )
        else:
            queries.append(word)
    return [*flags, "--", *queries]


class Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        parameters = self.get_params(ctx)
        if any(each.name in ("query", "queries") for each in parameters):
            args = _with_queries_last(args, parameters)
        return super().parse_args(ctx, args)

    def get_params(self, ctx: Any) -> list[Any]:
        return _without_switch_values(super().get_params(ctx))


class CommandGroup(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _without_switch_values(super().get_params(ctx))
