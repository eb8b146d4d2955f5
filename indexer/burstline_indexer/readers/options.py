"""What a caller may say about a load. Whatever is left out is found in the input."""

from dataclasses import dataclass
from datetime import UTC, tzinfo
from pathlib import Path

from burstline_indexer.core.addresses import expanded
from burstline_indexer.core.options import encoding_option, option
from burstline_indexer.core.times import zone_named

_DATE_FORMATS = (
    "How dates are written: day-first, month-first, epoch_second, epoch_millis, "
    "a language like pl, or a strptime pattern like %d/%m/%Y."
)


@dataclass(frozen=True)
class LoadOptions:
    time_field: str | None = option(
        None, "The column with the time. Default: found by name and content.", "COLUMN"
    )
    text_fields: tuple[str, ...] = option(
        (),
        "Search only this column. Repeatable. Default: found by name and content.",
        "COLUMN",
        "text-field",
    )
    title_field: str | None = option(
        None, "The column with the headline. Default: found by name.", "COLUMN"
    )
    id_field: str | None = option(
        None, "The column with the id. A changed row replaces the one with its id.", "COLUMN"
    )
    no_id: bool = option(False, "Make ids from the rows' content.")
    language: str | None = option(
        None,
        "The text's language, as a name or a code like de. Default: the index's own, or detected.",
        "NAME",
    )
    timezone: tzinfo = option(
        UTC, "The time zone of times that name none.", "ZONE", parse=zone_named
    )
    date_format: str | None = option(None, _DATE_FORMATS, "FORMAT")
    year: int | None = option(
        None,
        "The year in which a log that writes no years begins. Default: by the file's date.",
        "YEAR",
        allows=(lambda year: 1970 <= year <= 2999, "from 1970 to 2999"),
    )
    encoding: str | None = encoding_option(None)
    separator: str | None = option(
        None, "The character between CSV cells. Default: detected.", "CHARACTER"
    )
    sheet: str | None = option(
        None, "The workbook's sheet to load. Default: each visible one with articles.", "NAME"
    )
    records: str | None = option(
        None, "The list in a JSON file to load, such as includes.tweets. Default: found.", "PATH"
    )
    rejects: Path | None = option(
        None, "Where to write rejected rows. Default: INDEX-TIME.rejected.jsonl.", "FILE"
    )

    def __post_init__(self) -> None:
        if self.rejects is not None:
            object.__setattr__(self, "rejects", expanded(self.rejects))
