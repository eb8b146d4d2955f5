"""The self-contained HTML page that every command fills with its own sections."""

import base64
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from burstline.domain.results import Burst, Status
from burstline.report import summary
from burstline.report.charts import Chart
from burstline.report.render.csv import Table
from burstline.report.render.svg import draw
from burstline.report.render.templating import asset, render
from burstline.report.summary import NumberedBurst
from burstline.report.wording import TimeFormat, duration_text, figure, lift_text, p_text, shortened

OPEN_CARDS = 5
READING_GUIDE = (
    "Expected is the number of hits that a period would hold with no burst, and lift is the hits "
    "divided by that. Where a burst is made of strong matches among many weak ones, both count "
    "only hits of the stated relevance, from 0 to 1. The score ranks bursts, and the "
    "p-value estimates how often a topic with no burst would score as high."
)

Pairs = Sequence[tuple[str, str]]


@dataclass(frozen=True, kw_only=True)
class Card:
    """One burst with its evidence. Make it with `burst_card`, and `replace` what differs."""

    key: str
    label: str
    heading: str
    lead: str  # Shown under the heading while the card is closed.
    lift: str
    subject: str = ""  # A topic or story, shown before the heading.
    tags: Sequence[str] = ()
    measures: Pairs = ()
    documents: Pairs = ()  # Time and title.
    terms: Sequence[str] = ()
    query: str = ""
    link: str = ""  # An http(s) address in Kibana.
    is_flare: bool = False
    significant: bool = True


@dataclass(frozen=True)
class Section:
    """Whatever is given is shown, in this order. All text is plain text."""

    title: str = ""
    paragraphs: Sequence[str] = ()
    chart: Chart | None = None
    caption: str = ""
    cards: Sequence[Card] = ()
    table: Table | None = None
    facts: Pairs = ()


@dataclass(frozen=True, kw_only=True)
class Report:
    title: str  # For the browser's tab.
    answer: str
    scope: str
    notes: Sequence[str] = ()
    sections: Sequence[Section] = ()


def page_html(page: Report) -> str:
    script = asset("page.js")
    return str(
        render(
            "page.html.j2",
            page=page,
            draw=draw,
            open_cards=OPEN_CARDS,
            style=asset("page.css"),
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
    )


def burst_card(row: NumberedBurst[Burst], times: TimeFormat, *, significant: bool = True) -> Card:
    burst = row.burst
    seconds = times.needs_seconds(burst.start, burst.end)
    length_s = burst.end.timestamp() - burst.start.timestamp()
    tags = {
        "ongoing": significant and burst.status is Status.ONGOING,
        "flare": row.is_flare,
        "not significant": not significant,
    }
    measures = [
        (
            f"Hits of relevance ≥ {burst.min_relevance:.2g}" if burst.min_relevance else "Hits",
            f"{burst.hits:,}",
        ),
        ("Expected", figure(burst.expected)),
        *([("Length", duration_text(length_s))] if length_s else []),
        ("Peak", times.moment(burst.peak, seconds=seconds)),
        ("Score", figure(burst.score)),
        ("p-value", p_text(burst.p_value)),
    ]
    return Card(
        key=burst.id,
        label=row.label,
        heading=times.period(burst.start, burst.end),
        lead=shortened(summary.headline(burst), 200),
        lift=lift_text(burst.lift),
        tags=[tag for tag, holds in tags.items() if holds],
        measures=measures,
        documents=[
            (times.moment(best.time, seconds=seconds), shortened(best.title, 300))
            for best in burst.documents
        ],
        terms=burst.terms,
        is_flare=row.is_flare,
        significant=significant,
    )
