"""Topics that discover: following each story from one run to the next, and storing them all."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np
from msgspec.structs import asdict, replace

from burstline.app.discover import is_disproved, share_terms
from burstline.discovery.records import Discovery
from burstline.domain.commands import DiscoverOptions
from burstline.domain.options import ModelOptions
from burstline.domain.results import MASK, Burst, Result, Status
from burstline.domain.spans import Span
from burstline.model.answer import unanswered
from burstline.model.grid import granularity_of
from burstline.model.hits import Hits, ScoredHits
from burstline.model.parameters import parameters_of
from burstline.store.reconcile import merged_bursts
from burstline.store.records import SavedBurst, key_of, stream_of
from burstline.watch.ledger import Episode, StoryMark
from burstline.watch.survey import Survey

_ALWAYS_SEARCHED = timedelta(hours=1)  # Before the end of the last run.


class FoundStories(NamedTuple):
    result: Result  # Of all the topic's documents, with the stories as its bursts.
    marks: dict[str, StoryMark]  # By the id of their burst.
    stored: list[SavedBurst]  # All that the topic has from now on.


def horizon(stored: Sequence[SavedBurst], last_end: datetime, within: timedelta) -> datetime:
    """Stories that ended earlier are left as stored, so that they do not crowd out a new one."""
    ends = sorted((old.end for old in stored), reverse=True)[DiscoverOptions.top // 2 :]
    return min(max([last_end - within, *ends[:1]]), last_end - _ALWAYS_SEARCHED)


def followed(
    topic: str,
    discovery: Discovery,
    results: Sequence[Result],
    stored: Sequence[SavedBurst],
    ending_after: datetime | None,
    now: datetime,
) -> FoundStories:
    """Give each story the id that it was stored under."""
    unmatched = {old.id: old for old in stored}
    bursts, marks, saved = [], {}, []
    for story, result in zip(discovery.bursts, results, strict=True):
        near = (old for old in unmatched.values() if old.span.overlaps(story.span))
        same = [old for old in near if _is_same(_mark(old), _mark(story), is_near=True)]
        same.sort(key=lambda old: _mark(old).template != _mark(story).template)
        id_ = unmatched.pop(same[0].id).id if same else key_of(topic, story.id, story.query)
        burst = Burst(**{name: getattr(story, name) for name in Burst.__struct_fields__})
        burst = replace(burst, id=id_)
        # Its query may have changed, and the store joins the parts of one query only.
        earlier = [replace(old, stream=stream_of(result)) for old in same[:1]]
        [merged] = merged_bursts(topic, replace(result, bursts=(burst,)), earlier, now)
        bursts.append(burst)
        saved.append(merged)
        marks[id_] = replace(_mark(burst), query=merged.query, discover_url=merged.discover_url)
    for old in unmatched.values():
        was_searched = ending_after is None or old.end > ending_after
        if not (was_searched and is_disproved(old, discovery)):
            is_past = old.analysed_to <= discovery.end
            saved.append(
                replace(old, status=Status.ENDED, ended_at=old.ended_at or now) if is_past else old
            )
    return FoundStories(_as_result(discovery, bursts), marks, saved)


def with_known_keys(survey: Survey, episodes: Sequence[Episode]) -> dict[str, StoryMark]:
    """The marks of a run's stories, each with the key of the episodes that it continues."""
    marks = {}
    for burst in survey.result.bursts:
        if not (mark := survey.stories.get(burst.id)):
            continue
        keys = [
            (known.template == mark.template, episode.end, known.key)
            for episode in episodes
            if (known := episode.story)
            if _is_same(
                known, mark, is_near=burst.span.overlaps(Span.between(episode.start, episode.end))
            )
        ]
        marks[burst.id] = replace(mark, key=max(keys)[-1]) if keys else mark
    return marks


def _mark(burst: Burst) -> StoryMark:
    template = burst.patterns[0].template if burst.patterns else None
    key = key_of(template or sorted(burst.terms))
    return StoryMark(key=key, template=template, terms=burst.terms, query="", discover_url="")


def _is_same(one: StoryMark, other: StoryMark, *, is_near: bool) -> bool:
    if one.template is None or other.template is None:
        return share_terms(one.terms, other.terms)
    if one.template == other.template:
        return True
    # With more lines, a word of a template may turn out to vary.
    words, others = one.template.split(), other.template.split()
    pairs = list(zip(words, others, strict=False))
    fit = all(a == b or MASK in a or MASK in b for a, b in pairs)
    shared = sum(a == b != MASK for a, b in pairs)
    return is_near and len(words) == len(others) and fit and shared > 0


def _as_result(discovery: Discovery, bursts: Sequence[Burst]) -> Result:
    """Each story had a model of its own, so the parameters are the defaults."""
    fields = asdict(discovery)
    shared = {name: fields[name] for name in Result.__struct_fields__ if name in fields}
    none = np.zeros(0, np.int64)
    hits = ScoredHits(
        exact=Hits(none, np.zeros(0)),
        count=0,
        top_score=0,
        granularity=granularity_of(none),
        span=Span.between(discovery.start, discovery.end),
    )
    parameters = parameters_of(ModelOptions(alpha=discovery.alpha), hits)
    shared |= {"bursts": tuple(bursts)}
    return unanswered(Result(**shared, query="", hits=discovery.documents, parameters=parameters))
