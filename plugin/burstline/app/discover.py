"""`discover`: the stories of a stream, and saving each as a topic of its own."""

import logging
import time
from collections.abc import Sequence

from msgspec import structs

from burstline.backends.base import Backend
from burstline.discovery.pipeline import discover_stories, kept_discovery
from burstline.discovery.records import Discovery, Story
from burstline.domain.commands import DiscoverOptions, Saving
from burstline.domain.filters import scope_text
from burstline.domain.options import USUAL_CAUSES, ExplainOptions, Scope
from burstline.domain.results import Burst, Result
from burstline.store.records import SavedBurst
from burstline.store.store import Store

_log = logging.getLogger(__name__)


def discover(
    backend: Backend,
    scope: Scope,
    options: DiscoverOptions,
    saving: Saving,
    explain: ExplainOptions = USUAL_CAUSES,
) -> Discovery:
    if not saving.save:
        return kept_discovery(backend, scope, options, explain)
    started = time.monotonic()
    discovery, results = discover_stories(backend, scope, options, explain=explain)
    store = backend.store(saving.prefix)
    discovery = _saved(store, discovery, results, time.monotonic() - started)
    _log.info("Saved as topics for `burstline report`: %s.", f"{len(discovery.bursts):,}")
    return discovery


def _saved(
    store: Store, discovery: Discovery, results: Sequence[Result], duration_s: float
) -> Discovery:
    """The stories with their topics and stored ids. A rerun doubles none and leaves none stale."""
    prefix = _topic_prefix(store, discovery)
    stored = [burst for burst in store.bursts() if burst.topic.startswith(prefix)]
    # A story's own name is kept for it, even if an earlier story resembles what is stored there.
    taken = {prefix + story.query for story in discovery.bursts}
    stories, notes = list(discovery.bursts), list(discovery.notes)
    # The bursts of one pattern have one query, and so one topic.
    for query, result in {it.query: r for it, r in zip(stories, results, strict=True)}.items():
        topic, own = prefix + query, [it for it in discovery.bursts if it.query == query]
        earlier = [old for old in stored if any(_is_same_story(story, old) for story in own)]
        earlier = [old for old in earlier if old.topic == topic] or [
            old for old in earlier if old.topic not in taken
        ]
        if earlier:
            topic = earlier[0].topic
            taken.add(topic)
            if not _was_covered(earlier[0], discovery):  # The store joins parts of one query only.
                result = structs.replace(result, query=earlier[0].query)
        bursts = [Burst(**{it: getattr(s, it) for it in Burst.__struct_fields__}) for s in own]
        saved = store.save(topic, structs.replace(result, bursts=tuple(bursts)), duration_s)
        notes += [f"{topic}: {note}" for note in saved.notes if note not in result.notes]
        for story, burst in zip(own, saved.bursts, strict=True):
            stories[stories.index(story)] = structs.replace(story, id=burst.id, topic=topic)
    kept = {story.topic for story in stories}
    kept |= {old.topic for old in stored if not is_disproved(old, discovery)}
    for topic in sorted({old.topic for old in stored} - kept):
        store.delete(topic)
        notes.append(f"The topic {topic!r} was deleted, as its story is no longer found.")
    return structs.replace(discovery, bursts=tuple(stories), notes=tuple(notes))


def _topic_prefix(store: Store, discovery: Discovery) -> str:
    """Stories from other fields of the same documents are kept apart."""
    scope = scope_text(discovery.index, discovery.filters)
    fields = discovery.time_field, *discovery.text_fields
    plain, qualified = f"[{scope}] ", f"[{scope}; {', '.join(fields)}] "
    runs = store.latest_runs(saved_only=True)
    is_taken = any(
        run.topic.startswith(qualified)
        or (
            run.topic.startswith(plain)
            and (run.result.time_field, *run.result.text_fields) != fields
        )
        for run in runs
        if run.result
    )
    return qualified if is_taken else plain


def _is_same_story(story: Story, old: SavedBurst) -> bool:
    if story.patterns and old.patterns:
        return story.patterns[0].template == old.patterns[0].template
    return story.span.overlaps(old.span) and share_terms(story.terms, old.terms)


def share_terms(terms: Sequence[str], others: Sequence[str]) -> bool:
    """Half of them in common is enough, since new documents change a story's best words."""
    return 2 * len({*terms} & {*others}) >= min(len(terms), len(others))


def _was_covered(old: SavedBurst, discovery: Discovery) -> bool:
    """Whether this run had all of a stored story, and about as much around it as its own run."""
    ends_inside = old.end <= discovery.end or old.analysed_to <= discovery.end
    lies_inside = discovery.start <= old.start and ends_inside
    return lies_inside and not old.outranks(discovery.start, discovery.end)


def is_disproved(old: SavedBurst, discovery: Discovery) -> bool:
    """Whether this run would have listed it. One that stopped at `top` judged nothing weaker."""
    is_reached = not discovery.more or any(story.score < old.score for story in discovery.bursts)
    is_as_lenient = old.p_value <= discovery.alpha
    return discovery.complete and is_reached and is_as_lenient and _was_covered(old, discovery)
