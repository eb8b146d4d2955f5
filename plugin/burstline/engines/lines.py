"""What the search for message patterns asks of an engine."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from burstline.domain.limits import Limits
from burstline.domain.results import MASK
from burstline.domain.spans import Span
from burstline.model.hits import Histogram
from burstline.query.parse import Query
from burstline.query.patterns import exactly

CUT = "…"  # Ends a masked line that goes on.


class Sieve(NamedTuple):
    """Selects the lines of one template: by `words` in text, and by `forms` in a keyword.

    It has no phrases, since on `match_only_text` a server checks those in each document's source.
    """

    words: tuple[str, ...]  # A line holds all of these,
    absent: tuple[str, ...]  # and none of these.
    forms: tuple[str, ...]  # How its lines are spelt, once they are masked.

    @property
    def regexps(self) -> list[str]:
        """Each starts as the line does, so that the engine visits few of a field's values."""
        return list(map(_regexp, self.forms))


def _regexp(form: str) -> str:
    pieces = form.removesuffix(CUT).split(MASK)
    spelt = ("[ \t]+".join(map(exactly, piece.split(" "))) for piece in pieces)
    return "[^ ]*".join(spelt) + (".*" if form.endswith(CUT) else "[ \t\r]*(\n.*)?")


class LogLine(NamedTuple):
    time_ms: int
    text: str


class LineSource(Protocol):
    """A line is a document's body or, if it has none, its title."""

    @property
    def limits(self) -> Limits: ...

    @property
    def by_stems(self) -> bool:
        """Whether a sieve sees only stems, and so neither stop words nor endings."""

    def latest(
        self,
        query: Query,
        span: Span,
        limit: int,
        *,
        within: Sieve | None = None,
        without: Sequence[Sieve] = (),
    ) -> list[LogLine]:
        """The newest matches, newest first."""

    def extremes(
        self, query: Query, span: Span, sieve: Sieve, limit: int, marks: Sequence[str]
    ) -> list[LogLine]:
        """The longest matches, by their scores, and the shortest or those with the `marks`."""

    def takes(self, clauses: int) -> bool:
        """Whether one search may have so many."""

    def counts(self, query: Query, asked: Sequence[tuple[Sieve, Span]]) -> list[int]: ...

    def histogram(self, sieve: Sieve, span: Span, width_ms: int) -> Histogram: ...
