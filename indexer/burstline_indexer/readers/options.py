"""What a caller may say about a load. Whatever is left out is found in the input."""

from dataclasses import dataclass
from datetime import UTC, tzinfo
from pathlib import Path

from burstline_indexer.core.addresses import expanded
from burstline_indexer.core.options import encoding_option, option
from burstline_indexer.core.times import zone_named

_DATE_FORMATS = (
    "day-first, month-first, epoch_second, epoch_millis, a language like pl, "
    "or a pattern like %d/%m/%Y."
)


@dataclass(frozen=True)
class LoadOptions:
    time_field: str | None = option(None, "Default: found by name and content.", "COLUMN")
    text_fields: tuple[str, ...] = option(
        (), "Repeatable. Default: found likewise.", "COLUMN", "text-field"
    )
    title_field: str | None = option(None, "The headline. Default: found by name.", "COLUMN")
    id_field: str | None = option(None, "A changed row replaces the one with its id.", "COLUMN")
    no_id: bool = option(False, "Make ids from the rows' content.")
    language: str | None = option(None, "Default: the index's own, or detected.", "NAME")
    timezone: tzinfo = option(UTC, "For times that name no zone.", "ZONE", parse=zone_named)
    date_format: str | None = option(None, _DATE_FORMATS, "FORMAT")
    year: int | None = option(
        None,
        "In which a log with no years begins. Default: by the file's date.",
        "YEAR",
        allows=(lambda year: 1970 <= year <= 2999, "from 1970 to 2999"),
    )
    encoding: str | None = encoding_option(None)
    separator: str | None = option(None, "Between CSV cells. Default: detected.", "CHARACTER")
    sheet: str | None = option(None, "Default: each visible one with articles.", "NAME")
    records: str | None = option(None, "The list in JSON to load. Default: found.", "PATH")
    rejects: Path | None = option(None, "For rejected rows. Default: a new file here.", "FILE")

    def __post_init__(self) -> None:
        if self.rejects is not None:
            object.__setattr__(self, "rejects", expanded(self.rejects))
