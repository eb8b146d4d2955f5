"""What every part is given: the corpora, and the ways to ask the detector."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from benchmarks.scoreboard.corpora import Corpora
from benchmarks.scoreboard.options import parsed
from burstline.app.counts import detect_counts
from burstline.app.detect import detect
from burstline.backends.embedded import EmbeddedBackend
from burstline.detection.fetching import read_hits
from burstline.detection.opening import open_stream
from burstline.detection.pipeline import result_of
from burstline.detection.stream import Stream
from burstline.discovery.pipeline import discover_stories
from burstline.discovery.records import Story
from burstline.domain.commands import DiscoverOptions
from burstline.domain.options import DEFAULT_ALPHA, NO_CAUSES, ModelOptions, Scope, Search
from burstline.domain.results import Result
from burstline.engines.base import Engine
from burstline.model.arrays import Ints
from burstline.model.settings import Settings
from burstline.query.parse import Query

_NOW = datetime(2027, 1, 1, tzinfo=UTC)  # After every corpus, so that no figure follows the clock.


@dataclass(frozen=True)
class Board:
    corpora: Corpora
    changes: Sequence[str]
    with_rivals: bool
    _answers: dict[tuple[str, str], Result] = field(default_factory=dict)

    def options(self, *more: str) -> ModelOptions:
        return parsed([*self.changes, *more])[0]

    @cached_property
    def settings(self) -> Settings:
        return parsed(self.changes)[1]

    def judge(self, engine: Engine, search: Search, *changes: str) -> Result:
        model = self.options(*changes)
        return detect(engine, search, model, explain=NO_CAUSES, now=_NOW, settings=self.settings)

    def judge_counts(self, times_ms: Ints, counts: Ints) -> Result:
        times = times_ms.astype("datetime64[ms]")
        return detect_counts(times, counts, self.options(), settings=self.settings)

    def detect(self, index: str, query: str = "", *changes: str, **scope: Any) -> Result:
        return self.judge(self._engine(index), Search(index=index, query=query, **scope), *changes)

    def answers(self, index: str, queries: Iterable[str]) -> dict[str, Result]:
        """For many queries of a whole index. They are kept, since several parts judge them."""
        options, queries = self.options(), list(queries)
        with self.stream(index) as stream:
            for query in queries:
                if (index, query) not in self._answers:
                    hit_set = read_hits(stream, Query(query), options)
                    self._answers[index, query] = result_of(hit_set, options)
        return {query: self._answers[index, query] for query in queries}

    def discover(self, index: str, **scope: Any) -> Sequence[Story]:
        """Of the model's options, `discover` takes only alpha."""
        options = DiscoverOptions(alpha=self.options().alpha or DEFAULT_ALPHA)
        return discover_stories(self._engine(index), Scope(index=index, **scope), options)[0].bursts

    @contextmanager
    def stream(self, index: str) -> Iterator[Stream]:
        engine, search = self._engine(index), Search(index=index)
        with open_stream(engine, search, _NOW, settings=self.settings) as stream:
            yield stream

    def _engine(self, index: str) -> EmbeddedBackend:
        self.corpora.ensure(index)
        return EmbeddedBackend(self.corpora.data_dir)
