"""Options that several commands take. Nothing here may import numba or a client."""

from pathlib import Path
from typing import Annotated, Any

import typer

from burstline.backends.location import Location
from burstline.cli.groups import Group
from burstline.domain.options import (
    Baseline,
    Copies,
    Fetch,
    Match,
    Method,
    ModelOptions,
    Relevance,
    Search,
    Syntax,
    parse_filters,
)
from burstline.domain.times import parse_timeout
from burstline_indexer.cluster.access import ClusterAccess


def _where(flag: str, help_text: str) -> Any:
    variable = "BURSTLINE_" + flag.upper().replace("-", "_")
    return typer.Option(f"--{flag}", envvar=variable, help=help_text, rich_help_panel="Where")


def _stream(flag: str, help_text: str, metavar: str | None = None) -> Any:
    return typer.Option(f"--{flag}", help=help_text, metavar=metavar, rich_help_panel="Documents")


def _model(flag: str, help_text: str) -> Any:
    return typer.Option(f"--{flag}", help=help_text, rich_help_panel="Model")


def _location(
    context: typer.Context,
    url: Annotated[str | None, _where("url", "An Elasticsearch or OpenSearch cluster.")] = None,
    cloud_id: Annotated[str | None, _where("cloud-id", "An Elastic Cloud deployment.")] = None,
    data_dir: Annotated[Path | None, _where("data-dir", "The embedded engine's folder.")] = None,
    user: Annotated[str | None, _where("user", "Sign in as this user.")] = None,
    password_file: Annotated[
        Path | None, _where("password-file", "Holds the password; or set BURSTLINE_PASSWORD.")
    ] = None,
    api_key_file: Annotated[
        Path | None, _where("api-key-file", "Holds an encoded API key; or set BURSTLINE_API_KEY.")
    ] = None,
    ca_certs: Annotated[Path | None, _where("ca-certs", "The cluster's CA, as PEM.")] = None,
    ca_fingerprint: Annotated[
        str | None, _where("ca-fingerprint", "SHA-256 fingerprint of the cluster's CA.")
    ] = None,
    aws_region: Annotated[
        str | None, _where("aws-region", "Sign requests for Amazon OpenSearch Service there.")
    ] = None,
    timeout: Annotated[
        str | None, _where("timeout", "How long to wait for each answer. Default: 120s.")
    ] = None,
) -> Location:
    """What is typed wins over the environment."""
    secrets = password_file, api_key_file, ca_certs, ca_fingerprint
    timeout_s = parse_timeout(timeout) if timeout else None
    either = ClusterAccess(url, cloud_id, user, *secrets, aws_region, timeout_s)

    def is_typed(name: str) -> bool:
        source = context.get_parameter_source(name)
        return source is not None and source.name == "COMMANDLINE"

    typed = ClusterAccess(**{name: value for name, value in vars(either).items() if is_typed(name)})
    return Location(typed, data_dir, wants_folder=is_typed("data_dir")).over(Location(either))


def _search(
    index: Annotated[str, _stream("index", "An index, alias, pattern or data stream.", "NAME")],
    filters: Annotated[
        list[str] | None, _stream("filter", "Keep matching documents. Repeatable.", "FIELD=VALUE")
    ] = None,
    start: Annotated[str | None, _stream("from", "A date, a time or now-7d.", "WHEN")] = None,
    end: Annotated[str | None, _stream("to", "Inclusive; a date counts whole.", "WHEN")] = None,
    timezone: Annotated[
        str, _stream("timezone", "For dates given, the daily rhythm and times shown.", "ZONE")
    ] = "UTC",
    time_field: Annotated[
        str | None, _stream("time-field", "Default: found in the mapping.", "FIELD")
    ] = None,
    text_fields: Annotated[
        list[str] | None,
        _stream("text-field", "Repeatable. Default: found in the mapping.", "FIELD"),
    ] = None,
) -> Search:
    return Search(
        index=index,
        filters=parse_filters(filters or []),
        start=start,
        end=end,
        timezone=timezone,
        time_field=time_field,
        text_fields=tuple(text_fields or ()),
    )


def _model_options(
    method: Annotated[Method, _model("method", "How relevance enters.")] = Method.CORRECTED,
    relevance: Annotated[Relevance | None, _model("relevance", "Default: bm25.")] = None,
    baseline: Annotated[
        Baseline | None, _model("baseline", "What counts as normal. Default: auto.")
    ] = None,
    beta: Annotated[float | None, _model("beta", "Rate ratio of states. Default: 1.1.")] = None,
    gamma: Annotated[
        float | None, _model("gamma", "Cost of climbing. Default: 0.01; weighted 0.1.")
    ] = None,
    delta: Annotated[
        float | None, _model("delta", "Decay per day, or inf. Default: follows the hit rate.")
    ] = None,
    copies: Annotated[
        Copies | None, _model("copies", "Whether near copies count once. Default: auto.")
    ] = None,
    alpha: Annotated[
        float | None, _model("alpha", "Largest p-value reported; 1 for no test. Default: 0.05.")
    ] = None,
    paper: Annotated[bool, _model("paper", "The paper's settings; other options win.")] = False,
    fetch: Annotated[
        Fetch, _model("fetch", "Page through every hit, or aggregate in the engine.")
    ] = Fetch.AUTO,
) -> ModelOptions:
    return ModelOptions(
        method=method,
        relevance=relevance,
        baseline=baseline,
        beta=beta,
        gamma=gamma,
        delta=delta,
        copies=copies,
        alpha=alpha,
        paper=paper,
        fetch=fetch,
    )


LocationOpts = Annotated[Location, Group(_location)]
SearchOpts = Annotated[Search, Group(_search)]  # Without the query, its match and its syntax.
ModelOpts = Annotated[ModelOptions, Group(_model_options)]

QueryArg = Annotated[str, typer.Argument(help="Plain words. With none, every document is a hit.")]
MatchOpt = Annotated[Match, _stream("match", "A hit holds any of the words, or all.")]
SyntaxOpt = Annotated[Syntax, _stream("syntax", "How to read QUERY.")]
SaveOpt = Annotated[bool, typer.Option("--save", help="Write the results back.")]
PrefixOpt = Annotated[str, typer.Option(help="Replaces 'burstline' in the result indices' names.")]
