"""Which fields of a cluster hold values that name something, and how they can be counted."""

from burstline.engines.base import uncountable_field
from burstline.engines.cluster.mapping import KEYWORD_TYPES, FieldCaps
from burstline.query.filters import as_spelt
from burstline_indexer.core.text import listed
from burstline_indexer.storage.schema import TITLE

_WHOLE_NUMBERS = {"long", "integer", "short", "byte"}
# Indices that differ within one of these can be aggregated together.
_FAMILIES = (KEYWORD_TYPES, _WHOLE_NUMBERS, {"ip"}, {"boolean"}, {"version"})
NAMING_TYPES = set[str]().union(*_FAMILIES)


def aggregated(fields: FieldCaps, field: str) -> str | None:
    """The field or its keyword twin, if one `terms` aggregation can count it in every index."""
    exact = fields.exact_form(field) or field
    types, kinds = fields.types(exact), fields.capabilities.get(exact, {})
    is_alike = types and any(types <= family for family in _FAMILIES)
    return exact if is_alike and all(kinds[it]["aggregatable"] for it in types) else None


def usual(fields: FieldCaps) -> list[str]:
    return [field for field in fields.named() if not _objection(fields, field)]


def checked(fields: FieldCaps, typed: str, option: str) -> str:
    field = as_spelt(typed, fields.names)
    fields.check(field, option)
    if objection := _objection(fields, field):
        raise uncountable_field(field, option, objection)
    return field


def _objection(fields: FieldCaps, field: str) -> str | None:
    """Why not even filters can count a field, if they cannot."""
    types, kinds = fields.types(field), fields.capabilities.get(field, {})
    if not all(kinds[it]["searchable"] for it in types):
        return "it is stored but not indexed"
    if fields.parent_of_type(field, {"flat_object"}):
        return "it lies in a flat_object"
    # A key of a flattened field has no type. The title of a log's line may be its host.
    if not types or field == TITLE or (types | fields.types(f"{field}.keyword")) & NAMING_TYPES:
        return None
    return f"it is mapped as {listed(types)}"
