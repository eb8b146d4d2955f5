"""How many sieves one search can leave out, as a server limits the clauses of a query."""

from burstline.engines.lines import LineSource, Sieve
from burstline.query.parse import Query

_SPARED_SHARE = 0.2


class ClauseBudget:
    def __init__(self, source: LineSource, fields: int, query: Query) -> None:
        self._source, self._fields = source, fields
        self._clauses, self._most = source.limits.usual_clauses, source.limits.most_clauses
        # The query's own words take two in each field, and a twentieth is left for the filters.
        self._spent = 2 * fields * len(query.conditions) + self._clauses // 20

    def is_scarce(self) -> bool:
        """Whether the rest should be kept for the largest. The server is first asked for more."""
        while self._spent > (1 - _SPARED_SHARE) * self._clauses:
            if 2 * self._clauses > self._most or not self._source.takes(2 * self._clauses):
                self._most = self._clauses
                return True
            self._clauses *= 2
        return False

    def affords(self, sieve: Sieve) -> bool:
        return self._spent + self._size(sieve) <= self._clauses

    def spend(self, sieve: Sieve) -> None:
        self._spent += self._size(sieve)

    def _size(self, sieve: Sieve) -> int:
        """A server splits a word at its punctuation, and some scripts at each character."""
        words = (*sieve.words, *sieve.absent)
        splits = sum(not (it.isascii() and it.isalpha()) for word in words for it in word)
        return self._fields * (len(words) + splits)
