"""An alert as a message that fits its service, and as JSON for programs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from burstline.domain.json import plain
from burstline.domain.links import absolute_link
from burstline.domain.results import Burst
from burstline.watch.ledger import Alert, AlertPart
from burstline.watch.markup import Markup, link_line
from burstline.watch.phrasing import Phrasing

_DOCUMENT_KEYS = ("id", "time", "title", "relevance")
# From the fullest message down: how many headlines, and how long each outside text may be.
_SIZES = ((3, 200), (3, 80), (1, 80), (0, 80), (0, 30))


@dataclass(frozen=True)
class Message:
    title: str
    body: str
    fields: dict[str, Any]


def compose(
    alert: Alert,
    kibana_url: str | None,
    markup: Markup = Markup.NONE,
    fits: Callable[[Message], bool] = lambda _: True,
) -> Message:
    """The fullest message that fits. Its link is whole or left out, and goes last of all."""
    link = absolute_link(kibana_url, alert.burst.discover_url) if kibana_url else None
    fields = _fields(alert, link)
    between = "\n\n" if markup is Markup.STRICT_MARKDOWN else "\n"
    for last_lines in ([link_line(link, markup)], []) if link else ([],):
        for headlines, longest in _SIZES:
            words = Phrasing(alert, markup, headlines, longest)
            message = Message(words.title(), between.join([*words.lines(), *last_lines]), fields)
            if fits(message):
                return message
    return message


def _fields(alert: Alert, link: str | None) -> dict[str, Any]:
    burst = alert.burst
    shown = plain(burst, burst.zone)
    # An alert goes further than a report does, so it carries no more of a document than its title.
    shown["documents"] = [{key: it[key] for key in _DOCUMENT_KEYS} for it in shown["documents"]]
    own = (AlertPart.of(burst),) if burst.group or alert.is_story else ()
    return {
        "alert_id": alert.id,
        "event": alert.event.value,
        "reason": alert.reason and alert.reason.value,
        "severity": alert.severity and alert.severity.value,
        "closes": list(alert.closes),
        "repeats": alert.repeats,
        "topic": burst.topic,
        "query": burst.query,
        "filters": [list(pair) for pair in alert.filters],
        "index": burst.index,
        "link": link,
        "burst": {name: shown[name] for name in Burst.__struct_fields__},
        "groups": plain(alert.folding.parts if alert.folding else own, burst.zone),
        "left_out": list(alert.folding.left_out if alert.folding else ()),
    }
