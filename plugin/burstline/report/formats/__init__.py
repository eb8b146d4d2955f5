"""What `--format` can print. Each module here is a format, whose `render` takes any `Report`."""

from enum import StrEnum
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from burstline.report.document import Report

# The members are the modules' names, which a type checker cannot know.
Format: Any = StrEnum("Format", [module.name for module in iter_modules(__path__)])  # type: ignore[misc]


def rendered(report: Report, name: str) -> str:
    """A format is imported only when it is used."""
    return str(import_module(f"{__name__}.{name}").render(report))
