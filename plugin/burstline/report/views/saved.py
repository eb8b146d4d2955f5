"""What `burstline report` says about saved results: which bursts, and each topic's state."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from enum import StrEnum

from msgspec.structs import replace

from burstline.domain.results import Status
from burstline.report.summary import RECENT, NumberedBurst, ranked
from burstline.report.wording import TimeFormat, counted, duration_text, shortened
from burstline.store.records import Outcome, Run, SavedBurst

MOST_ROWS = 100
_LIVE_WITHIN = timedelta(days=1)
_TOPICS_NAMED = 3
_LISTED_IN_ORDER = (Status.ONGOING, Status.WAS_ONGOING, Status.ENDED)


class TopicHealth(StrEnum):
    OK = "ok"
    STALE = "stale"
    INCOMPLETE = "incomplete"
    FAILED = "failed"


@dataclass(frozen=True)
class TopicState:
    run: Run  # Its latest.
    health: TopicHealth
    problem: str = ""


@dataclass(frozen=True, kw_only=True)
class View:
    """What the reader asked to see."""

    now: datetime
    zone: tzinfo
    since: datetime | None = None
    ongoing_only: bool = False
    stale_after: timedelta | None = None
    kibana_url: str | None = None

    @property
    def times(self) -> TimeFormat:
        return TimeFormat(self.zone)

    def time_format(self, burst: SavedBurst) -> TimeFormat:
        return TimeFormat(self.zone, burst.resolution)


@dataclass(frozen=True)
class Overview:
    view: View
    bursts: Sequence[SavedBurst]  # Best first.
    topics: Sequence[TopicState]

    @property
    def troubled(self) -> list[TopicState]:
        return [topic for topic in self.topics if topic.health is not TopicHealth.OK]


@dataclass(frozen=True)
class BurstGroup:
    title: str
    rows: Sequence[NumberedBurst[SavedBurst]]


def overview_of(bursts: Sequence[SavedBurst], runs: Sequence[Run], view: View) -> Overview:
    latest = {run.topic: run for run in runs}
    chosen = [
        burst
        for burst in (_as_of_now(each, latest.get(each.topic), view) for each in bursts)
        if burst.status is Status.ONGOING
        or (not view.ongoing_only and (view.since is None or change(burst, view)))
    ]
    return Overview(view, chosen, [_state(run, view) for run in runs])


def last_seen(burst: SavedBurst) -> datetime:
    return max(burst.analysed_to, burst.end)


def _as_of_now(burst: SavedBurst, run: Run | None, view: View) -> SavedBurst:
    """A saved status is as of the end of its run's span, which may be long ago."""
    if burst.status is not Status.ONGOING:
        return burst
    seen = last_seen(burst)
    if run and run.interval_s and run.saved and run.result and run.result.end <= seen:
        seen = run.finished_at  # A watch with a `delay` stays behind the clock on purpose.
    is_old = _is_overdue(seen, run, view)
    return replace(burst, status=Status.WAS_ONGOING) if is_old else burst


def _is_overdue(seen: datetime, run: Run | None, view: View) -> bool:
    if view.stale_after is None and run and run.interval_s is not None:
        return replace(run, finished_at=seen).is_stale(view.now)
    return view.now - seen > (view.stale_after or RECENT)


def change(burst: SavedBurst, view: View) -> str:
    """What happened to a burst since the time asked for: began, ended, both or nothing."""
    if view.since is None:
        return ""
    since = view.since
    if burst.resolution.is_calendar:  # Its dates are compared with the reader's date.
        since = since.astimezone(view.zone).replace(tzinfo=UTC)
    ended = burst.status is Status.ENDED and (burst.end >= since or _seen_ending(burst, view.since))
    return " and ".join(["began"] * (burst.start >= since) + ["ended"] * ended)


def _seen_ending(burst: SavedBurst, since: datetime) -> bool:
    """An end is known only after some quiet, so a report of the last hour would often miss it."""
    seen = burst.ended_at
    if seen is None or seen > burst.analysed_to + _LIVE_WITHIN:
        return False
    return burst.detected_at < seen and seen >= since


