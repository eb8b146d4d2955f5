"""Which columns of a table are the time, the title, the text and the id."""

import re
from dataclasses import dataclass, field, replace
from datetime import UTC

from burstline_indexer.columns.instants import is_named_utc
from burstline_indexer.columns.joined import joined_columns
from burstline_indexer.columns.sample import Sample
from burstline_indexer.columns.stand_ins import choose_stand_ins
from burstline_indexer.columns.text import choose_body, choose_title, summary_beside
from burstline_indexer.columns.time import choose_time, time_value
from burstline_indexer.dates.columns import fit_style
from burstline_indexer.dates.values import DateStyle
from burstline_indexer.readers import journald
from burstline_indexer.readers.options import LoadOptions
from burstline_indexer.text import column_names

_HIT_METADATA = ("_id", "_index", "_type", "_score", "_ignored")
# What pandas and R call the column in which they number a table's rows. See also `_row_numbers`.
_ROW_NUMBER = re.compile(r"Unnamed: \d+(\.\d+)?|index|level_0|\.\.\.1|#")


@dataclass(frozen=True)
class ColumnRoles:
    time: tuple[str, ...]
    dates: DateStyle
    title: str | None
    title_is_searched: bool  # `text_fields` may leave it out; it still heads the article.
    body: tuple[str, ...]
    id: str | None
    id_is_guessed: bool
    row_numbers: tuple[str, ...]  # They differ between exports, so row hashes leave them out.
    sampled: frozenset[str] | None  # The sample's columns; None if `text_fields` was given.
    # Those of `body` that are a row's text only if they hold its full form, or it has no other.
    stand_ins: frozenset[str] = frozenset()
    # The columns whose cells join several values, and their separators.
    joined: dict[str, str] = field(default_factory=dict, compare=False)


def choose_roles(
    sample: Sample, given: LoadOptions, texts_as: ColumnRoles | None = None
) -> ColumnRoles:
    """`texts_as` names the title and text for a table whose rows happen to have none."""
    options = _with_known_export(sample, given)
    style = DateStyle(options.timezone, options.date_format)
    time = choose_time(sample, options.time_field, style)
    if is_named_utc(time[0]) and not given.time_field:
        style = replace(style, zone=UTC)
    id_column = _choose_id(sample, options)
    texts = [*filter(None, [texts_as.title, *texts_as.body])] if texts_as else []
    texts = texts or list(
        dict.fromkeys(sample.named(name, "text_fields") for name in options.text_fields)
    )
    free = [column for column in sample.columns if column not in (*time, id_column, *_HIT_METADATA)]
    stand_ins: list[str] = []
    if texts_as:
        title = texts_as.title
    elif options.title_field:
        title = sample.named(options.title_field, "title_field")
    else:
        title = choose_title(sample, texts) or choose_title(sample, free)
    if not texts:
        others = [column for column in free if column.casefold() != (title or "").casefold()]
        body = choose_body(sample, others, title)
        stand_ins = choose_stand_ins(sample, others, body)
        if title and len(body) == 1 and not stand_ins:
            body += summary_beside(sample, others, body[0])
        texts = list(filter(None, [title, *body, *stand_ins]))
    return ColumnRoles(
        time=time,
        dates=fit_style([time_value(fields, time) for fields in sample.rows], style),
        title=title,
        title_is_searched=title is None or title in texts or bool(given.title_field),
        body=tuple(column for column in texts if column != title),
        id=id_column,
        id_is_guessed=not given.id_field,
        row_numbers=tuple(name for name in _row_numbers(sample) if name not in (*time, id_column)),
        sampled=None if options.text_fields else frozenset(sample.columns),
        stand_ins=texts_as.stand_ins if texts_as else frozenset(stand_ins),
        joined=joined_columns(sample, (name for name in free if name not in (title, *texts))),
    )


def _with_known_export(sample: Sample, options: LoadOptions) -> LoadOptions:
    """The options, with the columns of a journal or a Web of Science export filled in."""
    if journald.TIME in sample.columns:
        return replace(options, time_field=options.time_field or journald.TIME)
    spelt = {column.upper(): column for column in sample.columns}
    tags = {role: spelt.get(tag) for role, tag in column_names.WEB_OF_SCIENCE.items()}
    if not (tags["time"] and tags["title"]):
        return options
    return replace(
        options,
        time_field=options.time_field or tags["time"],
        title_field=options.title_field or tags["title"],
        text_fields=options.text_fields or tuple(filter(None, [tags["title"], tags["body"]])),
        id_field=options.id_field or tags["id"],
        no_id=options.no_id or not (options.id_field or tags["id"]),
    )


def _row_numbers(sample: Sample) -> list[str]:
    has_header = not all(re.fullmatch(r"column_\d+", name) for name in sample.columns)
    unnamed = ("column_1", "") if has_header else ()
    return [
        name
        for name, values in sample.columns.items()
        if (name in unnamed or _ROW_NUMBER.fullmatch(name))
        and all(str(value).isdecimal() for value in values)
    ]


def _choose_id(sample: Sample, options: LoadOptions) -> str | None:
    if options.no_id:
        return None
    if options.id_field:
        return sample.named(options.id_field, "id_field")
    choices = [
        column
        for column, values in sample.columns.items()
        if column_names.key_of(column) in column_names.ID
        and "." not in column
        and len(set(map(str, values))) >= len(sample.rows) / 2
    ]
    choices.sort(key=lambda name: (name != "_id", column_names.ID.index(column_names.key_of(name))))
    return choices[0] if choices else None
