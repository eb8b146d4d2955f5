"""`report` and `delete`: saved bursts, what changed, and the health of each topic."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from difflib import get_close_matches
from enum import StrEnum

from msgspec.structs import replace

from burstline.backends.base import Backend
from burstline.domain.commands import ReportOptions
from burstline.domain.links import kibana_base
from burstline.domain.results import RECENT, Status
from burstline.domain.times import duration_text, parse_when
from burstline.store.records import Outcome, Run, SavedBurst, SavedPoint
from burstline.store.store import Store, check_topic
from burstline.store.tables import Kind
from burstline_indexer.core.errors import UsageError

_LIVE_WITHIN = timedelta(days=1)


class MissingTopicError(UsageError):
    def __init__(self, topic: str, store: Store, hidden: Collection[str]) -> None:
        saved = [run.topic for run in store.latest_runs() if run.topic not in hidden]
        nearest = ", ".join(map(repr, get_close_matches(topic, saved, n=5, cutoff=0)))
        hint = f"Saved topics include {nearest}." if saved else "Check `url` and `prefix`."
        super().__init__(f"No results are saved for the topic {topic!r}.", hint=hint)
        self.has_others = bool(saved)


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
class Viewpoint:
    """What the reader asked to see."""

    now: datetime
    zone: tzinfo
    since: datetime | None = None
    ongoing_only: bool = False
    stale_after: timedelta | None = None
    kibana_url: str | None = None


@dataclass(frozen=True)
class Overview:
    view: Viewpoint
    bursts: Sequence[SavedBurst]  # Best first.
    topics: Sequence[TopicState]
    points: Sequence[SavedPoint] = ()  # The activation, if there is just one topic.

    @property
    def troubled(self) -> list[TopicState]:
        return [topic for topic in self.topics if topic.health is not TopicHealth.OK]


def report(
    backend: Backend,
    options: ReportOptions,
    *,
    with_activation: bool = False,
    now: datetime | None = None,
    hidden: Collection[str] = (),
) -> Overview:
    """The `hidden` topics are treated as if they had never been saved."""
    now, zone = now or datetime.now(UTC).replace(microsecond=0), options.timezone or _local_zone()
    view = Viewpoint(
        now=now,
        zone=zone,
        since=None if options.since is None else parse_when(options.since, zone, now),
        ongoing_only=options.ongoing,
        stale_after=options.stale_after,
        kibana_url=kibana_base(options.kibana_url) if options.kibana_url else None,
    )
    store = backend.store(options.prefix)
    bursts, runs = [], []
    for topic in sorted(set(options.topics)) if options.topics else [None]:
        found = store.bursts(topic), store.latest_runs(topic)
        bursts += [burst for burst in found[0] if burst.topic not in hidden]
        runs += [run for run in found[1] if run.topic not in hidden]
        if topic is not None and (topic in hidden or not any(found)):
            raise MissingTopicError(topic, store, hidden)
    latest = {run.topic: run for run in runs}
    bursts.sort(key=lambda burst: -burst.score)
    chosen = [
        burst
        for burst in (_as_of_now(each, latest.get(each.topic), view) for each in bursts)
        if burst.status is Status.ONGOING
        or (not view.ongoing_only and (view.since is None or change(burst, view)))
    ]
    points = store.activation(runs[0].topic) if with_activation and len(runs) == 1 else []
    return Overview(view, chosen, [_state(run, view) for run in runs], points)


def delete(
    backend: Backend,
    prefix: str,
    topic: str,
    *,
    dry_run: bool = False,
    hidden: Collection[str] = (),
) -> dict[Kind, int]:
    """Gives how many documents of each kind the topic had."""
    check_topic(topic)
    store = backend.store(prefix)
    counts = store.count(topic)
    if topic in hidden or not any(counts.values()):
        raise MissingTopicError(topic, store, hidden)
    if not dry_run:
        store.delete(topic)
    return counts


def topics_outside(store: Store, allows: Callable[[str | None], bool]) -> set[str]:
    """Those with any result from an index that is not allowed.

    A topic that has only ever failed names no index, and is asked about as None.
    """
    indices: dict[str, set[str]] = {run.topic: set() for run in store.latest_runs()}
    for run in store.latest_runs(saved_only=True):
        indices.setdefault(run.topic, set()).update([run.result.index] if run.result else [])
    for burst in store.bursts():
        indices.setdefault(burst.topic, set()).add(burst.index)
    return {topic for topic, own in indices.items() if not all(map(allows, own or [None]))}


def last_seen(burst: SavedBurst) -> datetime:
    return max(burst.analysed_to, burst.end)


def change(burst: SavedBurst, view: Viewpoint) -> str:
    """What happened to a burst since the time asked for: began, ended, both or nothing."""
    if view.since is None:
        return ""
    since = view.since
    if burst.resolution.is_calendar:  # Its dates are compared with the reader's date.
        since = since.astimezone(view.zone).replace(tzinfo=UTC)
    ended = burst.status is Status.ENDED and (burst.end >= since or _seen_ending(burst, view.since))
    return " and ".join(["began"] * (burst.start >= since) + ["ended"] * ended)


def _as_of_now(burst: SavedBurst, run: Run | None, view: Viewpoint) -> SavedBurst:
    """A saved status is as of the end of its run's span, which may be long ago."""
    if burst.status is not Status.ONGOING:
        return burst
    seen = last_seen(burst)
    if run and run.interval_s and run.saved and run.result and run.result.end <= seen:
        seen = run.finished_at  # A watch with a `delay` stays behind the clock on purpose.
    is_old = _is_overdue(seen, run, view)
    return replace(burst, status=Status.WAS_ONGOING) if is_old else burst


def _is_overdue(seen: datetime, run: Run | None, view: Viewpoint) -> bool:
    if view.stale_after is None and run and run.interval_s is not None:
        return replace(run, finished_at=seen).is_stale(view.now)
    return view.now - seen > (view.stale_after or RECENT)


def _seen_ending(burst: SavedBurst, since: datetime) -> bool:
    """An end is known only after some quiet, so a report of the last hour would often miss it."""
    seen = burst.ended_at
    if seen is None or seen > burst.analysed_to + _LIVE_WITHIN:
        return False
    return burst.detected_at < seen and seen >= since


def _state(run: Run, view: Viewpoint) -> TopicState:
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


def _local_zone() -> tzinfo:
    from tzlocal import get_localzone

    try:
        return get_localzone()
    except (LookupError, ValueError) as error:
        raise UsageError(
            "This computer's time zone is not a known one.",
            hint="Give `timezone`, such as Europe/Paris, or correct the TZ variable.",
        ) from error
