"""The page's frame, and the HTML that its script puts into it."""

from datetime import UTC
from functools import cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from jinja2 import ChoiceLoader, Environment, PackageLoader

from burstline.app.documents import documents
from burstline.domain.charting import MOST_TOPICS, CurveOptions, PageOptions
from burstline.domain.options import ModelOptions, Search, Syntax
from burstline.domain.results import Document
from burstline.domain.spans import ALL_TIME, Span
from burstline.report.drawing.html import chart_html
from burstline.report.drawing.templating import environment
from burstline.report.views.evidence import citation, examples
from burstline.report.wording import TimeFormat
from burstline.server.page.address import EVERYTHING, OPTIONS, SELECTION, Address, keys_of
from burstline.server.page.equivalents import command_line, watch_entries
from burstline.server.page.narrowing import Narrowing
from burstline.server.page.scenes import Evidence, Scene, scene_of, settled, topic_of
from burstline.server.page.topic_rows import topic_rows
from burstline.server.site import Site
from burstline_indexer.core.json import Json
from burstline_indexer.core.times import SECOND_MS, from_ms, iso_text

LISTING_KEYS = ("during", "min-relevance", "place", "lines", "counted")
_PER_PAGE = 10


class CardLinks(NamedTuple):
    """Where each piece of a card leads, in the card's order."""

    causes: list[Address | None]
    patterns: list[Address | None]
    terms: list[Address | None]
    documents: list[Address | None]
    listing: Address  # Of all its documents.
    zoom: Address | None
    topic: Address | None  # Its own topic, unless that is the one shown.


def frame(site: Site) -> str:
    refused = () if site.options.allow_dsl else (Syntax.DSL,)
    return filled("frame.html.j2", options=OPTIONS, most_topics=MOST_TOPICS, refused=refused)


def view(site: Site, given: Address) -> Json:
    """If the address needs settling, only that, so that the form can show it during the work."""
    address, can_write = settled(site, given), not site.options.read_only
    if address != given:
        return {"address": str(address)}
    if not address.value("index") and address.value("view") != "saved":
        html = filled("welcome.html.j2", offers_demo=site.may_load_demo())
        return {"html": html, "title": "Welcome"}
    scene = scene_of(site, address)
    whole, is_saved = address.without(*SELECTION), scene.overview is not None
    html = filled(
        "view.html.j2",
        scene=scene,
        page=scene.report,
        address=whole,
        chart_html=chart_html,
        links={key: _links(it, scene, whole) for key, it in scene.evidence.items()},
        everything=whole.having("query", EVERYTHING),
        command="\n".join(command_line(scene.command, it) for it in (scene.asked, *scene.beside)),
        watch="" if is_saved else watch_entries(scene.command, scene.asked),
        saving=scene.asked.without(*keys_of(CurveOptions)),
        topics=topic_rows(scene.overview, whole) if scene.overview else None,
        can_write=can_write,
    )
    return {"html": html, "title": scene.report.title, "answer": scene.report.answer}


def listing(site: Site, address: Address) -> Json:
    """One page of a burst's documents."""
    view = address.without(*LISTING_KEYS, *SELECTION)
    narrowing = Narrowing.at(view, address.value("place"))
    topic = topic_of(narrowing).only(*keys_of(Search, ModelOptions))
    paging = address.only(*keys_of(PageOptions)).having("per-page", str(_PER_PAGE))
    search, model, options = site.read(
        topic.pairs + paging.pairs, Search, ModelOptions, PageOptions
    )
    found = documents(site.backend, search, options, model)
    times = TimeFormat(ZoneInfo(found.timezone), found.resolution)
    is_log = bool(address.value("lines"))
    html = filled(
        "listing.html.j2",
        found=found,
        has_copies=address.value("counted") not in ("", str(found.total)),
        first=(found.page - 1) * _PER_PAGE + 1,
        citations=[citation(it, times.moment(it.time, seconds=is_log)) for it in found.documents],
        links=[_like(it, narrowing, is_log) for it in found.documents],
    )
    return {"html": html}


def _links(evidence: Evidence, scene: Scene, shown: Address) -> CardLinks:
    burst, narrowing = evidence
    is_log, own = bool(burst.patterns), narrowing.address.without(*SELECTION)
    listed = own.having("place", str(narrowing.place)).having("during", _range_text(burst.span))
    listed = listed.having("min-relevance", str(burst.min_relevance))
    listed = listed.having("counted", str(burst.hits))
    has_curve = scene.command in ("detect", "compare")
    margin_ms = max(burst.span.length_ms, SECOND_MS)
    around = ALL_TIME.cut_to(burst.span.start_ms - margin_ms, burst.span.end_ms + margin_ms)
    return CardLinks(
        causes=[narrowing.by_value(cause.leading) for cause in burst.causes],
        patterns=[narrowing.by_template(pattern.template) for pattern in burst.patterns],
        terms=list(map(narrowing.by_term, burst.terms)),
        documents=[_like(document, narrowing, is_log) for document in examples(burst)],
        listing=listed.having("lines", "true") if is_log else listed,
        zoom=shown.having("zoom", _range_text(around)).having("burst", burst.id)
        if has_curve
        else None,
        topic=own if burst.group or not has_curve else None,
    )


def _range_text(span: Span) -> str:
    return "..".join(iso_text(from_ms(ms), UTC) for ms in (span.start_ms, span.end_ms - 1))


def _like(document: Document, narrowing: Narrowing, is_log: bool) -> Address | None:
    return narrowing.by_line(document.title) if is_log else narrowing.by_example(document.id)


def filled(template: str, **context: object) -> str:
    return _environment().get_template(template).render(context)


@cache
def _environment() -> Environment:
    packages = "burstline.server.page", "burstline.report"
    return environment().overlay(loader=ChoiceLoader(list(map(PackageLoader, packages))))
