"""What a caller may say about a load. Whatever is left out is found in the input."""

from dataclasses import dataclass
from datetime import UTC, tzinfo
from pathlib import Path
from typing import Annotated

from burstline_indexer.core.options import ENCODING, Option
from burstline_indexer.core.paths import expanded
from burstline_indexer.core.times import zone_named

_DATE_FORMATS = "day-first, month-first, epoch_second, epoch_millis, or a pattern like %d/%m/%Y."


@dataclass(frozen=True)
class LoadOptions:
    time_field: Annotated[str | None, Option("Default: found by name and content.", "COLUMN")] = (
        None
    )
    text_fields: Annotated[
        tuple[str, ...], Option("Repeatable. Default: found likewise.", "COLUMN", "text-field")
    ] = ()
    title_field: Annotated[
        str | None, Option("The headline. Default: found by name.", "COLUMN")
    ] = None
    id_field: Annotated[
        str | None, Option("A changed row replaces the one with its id.", "COLUMN")
    ] = None
    no_id: Annotated[bool, Option("Make ids from the rows' content.")] = False
    language: Annotated[str | None, Option("Default: the index's own, or english.", "NAME")] = None
    timezone: Annotated[
        tzinfo, Option("For times that name no zone.", "ZONE", parse=zone_named)
    ] = UTC
    date_format: Annotated[str | None, Option(_DATE_FORMATS, "FORMAT")] = None
    encoding: Annotated[str | None, ENCODING] = None
    separator: Annotated[
        str | None, Option("Between CSV cells. Default: detected.", "CHARACTER")
    ] = None
    sheet: Annotated[str | None, Option("Default: each visible one with articles.", "NAME")] = None
    rejects: Annotated[
        Path | None, Option("For rejected rows. Default: a new file here.", "FILE")
    ] = None

    def __post_init__(self) -> None:
        if self.rejects is not None:
            object.__setattr__(self, "rejects", expanded(self.rejects))
