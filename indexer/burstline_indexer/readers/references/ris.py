"""RIS. The library gets one entry at a time."""

import re
from collections.abc import Iterable

import rispy

from burstline_indexer.core.values import split_values
from burstline_indexer.readers import limits
from burstline_indexer.readers.references.publication import (
    ABSTRACT,
    DATE,
    TITLE,
    keywords_in,
    publication_date,
)
from burstline_indexer.readers.rows import Rejected, Row, Rows, row_of

_TAG = re.compile(r"([A-Z][A-Z0-9]) {1,2}-(?: |$|(?<=  -))")
# Databases use different tags for one thing. The first that an entry has is taken.
_FIRST_OF = {
    "type": ("TY",),
    TITLE: ("TI", "T1", "CT", "BT"),
    ABSTRACT: ("AB", "N2"),
    "authors": ("AU", "A1"),
    "editors": ("A2", "ED"),
    "journal": ("JF", "T2", "JO", "JA"),
    "year": ("PY",),
    "key": ("ID",),
}
_LISTS = ("authors", "editors")


def ris_rows(name: str, lines: Iterable[tuple[int, str]]) -> Rows:
    entry: list[str] = []
    start = size = 0
    has_type = False
    for number, whole in lines:
        line = whole.rstrip().replace("\xa0", " ")
        tag = _TAG.match(line)
        if tag and entry and (tag[1] == "ER" or (tag[1] == "TY" and has_type)):
            yield _row(start, entry)
            entry = []
        if tag and tag[1] != "ER":
            if not entry:
                start, size, has_type = number, 0, False
            has_type |= tag[1] == "TY"
            entry.append(f"{tag[1]}  - {line[tag.end() :]}")
        elif entry and line:
            entry.append(line)
        size += len(line) if entry else 0
        if size > limits.MAX_RECORD_CHARS:
            raise limits.record_too_large(name, start)
    if entry:
        yield Rejected(start, "the file ends before the entry's ER line", "\n".join(entry))


def _row(number: int, lines: list[str]) -> Row | Rejected:
    # Each tag is read as a list under its own name, so that no repeated tag is dropped.
    tags = {line[:2]: line[:2] for line in lines} | {"TY": "TY"}
    parser = rispy.RisParser(mapping=tags, list_tags=set(tags), delimiter_tags_mapping={})
    [parsed] = parser.parse_lines(iter(["TY  - ", *lines, "ER  - "]))
    held = {tag: list(filter(None, values)) for tag, values in parsed.items()}
    dates = [*held.get("DA", ()), *held.get("Y1", ())]
    record: dict[str, object] = {DATE: publication_date(" ".join(held.get("PY", ())), dates)}
    record["keywords"] = keywords_in(held.pop("KW", []))
    for field, own in _FIRST_OF.items():
        if tag := next((tag for tag in own if held.get(tag)), None):
            values = held.pop(tag)
            text = " ".join(values)
            record[field] = split_values(";".join(values)) if field in _LISTS else text
    for tag, values in held.items():
        field = rispy.TAG_KEY_MAPPING.get(tag, tag)
        record[tag if field in record else field] = values[0] if len(values) == 1 else values
    return row_of(number, record)
