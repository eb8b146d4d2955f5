"""`burstline sweep`."""

import re
from collections.abc import Callable
from dataclasses import replace
from enum import EnumType
from typing import Annotated, Any

import typer

from burstline.cli.groups import Group
from burstline.cli.output import OutputOpts, write_files
from burstline.cli.shared import LocationOpts, MatchOpt, QueryArg, SearchOpts, SyntaxOpt
from burstline.domain.options import (
    Baseline,
    Copies,
    Fetch,
    Match,
    Method,
    ModelOptions,
    Relevance,
    Syntax,
)
from burstline_indexer.core.errors import Exit, UsageError


def _several(name: str, help_text: str) -> Any:
    panel = "Values to compare (repeat an option, or separate values with commas)"
    return typer.Option(f"--{name}", help=help_text, metavar="VALUES", rich_help_panel=panel)


def _one(name: str, help_text: str) -> Any:
    return typer.Option(f"--{name}", help=help_text, rich_help_panel="For every setting")


def _choices(
    method: Annotated[list[str] | None, _several("method", f"{', '.join(Method)}.")] = None,
    baseline: Annotated[list[str] | None, _several("baseline", f"{', '.join(Baseline)}.")] = None,
    beta: Annotated[list[str] | None, _several("beta", "Rate ratios of states.")] = None,
    gamma: Annotated[list[str] | None, _several("gamma", "Costs of climbing.")] = None,
    delta: Annotated[list[str] | None, _several("delta", "Decays per day, or inf.")] = None,
    copies: Annotated[list[str] | None, _several("copies", f"{', '.join(Copies)}.")] = None,
    alpha: Annotated[list[str] | None, _several("alpha", "Largest p-values reported.")] = None,
) -> dict[str, list[Any]]:
    given = {
        "method": (method, Method),
        "baseline": (baseline, Baseline),
        "beta": (beta, float),
        "gamma": (gamma, float),
        "delta": (delta, float),
        "copies": (copies, Copies),
        "alpha": (alpha, float),
    }
    return {name: _values(name, texts, kind) for name, (texts, kind) in given.items() if texts}


def _values(name: str, texts: list[str], kind: Callable[[str], Any]) -> list[Any]:
    values = []
    for text in ",".join(texts).replace(",", " ").lower().split() or [""]:
        try:
            if re.match(r"0\d", text):  # The tail of 0,01, written with a decimal comma.
                raise ValueError(text)
            values.append(kind(text))
        except ValueError as error:
            wanted = ", ".join(kind.__members__.values()) if isinstance(kind, EnumType) else ""
            raise UsageError(
                f"{name} cannot be {text!r}.",
                hint=f"Give --{name} any of: {wanted}."
                if wanted
                else f"Give --{name} numbers with a decimal point, separated by commas.",
            ) from error
    return list(dict.fromkeys(values))


def sweep(
    *,
    query: QueryArg = "",
    search: SearchOpts,
    match: MatchOpt = Match.ANY,
    syntax: SyntaxOpt = Syntax.PLAIN,
    choices: Annotated[dict[str, list[Any]], Group(_choices)],
    relevance: Annotated[Relevance | None, _one("relevance", "Default: bm25.")] = None,
    paper: Annotated[bool, _one("paper", "Start from the paper's settings.")] = False,
    fetch: Annotated[
        Fetch, _one("fetch", "Page through every hit, or aggregate in the engine.")
    ] = Fetch.AUTO,
    output: OutputOpts,
    location: LocationOpts,
) -> None:
    """Compare methods and parameter values side by side, from one read of the hits.

    Every combination of the values runs. If no option has several, one changes at a time.
    """
    from burstline.detection.fetching import read_hits
    from burstline.detection.stream import open_stream
    from burstline.detection.sweep import combinations, compare, one_at_a_time
    from burstline.engines import open_engine
    from burstline.engines.base import Query
    from burstline.report.views import sweep as report

    search = replace(search, query=query, match=match, syntax=syntax)
    settings = combinations(ModelOptions(relevance=relevance, paper=paper, fetch=fetch), choices)
    with location.open() as backend, open_stream(open_engine(backend), search) as stream:
        hit_set = read_hits(stream, Query(query, match, syntax), settings[0])
        if len(settings) == 1:
            settings = one_at_a_time(hit_set, settings[0], fixed=list(choices))
        results = compare(hit_set, settings)
    try:
        report.print_sweep(results, output.format)
    finally:
        write_files(output, lambda: report.sweep_html(results), lambda: report.sweep_svg(results))
    raise typer.Exit(Exit.DONE if results[0].complete else Exit.INCOMPLETE)
