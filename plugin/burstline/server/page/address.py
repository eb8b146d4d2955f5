"""The query string that holds a whole view. Its names are those of the API, and a few more."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlencode

from burstline.domain.charting import CompareOptions, CurveOptions
from burstline.domain.options import ExplainOptions, ModelOptions, Search
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.options import declared
from burstline_indexer.core.text import shortened

EVERYTHING = "*"  # With no query at all, the page discovers.
# What is picked out in a view. A link to another view drops it.
SELECTION = ("burst", "page")
_OWN = ("view", "topic", "kleinberg", "like", *SELECTION)

Pairs = tuple[tuple[str, str], ...]


def keys_of(*records: type) -> list[str]:
    return [each.key for record in records for each in declared(record)]


_RECORDS = (Search, ModelOptions, ExplainOptions, CurveOptions, CompareOptions)
OPTIONS = {each.key: each for record in _RECORDS for each in declared(record)}
_KNOWN = {*_OWN, *OPTIONS}


@dataclass(frozen=True)
class Address:
    pairs: Pairs = ()

    @classmethod
    def of(cls, pairs: Iterable[tuple[str, str]], *others: str) -> Self:
        """Without the empty fields of a form. `others` are names that one route also takes."""
        kept = tuple((name, value) for name, value in pairs if value.strip())
        for name, _ in kept:
            if name not in _KNOWN and name not in others:
                raise UsageError(
                    f"The page's address has no part called {shortened(name, 40)!r}.",
                    hint="Take it out of the address.",
                )
        return cls(kept)

    def values(self, name: str) -> list[str]:
        return [value for own, value in self.pairs if own == name]

    def value(self, name: str) -> str:
        return "".join(self.values(name)[-1:])

    def only(self, *names: str) -> "Address":
        return Address(tuple(pair for pair in self.pairs if pair[0] in names))

    def without(self, *names: str) -> "Address":
        return Address(tuple(pair for pair in self.pairs if pair[0] not in names))

    def having(self, name: str, *values: str) -> "Address":
        """With these in place of the name's own values. The index and the queries go first."""
        pairs = (*self.without(name).pairs, *((name, value) for value in values))
        order = {"index": 0, "query": 1}
        return Address(tuple(sorted(pairs, key=lambda pair: order.get(pair[0], len(order)))))

    def __str__(self) -> str:
        return "?" + urlencode(self.pairs, safe=":*/,")
