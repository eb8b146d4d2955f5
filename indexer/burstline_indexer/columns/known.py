"""The roles of columns that a reader has named itself, as in a log or a list of references."""

from dataclasses import replace

from burstline_indexer.columns.roles import ColumnRoles, choose_roles
from burstline_indexer.columns.sample import NoArticlesError, Sample
from burstline_indexer.readers.options import LoadOptions
from burstline_indexer.readers.rows import KnownColumns


def known_roles(sample: Sample, given: LoadOptions, known: KnownColumns) -> ColumnRoles:
    """Nothing is guessed, and options still come first."""
    if not given.time_field and known.time not in sample.columns:
        raise NoArticlesError(f"{sample.name} has {known.no_time[0]}.", hint=known.no_time[1])
    texts = tuple(filter(None, (known.title, known.body)))
    options = replace(
        given,
        time_field=given.time_field or known.time,
        title_field=given.title_field or known.title,
        text_fields=given.text_fields or texts,
        no_id=given.no_id or not given.id_field,
    )
    # The first abstract may come after the sample.
    columns = {name: [""] for name in texts} | sample.columns
    roles = choose_roles(replace(sample, columns=columns), options)
    title = roles.title if options.title_field or given.text_fields else None
    is_searched = not given.text_fields or bool(given.title_field) or title is None
    is_named = (title or "").casefold() in map(str.casefold, given.text_fields)
    return replace(roles, title=title, title_is_searched=is_searched or is_named)
