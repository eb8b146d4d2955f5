"""A query tree as text in the search syntax, with every operator spelt out."""

import re

from burstline.query.tree import (
    And,
    Filter,
    Group,
    Node,
    Not,
    Or,
    Phrase,
    Prefix,
    Range,
    Wildcard,
    Word,
)

QUOTES = '"“”„«»'
_OPERATORS = ("AND", "OR", "NOT")


def written(node: Node) -> str:
    match node:
        case Word(text):
            return _quoted(text) if text.upper() in _OPERATORS else _escaped(text)
        case Phrase(text):
            return _quoted(text)
        case Prefix(text):
            return f"{_escaped(text)}*"
        case Filter(field, (value,)):
            return f"{_name(field)}:{_name(value, digits=True)}"
        case Wildcard(field, pieces):
            return f"{_name(field)}:{'*'.join(map(_escaped, pieces))}"
        case Range(field, operator, bound):
            return f"{_name(field)} {operator} {_name(bound, digits=True)}"
        case Not(child):
            return f"NOT {_operand(child)}"
        case Or((child,)) | And((child,)):
            return written(child)
        case Or(children) | And(children):
            return (" OR " if isinstance(node, Or) else " AND ").join(map(_operand, children))
    return "*"


def _operand(node: Node) -> str:
    while isinstance(node, Group) and len(node.children) == 1:
        node = node.children[0]
    return f"({written(node)})" if isinstance(node, Group) else written(node)


def _name(text: str, digits: bool = False) -> str:
    is_simple = re.fullmatch(r"[\w.@-]*\w" if digits else r"(?:[^\W\d]|@)[\w.@]*(?<!\.)", text)
    return text if is_simple and text.upper() not in _OPERATORS else _quoted(text)


def _quoted(text: str) -> str:
    return '"{}"'.format(re.sub(rf"[\\{QUOTES}]", r"\\\g<0>", text))


def _escaped(text: str) -> str:
    return re.sub(rf"^[-+−–\[{{]|[\s\\():<>=!~*&|{QUOTES}]", r"\\\g<0>", text)
