"""Notices a column of prose that is longer than the text, and that no query would search."""

from collections import Counter
from collections.abc import Mapping, Sequence

from burstline_indexer.columns.text import PROSE_LETTERS, letters_in
from burstline_indexer.readers.rows import text_of
from burstline_indexer.storage.schema import BODY, OWN_FIELDS, TITLE, Article
from burstline_indexer.text.column_names import is_of_related

_OF_A_BATCH = 25  # Articles looked at.
_MOST_CHARS = 50_000  # Of one value.


class UnsearchedText:
    def __init__(self) -> None:
        self._articles = self._searched = 0
        self._letters: Counter[str] = Counter()
        self._other_letters: Counter[str] = Counter()  # Of words that the text lacks.
        self._previous: dict[str, int] = {}

    def look_at(self, batch: Sequence[Article]) -> None:
        for article in batch[:: 1 + len(batch) // _OF_A_BATCH]:
            source = article.source
            searched = f"{source.get(TITLE, '')} {source.get(BODY, '')}"[:_MOST_CHARS]
            self._articles += 1
            self._searched += letters_in(searched)
            words = set(searched.split())
            for column, value in source.items():
                if isinstance(value, (str, list)) and column not in OWN_FIELDS:
                    self._count(column, text_of(value)[:_MOST_CHARS], words)

    def _count(self, column: str, text: str, searched: set[str]) -> None:
        if self._previous.get(column) == hash(text):  # Such as a licence, which every row repeats.
            return
        self._previous[column] = hash(text)
        self._letters[column] += letters_in(text)
        others = " ".join(word for word in text.split() if word not in searched)
        self._other_letters[column] += letters_in(others)

    def warnings(self, renamed: Mapping[str, str]) -> list[str]:
        """`renamed` gives the stored name of each column that has another."""
        least = max(self._searched, PROSE_LETTERS * self._articles)
        for stored, letters in self._letters.most_common():
            is_longer = letters > least and 2 * self._other_letters[stored] > letters
            if is_longer and not is_of_related(stored):  # An author's biography is not the post.
                column = next((old for old, new in renamed.items() if new == stored), stored)
                return [
                    f"The column {column!r} holds longer text than is searched. "
                    "To search it, load a new index with it among `text_fields`."
                ]
        return []
