"""Compiles a query, filters and spans to the query DSL, for one index's mapping."""

from collections.abc import Mapping, Sequence

from burstline.domain.filters import Filters
from burstline.domain.spans import Span
from burstline.engines.base import IndexLayout
from burstline.engines.cluster.mapping import FieldCaps
from burstline.engines.fields import filter_trees, query_tree
from burstline.query.dsl import DslCompiler, any_of
from burstline.query.parse import Query
from burstline.query.tree import Node, leaves_of
from burstline_indexer.core.json import Json


def compiler_for(layout: IndexLayout, fields: FieldCaps) -> DslCompiler:
    return DslCompiler(layout.text_fields, layout.unsplit, fields.is_keyword)


def matching(layout: IndexLayout, fields: FieldCaps, query: Query) -> Json:
    """For counting, where scores do not matter."""
    return compiler_for(layout, fields).clause(query_tree(query, layout, fields))


def word_names(tree: Node) -> Mapping[Node, str]:
    """A word's clause is named by its number, so that a hit tells which words it holds."""
    return {word: str(number) for number, word in enumerate(leaves_of(tree))}


def term_clause(fields: Sequence[str], term: str) -> Json:
    return any_of([{"term": {field: term}} for field in fields])


def filter_clauses(layout: IndexLayout, fields: FieldCaps, filters: Filters) -> list[Json]:
    return list(map(compiler_for(layout, fields).clause, filter_trees(filters, layout, fields)))


def time_range(field: str, span: Span) -> Json:
    return {"range": {field: {"gte": span.start_ms, "lt": span.end_ms, "format": "epoch_millis"}}}


def on_every_shard(narrowing: Json) -> Json:
    """A shard that a filter rules out is skipped, and its term statistics leave every score.

    No shard can tell in advance that it lacks this id, so none is skipped.
    """
    return {"bool": {"should": [narrowing, {"ids": {"values": ["\0no such id"]}}]}}
