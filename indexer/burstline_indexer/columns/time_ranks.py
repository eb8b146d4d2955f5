"""Ranks the columns of dates by how likely each is to be the record's own time."""

from typing import NamedTuple

from burstline_indexer.columns.instants import event_words, is_named_utc, is_plain_time
from burstline_indexer.columns.sample import Sample, best_ranked
from burstline_indexer.dates.columns import has_clock, moment_or_none
from burstline_indexer.dates.values import DateStyle, number_in
from burstline_indexer.storage.schema import TIME
from burstline_indexer.text import column_names

VALUES_TRIED = 60

_ARRIVAL_WORDS = column_names.names(
    "received receive observed processed inserted saved seen captured"
)
_ORIGIN_WORDS = column_names.names("created creation joined join registered since")
# Of a work's several dates, the first of these is the one that is cited.
_PUBLICATION_WORDS = ("published", "publication", "issued", "posted")
_STAGE_WORDS = _ARRIVAL_WORDS.union(_ORIGIN_WORDS, _PUBLICATION_WORDS, ("submitted", "accepted"))


class TimeRank(NamedTuple):
    """Lower is likelier, and the first that differs decides."""

    is_sparse: bool
    remoteness: int  # From the record itself. See `_remoteness`.
    depth: int
    tier: int  # Of its name.
    dots: int


def time_ranks(sample: Sample, style: DateStyle) -> dict[str, TimeRank]:
    home = column_names.parent_of(_likely_body(sample))
    ranks = {column: _rank(sample, column, style, home) for column in sample.columns}
    return {column: rank for column, rank in ranks.items() if rank}


def first_choices(sample: Sample, ranks: dict[str, TimeRank], style: DateStyle) -> list[str]:
    choices, body = best_ranked(ranks), _likely_body(sample)
    if not choices or TIME in choices or any(map(event_words, choices)) or ranks[choices[0]].dots:
        return choices
    # In {"timestamp": ..., "post": {"created": ..., "text": ...}}, a collector wrote the first.
    # A log's message, though, may tell of something that was created long before.
    own = [
        column
        for column, rank in ranks.items()
        if column_names.parent_of(column) == column_names.parent_of(body) != ""
        and column_names.key_of(body) not in ("message", "msg")
        and not rank.remoteness
        and event_words(column) in ({"created"}, {"published"}, {"posted"})
        and len(sample.columns[column]) >= len(sample.columns[choices[0]])
        and has_clock(sample.columns[column], style)
    ]
    return own or choices


def likeliest(choices: list[str]) -> list[str]:
    """Of equally ranked times that differ, those that their names put first."""
    events = {column: event_words(column) for column in choices}
    if all(words & _STAGE_WORDS for words in events.values()):
        for word in _PUBLICATION_WORDS:
            if published := [column for column in choices if events[column] == {word}]:
                return published
    in_utc = list(filter(is_named_utc, choices))
    if in_utc and len(set(events.values())) == 1:
        return in_utc
    rest = [column for column in choices if _ARRIVAL_WORDS.isdisjoint(events[column])]
    # The time of arrival yields to `timestamp`, but not to "Date sent to company".
    return rest if rest and all(map(is_plain_time, rest)) else choices


def share_parsed(values: list[object], style: DateStyle) -> float:
    tried = values[:: 1 + len(values) // VALUES_TRIED]
    return sum(moment_or_none(value, style) is not None for value in tried) / len(tried)


def _likely_body(sample: Sample) -> str:
    bodies = filter(column_names.is_body_name, sample.columns)
    return min(bodies, key=lambda name: (-len(sample.columns[name]), name.count(".")), default="")


def _rank(sample: Sample, column: str, style: DateStyle, home: str) -> TimeRank | None:
    """None for a column that holds no times. `home` is the object that holds the text."""
    values, name = sample.columns[column], column_names.unwrapped(column)
    key, words = column_names.key_of(name), set(column_names.words_of(name))
    is_year = bool(words & column_names.YEAR)
    is_named = (
        key in column_names.TIME
        or bool(words & column_names.TIME_WORDS)
        or key.endswith(("date", "timestamp"))
        or column.endswith((".date-parts", ".$date"))
    )
    numbers = [number for value in values if (number := number_in(value)) is not None]
    if len(numbers) > len(values) / 2 and not is_year and not style.format:
        # Counts and ids are numbers too, and "response_time" holds no spreadsheet dates.
        may_be_small = key in column_names.TIME or "date" in column.lower() or "published" in key
        if not is_named or (not may_be_small and max(map(abs, numbers)) < 1e7):
            return None
    if share_parsed(values, style) < (0.25 if is_named or is_year else 0.8):
        return None
    depth = name.count(".") - name.startswith(column_names.OWN_PARENTS)
    if column == TIME:
        tier = 0
    elif is_year:
        tier = 3 if words.intersection(_PUBLICATION_WORDS) else 5
    elif not is_named:
        tier = 5
    elif column_names.path_words(name) & column_names.EDIT_WORDS:
        tier, depth = 4, max(depth, home.count("."))  # It yields to a time beside the text.
    else:
        tier = 1 if key in column_names.TIME else 2
    is_sparse = len(values) < len(sample.rows) / 2
    return TimeRank(is_sparse, _remoteness(name.removeprefix(home)), depth, tier, name.count("."))


def _remoteness(name: str) -> int:
    """3 for when an author or the like was created, 2 for a download, 1 for `author.date`."""
    words = column_names.path_words(name)
    # `user_created` is when an account was made, but `reply_date` is the date of a reply.
    if words & column_names.RELATED_WORDS and words & _ORIGIN_WORDS:
        return 3
    return 2 if words & column_names.BOOKKEEPING_WORDS else int(column_names.is_of_related(name))
