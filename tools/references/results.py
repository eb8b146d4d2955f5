"""The records of results, from their types and the comment on each field."""

import inspect
import re
from collections.abc import Iterator
from typing import Any

from msgspec import inspect as types

from burstline.domain.results import Burst, Result
from burstline.server.answers import Problem
from burstline.server.endpoints import ENDPOINTS
from burstline_indexer.ingest.pipeline import Summary
from tools.references.markdown import docstring, link, listed, prose, table

# A field of a class, with the comment lines above it or the comment beside it.
_FIELD = re.compile(r"^((?:    # .*\n)*)    (\w+): .*?(  # .*)?$", re.MULTILINE)
_PLAIN = {
    types.StrType: "text",
    types.IntType: "integer",
    types.FloatType: "number",
    types.BoolType: "boolean",
    types.DateTimeType: "time",
    types.NoneType: "null",
}


def _comments(record: type) -> dict[str, str]:
    """For each field that the class itself declares."""
    return {
        name: " ".join(re.findall(r"# (.*)", above + beside))
        for above, name, beside in _FIELD.findall(inspect.getsource(record))
    }


def _type_text(kind: Any, found: list[type]) -> str:
    """Records that it names are added to `found`."""
    match kind:
        case types.StructType(cls=record):
            found += [record] * (record not in found)
            return link(record.__name__)
        case types.UnionType(types=choices):
            return " or ".join(_type_text(each, found) for each in choices)
        case types.VarTupleType(item_type=item) | types.ListType(item_type=item):
            inner = _type_text(item, found)
            return "list of lists" if inner.startswith("list") else f"list of {inner}"
        case types.TupleType():
            return "list"
        case types.EnumType(cls=values) | types.LiteralType(values=values):
            return listed(values)
    return _PLAIN.get(type(kind), "object")


def _record(record: type, found: list[type]) -> Iterator[str]:
    yield f"## {record.__name__}"
    yield docstring(inspect.cleandoc(record.__doc__ or ""))
    if (base := record.__bases__[0]).__module__.startswith("burstline"):
        found += [base] * (base not in found)
        yield f"It has the fields of {link(base.__name__)}, and these."
    comments, rows = _comments(record), []
    like = {name: it for it in (Burst, Result) for name in it.__struct_fields__}
    for field in types.type_info(record).fields:
        if field.name in comments:
            same = like.get(field.name)
            words = prose(comments[field.name]) or (f"As in {link(same.__name__)}." if same else "")
            rows.append((f"`{field.encode_name}`", _type_text(field.type, found), words))
    yield table(("Field", "Type", "Meaning"), rows)


def blocks() -> Iterator[str]:
    found = [Result, Burst]
    shapes = dict.fromkeys([*(endpoint.shape for endpoint in ENDPOINTS), Problem])
    done = 0
    for shape in shapes:  # Each answer is followed by the records that are new in it.
        found += [shape] * (shape not in found)
        while done < len(found):
            yield from _record(found[done], found)
            done += 1
    yield "## Summary"
    yield docstring(inspect.getdoc(Summary) or "")
    properties = [name for name, it in vars(Summary).items() if isinstance(it, property)]
    yield f"In Python it has {listed([*Summary.__dataclass_fields__, *properties])}."
