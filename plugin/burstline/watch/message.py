"""An alert in words for people, and as JSON for programs."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from burstline.domain.filters import filters_text
from burstline.domain.json import plain
from burstline.domain.links import absolute_link
from burstline.domain.results import Burst, Status
from burstline.watch.ledger import Alert, AlertEvent, Reason
from burstline_indexer.core.text import printable, shortened

_TITLES = {
    AlertEvent.BEGAN: "Burst began",
    AlertEvent.ESCALATED: "Burst escalated",
    AlertEvent.ENDED: "Burst ended",
    AlertEvent.BEGAN_AND_ENDED: "Burst began and ended",
    AlertEvent.WITHDRAWN: "Burst withdrawn",
}
_REASONS = {
    Reason.STRONGER: "This is far stronger than the last alert.",
    Reason.RELAPSE: "It had long been far weaker, and is as strong again as at the last alert.",
    Reason.NEW_CAUSE: "Its latest hits have words that those of earlier alerts did not.",
}
_DOCUMENT_KEYS = ("id", "time", "title", "relevance")
# From the fullest message down: how many headlines, and how long each outside text may be.
_SIZES = ((3, 200), (3, 80), (1, 80), (0, 80), (0, 30))


class Markup(Enum):
    """What a service would make of signs in the text."""

    NONE = auto()
    MENTIONS = auto()
    MARKDOWN = auto()  # As in Discord, which finds a bare link by itself.
    STRICT_MARKDOWN = auto()  # A link needs its brackets, and a new line an empty one.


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
    burst = alert.burst
    link = absolute_link(kibana_url, burst.discover_url) if kibana_url else None
    shown = plain(burst, burst.zone)
    # An alert goes further than a report does, so it carries no more of a document than its title.
    shown["documents"] = [{key: it[key] for key in _DOCUMENT_KEYS} for it in shown["documents"]]
    fields = {
        "alert_id": alert.id,
        "event": alert.event.value,
        "reason": alert.reason and alert.reason.value,
        "closes": list(alert.closes),
        "topic": burst.topic,
        "query": burst.query,
        "filters": [list(pair) for pair in alert.filters],
        "index": burst.index,
        "link": link,
        "burst": {name: shown[name] for name in Burst.__struct_fields__},
    }
    for last_lines in ([_link_line(link, markup)], []) if link else ([],):
        for headlines, longest in _SIZES:
            title, lines = _words(alert, markup, headlines, longest)
            between = "\n\n" if markup is Markup.STRICT_MARKDOWN else "\n"
            message = Message(title, between.join([*lines, *last_lines]), fields)
            if fits(message):
                return message
    return message


def _words(alert: Alert, markup: Markup, headlines: int, longest: int) -> tuple[str, list[str]]:
    def outside(text: str) -> str:
        """For all text that comes from documents or from the watch file."""
        return _as_text(printable(shortened(text, longest + 1)), markup)

    burst = alert.burst
    start, end = burst.time_text(burst.start), burst.time_text(burst.end)
    when = f"since {start}" if burst.status is Status.ONGOING else f"from {start} to {end}"
    hits = "strong hits" if burst.min_relevance else "hits"
    expected = f"{burst.expected:,.1f}" if burst.expected >= 1 else f"{burst.expected:.2g}"
    lines = [
        f"{burst.hits:,} {hits} {when}, where {expected} were expected: "
        f"lift {burst.lift:,.1f}, p-value {burst.p_value:.1g}."
    ]
    if alert.event is AlertEvent.WITHDRAWN:
        lines.insert(0, "Later documents show that this was no burst. It had:")
    if burst.caveat:
        lines.append(f"{outside(burst.caveat)}.")
    if alert.reason:
        lines.append(_REASONS[alert.reason])
    if burst.query.strip() or not alert.filters:
        lines.append(f"Query: {outside(burst.query) or 'all documents'} in {outside(burst.index)}")
    if alert.filters:
        where = "" if burst.query.strip() else f" in {outside(burst.index)}"
        lines.append(f"Filter: {outside(filters_text(alert.filters))}{where}")
    if burst.terms:
        lines.append(f"Terms: {outside(', '.join(burst.terms))}")
    lines += [f"• {outside(document.title)}" for document in burst.documents[:headlines]]
    return f"{_TITLES[alert.event]}: {outside(burst.topic)}", lines


def _as_text(text: str, markup: Markup) -> str:
    if markup is Markup.NONE:
        return text
    # In chat services `<!channel>`, `@everyone` and `[a](b)` act even in plain text.
    text = text.replace("<", "‹").replace(">", "›")
    text = re.sub(r"@|\](?=\()", "\\g<0>\N{ZERO WIDTH SPACE}", text)
    if markup is Markup.MENTIONS:
        return text
    # An underscore inside a word, as in request_id, is no markup.
    return re.sub(r"[\\*~`|\[\]]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)


def _link_line(link: str, markup: Markup) -> str:
    if markup is Markup.NONE:
        return link
    # A chat would end the link at one of these, or take it for emphasis.
    link = re.sub(r"[()*'!~]|(?<![?&])_", lambda found: f"%{ord(found[0]):02X}", link)
    return f"[Open in Discover]({link})" if markup is Markup.STRICT_MARKDOWN else link
