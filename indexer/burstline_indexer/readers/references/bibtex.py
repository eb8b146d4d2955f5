"""BibTeX and BibLaTeX. The library gets one entry at a time, with the macros defined so far."""

import re
from collections.abc import Iterable, Iterator

from pybtex.bibtex.utils import split_name_list
from pybtex.database.input.bibtex import LowLevelParser
from pybtex.scanner import Pattern, PybtexSyntaxError

from burstline_indexer.core.errors import UsageError
from burstline_indexer.readers import limits
from burstline_indexer.readers.references.latex import without_latex
from burstline_indexer.readers.references.publication import DATE, keywords_in, publication_date
from burstline_indexer.readers.rows import Rejected, Row, Rows, row_of

# Some exports start an entry on the line that ends the last.
_START = re.compile(r"^[ \t]*+@[A-Za-z]++[ \t]*+[{(]|(?<=[\s},])@[A-Za-z]++\{")
# Databases write keys that BibTeX would refuse: empty ones, and ones with spaces.
_TYPE_AND_KEY = re.compile(r"\s*+(@([A-Za-z]++)\s*+[{(])(?:([^,=]*+),)?")
_NAMES = {"author": "authors", "editor": "editors", "journaltitle": "journal", "type": "subtype"}
_KEYWORDS = ("keywords", "keyword", "author_keywords", "keywords-plus", "mendeley-tags")
_VERBATIM = ("url", "doi", "file", "eprint")

# The library's time grows with an entry's length times its braces and quotes.
MAX_ENTRY_CHARS = 500_000
MAX_ENTRY_MARKS = 10_000
MAX_MACRO_CHARS = 10_000  # In one entry. Macros that are made of macros can double in each line.
_TOO_LARGE = (
    f"it is past the limit of {MAX_ENTRY_CHARS:,} characters, {MAX_ENTRY_MARKS:,} braces and "
    f"quotes, or {MAX_MACRO_CHARS:,} characters from macros"
)


class _EntryParser(LowLevelParser):  # type: ignore[misc]  # The library has no types.
    # With spaces, as in Web of Science's "Early Access Date".
    NAME = Pattern(r"""[^\s\d"#%'(),={}][^\s"#%'(),={}]*+(?:[ \xa0][\w-]++)*+""", "a name")

    def __init__(self, text: str, macros: dict[str, str]) -> None:
        super().__init__(text, keyless_entries=True, macros={})
        self._defined = macros
        self._expanded_chars = 0

    def substitute_macro(self, name: str) -> str:
        """A macro that is not defined stands for its name, which suits `month = mar`."""
        text = self._defined.get(name.lower(), name)
        self._expanded_chars += len(text)
        if self._expanded_chars > MAX_MACRO_CHARS:
            raise OverflowError
        return text


def bibtex_rows(name: str, lines: Iterable[tuple[int, str]]) -> Rows:
    macros: dict[str, str] = {}
    macro_chars = 0
    for number, text in _entries(name, lines):
        head = _TYPE_AND_KEY.match(text)
        if head is None or (kind := head[2].lower()) in ("comment", "preamble"):
            continue
        body = text if kind == "string" else head[1] + text[head.end() :]
        try:
            if len(text) > MAX_ENTRY_CHARS or sum(map(text.count, '{"')) > MAX_ENTRY_MARKS:
                raise OverflowError
            _, (macro, parts) = next(iter(_EntryParser(body, macros)))
            if kind == "string":
                macros[macro.lower()] = "".join(parts)
                macro_chars += len(macro) + sum(map(len, parts))
            else:
                yield _row(number, kind, head[3], parts)
        except OverflowError:
            yield Rejected(number, _TOO_LARGE, text)
        except PybtexSyntaxError as error:
            cause = error.args[0].replace("premature end of file", "a brace or quote is left open")
            yield Rejected(number, f"it is not valid BibTeX ({cause})", text)
        if macro_chars > limits.MAX_RECORD_CHARS:
            raise UsageError(
                f"{name}, line {number}: its macros are past the limit of "
                f"{limits.MAX_RECORD_CHARS:,} characters.",
                hint="Remove the @string entries that it does not use.",
            )


def _entries(name: str, lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """From each entry's start to the next, so that a broken one costs only itself."""
    parts: list[str] = []
    start = size = depth = 0
    for number, line in lines:
        if depth <= 1 and line.lstrip().startswith("%"):  # Deeper, it is inside a value.
            continue
        at = 0
        for found in _START.finditer(line) if "@" in line else ():
            if start:
                yield start, "".join(parts) + line[at : found.start()]
            parts, start, size, depth, at = [], number, 0, 0, found.start()
        if start:
            parts.append(line[at:])
            depth += line.count("{", at) - line.count("}", at)
            size += len(line) - at
            if size > limits.MAX_RECORD_CHARS:
                raise limits.record_too_large(name, start)
    if start:
        yield start, "".join(parts)


def _row(
    number: int, kind: str, key: str | None, fields: list[tuple[str, list[str]]]
) -> Row | Rejected:
    held: dict[str, list[str]] = {}
    for field, parts in fields:
        held.setdefault(field.lower(), []).append(" ".join("".join(parts).split()))
    record: dict[str, object] = {"type": kind, "key": key}
    for field, texts in held.items():
        text = " ".join(texts)
        value: object
        if field in ("author", "editor"):
            names = (each for text in texts for each in split_name_list(text))
            value = [without_latex(each) for each in names if each != "others"]
        elif field in _KEYWORDS:
            value = keywords_in(list(map(without_latex, texts)))
        elif field in _VERBATIM:
            value = re.sub(r"\\url\b|\\(?=[_%&#])|[{}]", "", text)
        else:
            value = without_latex(text)
        name = _NAMES.get(field, field)
        record[f"{name}_" if name in record else name] = value
    year, month, day, date = (str(record.get(each, "")) for each in ("year", "month", "day", DATE))
    parts = [year[:4], month, day] if month[:1].isdecimal() and month[-1].isdecimal() else []
    record[DATE] = publication_date(year, [date, "-".join(parts) or f"{month} {day}"])
    return row_of(number, record)
