"""Filters and checks that several groups of cases use."""

from collections.abc import Sequence

from benchmarks.scoreboard.rows import Row, bursts_text, check, span_text
from benchmarks.scoreboard.scoring import finding
from burstline.domain.results import Burst
from burstline.domain.spans import Span

ERRORS = (("log.level", "ERROR"),)
CHECKOUT_5XX = (
    ("service.name", "checkout"),
    *(("http.response.status_code", code) for code in ("500", "502", "503", "504")),
)


def finds(name: str, bursts: Sequence[Burst], incident: Span) -> Row:
    found = finding(bursts, incident)
    near = [burst for burst in bursts if burst.span.overlaps(incident)]
    measured = bursts_text(found[:1]) if found else f"overlapping it: {bursts_text(near)}"
    return check(name, found, measured, [f"planted {span_text(incident)}"])


def is_quiet(name: str, bursts: Sequence[Burst]) -> Row:
    return check(name, not bursts, f"bursts: {len(bursts)}", [span_text(b.span) for b in bursts])
