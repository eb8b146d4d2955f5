"""Loads files, or rows from Python, into an index on any engine."""

import os
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

from burstline_indexer.articles import article_of
from burstline_indexer.batches import Fate, Outcome, write_batch
from burstline_indexer.console import progress
from burstline_indexer.dates import EPOCH
from burstline_indexer.errors import BurstlineError, UsageError
from burstline_indexer.ids import IdLedger, is_beside
from burstline_indexer.kept_columns import KeptColumns
from burstline_indexer.layout import Layout
from burstline_indexer.options import LoadOptions
from burstline_indexer.plan import Plan, plan_files, plan_table
from burstline_indexer.readers.python_rows import table_of
from burstline_indexer.rejects import RejectsFile
from burstline_indexer.rows import Rejected, Rows
from burstline_indexer.schema import BODY, TITLE, Article, check_index_name
from burstline_indexer.stems import Analyzer
from burstline_indexer.target import Existing, Target

if TYPE_CHECKING:
    from burstline_indexer.connection import Connection

__all__ = ["LoadOptions", "Summary", "load_files", "load_rows"]

_BATCH_ROWS = 2000
_BATCH_BYTES = 3_000_000
_RESULT_INDICES = ("burstline-bursts", "burstline-activation", "burstline-runs")
_DEFAULTS = LoadOptions()


@dataclass(frozen=True)
class Summary:
    """Every row read is counted once: as added, unchanged, replaced, duplicate or rejected."""

    index: str
    language: str
    plan: Plan
    added: int
    unchanged: int
    replaced: int
    duplicates: int
    rejected: int
    shared_ids: int  # Articles kept beside a different one with the same id.
    without_text: int
    first: datetime | None
    last: datetime | None
    first_rejection: str | None
    rejects_file: Path | None
    renamed_columns: dict[str, str]
    has_unindexed_columns: bool

    @property
    def indexed(self) -> int:
        """The input's articles that the index now holds: the same on every run."""
        return self.added + self.unchanged + self.replaced


def load_files(
    backend: "Connection | Path",
    index: str,
    files: Sequence[str | os.PathLike[str]],
    options: LoadOptions = _DEFAULTS,
) -> Summary:
    """Load files and folders. "-" is standard input."""
    with plan_files(files, options) as plan:
        return _load(backend, index, plan, options)


def load_rows(
    backend: "Connection | Path",
    index: str,
    rows: Iterable[Mapping[str, Any]],
    options: LoadOptions = _DEFAULTS,
) -> Summary:
    """Load dicts, as if they were the lines of a JSON Lines file. Times may be datetimes."""
    with table_of(rows) as table:
        return _load(backend, index, plan_table(table, options), options)


def _load(backend: "Connection | Path", index: str, plan: Plan, options: LoadOptions) -> Summary:
    with ExitStack() as stack:
        target = stack.enter_context(closing(_target(backend, index)))
        existing = target.inspect()
        analyzer = _analyzer(index, options.language, existing)
        target.begin(analyzer)
        run = _Run(
            analyzer,
            KeptColumns(existing.columns if existing else ()),
            stack.enter_context(closing(IdLedger())),
            stack.enter_context(closing(RejectsFile(index, options.rejects))),
        )
        with _resumable(), progress(f"Loading {index}", plan.total_bytes) as advance:
            pool = stack.enter_context(ThreadPoolExecutor(target.senders))
            pending: deque[tuple[str, Future[list[Outcome]]]] = deque()
            for number, part in enumerate(plan.parts):
                rows = stack.enter_context(closing(part.table.read(advance)))
                for batch in run.batches(part.table.name, number, rows, part.layout):
                    while len(pending) > target.senders:
                        run.count(*pending.popleft())
                    sent = pool.submit(write_batch, target, batch, part.layout.id_is_guessed)
                    pending.append((part.table.name, sent))
            while pending:
                run.count(*pending.popleft())
            target.finish(run.kept.names)
        return run.summary(index, plan)


@contextmanager
def _resumable() -> Iterator[None]:
    try:
        yield
    except BurstlineError as error:
        error.hint += " The load is unfinished; running it again doubles nothing."
        raise


def _target(backend: "Connection | Path", index: str) -> Target:
    check_index_name(index)
    if index in _RESULT_INDICES:
        raise UsageError(f"{index!r} is where results are saved.", hint="Choose another --index.")
    if isinstance(backend, Path):
        from burstline_indexer.embedded import EmbeddedTarget

        return EmbeddedTarget(backend, index)
    from burstline_indexer.cluster import ClusterTarget

    return ClusterTarget(backend, index)


def _analyzer(index: str, language: str | None, existing: Existing | None) -> Analyzer:
    analyzer = Analyzer(language or (existing.language if existing else "english"))
    if existing and existing.language != analyzer.language:
        raise UsageError(
            f"The index {index!r} is in {existing.language}, not {analyzer.language}, "
            "so nothing was loaded.",
            hint=f"Give --language {existing.language}, or load into another --index.",
        )
    return analyzer


class _Run:
    """Turns rows into batches, and keeps count of what became of each."""

    def __init__(
        self, analyzer: Analyzer, kept: KeptColumns, ledger: IdLedger, rejects: RejectsFile
    ) -> None:
        self.kept = kept
        self._analyzer = analyzer
        self._ledger = ledger
        self._rejects = rejects
        self._fates: Counter[Fate] = Counter()
        self._duplicates = self._shared_ids = self._without_text = 0
        self._span_ms: list[int] = []

    def batches(
        self, name: str, number: int, rows: Rows, layout: Layout
    ) -> Iterator[list[Article]]:
        batch: list[Article] = []
        size = 0
        for row in rows:
            made = article_of(row, layout, self._analyzer, self.kept)
            if isinstance(made, Rejected):
                self._rejects.add(name, made)
            elif (article := self._ledger.identify(made, number)) is None:
                self._duplicates += 1
            else:
                batch.append(article)
                size += article.size
                if len(batch) >= _BATCH_ROWS or size >= _BATCH_BYTES:
                    yield batch
                    batch, size = [], 0
        if batch:
            yield batch

    def count(self, name: str, sent: Future[list[Outcome]]) -> None:
        times_ms = self._span_ms
        for article, fate, reason in sent.result():
            if fate is Fate.REJECTED:
                self._rejects.add(name, Rejected(article.line, reason, article.source))
                continue
            self._fates[fate] += 1
            self._shared_ids += is_beside(article)
            self._without_text += TITLE not in article.source and BODY not in article.source
            times_ms.append(article.time_ms)
        self._span_ms = [min(times_ms), max(times_ms)] if times_ms else []

    def summary(self, index: str, plan: Plan) -> Summary:
        span = [EPOCH + timedelta(milliseconds=time_ms) for time_ms in self._span_ms]
        return Summary(
            index=index,
            language=self._analyzer.language,
            plan=plan,
            added=self._fates[Fate.ADDED],
            unchanged=self._fates[Fate.UNCHANGED],
            replaced=self._fates[Fate.REPLACED],
            duplicates=self._duplicates,
            rejected=self._rejects.count,
            shared_ids=self._shared_ids,
            without_text=self._without_text,
            first=min(span, default=None),
            last=max(span, default=None),
            first_rejection=self._rejects.first,
            rejects_file=self._rejects.path,
            renamed_columns=self.kept.renamed,
            has_unindexed_columns=self.kept.overflowed,
        )
