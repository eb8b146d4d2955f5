"""The shapes of the answers that are no one record of the application layer."""

from datetime import datetime

import msgspec

from burstline.app.indices import IndexSummary
from burstline.app.saved import TopicHealth
from burstline.comparison.records import Lead
from burstline.domain.results import Result
from burstline.store.records import SavedBurst


class Problem(msgspec.Struct):
    """The answer to a request that failed."""

    message: str  # What happened.
    hint: str  # What to try.


class IndicesAnswer(msgspec.Struct):
    indices: list[IndexSummary]  # Sorted by name.


class LabelledResult(Result, frozen=True, kw_only=True):
    label: str  # The topic's name.


class CompareAnswer(msgspec.Struct):
    complete: bool
    topics: list[LabelledResult]  # In the order of the queries.
    leads: list[Lead]  # Pairs of bursts that overlap or adjoin, oldest first.


class SweepAnswer(msgspec.Struct):
    query: str
    index: str
    hits: int
    complete: bool
    results: list[Result]  # One for each setting.


class ReportedBurst(SavedBurst, frozen=True, kw_only=True):
    change: str | None  # With `since`, whether it began or ended since then.
    link: str | None  # With Kibana's address, a link to its documents.


class ReportedTopic(msgspec.Struct):
    topic: str  # Its name.
    state: TopicHealth  # Whether its results are current.
    last_run: datetime  # When it last ran.
    problem: str | None  # What went wrong, if anything did.


class TopicsAnswer(msgspec.Struct):
    as_of: datetime  # When the report was made.
    since: datetime | None  # The time that `since` stood for.
    bursts: list[ReportedBurst]  # The saved bursts, best first.
    topics: list[ReportedTopic]  # The saved topics.


class SavedAnswer(msgspec.Struct):
    topic: str  # The name under which it was saved.
    result: Result  # What was found.


class DeletedAnswer(msgspec.Struct):
    """How many stored documents of each kind the topic had."""

    topic: str  # The topic's name.
    bursts: int  # Its bursts.
    activation: int  # The buckets of its curve.
    runs: int  # The records of its runs.
    alerts: int  # Its record of alerts.


class DemoAnswer(msgspec.Struct):
    index: str  # The index that was loaded.
