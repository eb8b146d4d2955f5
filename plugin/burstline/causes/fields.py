"""Chooses the fields in which causes are looked for."""

import re
from collections.abc import Mapping, Sequence

from burstline.causes import privacy
from burstline.causes.portions import Question, two_samples, where_to_look
from burstline.causes.roles import Role, name_words, role_of, word_set
from burstline.detection.stream import Stream
from burstline.domain.options import ExplainOptions
from burstline.domain.results import Burst, FieldValue
from burstline.engines.base import ValueSample, uncountable_field
from burstline_indexer.storage.schema import TITLE

_OPTION = "explain_fields"
_TEXT_WORDS = word_set(
    "message msg text body content description summary abstract comment stack stacktrace traceback "
    "original raw payload statement sql"
)
_MEASURE_WORDS = word_set(
    "duration latency elapsed took time timestamp date ms millis seconds ns bytes size length "
    "count total sum amount price quantity score percent pct rate offset sequence seq pid tid"
)
_NUMBER = re.compile(r"-?\d+(\.\d+)?(e[-+]?\d+)?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d:\d\d:\d\d")
_SAMPLE_VALUES = 200
_MOST_CODES = 25  # A number with more values than this measures something.
_MOST_WORDS = 4  # In the middle value of a field that is no free text.
_LONGEST_VALUE = 120
_ENOUGH_VALUES = 20  # To tell whether they recur.
_LEAST_RECURRING = 0.02

Values = Mapping[str, int]


def named_fields(stream: Stream, options: ExplainOptions) -> list[str]:
    """The fields that the user chose, checked."""
    checked = (stream.snapshot.values.countable(it, _OPTION) for it in options.explain_fields)
    fields = list(dict.fromkeys(checked))
    is_searched = TITLE in stream.snapshot.layout.text_fields
    if TITLE in fields and is_searched and stream.size and not _titles_are_labels(stream):
        raise uncountable_field(TITLE, _OPTION, "it is free text")
    return fields


def safe_fields(stream: Stream, questions: Sequence[Question[Burst]]) -> list[str]:
    """The fields of these hits whose values name a kind of thing, and may be shown to anybody."""
    source = stream.snapshot.values
    fields = [
        field
        for field in source.fields_in(where_to_look(stream, questions))
        if not _is_the_text(stream, field)
        and not privacy.has_sensitive_name(field)
        and not _has_useless_name(field)
    ]
    key = safe_fields, *fields
    return stream.memo.get(key, lambda: _safe_by_values(stream, fields)) if fields else []


def _safe_by_values(stream: Stream, fields: Sequence[str]) -> list[str]:
    samples = stream.snapshot.values.commonest(two_samples(stream), fields, _SAMPLE_VALUES)
    first, second = map(by_field, samples)
    return [
        field
        for field in fields
        if not _is_unique(field, first.get(field, {}), second.get(field, {}))
        and _has_safe_values(field, {**first.get(field, {}), **second.get(field, {})})
    ]


def safe_values(sample: ValueSample) -> ValueSample:
    """A burst may have values that the samples lacked, and whole fields."""
    unsafe = {field for field, own in by_field(sample).items() if not _has_safe_values(field, own)}
    counts = {
        it: count
        for it, count in sample.counts.items()
        if it.field not in unsafe and not privacy.is_sensitive(it.field, it.value)
    }
    return sample._replace(counts=counts)


def can_be_shown(held: FieldValue) -> bool:
    return bool(held.value.strip()) and len(held.value) <= _LONGEST_VALUE


def by_field(sample: ValueSample) -> dict[str, dict[str, int]]:
    fields: dict[str, dict[str, int]] = {}
    for held, count in sample.counts.items():
        fields.setdefault(held.field, {})[held.value] = count
    return fields


def _is_the_text(stream: Stream, field: str) -> bool:
    """An index with no message may have its host searched as the text."""
    if field not in stream.snapshot.layout.text_fields:
        return False
    return not _titles_are_labels(stream) if field == TITLE else role_of(field) > Role.PART


def _titles_are_labels(stream: Stream) -> bool:
    """As in an export of alerts, whose title is the host."""
    titles = [hit.title for hit in stream.sample if hit.title and hit.text]
    distinct = set(titles)
    is_short = all(len(title.split()) <= _MOST_WORDS for title in distinct)
    return is_short and 0 < 3 * len(distinct) <= len(titles)


def _has_useless_name(field: str) -> bool:
    words = name_words(field)
    return not _MEASURE_WORDS.isdisjoint(words[-1:]) or not _TEXT_WORDS.isdisjoint(words[-1:])


def _has_safe_values(field: str, values: Values) -> bool:
    if not values:
        return True
    lengths = sorted(len(value.split()) for value in values)
    is_text = lengths[len(lengths) // 2] > _MOST_WORDS and role_of(field) is not Role.SUBJECT
    is_time = 2 * sum(bool(_DATE.match(value)) for value in values) > len(values)
    return not (
        is_text
        or is_time
        or _is_measurement(field, values)
        or privacy.has_sensitive_values(field, values)
    )


def _is_measurement(field: str, values: Values) -> bool:
    numbers = [number for value in values if (number := _NUMBER.fullmatch(value))]
    if 2 * len(numbers) <= len(values) or role_of(field) is not Role.UNKNOWN:
        return False
    return len(numbers) > _MOST_CODES or any(number[1] for number in numbers)


def _is_unique(field: str, first: Values, second: Values) -> bool:
    """An id may stand in several lines, but not at two far-apart times. A big fleet is no id."""
    if role_of(field) is Role.MACHINE or min(len(first), len(second)) < _ENOUGH_VALUES:
        return False
    return sum(n for it, n in first.items() if it in second) < _LEAST_RECURRING * sum(
        first.values()
    )
