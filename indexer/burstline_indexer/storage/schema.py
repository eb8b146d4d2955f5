"""What an article index holds, on every engine: the record, the field names and the mapping."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

from msgspec import Struct

from burstline_indexer.core.errors import BurstlineError, UsageError
from burstline_indexer.core.json import Json
from burstline_indexer.text.analyzer import Analyzer

FORMAT_VERSION = 1  # On a server. The embedded engine counts its own.

TIME = "@timestamp"
TITLE = "title"
BODY = "body"
STEMS = "stems"
UNINDEXED = "unindexed_columns"  # Holds the columns past MAX_COLUMNS: stored, but not filterable.
FINGERPRINTS = "_fingerprints"  # Hashes by which a later load recognises a row that has an id.
OWN_FIELDS = (TIME, TITLE, BODY, STEMS, UNINDEXED, FINGERPRINTS)

MAX_COLUMNS = 1000
MAX_FILTER_CHARS = 8191  # Lucene's longest term, at four bytes a character.

FORMAT_KEY = "burstline_format"
_INDEX_NAME = re.compile(r'[^-_+.\\/*?"<>|,#:\s][^\\/*?"<>|,#:\s]*')


class Article(Struct, frozen=True):
    id: str
    time_ms: int
    source: Json  # The stored document.
    # The rest matters only while a file is loaded.
    line: int = 0  # Where its row starts in the input.
    size: int = 0  # Of its row, in bytes.
    row_hash: str = ""  # Of every cell but a row number.
    numbered_hash: str = ""  # Of every cell.
    text_hash: str = ""  # Of its id, title and body; empty if it has no id.
    written_ms: int = 0  # Its time before `timezone` is applied.


@dataclass(frozen=True)
class IndexMeta:
    """The language and the filterable columns of an existing article index."""

    language: str
    columns: tuple[str, ...]
    # Two readings of an index are known to hold the same documents only if they share this.
    state: Hashable = field(default_factory=object, compare=False, repr=False)


def describe(analyzer: Analyzer) -> dict[str, str]:
    """What an index records of how it was made. A field's meta takes five short strings."""
    return {
        FORMAT_KEY: str(FORMAT_VERSION),
        "language": analyzer.language,
        "stop_list": analyzer.stop_list,
        "stemmer": analyzer.stemmer,
    }


def index_definition(analyzer: Analyzer) -> Json:
    """The body that creates an article index on a server."""
    meta = describe(analyzer)
    # As keywords, all columns filter exactly, and no mix of types can make a row fail.
    column = {"type": "keyword", "ignore_above": MAX_FILTER_CHARS}
    return {
        "settings": {
            # Each part of a dotted name counts as a field.
            "index.mapping.total_fields.limit": 20 * MAX_COLUMNS,
            # No refreshes while nobody searches. Unlike switching them off, this needs no undoing.
            "index.search.idle.after": "1s",
        },
        "mappings": {
            "_meta": meta,
            "date_detection": False,
            "dynamic_templates": [
                {f"{kind}_columns": {"match_mapping_type": kind, "mapping": column}}
                for kind in ("string", "long", "double", "boolean")
            ],
            "properties": {
                TIME: {"type": "date"},
                TITLE: {"type": "text"},
                BODY: {"type": "text"},
                # Unlike `_meta`, a field's meta reaches a user who may only read.
                STEMS: {"type": "text", "analyzer": "whitespace", "meta": meta},
                UNINDEXED: {"type": "object", "enabled": False},
                FINGERPRINTS: {"type": "keyword", "doc_values": False},
            },
        },
    }


def language_of(field_meta: Mapping[str, str], newest: int = FORMAT_VERSION) -> str | None:
    """The language in the meta of a `stems` field, or None if burstline did not write it."""
    version = field_meta.get(FORMAT_KEY)
    if version is None:
        return None
    if not version.isdecimal() or int(version) > newest:
        raise BurstlineError(
            f"The index has format {version}, and this burstline reads up to {newest}.",
            hint="Upgrade burstline.",
        )
    return field_meta["language"]


def is_index_name(name: str) -> bool:
    """The servers' rules, kept on every engine. They also make a name one safe folder name."""
    return (
        bool(_INDEX_NAME.fullmatch(name))
        and name.isprintable()
        and name == name.lower()
        and len(name.encode()) <= 255
    )


def check_index_name(name: str) -> None:
    if not is_index_name(name):
        raise UsageError(
            f"{name!r} cannot be the name of an index.",
            hint="Use lower-case letters, digits, '-' and '_', and start with a letter or digit.",
        )
