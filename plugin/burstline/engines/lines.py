"""What the search for message patterns asks of an engine."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from burstline.domain.limits import Limits
from burstline.domain.spans import Span
from burstline.model.hits import Histogram
from burstline.query.parse import Query
from burstline.query.patterns import exactly


class Sieve(NamedTuple):
    """Selects the lines of one template: by `words` in text, and by `pieces` in a keyword.

    It has no phrases, since on `match_only_text` a server checks those in each document's source.
    """

    words: tuple[str, ...]  # A line holds all of these,
    absent: tuple[str, ...]  # and none of these.
    pieces: tuple[str, ...]  # The whole first line, cut where something varies.
    is_cut_short: bool = False  # Whether the line goes on after the last piece.

    @property
    def regexp(self) -> str:
        """It starts with the line's own start, so the engine visits few of the values."""
        spelt = ("[ \t]+".join(map(exactly, piece.split(" "))) for piece in self.pieces)
        return "[^ ]*".join(spelt) + (".*" if self.is_cut_short else "[ \t\r]*(\n.*)?")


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

    def extremes(self, query: Query, span: Span, sieve: Sieve, limit: int) -> list[LogLine]:
        """The matches that score lowest and highest for the words: the longest and shortest."""

    def counts(self, query: Query, asked: Sequence[tuple[Sieve, Span]]) -> list[int]: ...

    def histogram(self, sieve: Sieve, span: Span, width_ms: int) -> Histogram: ...
