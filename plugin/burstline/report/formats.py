"""Renders a report in the format of a given name."""

from enum import StrEnum
from importlib import import_module

from burstline.report.document import Report


class Format(StrEnum):
    """What a command can print. `html`, `svg` and `notebook` go to files and cells."""

    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    MARKDOWN = "markdown"


def rendered(report: Report, name: str) -> str:
    """Each format is a module of `report.render`, imported only when it is used."""
    return str(import_module(f"burstline.report.render.{name}").render(report))
