"""The keys of the watch file, from their declarations."""

from collections.abc import Iterator, Mapping

from burstline.watch.keys import TOP_KEYS, TOPIC_KEYS
from burstline_indexer.core.options import Option
from tools.references.markdown import listed
from tools.references.options import row_of, rows_table


def _keys(keys: Mapping[str, Option]) -> Iterator[str]:
    rows = [row_of(key, option, "One or a list") for key, option in keys.items()]
    yield rows_table((row for row in rows if not row.group), "Key")
    usual = listed(row.name for row in rows if row.group)
    yield f"These keys mean the same as the [options of `detect`](commands.md#detect): {usual}."


def blocks() -> Iterator[str]:
    yield "## At the top of the file"
    yield from _keys(TOP_KEYS)
    yield "## In the defaults or a topic"
    yield from _keys(TOPIC_KEYS)
