"""Which indices a client may read."""

from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase

from burstline.backends.listing import IndexName
from burstline.server.errors import RefusedError
from burstline_indexer.core.errors import UsageError
from burstline_indexer.storage.schema import is_index_name


class IndexRules:
    """The operator's names and patterns; with none, all ordinary local indices.

    An index that is hidden, the system's or of results must be named exactly. So must an alias
    that leads to an index which is not allowed itself.
    """

    def __init__(self, given: Iterable[str]) -> None:
        self._allowed = [part.strip() for text in given for part in text.split(",")]
        for part in self._allowed:
            if not _is_plain(part):
                raise UsageError(
                    f"{part!r} is not the name of an index, or a pattern.",
                    hint="Give `indices` names like news, logs-* or eu:logs-*, and no exclusion.",
                )

    @property
    def is_limited(self) -> bool:
        return bool(self._allowed)

    @property
    def exact_names(self) -> list[str]:
        return [part for part in self._allowed if "*" not in part]

    def check(self, expression: str, listing: Callable[[], Sequence[IndexName]]) -> None:
        if not _parts_of(expression):
            raise UsageError(
                f"{expression!r} is not the name of an index, a pattern or a list of them.",
                hint="Give `index` what /api/indices lists. Date math and _all are not taken.",
            )
        if not self.allows(expression, listing):
            raise RefusedError(
                403,
                f"{expression!r} takes in more than this server may read.",
                hint="Give `index` what /api/indices lists, or a pattern that fits no other.",
            )

    def allows(self, expression: str, listing: Callable[[], Sequence[IndexName]]) -> bool:
        """All that the expression could mean must be allowed. It is never narrowed in silence.

        `listing` gives what the engine holds, and is called only if that matters.
        """
        if not (parts := _parts_of(expression)):
            return False
        parts = [part for part in parts if part not in self.exact_names]
        wanted = [part for part in parts if not part.startswith("-")]
        if not all(map(self._covers, wanted)):
            return False
        reached: set[IndexName] = set()
        known = listing() if wanted else ()
        for part in parts:
            matches = {each for each in known if _means(part.removeprefix("-"), each)}
            if part.startswith("-"):
                # Servers differ on whether it takes away an alias, or a name that was spelt out.
                reached -= {it for it in matches if not it.members and it.name not in wanted}
            else:
                reached |= matches
        return all(map(self.serves, reached))

    def serves(self, index: IndexName) -> bool:
        return index.name in self.exact_names or (
            not index.is_internal and all(map(self._covers, (index.name, *index.members)))
        )

    def _covers(self, part: str) -> bool:
        """A pattern's own * is matched as a letter, so only an allowed * can cover it."""
        if part in self.exact_names:
            return True
        if part.rpartition(":")[2].startswith("."):  # Such a pattern matches hidden indices too.
            return False
        return any(
            (":" in part) == (":" in allowed) and _matches(part, allowed)
            for allowed in self._allowed or ["*"]
        )


def _parts_of(expression: str) -> list[str]:
    """Empty if it is no plain list. One that opens with an exclusion may mean all other indices."""
    parts = [part.strip() for part in expression.split(",")]
    is_plain = _is_plain(parts[0]) and all(_is_plain(it.removeprefix("-")) for it in parts[1:])
    return parts if is_plain else []


def _is_plain(part: str) -> bool:
    """A name or pattern, with a remote cluster or without: no date math, `_all` or selector."""
    pieces = part.split(":")
    return len(pieces) <= 2 and all(
        is_index_name(piece.removeprefix(".").replace("*", "x")) for piece in pieces
    )


def _means(part: str, index: IndexName) -> bool:
    return part == index.name or (not index.is_hidden and _matches(index.name, part))


def _matches(name: str, pattern: str) -> bool:
    return fnmatchcase(name, pattern.replace("[", "[[]"))
