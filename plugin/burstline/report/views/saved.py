"""The report of `report`: what is bursting, what changed, and which topics need attention."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from burstline.app.saved import Overview, Viewpoint, change, last_seen
from burstline.domain.json import plain
from burstline.domain.links import absolute_link
from burstline.domain.results import BurstKind, Status
from burstline.report.charts import Chart
from burstline.report.document import Card, Picture, Report, Section, Table
from burstline.report.views.curves import ACTIVATION_GUIDE
from burstline.report.views.detect import method_facts
from burstline.report.views.rows import (
    BURST_FIELDS,
    EXPLAINING_FIELDS,
    burst_card,
    burst_record,
    burst_table,
)
from burstline.report.views.saved_chart import saved_chart
from burstline.report.views.summary import READING_GUIDE, NumberedBurst, ranked
from burstline.report.wording import TimeFormat
from burstline.store.records import SavedBurst
from burstline_indexer.core.text import counted, first_of, shortened

MOST_ROWS = 100
_TOPICS_NAMED = 3
_TIMELINE_GUIDE = (
    "A lane is a topic or a group. Orange bursts are going on now, and blue ones are past."
)
_HITS_GUIDE = "The bars are the hits, and the line is what was expected."
_DROP_GUIDE = " Drops are violet."
_GOING_ON = {BurstKind.BURST: "Bursting now", BurstKind.DROP: "Quiet now"}
_LISTED_IN_ORDER = (Status.ONGOING, Status.WAS_ONGOING, Status.ENDED)

_Rows = list[NumberedBurst[SavedBurst]]


def saved_report(overview: Overview) -> Report:
    view, groups = overview.view, _by_status(overview)
    sections = []
    if chart := saved_chart(overview, chain(*groups.values())):
        sections.append(Section(chart=chart, caption=_caption(overview, chart)))
    listed = [_section(status, rows, view) for status, rows in groups.items() if rows]
    if overview.troubled:  # A page is read from its top, and a terminal from its end.
        attention = _attention(overview)
        listed = [replace(attention, only="page"), *listed, replace(attention, only="text")]
    sections += listed
    answer, scope = _answer(overview), _scope(overview)
    return Report(
        title="Saved bursts",
        answer=answer,
        scope=scope,
        sections=[*sections, _method(overview)] if overview.topics else sections,
        notes=_cautions(overview),
        picture=Picture(chart, answer, scope),
        data=lambda: _data(overview),
        records=lambda: [_record(burst, view) for burst in overview.bursts],
        fields=("topic", *BURST_FIELDS, "change", "link", *EXPLAINING_FIELDS),
        record_notes=[
            f"the topic {it.run.topic!r} is {it.health}. {it.problem}" for it in overview.troubled
        ],
    )


def _caption(overview: Overview, chart: Chart) -> str:
    drops = _DROP_GUIDE * any(burst.kind is BurstKind.DROP for burst in overview.bursts)
    if not chart.panels:
        return _TIMELINE_GUIDE + drops
    return (ACTIVATION_GUIDE if len(chart.panels) > 1 else _HITS_GUIDE) + drops


def _ranked(bursts: Sequence[SavedBurst], view: Viewpoint) -> _Rows:
    return ranked(bursts, lambda burst: TimeFormat(view.zone, burst.resolution))


def _by_status(overview: Overview) -> dict[Status, _Rows]:
    """What is bursting now, then the rest, each flare under its burst."""
    view = overview.view

    def place(burst: SavedBurst) -> tuple[int, float]:
        rank = -burst.end.timestamp() if view.since else -burst.score
        return _LISTED_IN_ORDER.index(burst.status), rank

    groups: dict[Status, _Rows] = {status: [] for status in _LISTED_IN_ORDER}
    status = Status.ONGOING
    for row in _ranked(sorted(overview.bursts, key=place), view)[:MOST_ROWS]:
        status = status if row.is_flare else row.burst.status
        groups[status].append(row)
    return groups


def _section(status: Status, rows: _Rows, view: Viewpoint) -> Section:
    ended = f"Ended since {TimeFormat(view.zone).moment(view.since)}" if view.since else "Ended"
    has_drops = any(row.burst.kind is BurstKind.DROP for row in rows)
    titles = {
        Status.ONGOING: "Going on now" if has_drops else "Bursting now",
        Status.WAS_ONGOING: "Still going when last analysed",
        Status.ENDED: f"{ended}, {'latest' if view.since else 'strongest'} first",
    }
    cards = [_card(row, view) for row in rows]
    table = burst_table(rows).with_column("Topic", (card.subject for card in cards), at=1)
    if view.since:
        table = table.with_column("Change", [change(row.burst, view) for row in rows])
    return Section(titles[status], table=table, cards=cards)


def _attention(overview: Overview) -> Section:
    moment = TimeFormat(overview.view.zone).moment
    rows = [
        [shortened(it.run.topic, 60), it.health, moment(it.run.finished_at), it.problem]
        for it in overview.troubled
    ]
    table = Table(("Topic", "State", "Last run", "Problem"), rows)
    return Section("Topics that need attention", table=table)


def _still_going(burst: SavedBurst, view: Viewpoint) -> str:
    return f"was still going on {TimeFormat(view.zone, burst.resolution).moment(last_seen(burst))}"


def _answer(overview: Overview) -> str:
    if not overview.topics and not overview.bursts:
        return "No results are saved."
    stories = [row.burst for row in _ranked(overview.bursts, overview.view) if not row.is_flare]
    going = [burst for burst in stories if burst.status is Status.ONGOING]
    sentences = [
        f"{opening}: {_topics_text(own)}."
        for kind, opening in _GOING_ON.items()
        if (own := [burst for burst in going if burst.kind is kind])
    ] or ["Nothing is bursting now."]
    view = overview.view
    unseen = {b.topic: b for b in stories if b.status is Status.WAS_ONGOING}
    for topic, burst in list(unseen.items())[:_TOPICS_NAMED]:
        sentences.append(f"“{shortened(topic, 40)}” {_still_going(burst, view)}.")
    if view.since and not view.ongoing_only:
        began, ended = (
            [it for it in stories if word in change(it, view)] for word in ("began", "ended")
        )
        when = TimeFormat(view.zone).moment(view.since)
        sentences.append(f"Since {when}, {_number_of(began)} began and {len(ended):,} ended.")
    elif over := [burst for burst in stories if burst.status is Status.ENDED]:
        sentences.append(f"{_number_of(over)} {'has' if len(over) == 1 else 'have'} ended.")
    if troubled := len(overview.troubled):
        sentences.append(f"{counted(troubled, 'topic')} need{'s' * (troubled == 1)} attention.")
    return " ".join(sentences)


def _topics_text(bursts: Sequence[SavedBurst]) -> str:
    """Each topic, with the groups or else the first causes of its bursts."""
    places: dict[str, dict[str, None]] = {}
    for burst in bursts:
        place = burst.group or (burst.causes[0].leading if burst.causes else None)
        places.setdefault(burst.topic, {}).update(
            {shortened(str(place), 60): None} if place else {}
        )
    names = [
        f"“{shortened(topic, 40)}”" + (f" ({first_of(list(own), _TOPICS_NAMED)})" if own else "")
        for topic, own in places.items()
    ]
    return first_of(names, _TOPICS_NAMED)


def _number_of(bursts: Sequence[SavedBurst]) -> str:
    kinds = Counter(burst.kind for burst in bursts)
    return " and ".join(counted(kinds[it], it) for it in BurstKind if kinds[it]) or "0 bursts"


def _scope(overview: Overview) -> str:
    view, topics = overview.view, overview.topics
    if not topics:
        return "Save some with `burstline detect --save`, or check --url and --prefix."
    what = counted(len(topics), "topic")
    if len(topics) == 1:
        what = f"The topic “{shortened(topics[0].run.topic, 120)}”"
    times = TimeFormat(view.zone)
    return f"{what}, as of {times.moment(view.now)}. Times are in {times.zone_name}."


def _cautions(overview: Overview) -> list[str]:
    if len(overview.bursts) <= MOST_ROWS:
        return []
    return [
        f"Only the first {MOST_ROWS} of {len(overview.bursts):,} bursts are listed. "
        "Narrow them with --since or --topic, or get all with --format csv."
    ]


def _link(burst: SavedBurst, view: Viewpoint) -> str:
    return absolute_link(view.kibana_url, burst.discover_url) if view.kibana_url else ""


def _card(row: NumberedBurst[SavedBurst], view: Viewpoint) -> Card:
    card = burst_card(row)
    unseen = [_still_going(row.burst, view)] if row.burst.status is Status.WAS_ONGOING else []
    return replace(
        card,
        subject=shortened(row.burst.topic, 120),
        tags=[*card.tags, *unseen, *filter(None, [change(row.burst, view)])],
        link=_link(row.burst, view),
    )


def _method(overview: Overview) -> Section:
    results = [(state.run, state.run.result) for state in overview.topics if state.run.result]
    facts = [
        (
            shortened(run.topic, 40),
            f"{shortened(result.query, 200) or 'All documents'} in {result.index}"
            f"{f' by {result.by.field}' if result.by else ''}; "
            f"{result.parameters.method} method, {result.parameters.baseline} baseline, "
            f"alpha {result.parameters.alpha:g}; "
            f"last run {TimeFormat(overview.view.zone).moment(run.finished_at)}",
        )
        for run, result in results
    ]
    only = method_facts(results[0][1]) if len(results) == len(overview.topics) == 1 else None
    return Section("How this was computed", [READING_GUIDE], facts=only or facts)


def _record(burst: SavedBurst, view: Viewpoint) -> dict[str, object]:
    own = {"topic": burst.topic, "change": change(burst, view), "link": _link(burst, view)}
    return own | burst_record(burst, TimeFormat(view.zone, burst.resolution))


def _data(overview: Overview) -> dict[str, Any]:
    view = overview.view
    topics = [
        {
            "topic": state.run.topic,
            "state": state.health,
            "last_run": state.run.finished_at,
            "problem": state.problem or None,
        }
        for state in overview.topics
    ]
    return {
        **plain({"as_of": view.now, "since": view.since}, view.zone),
        "bursts": [_burst_dict(burst, view) for burst in overview.bursts],
        "topics": plain(topics, view.zone),
    }


def _burst_dict(burst: SavedBurst, view: Viewpoint) -> dict[str, Any]:
    # These are moments even where the burst's own times are dates.
    moments = {"detected_at": burst.detected_at, "ended_at": burst.ended_at}
    return {
        **plain(burst, burst.resolution.display_zone(view.zone)),
        **plain(moments, view.zone),
        "change": change(burst, view) or None,
        "link": _link(burst, view) or None,
    }
