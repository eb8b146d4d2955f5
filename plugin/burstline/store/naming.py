"""The topic that a search is saved under when no `topic` is given."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import count

from burstline.domain.filters import scope_text
from burstline.domain.options import Search, Syntax
from burstline.domain.results import Result
from burstline.query.parse import Query
from burstline.store.store import MAX_TOPIC_LENGTH, Store
from burstline_indexer.core.errors import UsageError

_ROOM_FOR_A_NUMBER = 20
STILL_PLAIN = (
    "The topic was saved with a query of plain words, so operators and quotes in it still have no "
    "meaning. Give the syntax as search to change that."
)


def with_saved_meaning(store: Store, search: Search, topic: str | None) -> Search:
    """Unless a syntax is given, a query that its topic has as plain words stays plain words."""
    if search.syntax or _reads_as_plain(search):
        return search
    syntaxes = {
        run.result.syntax
        for run in store.latest_runs(topic, saved_only=True)
        if run.result and run.result.query.split() == search.query.split()
        if topic or (_is_default_name(run.topic, search) and run.result.index == search.index)
    }
    return replace(search, syntax=Syntax.PLAIN) if syntaxes == {Syntax.PLAIN} else search


def _reads_as_plain(search: Search) -> bool:
    try:
        return Query.of(search).simplest_syntax is Syntax.PLAIN
    except UsageError:  # What is broken in the search syntax may be fine as plain words.
        return False


@contextmanager
def default_topic(store: Store, search: Search) -> Iterator[str]:
    """Lease the topic that has this search's results, or else the shortest name that is free.

    A name stays with the first search that was saved under it, so no other one replaces its bursts.
    """
    saved = {run.topic: run.result for run in store.latest_runs(saved_only=True)}
    plain, qualified = _names(search)
    own = (
        topic
        for topic, result in saved.items()
        if _is_default_name(topic, search) and is_result_of(result, search)
    )
    numbered = (f"{qualified} {number}" for number in count(2))
    for names in (own, (plain, qualified), numbered):
        for topic in names:
            if topic in saved and not is_result_of(saved[topic], search):
                continue
            with store.lease(topic):  # Another process may have taken it in the meantime.
                runs = store.latest_runs(topic, saved_only=True)
                if all(is_result_of(run.result, search) for run in runs):
                    yield topic
                    return


def default_topic_of(store: Store, result: Result) -> str:
    """The name that this result was saved under, if it was given none."""
    search = Search(
        index=result.index,
        filters=result.filters,
        time_field=result.time_field,
        text_fields=result.text_fields,
        query=result.query,
        match=result.match,
        syntax=result.syntax,
        by=result.by.field if result.by else None,
    )
    with default_topic(store, search) as topic:
        return topic


def is_result_of(result: Result | None, search: Search) -> bool:
    """Whether the result is of this search, over any span. Fields left unset match any."""
    if result is None:
        return False
    saved, asked = Query.of(result), Query.of(search)
    return (
        (result.index, set(result.filters)) == (search.index, set(search.filters))
        and (saved.match, saved.simplest_syntax) == (asked.match, asked.simplest_syntax)
        and saved.canonical == asked.canonical
        and (result.by and result.by.field) == search.by
        and search.time_field in (None, result.time_field)
        and set(search.text_fields) in (set(), set(result.text_fields))
    )


def _is_default_name(topic: str, search: Search) -> bool:
    plain, qualified = _names(search)
    return topic == plain or topic.startswith(qualified)


def _names(search: Search) -> tuple[str, str]:
    query = search.query.strip()
    scope = scope_text(search.index, search.filters)
    by = f" by {search.by}" if search.by else ""
    qualified = f"{query or 'all documents'}{by} ({scope})"
    return (query or search.index) + by, qualified[: MAX_TOPIC_LENGTH - _ROOM_FOR_A_NUMBER]
