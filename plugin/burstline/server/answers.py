"""The shapes of the answers that are no one record of the application layer."""

from datetime import datetime

import msgspec

from burstline.app.indices import IndexSummary
from burstline.app.saved import TopicHealth
from burstline.comparison.records import Lead
from burstline.domain.results import Result
from burstline.store.records import SavedBurst


class Problem(msgspec.Struct):
    """What happened, and what to try."""

    message: str
    hint: str


class IndicesAnswer(msgspec.Struct):
    indices: list[IndexSummary]


class LabelledResult(Result, frozen=True, kw_only=True):
    label: str


class CompareAnswer(msgspec.Struct):
    complete: bool
    topics: list[LabelledResult]
    leads: list[Lead]


class SweepAnswer(msgspec.Struct):
    query: str
    index: str
    hits: int
    complete: bool
    results: list[Result]


class ReportedBurst(SavedBurst, frozen=True, kw_only=True):
    change: str | None
    link: str | None


class ReportedTopic(msgspec.Struct):
    topic: str
    state: TopicHealth
    last_run: datetime
    problem: str | None


class TopicsAnswer(msgspec.Struct):
    as_of: datetime
    since: datetime | None
    bursts: list[ReportedBurst]
    topics: list[ReportedTopic]


class SavedAnswer(msgspec.Struct):
    topic: str
    result: Result


class DeletedAnswer(msgspec.Struct):
    """How many stored documents of each kind the topic had."""

    topic: str
    bursts: int
    activation: int
    runs: int
    alerts: int


class DemoAnswer(msgspec.Struct):
    index: str
