"""The pieces of Markdown that the pages share."""

import re
from collections.abc import Iterable, Sequence

# Code that is marked already, or a word that Markdown would garble or that is typed as it stands.
_CODE = re.compile(
    r"(`[^`]*`)|(?<![^\s(])(--\w[\w-]*|BURSTLINE_\w+|\S*[*<>%~$]\S*?)(?=[,.:]?(\s|$))"
)


def prose(text: str) -> str:
    return _CODE.sub(lambda found: found[1] or f"`{found[2]}`", text)


def listed(names: Iterable[object]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def link(heading: str, page: str = "") -> str:
    return f"[{heading}]({page}#{heading.lower().replace(' ', '-')})"


def table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Nothing if there are no rows."""
    if not (rows := list(rows)):
        return ""
    lines = [headers, ["---"] * len(headers), *rows]
    return "\n".join(
        "| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines
    )


def docstring(text: str) -> str:
    """Indented paragraphs are calls with made-up names, so they stay code as they are."""
    paragraphs = text.split("\n\n")
    return "\n\n".join(each if each.startswith("  ") else prose(each) for each in paragraphs)
