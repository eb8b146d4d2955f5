"""What an evaluation found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from statistics import fmean

import msgspec

from burstline.domain.results import Result

HISTOGRAM, SPIKE_RULE, CLASSIC = "histogram", "spike rule", "classic kleinberg"
CORRECTED_BM25 = "corrected, bm25"


class LabelScore(msgspec.Struct, frozen=True, kw_only=True):
    """By method, how its curve correlates with the counts of one label's documents."""

    label: str
    documents: int
    query: str
    hits: int
    correlation: Mapping[str, float]
    busy_correlation: Mapping[str, float]  # Over the busy buckets alone.


@dataclass(frozen=True)
class Figures:
    """One label's curves, all on the same buckets."""

    label: str
    labelled: Sequence[int]
    kleinberg: Result
    varied: Sequence[Result]  # The paper's settings, then one parameter changed at a time.
    correlations: Sequence[float]  # Of each of `varied`.


@dataclass(frozen=True)
class LabelEvaluation:
    field: str
    scores: Sequence[LabelScore]
    without_query: int  # Labels left out, because no word sets them apart.
    busy_buckets: int
    figures: Figures

    def means(self) -> dict[str, tuple[float, float]]:
        """By method, the mean correlation over all buckets and over the busy ones."""
        return {
            method: (
                fmean(score.correlation[method] for score in self.scores),
                fmean(score.busy_correlation[method] for score in self.scores),
            )
            for method in self.scores[0].correlation
        }


class EventOutcome(msgspec.Struct, frozen=True):
    """`start` and `end` are those of the best-ranked burst, if there was one."""

    query: str
    found: bool
    start: datetime | None = None
    end: datetime | None = None


class MethodScore(msgspec.Struct, frozen=True, kw_only=True):
    method: str
    found: int
    false_alarms: int
    outcomes: Sequence[EventOutcome]
    alarming_words: Sequence[str]


class EventEvaluation(msgspec.Struct, frozen=True, kw_only=True):
    name: str  # Of the file.
    events: int
    neutral_words: int
    methods: Sequence[MethodScore]


@dataclass(frozen=True)
class Evaluation:
    index: str
    complete: bool
    notes: Sequence[str]
    labels: LabelEvaluation | None
    event_lists: Sequence[EventEvaluation]
