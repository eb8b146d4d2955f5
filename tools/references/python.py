"""The public Python names, from their signatures and docstrings."""

import inspect
from collections.abc import Callable, Iterator
from typing import Any

import burstline
from burstline import api
from burstline.api.functions import OPTIONS
from burstline.domain.charting import FigureOptions
from burstline_indexer import load
from burstline_indexer.core.options import Option, declared
from tools.references.markdown import docstring, link, prose, table
from tools.references.options import OptionTables, Row, row_of, rows_table

_METHODS = ("to_dict", "to_dataframe", "to_polars", "save")


def _row(option: Option) -> Row:
    row = row_of(option.field, option, "One or a list")
    return row._replace(group="Frames") if option.help.startswith("For a frame.") else row


def _call(function: Callable[..., Any], options: list[Option]) -> str:
    """Its signature, with no types and with its declared options as `**options`."""
    declared_names = {each.field for each in options}
    shown = [
        each.replace(annotation=each.empty)
        for each in inspect.signature(function).parameters.values()
        if each.name != "self"
        and not (each.kind is each.KEYWORD_ONLY and each.name in declared_names)
    ]
    shown += [inspect.Parameter("options", inspect.Parameter.VAR_KEYWORD)] * bool(options)
    text = str(inspect.Signature(shown)).replace(repr(load.LoadOptions()), "LoadOptions()")
    return f"`{function.__name__}{text}`"


def _text(function: Callable[..., Any], options: list[Option]) -> str:
    """Its docstring, less the last paragraph, which lists the options for `help`."""
    text = inspect.getdoc(function) or ""
    return docstring(text.rpartition("\n\n")[0] if options else text)


def _function(module: Any, name: str) -> Iterator[str]:
    function, options = getattr(module, name), OPTIONS.get(name, [])
    yield f"## {module.__name__}.{name}"
    yield _call(function, options)
    yield _text(function, options)


def blocks() -> Iterator[str]:
    options = OptionTables({name: [*map(_row, own)] for name, own in OPTIONS.items()})
    functions = [name for name in burstline.__all__ if name.islower()]
    for name in (*OPTIONS, *(name for name in functions if name not in OPTIONS)):
        yield from _function(burstline, name)
        yield from options.of(name) if name in OPTIONS else ()

    yield "## What a result can do"
    classes = [getattr(api, name) for name in api.__all__ if name.startswith("Rich")]
    yield table(("Class", "Holds"), ((f"`{it.__name__}`", prose(it.__doc__)) for it in classes))
    rows = []
    for name in _METHODS:
        method, own = getattr(api.RichResult, name), [*declared(FigureOptions)] * (name == "save")
        rows.append((_call(method, own), _text(method, own)))
    yield table(("Method", "Gives"), rows)

    for name in (name for name in load.__all__ if name.islower()):
        yield from _function(load, name)
        yield f"It returns a {link('Summary', 'results.md')}."
    yield "## burstline_indexer.load.LoadOptions"
    yield rows_table(map(_row, declared(load.LoadOptions)))
    yield from options.shared()
