"""Settles a load's language: the one given, the index's own, or else that of the text."""

from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from random import Random

from burstline_indexer.core.errors import UsageError
from burstline_indexer.ingest.plan import Plan
from burstline_indexer.ingest.shapes import shape_finder
from burstline_indexer.ingest.survey import PlannedTable
from burstline_indexer.readers.rows import Row, ignore_progress
from burstline_indexer.text.language_guess import LanguageChoice, guess_language
from burstline_indexer.text.languages import language_named

# The first rows alone would mislead: a stream of English tweets may open with an Italian event.
_ROWS_READ, _CHARS_READ = 30_000, 20_000_000
_TABLES_READ = 50
_TEXTS_JUDGED = 500
_EXCERPT_CHARS = 300


def language_for(plan: Plan, given: str | None) -> LanguageChoice:
    """For a new index."""
    if given:
        return LanguageChoice(language_named(given)[0], "given", "as given")
    random = Random(0)  # The same input always gets the same language.
    parts = random.sample(plan.parts, min(len(plan.parts), _TABLES_READ))
    texts = [text for part in parts for text in _excerpts(part, len(parts))]
    return guess_language(random.sample(texts, min(len(texts), _TEXTS_JUDGED)))


def language_kept(index: str, own: str, given: str | None) -> LanguageChoice:
    """For an index that exists."""
    if given and (wanted := language_named(given)[0]) != own:
        raise UsageError(
            f"The index {index!r} is in {own}, not {wanted}, so nothing was loaded.",
            hint=f"Change to `language={own}`, or load into another `index`.",
        )
    return LanguageChoice(own, "index", "the index's own")


def _excerpts(part: PlannedTable, tables: int) -> Iterator[str]:
    """From the middle of each text, past any dateline or standard opening."""
    chars, shape_of = 0, shape_finder(part.roles)
    with closing(part.table.read(ignore_progress)) as rows:
        for row in islice(rows, _ROWS_READ // tables):
            if isinstance(row, Row):
                title, body = shape_of(tuple(row.fields)).texts(row.fields)
                text = f"{title} {body}" if part.roles.title_is_searched else body
                start = max(len(text) - _EXCERPT_CHARS, 0) // 2
                yield text[start : start + _EXCERPT_CHARS]
                chars += len(text)
            if chars > _CHARS_READ / tables:
                return
