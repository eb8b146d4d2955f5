"""Gives each burst one row, which the weaker terms of the same documents join."""

from collections.abc import Iterable
from typing import NamedTuple

from burstline.model.arrays import Floats
from burstline.term_bursts.checking import CheckedTerm
from burstline.term_bursts.settings import TermSettings
from burstline_indexer.core.progress import progress


class TermRow(NamedTuple):
    term: CheckedTerm
    related: list[str]


def first_rows(
    terms: Iterable[CheckedTerm], count: int, sizes: Floats, settings: TermSettings
) -> list[TermRow]:
    """Of terms given strongest first. `sizes` is the running total of documents by bucket."""
    rows: list[TermRow] = []
    seen = set()
    with progress("Placing bursts", count) as advance:
        for term in terms:
            if term.keys and term.keys in seen:
                continue  # An index that does not stem has each form of a word apart.
            seen.add(term.keys)
            if row := next((it for it in rows if _goes_with(it.term, term, sizes, settings)), None):
                row.related.append(term.spelling.text)
                continue
            rows.append(TermRow(term, []))
            advance(1)
            if len(rows) == count:
                break
    return sorted(rows, key=lambda row: -row.term.strength)


def _goes_with(
    listed: CheckedTerm, term: CheckedTerm, sizes: Floats, settings: TermSettings
) -> bool:
    """Whether it has about the listed term's period, and most of its documents hold that term."""
    one, other = listed.placed.period, term.placed.period
    shared = sizes[min(one.beyond, other.beyond)] - sizes[max(one.first, other.first)]
    covered = sizes[max(one.beyond, other.beyond)] - sizes[min(one.first, other.first)]
    if shared < settings.same_period * covered:
        return False
    holders = sum(all(key in text.forms for key in listed.keys) for text in term.texts)
    return 2 * holders > len(term.texts)
