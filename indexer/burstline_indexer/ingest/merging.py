"""Merges rows into an index by the rule in `identity`.

New articles are written as they come. Changed ones wait for the end of the load, so that only
their last version is written, and only if it differs: a server's scores go on counting every
overwritten copy.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import structs

from burstline_indexer.columns.roles import ColumnRoles
from burstline_indexer.core.json import Json
from burstline_indexer.ingest.identity import Identity, IdSource, identity_of
from burstline_indexer.ingest.journal import Entry, Journal, LoadStatus
from burstline_indexer.storage.schema import BODY, FINGERPRINTS, TITLE, Article
from burstline_indexer.writers.base import IndexWriter, Refusal

_ID_TAKEN = "another load stored a different article under its id meanwhile; load it again"


class Merger:
    def __init__(self, writer: IndexWriter, journal: Journal, *, index_is_new: bool) -> None:
        self.duplicates = 0
        self._writer = writer
        self._journal = journal
        self._index_is_new = index_is_new
        self._row_numbers: set[str] = set()
        self._id_columns: set[str | None] = set()

    def assign_ids(
        self, input_name: str, articles: Sequence[Article], roles: ColumnRoles
    ) -> list[Article]:
        """Give each row its id, and return the articles that the index lacks."""
        self._row_numbers.update(roles.row_numbers)
        rows = self._identities(articles, roles)
        stored, copies = ({}, {}) if self._index_is_new else self._look_up(rows)
        ids = {row.article.id for row in rows}.union(*copies.values())
        earlier = self._journal.entries(ids, (row.key for row in rows))
        entries, taken = {entry.key: entry for entry in earlier}, {entry.id for entry in earlier}
        # Two tables may hold one row, though a column is taken as the id in only one of them.
        self._id_columns.add(roles.id)
        is_mixed = len(self._id_columns) > 1 and roles.id_is_guessed
        hashes = (row.article.row_hash for row in rows)
        equal = self._journal.entries_of_rows(hashes) if is_mixed else {}
        new = []
        for number, row in enumerate(rows):
            known = entries.get(row.key)
            if equal and not known and row.fingerprints:
                known = equal.get(row.article.row_hash)
            own = [each for each in copies[number] if each not in taken] if number in copies else ()
            article, status = row.article, known.status if known else "added"
            if known:
                self.duplicates += 1
                article = structs.replace(article, id=known.id)
                if known.row_hash != article.row_hash:
                    self._journal.revise(input_name, article)
            else:
                if own or article.id in taken or article.id in stored:
                    article = _with_final_id(row, own)
                taken.add(article.id)
                if article.id not in stored:
                    new.append(article)
                else:
                    status = "unchanged"
                    if not self._is_unchanged(stored[article.id], article):
                        self._journal.revise(input_name, article)
            if own and (redundant := set(own) - {article.id}):
                self._journal.mark_redundant(redundant)
            key = known.key if known else row.key
            entries[key] = _entry(key, article, row.article.id, status)
        self._journal.record(entries.values())
        return new

    def create(self, articles: Sequence[Article]) -> list[Refusal]:
        """Write new articles. Unlike the other methods, any thread may call this one."""
        refusals = self._writer.write(articles, overwrite=False)
        taken = [refusal.article for refusal in refusals if refusal.id_is_taken]
        # A request whose answer was lost is sent again, and then conflicts with itself.
        stored = self._writer.stored([article.id for article in taken])
        return [refusal for refusal in refusals if not refusal.id_is_taken] + [
            Refusal(each, _ID_TAKEN) for each in taken if stored.get(each.id) != each.source
        ]

    def finish(self) -> Iterator[tuple[str, Refusal]]:
        """Write the changed articles and delete duplicates. Yields each refusal with its input."""
        for revisions in self._journal.revisions():
            stored = self._writer.stored([article.id for _, article in revisions])
            inputs = {article.id: name for name, article in revisions}
            changed = [
                article
                for _, article in revisions
                if not self._is_unchanged(stored.get(article.id, {}), article)
            ]
            refusals = self._writer.write(changed, overwrite=True)
            changed_ids = (article.id for article in changed)
            self._journal.set_status(changed_ids, "replaced", only_from="unchanged")
            yield from ((inputs[refusal.article.id], refusal) for refusal in refusals)
        # After a refused write, a duplicate may be the only stored copy of its article.
        if not self._journal.has_rejections():
            for ids in self._journal.redundant_ids():
                self._writer.delete(ids)

    def _identities(self, articles: Sequence[Article], roles: ColumnRoles) -> list[Identity]:
        hashes = [article.row_hash for article in articles if not article.id]
        occurrences = iter(self._journal.occurrences(hashes))
        return [
            identity_of(article, roles.id_is_guessed, 0 if article.id else next(occurrences))
            for article in articles
        ]

    def _look_up(self, rows: Sequence[Identity]) -> tuple[dict[str, Json], dict[int, list[str]]]:
        """Stored documents by id and, by the number of each row, the ids of its stored copies."""
        stored = self._writer.stored(list({row.article.id for row in rows}))
        copies: dict[int, list[str]] = defaultdict(list)
        unsettled = {}
        for number, row in enumerate(rows):
            document = stored.get(row.article.id)
            if document is not None and row.is_stored_as(document):
                copies[number].append(row.article.id)
                if self._is_unchanged(document, row.article):
                    continue
            unsettled[number] = row
        others = {each for row in unsettled.values() for each in row.hashed_ids}
        stored |= self._writer.stored(list(others.difference(row.article.id for row in rows)))
        marks = {mark for row in unsettled.values() for mark in row.fingerprints}
        holders: dict[str, list[str]] = defaultdict(list)
        for key, document in sorted(self._writer.with_fingerprints(list(marks)).items()):
            stored.setdefault(key, document)
            for mark in stored[key].get(FINGERPRINTS, ()):
                holders[mark].append(key)
        for number, row in unsettled.items():
            copies[number] += [each for each in row.hashed_ids if each in stored]
            copies[number] += [
                each
                for mark in row.fingerprints
                for each in holders[mark]
                if row.has_content_of(stored[each])
            ]
        return stored, copies

    def _is_unchanged(self, stored: Json, article: Article) -> bool:
        """Whether the stored document equals the article, fingerprints and row numbers aside."""

        def content(document: Json) -> Json:
            ignored = (FINGERPRINTS, *self._row_numbers)
            return {name: value for name, value in document.items() if name not in ignored}

        return stored == article.source or content(stored) == content(article.source)


def _with_final_id(row: Identity, copies: Sequence[str]) -> Article:
    """The article under its named id, else that of its stored copy, else its spare id."""
    if row.id_source is IdSource.NAMED:
        return row.article
    return structs.replace(row.article, id=copies[0] if copies else row.spare_id)


def _entry(key: str, article: Article, own_id: str, status: LoadStatus) -> Entry:
    is_displaced = 0 if article.id == own_id else 1
    shares_id = is_displaced and int(article.id.startswith(f"{own_id}~"))
    lacks_text = 0 if BODY in article.source or TITLE in article.source else 1
    return Entry(
        article.id,
        key,
        status,
        article.row_hash,
        article.time_ms,
        is_displaced,
        shares_id,
        lacks_text,
    )
