"""From filters as they were given to nodes of the query tree."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

from burstline.domain.filters import Filters, wildcard_pieces
from burstline.query.tree import FieldTest, Filter, Node, Not, Or, Range, Wildcard, rewritten
from burstline_indexer.core.text import folded


def value_test(
    field: str, written: str, unescaped: Callable[[str], str] = str
) -> Filter | Wildcard:
    """A value in which * stands for anything."""
    pieces = tuple(map(unescaped, wildcard_pieces(written)))
    return Wildcard(field, pieces) if len(pieces) > 1 else Filter(field, pieces)


def filter_groups(filters: Filters, known_fields: Iterable[str] = ()) -> list[Filters]:
    """The filters that must each hold. The values and wildcards of one field form one."""
    known = list(known_fields)
    groups: dict[object, list[tuple[str, ...]]] = {}
    for each in filters:
        field, *test = each
        is_choice = len(test) == 1 or test[0] == "="
        groups.setdefault(as_spelt(field, known) if is_choice else each, []).append(each)
    return list(map(tuple, groups.values()))


def filter_node(group: Filters) -> Node:
    field, *test = group[0]
    if len(test) > 1 and test[0] == "!=":
        return Not(value_test(field, test[1]))
    if len(test) > 1 and test[0] != "=":
        return Range(field, *test)
    values = tuple(each[1] for each in group if len(each) == 2)
    choices: list[Node] = [Filter(field, values)] if values else []
    choices += [value_test(field, each[2]) for each in group if len(each) > 2]
    return choices[0] if len(choices) == 1 else Or(tuple(choices))


def respelt(tree: Node, known_fields: Collection[str]) -> Node:
    """With each field in the letter case of the known one that it means."""

    def spelt(node: Node) -> list[Node]:
        if isinstance(node, FieldTest):
            return [replace(node, field=as_spelt(node.field, known_fields))]
        return [node]

    return rewritten(tree, spelt) or tree


def as_spelt(field: str, known: Iterable[str]) -> str:
    """The known field that differs from this one only in letter case, if there is just one."""
    alike = [name for name in known if folded(name) == folded(field)]
    return alike[0] if len(alike) == 1 else field
