"""`burstline.detect` and its siblings: each command as a function."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from msgspec import structs

from burstline.api.keywords import read_keywords, show_options, showing_hints
from burstline.api.results import RichComparison, RichDiscovery, RichResult, RichTerms
from burstline.api.sources import (
    FRAME_OPTIONS,
    Opened,
    Source,
    check_source,
    opened,
    with_column_names,
)
from burstline.app import compare as compare_app
from burstline.app import counts as counts_app
from burstline.app import detect as detect_app
from burstline.app import discover as discover_app
from burstline.app import terms as terms_app
from burstline.domain.charting import CompareOptions, CurveOptions, FigureOptions
from burstline.domain.commands import DiscoverOptions, Saving, TermOptions
from burstline.domain.options import ExplainOptions, ModelOptions, Scope, Search
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.garbage import collecting_seldom
from burstline_indexer.core.options import Option, declared, record_of
from burstline_indexer.core.progress import ProgressCallback, reporting_to
from burstline_indexer.readers.frames import is_frame


def _options_of(*records: type) -> list[Option]:
    own = [each for record in (*records, FigureOptions) for each in declared(record)]
    return own + FRAME_OPTIONS


_DETECT = _options_of(Search, ModelOptions, ExplainOptions, CurveOptions)
_OF_COUNTS = "timezone direction baseline alpha beta gamma paper interval title source size"
OPTIONS = {
    "detect": _DETECT,
    "detect_counts": [each for each in _DETECT if each.field in _OF_COUNTS.split()],
    "discover": _options_of(Scope, DiscoverOptions, ExplainOptions),
    "terms": _options_of(Scope, TermOptions),
    "compare": [
        each
        for each in _options_of(Search, CompareOptions, ModelOptions, ExplainOptions, CurveOptions)
        if each.field not in ("query", "by")
    ],
}


def detect(
    client: Source, *arguments: str, progress: ProgressCallback | None = None, **options: Any
) -> RichResult:
    """Find the periods in which `query` was really active.

        detect(frame, "harbour strike")
        detect(client, "news", "harbour strike")

    `client` is a pandas or Polars frame, which takes no `index`; an `elasticsearch.Elasticsearch`,
    which may point at OpenSearch; or the embedded engine's data folder. `progress` is called as
    long work goes on, with a record of `label`, `done`, `total` and `is_finished`. `filters` is a
    list of texts such as "desk=south", or maps a field to a value or to a list of alternatives.
    """
    with _searching("detect", client, arguments, options, progress, "query") as source:
        values = source.values
        search, model = record_of(Search, values), record_of(ModelOptions, values)
        curve, explain = record_of(CurveOptions, values), record_of(ExplainOptions, values)
        result = detect_app.detect(source.backend, search, model, curve, explain)
    return RichResult.of(result, record_of(FigureOptions, values), source.notes)


def compare(
    client: Source,
    *arguments: str | Sequence[str] | Mapping[str, str],
    progress: ProgressCallback | None = None,
    **options: Any,
) -> RichComparison:
    """Put several topics on one time axis, with their bursts and who led whom.

        compare(frame, "flood", "strike")
        compare(client, "news", {"Flood": "river flood", "Strike": "harbour strike"})

    `queries` are separate arguments, one list, or a dict from each label to its query. `client`,
    `filters` and `progress` are as in `detect`.
    """
    at = 0 if is_frame(client) else 1
    gathered = (*arguments[:at], arguments[at:]) if len(arguments) > at + 1 else arguments
    with _searching("compare", client, gathered, options, progress, "queries") as source:
        values = source.values
        topics = record_of(CompareOptions, {"queries": ()} | values)
        search, model = record_of(Search, values), record_of(ModelOptions, values)
        curve, explain = record_of(CurveOptions, values), record_of(ExplainOptions, values)
        found = compare_app.compare(source.backend, search, topics, model, curve, explain)
    figure = record_of(FigureOptions, values)
    shown = (
        structs.replace(topic, result=RichResult.of(topic.result, notes=source.notes))
        for topic in found.topics
    )
    return RichComparison.of(structs.replace(found, topics=tuple(shown)), figure)


def discover(
    client: Source, *arguments: str, progress: ProgressCallback | None = None, **options: Any
) -> RichDiscovery:
    """Find the stories that burst, with no query.

        discover(frame)
        discover(client, "news", top=5)

    `client`, `filters` and `progress` are as in `detect`.
    """
    with _searching("discover", client, arguments, options, progress) as source:
        values = source.values
        scope, wanted = record_of(Scope, values), record_of(DiscoverOptions, values)
        explain = record_of(ExplainOptions, values)
        found = discover_app.discover(source.backend, scope, wanted, Saving(), explain)
    return RichDiscovery.of(found, record_of(FigureOptions, values), source.notes)


def terms(
    client: Source, *arguments: str, progress: ProgressCallback | None = None, **options: Any
) -> RichTerms:
    """List the words, the phrases or the values of a field with the strongest bursts.

        terms(frame, field="Author Keywords")
        terms(client, "news", phrases=True)

    `client`, `filters` and `progress` are as in `detect`.
    """
    with _searching("terms", client, arguments, options, progress) as source:
        values = source.values
        scope, wanted = record_of(Scope, values), record_of(TermOptions, values)
        found = terms_app.terms(source.backend, scope, wanted)
    return RichTerms.of(found, record_of(FigureOptions, values), source.notes)


def detect_counts(times: Any, counts: Any, **options: Any) -> RichResult:
    """Find the bursts of a series of counts, such as tweets per five minutes.

    `times` are datetimes, dates, ISO 8601 texts or seconds since 1970, in any order, and each is
    the start of its count. Times that are left out count as 0.
    """
    with showing_hints():
        values = read_keywords("detect_counts", OPTIONS["detect_counts"], options)
        zone, model = values.get("timezone", "UTC"), record_of(ModelOptions, values)
        interval = values.get("interval")
        result = counts_app.detect_counts(times, counts, model, zone, interval=interval)
    return RichResult.of(result, record_of(FigureOptions, values))


@contextmanager
def _searching(
    name: str,
    client: Source,
    arguments: Sequence[object],
    options: dict[str, Any],
    progress: ProgressCallback | None,
    *after_index: str,
) -> Iterator[Opened]:
    """Read a call's arguments, and open what it searches. A frame has no index to name."""
    with showing_hints(), reporting_to(progress), collecting_seldom():
        check_source(client)
        has_index = not is_frame(client)
        given = _by_name(name, ("index",) * has_index + after_index, arguments, options)
        if has_index and given.get("index") is None:
            raise TypeError(f"{name}() needs the name of an index, unless it is given a frame.")
        if not has_index and given.get("index") is not None:
            raise UsageError("A frame has no `index` to name.", hint="Leave `index` out.")
        if isinstance(labelled := given.get("queries"), Mapping):
            given = {"labels": list(map(str, labelled))} | given | {"queries": labelled.values()}
        given = given if has_index else with_column_names(given)
        yield opened(client, read_keywords(name, OPTIONS[name], given))


def _by_name(
    name: str, fields: Sequence[str], arguments: Sequence[object], options: dict[str, Any]
) -> dict[str, Any]:
    named = dict(zip(fields, arguments, strict=False))
    if len(arguments) > len(fields) or named.keys() & options.keys():
        call = ", ".join(["client" if "index" in fields else "frame", *fields])
        raise TypeError(f"{name}() got too many arguments. Call it as {name}({call}, ...).")
    return named | options


for _function in (detect, compare, discover, terms, detect_counts):
    show_options(_function, OPTIONS[_function.__name__], ("index", "query", "queries"))
