"""Tells RIS and BibTeX from other text."""

import re

from burstline_indexer.readers.files import REFERENCE_SUFFIXES
from burstline_indexer.readers.references.publication import ABSTRACT, DATE, TITLE
from burstline_indexer.readers.rows import InputTable, KnownColumns
from burstline_indexer.readers.text import TextFile

_COLUMNS = KnownColumns(
    DATE, TITLE, ABSTRACT, ("no year in its first entries", "Export them with their years.")
)
_RIS_START = re.compile(r"TY {1,2}- ?[A-Za-z]")
_BIBTEX_START = re.compile(r"[ \t]*+@[A-Za-z]++[ \t]*+[{(][^,=]*+(?:[,=]|$)")
_BIBTEX_FIELD = re.compile(r"(?i)\b(?:title|author|year|date)[ \t]{0,40}=")
_PREFACE_LINES = 10  # A database may name itself and the search first.


def references_table(text: TextFile) -> InputTable | None:
    """None if the text is neither. A table that quotes an entry in a cell is neither."""
    opening = text.opening()
    lines = [line for line in opening if line.strip() and not line.lstrip().startswith("%")]
    is_named = text.file.suffix in REFERENCE_SUFFIXES
    for line in lines if is_named else lines[:_PREFACE_LINES]:
        if _RIS_START.match(line):
            from burstline_indexer.readers.references.ris import ris_rows as rows

            kind = "RIS"
            break
        if _BIBTEX_START.match(line) and (is_named or any(map(_BIBTEX_FIELD.search, lines))):
            from burstline_indexer.readers.references.bibtex import bibtex_rows as rows

            kind = "BibTeX"
            break
        if not is_named and (line.count('"') % 2 or line.startswith(("{", "[{")) or "\t" in line):
            return None
    else:
        return None
    name, form = text.file.name, f"{kind}, {text.encoding}"
    return InputTable(name, form, lambda advance: rows(name, text.lines(advance)), known=_COLUMNS)
