"""What an address shows: the report of the command that it stands for."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from burstline.app.compare import compare
from burstline.app.detect import detect
from burstline.app.discover import discover
from burstline.app.documents import telling_words
from burstline.app.saved import Overview
from burstline.domain.charting import CompareOptions, CurveOptions
from burstline.domain.commands import DiscoverOptions, ReportOptions, Saving
from burstline.domain.options import (
    NO_CAUSES,
    Direction,
    ExplainOptions,
    Match,
    Method,
    ModelOptions,
    Scope,
    Search,
    Syntax,
)
from burstline.domain.results import Burst, Result
from burstline.report.document import Report
from burstline.report.views.compare import compare_report
from burstline.report.views.detect import detect_report
from burstline.report.views.discover import discover_report
from burstline.report.views.kleinberg import beside_kleinberg
from burstline.report.views.saved import saved_report
from burstline.report.views.summary import shown
from burstline.server.page.address import EVERYTHING, Address, keys_of
from burstline.server.page.narrowing import Narrowing, filter_text
from burstline.server.site import Site
from burstline_indexer.core.errors import UsageError

_DETECT = (Search, ModelOptions, CurveOptions, ExplainOptions)
_INDICES_TRIED = 10
_STORIES = 12  # As many lanes as fit on a screen.


class Evidence(NamedTuple):
    burst: Burst
    narrowing: Narrowing  # Of the topic that it is a burst of.


@dataclass(frozen=True)
class Scene:
    command: str
    asked: Address  # The command's arguments.
    report: Report
    evidence: Mapping[str, Evidence] = field(default_factory=dict)  # By the keys of its cards.
    overview: Overview | None = None
    beside: Sequence[Address] = ()  # The arguments of other runs that it draws too.


def settled(site: Site, address: Address) -> Address:
    """With an index, if there is any, and with an example's words in place of its id."""
    if not address.value("index") and (index := _first_index(site)):
        address = address.having("index", index)
    place, _, document_id = address.value("like").partition(":")
    address = address.without("like")
    if not document_id:
        return address
    narrowing = Narrowing.at(address, place)
    (search,) = site.read(topic_of(narrowing).only(*keys_of(Search)).pairs, Search)
    return narrowing.by_words(telling_words(site.backend, search, document_id)) or address


def _first_index(site: Site) -> str | None:
    """The largest that needs no options. One with several date or text fields may need them."""
    names = [it.name for it in sorted(site.indices(), key=lambda it: -it.documents)]
    for name in names[:_INDICES_TRIED]:
        with suppress(UsageError), site.backend.open(Scope(index=name)):
            return name
    return next(iter(names), None)


def topic_of(narrowing: Narrowing) -> Address:
    return narrowing.address.having("query", *filter(None, [narrowing.query]))


def scene_of(site: Site, address: Address) -> Scene:
    if address.value("view") == "saved":
        return _saved(site, address)
    if len(address.values("query")) > 1:
        return _compared(site, address)
    if address.only("query", "by", "direction").pairs:
        return _detected(site, address)
    return _discovered(site, address)


def _detected(site: Site, address: Address) -> Scene:
    narrowing = Narrowing(
        address if address.value("query") else address.having("query", EVERYTHING)
    )
    asked = topic_of(narrowing).only(*keys_of(*_DETECT))
    search, model, curve, explain = site.read(asked.pairs, *_DETECT)
    result = detect(site.backend, search, model, curve, explain)
    scene = Scene("detect", asked, detect_report(result), _evidence(result, narrowing))
    if not address.value("kleinberg"):
        return scene
    uncorrected = replace(model, method=Method.KLEINBERG)
    other = detect(site.backend, search, uncorrected, curve, NO_CAUSES, suggest=False)
    beside = [asked.having("method", Method.KLEINBERG)]
    return replace(scene, report=beside_kleinberg(scene.report, other), beside=beside)


def _compared(site: Site, address: Address) -> Scene:
    asked = address.only("label", *keys_of(*_DETECT))
    asked = asked.having("overlay", address.value("overlay") or "true")
    if asked.value("by"):
        raise UsageError(
            "Several topics cannot be split by a field.",
            hint="Keep one topic, or clear `by` under Options.",
        )
    options, search, model, curve, explain = site.read(asked.pairs, CompareOptions, *_DETECT)
    comparison = compare(site.backend, search, options, model, curve, explain)
    evidence: dict[str, Evidence] = {}
    for place, topic in enumerate(comparison.topics):
        evidence |= _evidence(topic.result, Narrowing(address, place))
    return Scene("compare", asked, compare_report(comparison), evidence)


def _discovered(site: Site, address: Address) -> Scene:
    records = Scope, DiscoverOptions, ExplainOptions
    asked = address.only(*keys_of(*records)).having("top", str(_STORIES))
    scope, options, explain = site.read(asked.pairs, *records)
    discovery = discover(site.backend, scope, options, Saving(), explain)
    report = discover_report(discovery)
    if not discovery.bursts:  # The documents over time are still worth a look.
        volume = detect(site.backend, Search(**vars(scope)), ModelOptions(), explain=NO_CAUSES)
        charts = [it for it in detect_report(volume).sections if it.chart]
        report = replace(report, sections=[*charts, *report.sections])
    within = address.without("match", "syntax")
    evidence = {
        story.id: Evidence(story, Narrowing(within.having("query", story.query)))
        for story in discovery.bursts
    }
    return Scene("discover", asked, report, evidence)


def _saved(site: Site, address: Address) -> Scene:
    asked = address.only("topic").having("timezone", address.value("timezone") or "UTC")
    (options,) = site.read(asked.pairs, ReportOptions)
    overview = site.overview(options, with_activation=True)
    searches = {it.run.topic: it.run.result for it in overview.topics}
    evidence = {
        burst.id: Evidence(burst, Narrowing(address_of(result)).within(burst.group))
        for burst in overview.bursts
        if (result := searches.get(burst.topic))
    }
    return Scene("report", asked, saved_report(overview), evidence, overview)


def address_of(saved: Result) -> Address:
    """Asks a saved topic's question again, of all time."""
    used = saved.parameters
    settings = {
        "match": (saved.match, Match.ANY),
        "syntax": (saved.syntax, Syntax.SEARCH),
        "by": (saved.by.field if saved.by else "", ""),
        "timezone": (saved.timezone, "UTC"),
        "direction": (used.direction, Direction.UP),
        "method": (used.method, Method.CORRECTED),
        "paper": (str(used.paper).lower(), "false"),
        "time-field": (saved.time_field, "@timestamp"),
    }
    return Address(
        (
            ("index", saved.index),
            ("query", saved.query.strip() or EVERYTHING),
            *(("filter", filter_text(each)) for each in saved.filters),
            *((name, str(value)) for name, (value, usual) in settings.items() if value != usual),
        )
    )


def _evidence(result: Result, narrowing: Narrowing) -> dict[str, Evidence]:
    bursts: Sequence[Burst] = [row.burst for row in shown(result)]
    return {it.id: Evidence(it, narrowing.within(it.group)) for it in bursts}
