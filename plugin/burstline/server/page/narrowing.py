"""The links by which a term, a cause, a pattern or a document narrows a topic's query."""

import re
from dataclasses import dataclass
from functools import cached_property

from burstline.domain.results import MASK, FieldValue
from burstline.patterns.masking import masked, words_of
from burstline.query.search_syntax import search_tree
from burstline.query.tree import And, Filter, Node, Or, Phrase, Word
from burstline.query.writing import written
from burstline.server.page.address import EVERYTHING, SELECTION, Address
from burstline_indexer.core.errors import UsageError

_MOST_PHRASES = 6  # Of one pattern. More would make a query that nobody reads.


@dataclass(frozen=True)
class Narrowing:
    address: Address
    place: int = 0  # Which of the address's queries.

    @classmethod
    def at(cls, address: Address, place: str) -> "Narrowing":
        if place not in map(str, range(len(address.values("query")) or 1)):
            hint = "Take the last part out of the address."
            raise UsageError("The address points to a topic that it does not have.", hint=hint)
        return cls(address, int(place))

    @property
    def query(self) -> str:
        text = "".join(self.address.values("query")[self.place : self.place + 1])
        return "" if text.strip() == EVERYTHING else text

    def within(self, group: FieldValue | None) -> "Narrowing":
        """For a burst that `by` found: the same topic in that one group."""
        return Narrowing(_filtered(self.address.without("by"), group)) if group else self

    def by_term(self, term: str) -> Address | None:
        return self._also(Phrase(term) if " " in term else Word(term))

    def by_words(self, words: list[str]) -> Address | None:
        return self._also(Or(tuple(map(Word, words))))

    def by_value(self, value: FieldValue) -> Address | None:
        """Beside words it is a test. A filter would narrow what they are judged against too."""
        if self.query or len(self.address.values("query")) > 1:
            return self._also(Filter(value.field, (value.value,)))
        return _filtered(self.address, value).without(*SELECTION)

    def by_template(self, template: str) -> Address | None:
        whole = re.sub(r"\S*…$", "", template)  # A word that was cut short would match nothing.
        phrases = [" ".join(words) for it in whole.split(MASK) if (words := words_of(it))]
        nodes = tuple(map(Phrase, dict.fromkeys(phrases[:_MOST_PHRASES])))
        return self._also(And(nodes)) if nodes else None

    def by_line(self, line: str) -> Address | None:
        return self.by_template(masked(line))

    def by_example(self, document_id: str) -> Address | None:
        """The index knows which of its words are rare, so the view that follows chooses them."""
        if self._opening is None:
            return None
        return self.address.without(*SELECTION).having("like", f"{self.place}:{document_id}")

    def _also(self, node: Node) -> Address | None:
        if self._opening is None:
            return None
        is_choice = isinstance(node, Or) and len(node.children) > 1
        queries = self.address.values("query") or [""]
        queries[self.place] = self._opening + (f"({written(node)})" if is_choice else written(node))
        return self.address.without(*SELECTION).having("query", *queries)

    @cached_property
    def _opening(self) -> str | None:
        """The query as it was typed, ready for one more condition. None if it can take none."""
        if self.address.value("syntax") not in ("", "search"):
            return None
        if not (text := self.query.strip()):
            return ""
        needs_all = self.address.value("match") == "all"
        alone, longer = (written(search_tree(it, needs_all)) for it in (text, f"{text} AND x"))
        return f"{text} AND " if longer == f"{alone} AND x" else f"({text}) AND "


def filter_text(each: tuple[str, ...]) -> str:
    """A stored filter as it is typed. In an exact value, a star is only a star."""
    if len(each) > 2:
        return "".join(each)
    return each[0] + "=" + re.sub(r"(\\*)\*", r"\1\1\\*", each[1])


def _filtered(address: Address, value: FieldValue) -> Address:
    """Values of one field are alternatives, so the field's other values must go."""
    others = [it for it in address.values("filter") if not it.startswith(f"{value.field}=")]
    return address.having("filter", *others, filter_text((value.field, value.value)))
