"""The saved topics as the rows of a list."""

from collections import defaultdict
from typing import NamedTuple

from burstline.app.saved import Overview, TopicHealth
from burstline.domain.filters import scope_text
from burstline.domain.results import BurstKind, Status
from burstline.report.views.summary import kinds_of
from burstline.report.wording import TimeFormat
from burstline.server.page.address import Address
from burstline.server.page.scenes import address_of
from burstline_indexer.core.text import counted


class TopicRow(NamedTuple):
    name: str
    search: str
    state: str
    tone: str  # going, troubled or calm.
    problem: str
    findings: str
    last_run: str
    saved: Address  # What is stored of it.
    live: Address | None  # Its question, asked again. None if its last run failed.


def topic_rows(overview: Overview, address: Address) -> list[TopicRow]:
    """Those that call for a look come first."""
    rows, stories = [], defaultdict(list)
    for burst in overview.bursts:
        if burst.parent is None:
            stories[burst.topic].append(burst)
    for topic in overview.topics:
        run, result = topic.run, topic.run.result
        own = stories[run.topic]
        going = {it.kind for it in own if it.status is Status.ONGOING}
        if topic.health is not TopicHealth.OK:
            state, tone = topic.health.capitalize(), "troubled"
        elif going:
            state, tone = "Bursting now" if BurstKind.BURST in going else "Quiet now", "going"
        elif any(it.status is Status.WAS_ONGOING for it in own):
            state, tone = "Was still going", "calm"
        else:
            state, tone = "Not bursting", "calm"
        where = result and scope_text(result.index, result.filters)
        rows.append(
            TopicRow(
                name=run.topic,
                search=f"{result.query or 'All documents'} in {where}" if result else "",
                state=state,
                tone=tone,
                problem=topic.problem,
                findings=" and ".join(counted(n, it) for it, n in kinds_of(own).items())
                or "no burst",
                last_run=TimeFormat(overview.view.zone).moment(run.finished_at),
                saved=address.having("topic", run.topic),
                live=address_of(result) if result else None,
            )
        )
    return sorted(rows, key=lambda row: (("going", "troubled", "calm").index(row.tone), row.name))
