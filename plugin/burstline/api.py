"""`burstline.detect`, for Python callers."""

import inspect
import os
from collections.abc import Callable, Sequence
from inspect import Parameter
from typing import TYPE_CHECKING, Any

from msgspec.structs import asdict

from burstline.app import counts as counts_app
from burstline.app import detect as app
from burstline.backends.base import Backend
from burstline.domain.json import with_times
from burstline.domain.options import ModelOptions, Search
from burstline.domain.results import ActivationPoint, Burst, Result
from burstline_indexer.core.addresses import data_folder
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.options import declared, read_options, record_of
from burstline_indexer.core.progress import ProgressCallback, reporting_to
from burstline_indexer.core.text import listed

if TYPE_CHECKING:
    import pandas
    from elasticsearch import Elasticsearch

_OPTIONS = {each.field: each for each in (*declared(Search), *declared(ModelOptions))}
_COUNT_OPTIONS = ("timezone", "baseline", "alpha", "beta", "gamma", "paper")


class RichResult(Result, frozen=True, kw_only=True):
    """A result that becomes a data frame, and draws itself in a notebook."""

    def to_dataframe(self, table: str = "bursts") -> "pandas.DataFrame":
        """One row per burst, or per time bucket with `table="activation"`. Needs pandas."""
        import pandas

        kinds = {"bursts": Burst, "activation": ActivationPoint}
        if table not in kinds:
            raise UsageError(f"There is no table {table!r}.", hint="Use bursts or activation.")
        rows = with_times(getattr(self, table), lambda time: time.astimezone(self.zone))
        return pandas.DataFrame(rows, columns=list(kinds[table].__struct_fields__))

    def _repr_html_(self) -> str:
        from burstline.report.drawing import notebook
        from burstline.report.views.detect import detect_report

        return notebook.render(detect_report(self))


def detect(
    client: "Elasticsearch | str | os.PathLike[str]",
    index: str,
    query: str = "",
    *,
    progress: ProgressCallback | None = None,
    **options: Any,
) -> RichResult:
    """Find the periods in which `query` was really active.

    `client` is an `elasticsearch.Elasticsearch`, which may point at OpenSearch, or the embedded
    engine's data folder. `progress` is called as long work goes on. The options are the command's,
    and `filters` maps a field to a value or to a list of alternatives.
    """
    values = _values(detect, list(_OPTIONS), {"index": index, "query": query, **options})
    search, model = record_of(Search, values), record_of(ModelOptions, values)
    with reporting_to(progress):
        return RichResult(**asdict(app.detect(_backend(client), search, model)))


def detect_counts(times: Any, counts: Any, **options: Any) -> RichResult:
    """Find the bursts of a series of counts, such as tweets per five minutes.

    `times` are datetimes, dates, ISO 8601 texts or seconds since 1970, in any order, and each is
    the start of its count. Times that are left out count as 0.
    """
    values = _values(detect_counts, _COUNT_OPTIONS, options)
    zone, model = values.pop("timezone", "UTC"), record_of(ModelOptions, values)
    return RichResult(**asdict(counts_app.detect_counts(times, counts, model, zone)))


def _values(
    function: Callable[..., object], known: Sequence[str], given: dict[str, Any]
) -> dict[str, Any]:
    if unknown := given.keys() - known:
        name = function.__name__
        raise TypeError(f"{name}() has no option {listed(unknown)}. It has {', '.join(known)}.")
    return read_options([_OPTIONS[field] for field in known], given)


def _backend(client: "Elasticsearch | str | os.PathLike[str]") -> Backend:
    if isinstance(client, str | os.PathLike):
        from burstline.backends.embedded import EmbeddedBackend

        return EmbeddedBackend(data_folder(client))
    from burstline.backends.cluster import ClusterBackend
    from burstline_indexer.connection import Connection

    return ClusterBackend(Connection(client))


def _show_options(function: Callable[..., object], fields: Sequence[str]) -> None:
    """List each option in the signature and the docstring, for `help` and a notebook's Tab key."""
    signature = inspect.signature(function)
    *own, _ = signature.parameters.values()
    others = [_OPTIONS[field] for field in fields if field not in signature.parameters]
    keywords = [
        Parameter(each.field, Parameter.KEYWORD_ONLY, default=each.default) for each in others
    ]
    vars(function)["__signature__"] = signature.replace(parameters=own + keywords)
    lines = (f"{each.field}: {each.help}" for each in others)
    function.__doc__ = "\n".join([inspect.getdoc(function) or "", "", *lines])


_show_options(detect, list(_OPTIONS))
_show_options(detect_counts, _COUNT_OPTIONS)