def _state(run: Run, view: View) -> TopicState:
    if run.outcome is Outcome.FAILED:
        return TopicState(run, TopicHealth.FAILED, run.error or "")
    age = view.now - run.finished_at
    if _is_overdue(run.finished_at, run, view):
        return TopicState(
            run, TopicHealth.STALE, f"No run for {duration_text(age.total_seconds())}."
        )
    if run.outcome is Outcome.INCOMPLETE:
        return TopicState(run, TopicHealth.INCOMPLETE, "Some documents could not be read.")
    return TopicState(run, TopicHealth.OK)


def listings(overview: Overview) -> list[BurstGroup]:
    """What is bursting now, then the rest, each flare under its burst. Empty ones are left out."""
    view = overview.view
    order = sorted(
        overview.bursts,
        key=lambda burst: (
            _LISTED_IN_ORDER.index(burst.status),
            -burst.end.timestamp() if view.since else -burst.score,
        ),
    )
    rows: dict[Status, list[NumberedBurst[SavedBurst]]] = {status: [] for status in Status}
    status = Status.ONGOING
    for row in ranked(order)[:MOST_ROWS]:
        status = status if row.is_flare else row.burst.status
        rows[status].append(row)
    ended = f"Ended since {view.times.moment(view.since)}" if view.since else "Ended"
    titles = {
        Status.ONGOING: "Bursting now",
        Status.WAS_ONGOING: "Still going when last analysed",
        Status.ENDED: f"{ended}, {'latest' if view.since else 'strongest'} first",
    }
    return [BurstGroup(titles[status], rows[status]) for status in _LISTED_IN_ORDER if rows[status]]


def still_going(burst: SavedBurst, view: View) -> str:
    return f"was still going on {view.time_format(burst).moment(last_seen(burst))}"


def answer(overview: Overview) -> str:
    if not overview.topics and not overview.bursts:
        return "No results are saved."
    stories = [row.burst for row in ranked(overview.bursts) if not row.is_flare]
    active = list(dict.fromkeys(b.topic for b in stories if b.status is Status.ONGOING))
    names = ", ".join(f"“{shortened(topic, 40)}”" for topic in active[:_TOPICS_NAMED])
    more = f" and {len(active) - _TOPICS_NAMED} more" if len(active) > _TOPICS_NAMED else ""
    sentences = [f"Bursting now: {names}{more}." if active else "Nothing is bursting now."]
    view = overview.view
    unseen = {b.topic: b for b in stories if b.status is Status.WAS_ONGOING}
    for topic, burst in list(unseen.items())[:_TOPICS_NAMED]:
        sentences.append(f"“{shortened(topic, 40)}” {still_going(burst, view)}.")
    if view.since and not view.ongoing_only:
        changes = [change(burst, view) for burst in stories]
        began, ended = (sum(word in text for text in changes) for word in ("began", "ended"))
        when = view.times.moment(view.since)
        sentences.append(f"Since {when}, {counted(began, 'burst')} began and {ended:,} ended.")
    elif ended := sum(burst.status is Status.ENDED for burst in stories):
        sentences.append(f"{counted(ended, 'burst')} {'has' if ended == 1 else 'have'} ended.")
    if troubled := len(overview.troubled):
        sentences.append(f"{counted(troubled, 'topic')} need{'s' * (troubled == 1)} attention.")
    return " ".join(sentences)


def scope(overview: Overview) -> str:
    view, topics = overview.view, overview.topics
    if not topics:
        return "Save some with `burstline detect --save`, or check --url and --prefix."
    what = counted(len(topics), "topic")
    if len(topics) == 1:
        what = f"The topic “{shortened(topics[0].run.topic, 120)}”"
    return f"{what}, as of {view.times.moment(view.now)}. Times are in {view.times.zone_name}."


def cautions(overview: Overview) -> list[str]:
    if len(overview.bursts) <= MOST_ROWS:
        return []
    return [
        f"Only the first {MOST_ROWS} of {len(overview.bursts):,} bursts are listed. "
        "Narrow them with --since or --topic, or get all with --format csv."
    ]
