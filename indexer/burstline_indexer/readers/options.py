"""What a caller may say about a load. Whatever is left out is found in the input."""

from dataclasses import dataclass
from datetime import UTC, tzinfo
from pathlib import Path

from burstline_indexer.core.paths import expanded


@dataclass(frozen=True)
class LoadOptions:
    time_field: str | None = None
    text_fields: tuple[str, ...] = ()
    title_field: str | None = None
    id_field: str | None = None
    no_id: bool = False
    language: str | None = None  # Default: the index's own, or English for a new one.
    timezone: tzinfo = UTC
    date_format: str | None = None
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    rejects: Path | None = None

    def __post_init__(self) -> None:
        if self.rejects is not None:
            object.__setattr__(self, "rejects", expanded(self.rejects))
