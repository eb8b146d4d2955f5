"""Carries out a load's plan: rows to articles, in batches, to a writer."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, closing, nullcontext
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from burstline_indexer.columns.kept import KeptColumns
from burstline_indexer.core.errors import BurstlineError, UsageError
from burstline_indexer.core.garbage import collecting_seldom
from burstline_indexer.core.progress import progress
from burstline_indexer.core.threads import Pool, one_at_a_time
from burstline_indexer.ingest.articles import ArticleMaker
from burstline_indexer.ingest.journal import Journal, open_journal
from burstline_indexer.ingest.language import language_for, language_kept
from burstline_indexer.ingest.merging import Merger
from burstline_indexer.ingest.odd_times import time_warnings
from burstline_indexer.ingest.plan import Plan
from burstline_indexer.ingest.survey import PlannedTable
from burstline_indexer.ingest.unsearched import UnsearchedText
from burstline_indexer.readers.options import LoadOptions
from burstline_indexer.readers.rejects import Rejects, RejectsFile
from burstline_indexer.readers.rows import Advance, Rejected, Row
from burstline_indexer.storage.schema import Article, check_index_name
from burstline_indexer.text.analyzer import Analyzer
from burstline_indexer.text.batch_stemmer import BatchStemmer
from burstline_indexer.text.language_guess import LanguageChoice
from burstline_indexer.writers.base import IndexWriter, Refusal

_BATCH_ROWS = 2000
_BATCH_BYTES = 3_000_000
_RESULT_INDICES = [f"burstline-{kind}" for kind in ("bursts", "activation", "runs", "alerts")]


@dataclass(frozen=True)
class Summary:
    """Every row read is counted once: as added, unchanged, replaced, duplicate or rejected."""

    index: str
    language_choice: LanguageChoice
    plan: Plan
    added: int
    unchanged: int
    replaced: int
    duplicates: int
    rejected: int
    shared_ids: int  # Articles kept beside a different one with the same id.
    without_text: int
    repaired: int  # Rows whose text was encoded twice.
    first: datetime | None
    last: datetime | None
    first_rejection: str | None
    rejects_file: Path | None
    renamed_columns: dict[str, str]
    has_unindexed_columns: bool
    warnings: tuple[str, ...]  # Of what was loaded as given, but would mislead a search.

    @property
    def language(self) -> str:
        return self.language_choice.name

    @property
    def indexed(self) -> int:
        """The input's articles that the index now holds: the same on every run."""
        return self.added + self.unchanged + self.replaced


def run_load(
    writer_for: Callable[[str], IndexWriter],
    index: str,
    plan: Plan,
    options: LoadOptions,
    *,
    in_memory: bool = False,
) -> Summary:
    """With `in_memory`, the load keeps no temporary file and writes no file of rejected rows."""
    check_index_name(index)
    if index in _RESULT_INDICES:
        raise UsageError(f"{index!r} is where results are saved.", hint="Choose another `index`.")
    with collecting_seldom(), ExitStack() as stack:
        writer = stack.enter_context(closing(writer_for(index)))
        existing = writer.inspect()
        language = (
            language_kept(index, existing.language, options.language)
            if existing
            else language_for(plan, options.language)
        )
        analyzer = Analyzer(language.name)
        writer.begin(analyzer)
        journal = stack.enter_context(open_journal(in_memory))
        kept = KeptColumns(existing.columns if existing else ())
        merger = Merger(writer, journal, index_is_new=existing is None)
        rejects = Rejects() if in_memory else RejectsFile(index, options.rejects)
        stack.callback(rejects.close)
        load = _Load(BatchStemmer(analyzer), kept, journal, merger, rejects, UnsearchedText())
        try:
            with progress(f"Loading {index}", plan.total_bytes) as advance:
                load.write(plan, writer.senders, advance)
                writer.finish(kept.names)
        except BurstlineError as error:
            error.hint += " The load is unfinished; running it again doubles nothing."
            raise
        return Summary(
            index=index,
            language_choice=language,
            plan=plan,
            duplicates=merger.duplicates,
            rejected=rejects.count,
            repaired=load.repaired,
            first_rejection=rejects.first,
            rejects_file=rejects.path,
            renamed_columns=kept.renamed,
            has_unindexed_columns=kept.overflowed,
            warnings=(
                *load.unsearched.warnings(kept.renamed),
                *time_warnings(journal, options.timezone),
            ),
            **journal.totals(),
        )


@dataclass
class _Load:
    """Turns rows into batches, sends them, and records the rows that are rejected."""

    stemmer: BatchStemmer
    kept: KeptColumns
    journal: Journal
    merger: Merger
    rejects: Rejects
    unsearched: UnsearchedText
    repaired: int = 0

    def write(self, plan: Plan, senders: int, advance: Advance) -> None:
        pending: deque[tuple[str, Future[list[Refusal]]]] = deque()

        def wait_until(most_pending: int) -> None:
            while len(pending) > most_pending:
                name, sent = pending.popleft()
                for refusal in sent.result():
                    self._reject(name, refusal)

        with Pool(max(senders, 1)) as pool, nullcontext() if senders else one_at_a_time():
            for part in plan.parts:
                self.journal.start_table()
                maker = ArticleMaker(part.roles, self.kept)
                for batch in self._batches(part, maker, advance):
                    maker.add_stems(batch, self.stemmer)
                    self.unsearched.look_at(batch)
                    new = self.merger.assign_ids(part.table.name, batch, part.roles)
                    wait_until(senders)
                    pending.append((part.table.name, pool.submit(self.merger.create, new)))
            wait_until(0)
        for name, refusal in self.merger.finish():
            self._reject(name, refusal)

    def _batches(
        self, part: PlannedTable, maker: ArticleMaker, advance: Advance
    ) -> Iterator[list[Article]]:
        batch: list[Article] = []
        size = 0
        with closing(part.table.read(advance)) as rows:
            for row in rows:
                article = maker.article_of(row)
                if isinstance(article, Rejected):
                    self.rejects.add(part.table.name, article)
                    continue
                self.repaired += isinstance(row, Row) and row.is_repaired
                batch.append(article)
                size += article.size
                if len(batch) >= _BATCH_ROWS or size >= _BATCH_BYTES:
                    yield batch
                    batch, size = [], 0
        if batch:
            yield batch

    def _reject(self, input_name: str, refusal: Refusal) -> None:
        article = refusal.article
        self.journal.set_status([article.id], "rejected", only_from=None)
        self.rejects.add(input_name, Rejected(article.line, refusal.reason, article.source))
