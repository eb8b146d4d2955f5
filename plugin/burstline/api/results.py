"""Results that draw themselves in a notebook, become frames, and save their figure or page."""

import os
from collections.abc import Sequence
from dataclasses import replace
from datetime import tzinfo
from typing import TYPE_CHECKING, Any, Self
from zoneinfo import ZoneInfo

from msgspec import Struct, structs

from burstline.api.keywords import read_keywords, show_options, showing_hints
from burstline.api.tables import RecordTable, pandas_frame, polars_frame
from burstline.comparison.records import Comparison, Lead
from burstline.discovery.records import Discovery, Story
from burstline.domain.charting import USUAL_FIGURE, FigureOptions
from burstline.domain.results import ActivationPoint, Burst, Cause, Document, Pattern, Result
from burstline.report.document import Report
from burstline.report.views.compare import compare_report
from burstline.report.views.detect import detect_report
from burstline.report.views.discover import discover_report
from burstline.report.views.terms import terms_report
from burstline.term_bursts.records import TermBurst, TermBursts
from burstline_indexer.core.addresses import expanded
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.options import declared
from burstline_indexer.core.text import counted, printable

if TYPE_CHECKING:
    import pandas
    import polars

_ENDINGS = (".png", ".svg", ".pdf", ".html", ".htm")


class _Rich:
    """What every result can do. The figure's options are no field, as they are not data."""

    __slots__ = ()
    _figure = USUAL_FIGURE

    @classmethod
    def of(
        cls, record: Struct, figure: FigureOptions = USUAL_FIGURE, notes: tuple[str, ...] = ()
    ) -> Self:
        fields = structs.asdict(record)
        rich = cls(**fields | ({"notes": notes + fields["notes"]} if notes else {}))
        vars(rich)["_figure"] = figure
        return rich

    def to_dataframe(self, table: str = "bursts") -> "pandas.DataFrame":
        """One of the result's tables as a pandas frame, with times in `timezone`."""
        return pandas_frame(self._table(table), self._zone())

    def to_polars(self, table: str = "bursts") -> "polars.DataFrame":
        """One of the result's tables as a Polars frame, with times in `timezone`."""
        return polars_frame(self._table(table), self._zone())

    @showing_hints()
    def save(self, path: str | os.PathLike[str], **options: Any) -> None:
        """Write the figure as .png, .svg or .pdf, or the whole page as .html."""
        from burstline.report.drawing.files import file_bytes

        figure = replace(self._figure, **read_keywords("save", declared(FigureOptions), options))
        file = expanded(path)
        if file.suffix.lower() not in _ENDINGS:
            hint = f"Give a file name that ends in {', '.join(_ENDINGS)}."
            raise UsageError(f"It cannot write {file}.", hint=hint)
        content = file_bytes(self._report(), file.suffix.lower(), figure)
        try:
            file.write_bytes(content)
        except OSError as error:
            message = f"{file} cannot be written: {error.strerror}."
            raise UsageError(message, hint="Name another place.") from error

    def __repr__(self) -> str:
        report = self._report()
        notes = f" See its {counted(len(report.notes), 'note')}." if report.notes else ""
        return printable(f"<{report.answer} {report.scope}{notes}>")

    def _repr_html_(self) -> str:
        from burstline.report.drawing import notebook

        return notebook.render(self._report(), self._figure)

    @showing_hints()
    def _table(self, name: str) -> RecordTable:
        tables = self._tables()
        if name not in tables:
            raise UsageError(f"There is no table {name!r}.", hint=f"Use {' or '.join(tables)}.")
        return tables[name]

    def _report(self) -> Report:
        raise NotImplementedError

    def _tables(self) -> dict[str, RecordTable]:
        raise NotImplementedError

    def _zone(self) -> tzinfo:
        raise NotImplementedError


show_options(_Rich.save, declared(FigureOptions))


def _evidence(bursts: Sequence[Burst]) -> dict[str, RecordTable]:
    return {
        name: RecordTable(kind, [(it, b.id) for b in bursts for it in getattr(b, name)], ("burst",))
        for name, kind in (("documents", Document), ("causes", Cause), ("patterns", Pattern))
    }


class RichResult(_Rich, Result, frozen=True, kw_only=True, dict=True):
    """One topic. Its tables are bursts, documents, causes, patterns and activation."""

    def _report(self) -> Report:
        return detect_report(self)

    def _tables(self) -> dict[str, RecordTable]:
        return {
            "bursts": RecordTable(Burst, zip(self.bursts)),
            **_evidence(self.bursts),
            "activation": RecordTable(ActivationPoint, zip(self.activation)),
        }

    def _zone(self) -> tzinfo:
        return self.zone


class RichComparison(_Rich, Comparison, frozen=True, kw_only=True, dict=True):
    """Several topics. Its tables are leads and, with a column topic, those of one topic."""

    def _report(self) -> Report:
        return compare_report(self)

    def _tables(self) -> dict[str, RecordTable]:
        by_topic = {it.label: RichResult.of(it.result)._tables() for it in self.topics}
        tables = {}
        for name, (kind, _, owners) in by_topic[self.topics[0].label].items():
            records: list[Any] = [
                (record, label, *others)
                for label, own in by_topic.items()
                for record, *others in own[name].records
            ]
            tables[name] = RecordTable(kind, records, ("topic", *owners))
        return tables | {"leads": RecordTable(Lead, zip(self.leads))}

    def _zone(self) -> tzinfo:
        return self.topics[0].result.zone


class RichDiscovery(_Rich, Discovery, frozen=True, kw_only=True, dict=True):
    """The stories of a stream. Its tables are bursts, documents, causes and patterns."""

    def to_dict(self) -> dict[str, Any]:
        """As `burstline discover --format json` prints it."""
        return dict(self._report().data())

    def _report(self) -> Report:
        return discover_report(self)

    def _tables(self) -> dict[str, RecordTable]:
        stories = RecordTable(Story, zip(self.bursts))
        return {"bursts": stories, **_evidence(self.bursts)}

    def _zone(self) -> tzinfo:
        return self.resolution.display_zone(ZoneInfo(self.timezone))


class RichTerms(_Rich, TermBursts, frozen=True, kw_only=True, dict=True):
    """The terms with the strongest bursts. Its one table is bursts."""

    def to_dict(self) -> dict[str, Any]:
        """As `burstline terms --format json` prints it."""
        return dict(self._report().data())

    def _report(self) -> Report:
        return terms_report(self)

    def _tables(self) -> dict[str, RecordTable]:
        return {"bursts": RecordTable(TermBurst, zip(self.bursts))}

    def _zone(self) -> tzinfo:
        return self.resolution.display_zone(ZoneInfo(self.timezone))
