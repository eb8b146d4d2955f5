"""Generates the manual's reference pages from the code: `./run python -m tools.references`."""

from pathlib import Path

from tools.references import commands, http, python, results, watch_file

FOLDER = Path(__file__).parents[2] / "docs" / "reference"
MARK = "<!-- The rest is generated from the code by `./run python -m tools.references`. -->"
PAGES = {
    FOLDER / "commands.md": commands,
    FOLDER / "http.md": http,
    FOLDER / "python.md": python,
    FOLDER / "results.md": results,
    FOLDER / "watch-file.md": watch_file,
}


def regenerated(page: Path) -> str:
    """The page's opening as it stands, and below the mark what the code says now."""
    opening = page.read_text(encoding="utf-8").partition(MARK)[0]
    return "\n\n".join([opening.rstrip(), MARK, *filter(None, PAGES[page].blocks())]) + "\n"
