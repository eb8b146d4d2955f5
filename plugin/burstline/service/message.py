"""An alert in words for people, and as JSON for programs."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from burstline.links import absolute_link
from burstline.result import Burst, plain
from burstline.service.stories import Alert, Event
from burstline_indexer.console import printable

_HEADLINES = 3
_LONGEST_TEXT = 200
_TITLES = {
    Event.BEGAN: "Burst began",
    Event.ENDED: "Burst ended",
    Event.BEGAN_AND_ENDED: "Burst began and ended",
    Event.WITHDRAWN: "Burst withdrawn",
}


@dataclass(frozen=True)
class Message:
    title: str
    body: str
    fields: dict[str, Any]


def compose(alert: Alert, kibana_url: str | None, escape: Callable[[str], str] = str) -> Message:
    """`escape` is applied to all text that comes from documents or from the watch file."""
    burst = alert.burst
    link = absolute_link(kibana_url, burst.discover_url) if kibana_url else None

    def outside(text: str) -> str:
        return escape(printable(text[:_LONGEST_TEXT] + "…" * (len(text) > _LONGEST_TEXT)))

    start, end = burst.show(burst.start), burst.show(burst.end)
    when = f"since {start}" if alert.event is Event.BEGAN else f"from {start} to {end}"
    hits = "strong hits" if burst.min_relevance else "hits"
    expected = f"{burst.expected:,.1f}" if burst.expected >= 1 else f"{burst.expected:.2g}"
    lines = [
        f"{burst.hits:,} {hits} {when}, where {expected} were expected: "
        f"lift {burst.lift:,.1f}, p-value {burst.p_value:.1g}."
    ]
    if alert.event is Event.WITHDRAWN:
        lines.insert(0, "Later documents show that this was no burst. It had:")
    lines.append(f"Query: {outside(burst.query) or 'all documents'} in {outside(burst.index)}")
    if burst.terms:
        lines.append(f"Terms: {outside(', '.join(burst.terms))}")
    lines += [f"• {outside(document.title)}" for document in burst.documents[:_HEADLINES]]
    if link:
        lines.append(link)
    shown = plain(burst, burst.zone)
    fields = {
        "alert_id": alert.id,
        "event": alert.event.value,
        "topic": burst.topic,
        "query": burst.query,
        "index": burst.index,
        "link": link,
        "burst": {name: shown[name] for name in Burst.__struct_fields__},
    }
    return Message(f"{_TITLES[alert.event]}: {outside(burst.topic)}", "\n".join(lines), fields)


def defused(text: str) -> str:
    """For chat services, where `<!channel>`, `@everyone` and `[a](b)` act even in plain text."""
    angles_gone = text.replace("<", "‹").replace(">", "›")
    return re.sub(r"@|\](?=\()", "\\g<0>\N{ZERO WIDTH SPACE}", angles_gone)
