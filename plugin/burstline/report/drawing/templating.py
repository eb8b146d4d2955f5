"""The templates, with outside text made inert on its way in."""

import re
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from burstline_indexer.core.text import printable


def fill(template: str, **context: object) -> Markup:
    return Markup(environment().get_template(template).render(context))


def inert(text: str) -> str:
    """Escaping leaves the characters that reorder a line, and those that XML forbids."""
    return re.sub("[\ufffe\uffff]", "\ufffd", printable(text))


def asset(name: str) -> Markup:
    """A script or style sheet of our own."""
    return Markup((files("burstline.report") / "templates" / name).read_text(encoding="utf-8"))


@cache
def environment() -> Environment:
    return Environment(
        loader=PackageLoader("burstline.report"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_finalized,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def _finalized(value: object) -> object:
    return inert(value) if isinstance(value, str) and not isinstance(value, Markup) else value
