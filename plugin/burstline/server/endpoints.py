"""The API's operations. Their routes and the OpenAPI document are both made from this table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from burstline.app import compare, detect, discover, documents, terms
from burstline.discovery.records import Discovery
from burstline.domain.charting import CompareOptions, CurveOptions, PageOptions
from burstline.domain.commands import (
    SWEPT_OPTIONS,
    DiscoverOptions,
    ReportOptions,
    Saving,
    TermOptions,
    logs_option,
    topic_option,
)
from burstline.domain.options import READ_OPTIONS, ExplainOptions, ModelOptions, Scope, Search
from burstline.domain.results import Result
from burstline.report.document import Report
from burstline.report.views.compare import compare_report
from burstline.report.views.detect import detect_report
from burstline.report.views.discover import discover_report
from burstline.report.views.saved import saved_report
from burstline.report.views.sweep import sweep_report
from burstline.report.views.terms import terms_report
from burstline.server import answers
from burstline.server.parameters import Group
from burstline.server.site import Site
from burstline.term_bursts.records import TermBursts
from burstline_indexer.core.json import Json
from burstline_indexer.core.options import REQUIRED, declared, option


class AnswerFormat(StrEnum):
    JSON = "json"
    CSV = "csv"
    MARKDOWN = "markdown"


MEDIA_TYPES = {
    AnswerFormat.JSON: "application/json",
    AnswerFormat.CSV: "text/csv",
    AnswerFormat.MARKDOWN: "text/markdown",
}


@dataclass(frozen=True)
class Formatting:
    format: AnswerFormat = option(AnswerFormat.JSON, "The form of the answer.")


@dataclass(frozen=True)
class _NewTopic:
    topic: str | None = topic_option(None)


@dataclass(frozen=True)
class _OldTopic:
    topic: str = option(REQUIRED, "The topic's exact name.")


@dataclass(frozen=True)
class _DemoChoice:
    logs: bool = logs_option(False)


class Endpoint(NamedTuple):
    method: str
    path: str
    answer: Callable[..., Any]  # Takes the site and the groups' values. Its docstring is public.
    groups: Sequence[Group]
    shape: type  # Of its JSON.
    has_formats: bool = False  # If so, its answer is a `Report`.

    @property
    def parameters(self) -> Sequence[Group]:
        return (*self.groups, Formatting) if self.has_formats else self.groups


def _detect(site: Site, *options: Any) -> Report:
    """Find the periods in which a query was really active."""
    return detect_report(detect.detect(site.backend, *options))


def _compare(site: Site, *options: Any) -> Report:
    """Show several queries on one time axis, with their bursts and who led whom."""
    return compare_report(compare.compare(site.backend, *options))


def _sweep(site: Site, searched: Json, fixed: Json, choices: Json, explain: Any) -> Report:
    """Compare methods and parameter values, from one read of the hits."""
    search, base = Search(**searched), ModelOptions(**fixed)
    return sweep_report(detect.sweep(site.backend, search, base, choices, explain))


def _discover(site: Site, scope: Scope, options: DiscoverOptions, explain: Any) -> Report:
    """List the stories that burst, with no query."""
    return discover_report(discover.discover(site.backend, scope, options, Saving(), explain))


def _terms(site: Site, scope: Scope, options: TermOptions) -> Report:
    """List the words, phrases or field values with the strongest bursts."""
    return terms_report(terms.terms(site.backend, scope, options))


def _documents(site: Site, searched: Json, page: PageOptions, model: ModelOptions) -> Json:
    """List a burst's documents or any period's, best first and a page at a time."""
    return documents.documents(site.backend, Search(**searched), page, model).to_dict()


def _indices(site: Site) -> answers.IndicesAnswer:
    """List the indices, aliases and data streams that can be searched."""
    return answers.IndicesAnswer(site.indices())


def _topics(site: Site, options: ReportOptions) -> Report:
    """List saved topics with their state, and their bursts."""
    return saved_report(site.overview(options))


def _save(site: Site, name: _NewTopic, *options: Any) -> Json:
    """Find a query's bursts, and save them as a topic."""
    topic, result = site.save(name.topic, *options)
    return {"topic": topic, "result": result.to_dict()}


def _delete(site: Site, name: _OldTopic) -> answers.DeletedAnswer:
    """Delete a topic's saved results. Articles are never touched."""
    counts = site.delete(name.topic)
    return answers.DeletedAnswer(name.topic, **{kind.value: n for kind, n in counts.items()})


def _demo(site: Site, choice: _DemoChoice) -> answers.DemoAnswer:
    """Load generated news or logs with planted events."""
    return answers.DemoAnswer(site.load_demo(choice.logs))


_DETECTING = (Search, ModelOptions, CurveOptions, ExplainOptions)
_UNGROUPED = [each for each in declared(Search) if each.field != "by"]
_LISTING = (_UNGROUPED, PageOptions, ModelOptions)
_SWEEPING = (
    _UNGROUPED,
    [each for each in declared(ModelOptions) if each.field in READ_OPTIONS],
    SWEPT_OPTIONS,
    ExplainOptions,
)
_COMPARING = (Search, CompareOptions, *_DETECTING[1:])
_DISCOVERING = (Scope, DiscoverOptions, ExplainOptions)

ENDPOINTS = (
    Endpoint("GET", "/api/detect", _detect, _DETECTING, Result, True),
    Endpoint("GET", "/api/compare", _compare, _COMPARING, answers.CompareAnswer, True),
    Endpoint("GET", "/api/sweep", _sweep, _SWEEPING, answers.SweepAnswer, True),
    Endpoint("GET", "/api/discover", _discover, _DISCOVERING, Discovery, True),
    Endpoint("GET", "/api/terms", _terms, (Scope, TermOptions), TermBursts, True),
    Endpoint("GET", "/api/documents", _documents, _LISTING, documents.DocumentPage),
    Endpoint("GET", "/api/indices", _indices, (), answers.IndicesAnswer),
    Endpoint("GET", "/api/topics", _topics, (ReportOptions,), answers.TopicsAnswer, True),
    Endpoint("POST", "/api/topics", _save, (_NewTopic, *_DETECTING), answers.SavedAnswer),
    Endpoint("DELETE", "/api/topics", _delete, (_OldTopic,), answers.DeletedAnswer),
    Endpoint("POST", "/api/demo", _demo, (_DemoChoice,), answers.DemoAnswer),
)
