"""Writes one batch, and settles what to do with each article whose id the index has already."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

from burstline_indexer.ids import is_made_from_row, set_beside
from burstline_indexer.schema import STEMS, TIME, TITLE, Article
from burstline_indexer.target import Target

_DISTINCTIVE_STEMS = 20  # Shorter texts, such as log lines, are alike without being the same one.


class Fate(Enum):
    ADDED = auto()
    UNCHANGED = auto()
    REPLACED = auto()
    REJECTED = auto()


class Outcome(NamedTuple):
    article: Article
    fate: Fate
    reason: str = ""


def write_batch(target: Target, articles: Sequence[Article], id_is_guessed: bool) -> list[Outcome]:
    """Give one outcome per article. An article that is there unchanged is never rewritten,
    because a server's scores go on counting the overwritten copy."""
    outcomes, taken = _write(target, articles, Fate.ADDED)
    if not taken:
        return outcomes
    stored = target.stored([article.id for article in taken])
    changed = [article for article in taken if stored.get(article.id) != article.source]
    changed_ids = {article.id for article in changed}
    outcomes += [Outcome(each, Fate.UNCHANGED) for each in taken if each.id not in changed_ids]
    if not changed:
        return outcomes

    stored_beside = target.stored([set_beside(article).id for article in changed])
    revised, strangers = [], []
    for article in changed:
        beside = set_beside(article)
        if stored_beside.get(beside.id) == article.source:
            outcomes.append(Outcome(beside, Fate.UNCHANGED))
        elif beside.id in stored_beside:
            revised.append(beside)
        elif not id_is_guessed or _is_revision(stored.get(article.id), article):
            revised.append(article)
        elif stored[article.id][TIME] != article.source[TIME]:
            strangers.append(beside)
        else:
            reason = (
                f"the index has another text with the id {article.id!r} and the same time; "
                "give --id-field to replace it, or --no-id to keep both"
            )
            outcomes.append(Outcome(article, Fate.REJECTED, reason))
    replaced, _ = _write(target, revised, Fate.REPLACED)
    added, sent_twice = _write(target, strangers, Fate.ADDED)
    return outcomes + replaced + added + [Outcome(each, Fate.ADDED) for each in sent_twice]


def _write(
    target: Target, articles: Sequence[Article], fate: Fate
) -> tuple[list[Outcome], list[Article]]:
    """Give the outcomes, and apart from them the articles whose id is taken."""
    refusals = target.write(articles, overwrite=fate is Fate.REPLACED)
    refused_ids = {refusal.article.id for refusal in refusals}
    outcomes = [Outcome(article, fate) for article in articles if article.id not in refused_ids]
    outcomes += [
        Outcome(refusal.article, Fate.REJECTED, f"the cluster refused it: {refusal.reason}")
        for refusal in refusals
        if not refusal.id_is_taken
    ]
    return outcomes, [refusal.article for refusal in refusals if refusal.id_is_taken]


def _is_revision(old: dict[str, Any] | None, article: Article) -> bool:
    """A column called "id" may only number the rows of each file, so it proves nothing alone."""
    if old is None or is_made_from_row(article):
        return True
    new = article.source
    old_stems, new_stems = set(old[STEMS].split()), set(new[STEMS].split())
    shared = len(old_stems & new_stems)
    is_alike = 2 * shared >= len(old_stems | new_stems)
    if old[TIME] == new[TIME]:
        return is_alike or (TITLE in old and old[TITLE] == new.get(TITLE))
    return is_alike and shared >= _DISTINCTIVE_STEMS and old.get(TITLE) == new.get(TITLE)
