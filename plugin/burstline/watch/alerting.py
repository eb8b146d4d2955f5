"""Which bursts deserve an alert. No I/O.

Bursts grow, split, merge, vanish and return as documents arrive, so their ids cannot say what
has been announced. The ledger keeps episodes instead: stretches of time that have alerted, for
each kind, group and discovered story. A burst that overlaps an episode, or follows it closely,
alerts only if it is clearly stronger than the episode's last alert, or has another cause than any
of them. Far weaker bursts keep an episode open, but if its full strength returns after a lull,
that alerts too.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace as changed
from datetime import datetime, timedelta

from msgspec.structs import replace

from burstline.domain.options import ModelOptions
from burstline.domain.results import Burst, Result
from burstline.store.records import key_of, stream_of
from burstline.watch.episodes import SeriesPass
from burstline.watch.gate import Gate
from burstline.watch.ledger import UNKNOWN_LEVEL, Alert, AlertEvent, AlertLevel, Episode, Ledger
from burstline.watch.notices import Notice, alert_id
from burstline.watch.reminders import reminded
from burstline.watch.settings import Topic
from burstline.watch.stories import with_known_keys
from burstline.watch.storms import StormPass
from burstline.watch.strength import level_of
from burstline.watch.survey import Survey

# A drop that counts as usual is remembered while a run's history could still show it.
_LASTING_KEPT = timedelta(weeks=5)


def advance(
    ledger: Ledger | None, topic: Topic, survey: Survey, now: datetime
) -> tuple[Ledger, list[Alert]]:
    """The ledger after this run, and the new alerts, which are also in its outbox."""
    result = survey.result
    settings, span = _settings(topic, result), result.end - result.start
    within = topic.news_within(span)
    analysed_to, news_from = result.end, None
    watched_from = result.end if topic.discover or topic.search.by else None
    if ledger and ledger.settings == settings:
        watched_from = ledger.watched_from
        news_from = max(filter(None, (ledger.analysed_to - within, watched_from)))
        if abs(result.end - ledger.analysed_to) < within / 10:
            analysed_to = ledger.analysed_to  # So that most runs leave the ledger unwritten.
    before = ledger or Ledger(settings=settings, analysed_to=analysed_to)

    known = [_with_level(episode, before.analysed_to) for episode in before.stories]
    gate = Gate(topic, changed(survey, stories=with_known_keys(survey, known)), now, news_from)
    episodes: list[Episode] = []
    notices: list[Notice] = []
    for own, bursts in _by_series(known, gate.survey):
        run = SeriesPass(gate, bursts)
        episodes += run.advance(own)
        notices += run.notices
    # An end comes before the next beginning, but after the episode's own rise.
    notices.sort(key=lambda notice: notice.episode.start)
    storms = StormPass(gate, before, episodes)
    raised = storms.fold(notices)
    episodes, reminders = reminded(gate, episodes, storms)
    raised += reminders
    after = Ledger(
        settings=settings,
        analysed_to=analysed_to,
        stories=tuple(episode for episode in episodes if _is_kept(episode, result)),
        outbox=(*before.outbox, *raised),
        watched_from=watched_from,
        waves=storms.kept(),
        folded=storms.folded,
    )
    return after, raised


def _by_series(
    episodes: Sequence[Episode], survey: Survey
) -> Iterator[tuple[list[Episode], list[Burst]]]:
    series: dict[object, tuple[list[Episode], list[Burst]]] = defaultdict(lambda: ([], []))
    for episode in episodes:
        series[episode.kind, episode.group, episode.story and episode.story.key][0].append(episode)
    for burst in survey.result.bursts:
        story = survey.stories.get(burst.id)
        series[*burst.series, story and story.key][1].append(burst)
    return iter(series.values())


def _is_kept(episode: Episode, result: Result) -> bool:
    memory = result.end - result.start + (_LASTING_KEPT if episode.lasting else timedelta(0))
    return episode.ongoing is not None or result.start - episode.end <= memory


def _with_level(episode: Episode, analysed_to: datetime) -> Episode:
    """Fill in what an episode that was stored with no level tells of its first alert."""
    if episode.level != UNKNOWN_LEVEL:
        return episode
    if not episode.announced:
        return replace(episode, level=AlertLevel(until=max(episode.end, analysed_to)))
    return replace(
        episode,
        level=level_of(episode.ongoing, episode.end)
        if episode.ongoing
        else AlertLevel(until=episode.end),
        causes=((episode.start, episode.end),),
        open_alerts=(alert_id(episode, AlertEvent.BEGAN),) if episode.ongoing else (),
    )


def _settings(topic: Topic, result: Result) -> str:
    """A digest of all that changes which bursts are found or pass. Defaults are left out of it."""
    search = topic.search
    usual = vars(ModelOptions())
    given = {name: value for name, value in vars(topic.model).items() if value != usual[name]}
    given.pop("fetch", None)
    # Stored ledgers have these keys in this order, with the method and the fetch in any case.
    settings = {"method": topic.model.method, **given, "fetch": topic.model.fetch}
    optional = {
        "text_fields": sorted(search.text_fields),
        "timezone": search.timezone != "UTC" and search.timezone,
        "by": search.by,
        **{name: getattr(topic, name) for name in ("discover", "min_lift", "min_hits")},
        **{name: getattr(topic, name) for name in ("mute", "warm_up")},
    }
    settings |= {name: value for name, value in optional.items() if value}
    model = {name: str(value) for name, value in settings.items()}
    return key_of(stream_of(result), model, str(search.start or topic.window), topic.alert_alpha)
