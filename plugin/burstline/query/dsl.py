"""Compiles the nodes that need no mapping to the query DSL, for a cluster and for Kibana."""

from collections.abc import Sequence

from burstline.query.tree import Filter, QueryString, RawDsl
from burstline_indexer.core.json import Json


def native_clause(node: QueryString | RawDsl, text_fields: Sequence[str]) -> Json:
    if isinstance(node, RawDsl):
        return node.clause
    fields = {"fields": list(text_fields)} if text_fields else {}
    operator = "AND" if node.requires_all else "OR"
    return {"query_string": {"query": node.text, "default_operator": operator, **fields}}


def filter_clause(node: Filter, exact_field: str | None = None) -> Json:
    """Without a field that is known to hold whole values, each value is matched as a phrase."""
    if exact_field:
        return {"terms": {exact_field: node.forms}}
    phrases = [{"match_phrase": {node.field: form}} for form in node.forms]
    return {"bool": {"should": phrases, "minimum_should_match": 1}}
