"""Makes a Typer command of a function whose parameters are declared options, or records of them."""

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from inspect import Parameter
from typing import Annotated, Any, NamedTuple, get_args, get_origin

import typer

from burstline.backends.location import Location
from burstline.domain.options import full_help
from burstline_indexer.cluster.access import ClusterAccess
from burstline_indexer.core.options import (
    REQUIRED,
    Option,
    declared,
    read_options,
    record_of,
    respelt,
)

# By the name of a record, the heading of its options in `--help`.
_PANELS = {
    **{"Scope": "Documents", "Search": "Documents", "ModelOptions": "Model"},
    **{"ExplainOptions": "Causes"},
    **{"KeywordOptions": "Topics", "EvaluateOptions": "Topics and events"},
    **{"LoadOptions": "Reading", "Printing": "Output", "Output": "Output"},
    **{"CurveOptions": "Output", "CurveOutput": "Output", "CompareOptions": "Topics"},
}
_flags: dict[str, str] = {}  # By field, for every option that some command has.


class Subset(NamedTuple):
    """In `Annotated[dict, Subset(...)]`: take these options, and pass their values by field."""

    options: Sequence[Option]
    panel: str | None = None


def picked(record: type, *fields: str) -> list[Option]:
    return [each for each in declared(record) if each.field in fields]


def as_flags(message: str) -> str:
    """With options named as the command line does."""
    return respelt(message, _flags)


def typer_command(function: Callable[..., None]) -> Callable[..., None]:
    own = {each.field: Subset([each]) for each in declared(function)}
    kinds = {name: each.annotation for name, each in inspect.signature(function).parameters.items()}
    groups = {name: own.get(name) or _group_of(kind) for name, kind in kinds.items()}

    @functools.wraps(function)
    def command(context: typer.Context, **given: Any) -> None:
        arguments = {}
        for name, (options, _) in groups.items():
            values = read_options(options, given)
            if name in own:
                arguments[name] = values.get(name, options[0].default)
            elif kinds[name] is Location:
                arguments[name] = _location(values, context)
            elif isinstance(kinds[name], type):
                arguments[name] = record_of(kinds[name], values)
            else:
                arguments[name] = values
        function(**arguments)

    parameters = [Parameter("context", Parameter.KEYWORD_ONLY, annotation=typer.Context)]
    parameters += [
        _parameter(each, panel) for options, panel in groups.values() for each in options
    ]
    vars(command)["__signature__"] = inspect.Signature(parameters)
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    return command


def _group_of(kind: Any) -> Subset:
    if kind is Location:
        return Subset((*declared(ClusterAccess), *declared(Location)), "Where")
    if isinstance(kind, type):
        return Subset(declared(kind), _PANELS.get(kind.__name__))
    subset: Subset = get_args(kind)[1]
    return subset


def _location(values: Mapping[str, Any], context: typer.Context) -> Location:
    """What is typed wins over the environment."""
    sources = {name: context.get_parameter_source(name) for name in values}
    typed = {name: values[name] for name, it in sources.items() if it and it.name == "COMMANDLINE"}
    chosen = record_of(
        Location,
        values,
        access=record_of(ClusterAccess, typed),
        wants_folder="data_dir" in typed,
        limits=context.obj,
    )
    return chosen.over(Location(record_of(ClusterAccess, values)))


def _parameter(each: Option, panel: str | None) -> Parameter:
    kind, default = each.kind, each.default
    if get_origin(kind) is tuple:
        kind, default = list[str], default or None
    elif each.parse:
        kind, default = str, default if default in (None, REQUIRED) else str(default)
    if each.positional:
        _flags.setdefault(each.field, f"the {each.field}")
        marker = typer.Argument(help=each.help)
    else:
        _flags[each.field] = f"--{each.key}"
        variable = f"BURSTLINE_{each.field.upper()}" if each.from_env else None
        marker = typer.Option(
            f"--{each.key}",
            help=full_help(each),
            metavar=each.metavar,
            envvar=variable,
            rich_help_panel=panel,
        )
    annotation: Any = Annotated[kind | None if default is None else kind, marker]
    return Parameter(each.field, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
