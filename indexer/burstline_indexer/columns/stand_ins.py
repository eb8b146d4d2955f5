"""Finds the columns that hold the text in some rows only."""

from collections.abc import Collection

from burstline_indexer.columns.full_text import fullest, is_full_form, is_plainly_full
from burstline_indexer.columns.sample import Sample
from burstline_indexer.columns.text import is_within, mean_letters
from burstline_indexer.readers.rows import text_of
from burstline_indexer.text import column_names


def choose_stand_ins(sample: Sample, among: Collection[str], body: list[str]) -> list[str]:
    """Those with the full form of a cut body, and those with the text of rows that have no body."""
    if not body:
        return []
    beside_body = {
        name for fields in sample.rows if not fields.keys().isdisjoint(body) for name in fields
    }
    return [
        column
        for column in among
        if column not in body
        and (_completes(sample, column, body[0]) if column in beside_body else _is_text(column))
        and mean_letters(sample, column)
    ]


def _is_text(column: str) -> bool:
    is_own = column_names.body_tier(column) in (0, 1) and not column_names.is_of_related(column)
    return is_own or is_full_form(column)


def _completes(sample: Sample, column: str, body: str) -> bool:
    if is_plainly_full(column):
        return True
    if not _is_text(column):
        return False
    texts = [(text_of(fields.get(body)), fields) for fields in sample.rows if column in fields]
    is_longer = any(fullest(text, fields, [column]) != text for text, fields in texts)
    if is_full_form(column):  # A later row may be the first that is cut.
        return is_longer or any(text.endswith(text_of(fields[column])) for text, fields in texts)
    return (
        is_longer
        and column_names.parent_of(column) == column_names.parent_of(body)
        and not column_names.is_markup_name(column)
        and is_within(sample, body, column, where_both=True)
    )
