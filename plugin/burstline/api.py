"""`burstline.detect`, for Python callers."""

import inspect
import os
from collections.abc import Callable
from inspect import Parameter
from typing import TYPE_CHECKING, Any

from msgspec.structs import asdict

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
    if unknown := options.keys() - _OPTIONS.keys():
        raise TypeError(f"detect() has no option {listed(unknown)}. It has {', '.join(_OPTIONS)}.")
    values = read_options(_OPTIONS.values(), {"index": index, "query": query, **options})
    search, model = record_of(Search, values), record_of(ModelOptions, values)
    with reporting_to(progress):
        return RichResult(**asdict(app.detect(_backend(client), search, model)))


def _backend(client: "Elasticsearch | str | os.PathLike[str]") -> Backend:
    if isinstance(client, str | os.PathLike):
        from burstline.backends.embedded import EmbeddedBackend

        return EmbeddedBackend(data_folder(client))
    from burstline.backends.cluster import ClusterBackend
    from burstline_indexer.connection import Connection

    return ClusterBackend(Connection(client))


def _show_options(function: Callable[..., object]) -> None:
    """List each option in the signature and the docstring, for `help` and a notebook's Tab key."""
    signature = inspect.signature(function)
    *own, _ = signature.parameters.values()
    others = [each for each in _OPTIONS.values() if each.field not in signature.parameters]
    keywords = [
        Parameter(each.field, Parameter.KEYWORD_ONLY, default=each.default) for each in others
    ]
    vars(function)["__signature__"] = signature.replace(parameters=own + keywords)
    lines = (f"{each.field}: {each.help}" for each in others)
    function.__doc__ = "\n".join([inspect.getdoc(function) or "", "", *lines])


_show_options(detect)
