"""Fits a query and its filters to the fields of one index, in the same way on every engine."""

from collections.abc import Collection
from dataclasses import replace
from typing import Protocol

from burstline.domain.filters import Filters
from burstline.engines.base import IndexLayout
from burstline.query.filters import filter_groups, filter_node, respelt
from burstline.query.parse import Query
from burstline.query.tree import FieldTest, Filter, InText, Node, Range, rewritten
from burstline_indexer.core.errors import UsageError

NOT_STEMMED_ALIKE = "The indices were not all stemmed alike, so they were searched unstemmed."


class Fields(Protocol):
    @property
    def names(self) -> Collection[str]: ...

    def check_test(self, test: FieldTest, option: str) -> None:
        """Refuse a test that could never pass, naming the option that gave it."""

    def is_text(self, field: str) -> bool: ...

    def exact_form(self, field: str) -> str | None:
        """The field that holds this one's whole values, if there is one."""


def query_tree(query: Query, layout: IndexLayout, fields: Fields) -> Node:
    """With each word once, as the index holds it. A test of a text field looks at its words."""

    def fitted(node: Node) -> list[Node]:
        if not isinstance(node, FieldTest):
            return [node]
        try:
            _check(node, layout, fields, "query")
        except UsageError as error:
            hint = f"{error.hint} To search for it as text, put it in quotes."
            raise UsageError(str(error), hint=hint) from None
        is_text = fields.is_text(node.field) or node.field in layout.text_fields
        return [InText(node) if is_text and not isinstance(node, Range) else _whole(node, fields)]

    tree = query.stemmed(layout.analyzer) if layout.stemmed else query.tree
    return rewritten(respelt(tree, fields.names), fitted) or tree


def filter_trees(filters: Filters, layout: IndexLayout, fields: Fields) -> list[Node]:
    """What each document must pass. A filter looks at whole values, where the index has them."""

    def fitted(node: Node) -> list[Node]:
        assert isinstance(node, FieldTest)
        _check(node, layout, fields, "filters")
        return [_whole(node, fields)]

    trees = map(filter_node, filter_groups(filters, fields.names))
    return [rewritten(respelt(tree, fields.names), fitted) or tree for tree in trees]


def _check(test: FieldTest, layout: IndexLayout, fields: Fields, option: str) -> None:
    # The hits would start and stop where the other documents go on, which looks like a burst.
    if test.field == layout.time_field and not isinstance(test, Filter):
        raise UsageError(
            f"The time, {test.field}, cannot be narrowed in the {option}.",
            hint="Give `start` and `end`.",
        )
    fields.check_test(test, option)


def _whole(test: FieldTest, fields: Fields) -> Node:
    if exact := fields.exact_form(test.field):
        return replace(test, field=exact)
    return test if isinstance(test, Range) else InText(test)


def no_terms_error(cause: str) -> UsageError:
    return UsageError(
        f"The cosine needs the terms of each hit, which cannot be had as {cause}.",
        hint="Use `relevance=bm25`, which needs none.",
    )
