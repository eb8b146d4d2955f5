"""How the embedded engine keeps an article index on disk, for its loader and its searches."""

import re
import zlib
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from operator import attrgetter
from pathlib import Path

import tantivy

from burstline_indexer.core.errors import BurstlineError, MissingIndexError
from burstline_indexer.core.json import Json, from_json, to_json
from burstline_indexer.core.values import value_text
from burstline_indexer.storage import schema
from burstline_indexer.storage.embedded_words import written_words
from burstline_indexer.storage.schema import IndexMeta as IndexMeta

# Format 1 lacks the words of the title and the body, and its columns are no fast field.
FORMAT_VERSION = 2
FORMAT_MARK = {schema.FORMAT_KEY: str(FORMAT_VERSION)}

ID = "id"  # Raw and stored.
TIME_MS = "time_ms"  # Indexed and fast.
STEMS = schema.STEMS  # With positions; its tokens are also a fast field.
COLUMNS = "columns"  # One `column_term` per value; a fast field, so that values can be counted.
SOURCE = "source"  # The JSON that a server would hold as `_source`.
TEXT_FIELDS = (schema.TITLE, schema.BODY)  # Their words as written, with positions.
FINGERPRINTS = "fingerprints"  # Each as a `fingerprint_term` or, in some indices, whole.

META_FILE = "burstline.json"
LOCK_FILE = "burstline.lock"
SEGMENT_LIST = "meta.json"  # tantivy's own.
WRITER_HEAP_BYTES = 64_000_000
# To read one document, its whole block is unpacked. tantivy's 16 kB take twice as long.
_BLOCK_BYTES = 4096
_SEGMENT_FILE = re.compile(r"[0-9a-f]{32}\..+")
_TOKENIZER = "written_words"


def column_term(name: str, value: object) -> str:
    return f"{name}\x1f{value if type(value) is str else value_text(value)}"


def fingerprint_term(fingerprint: str) -> str:
    """Long random terms are slow to index. This finds its document, and now and then another."""
    return hex(zlib.crc32(fingerprint.encode()))


def index_folder(data_dir: Path, name: str) -> Path:
    schema.check_index_name(name)
    return data_dir / "indices" / name


def list_indices(data_dir: Path) -> list[str]:
    names = (file.parent.name for file in data_dir.glob(f"indices/*/{META_FILE}"))
    return sorted(filter(schema.is_index_name, names))


def read_meta(data_dir: Path, name: str) -> IndexMeta:
    folder = index_folder(data_dir, name)
    if not (folder / META_FILE).is_file():
        raise MissingIndexError(name)
    with _reading(folder):
        recorded = from_json((folder / META_FILE).read_bytes())
        language = schema.language_of(recorded, FORMAT_VERSION) or recorded["language"]
        return IndexMeta(language, tuple(recorded["columns"]))


def open_index(data_dir: Path, name: str) -> tuple[tantivy.Index, IndexMeta]:
    meta, folder = read_meta(data_dir, name), index_folder(data_dir, name)
    with _reading(folder):
        return tantivy.Index.open(str(folder)), meta


def committed_state(folder: Path) -> Hashable:
    """It changes with every commit, and if the folder is replaced.

    Segments never change and have random names, so their list tells what an index holds.
    """
    try:
        files = folder / META_FILE, folder / SEGMENT_LIST
        return folder.absolute(), *((it.stat().st_mtime_ns, it.read_bytes()) for it in files)
    except OSError:  # Opening it will say why.
        return object()


def has_written_words(folder: Path) -> bool:
    """The sign of format 2. It changes in one step with the segments, which the version cannot."""
    with _reading(folder):
        fields = from_json((folder / SEGMENT_LIST).read_bytes())["schema"]
        return any(field["name"] == schema.TITLE for field in fields)


@contextmanager
def _reading(folder: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, KeyError) as error:
        raise unreadable_error([folder], error) from error


def unreadable_error(folders: Iterable[Path], cause: Exception) -> BurstlineError:
    return BurstlineError(
        f"The index in {' or '.join(map(str, folders))} cannot be opened: {cause}",
        hint="Restore that folder, or remove it and load the articles again.",
    )


def create_index(folder: Path | None) -> tantivy.Index:
    """In a folder, where others see it once `write_meta` has run, or else in memory."""
    # New fields go last: a query that was built for format 1 then runs on the upgraded index.
    fields = tantivy.SchemaBuilder()
    fields.add_text_field(ID, stored=True, tokenizer_name="raw", index_option="basic")
    fields.add_integer_field(TIME_MS, indexed=True, fast=True)
    fields.add_text_field(STEMS, fast=True, tokenizer_name="whitespace")
    fields.add_text_field(COLUMNS, fast=True, tokenizer_name="raw", index_option="basic")
    fields.add_bytes_field(SOURCE, stored=True)
    for name in TEXT_FIELDS:
        fields.add_text_field(name, tokenizer_name=_TOKENIZER)
    fields.add_text_field(FINGERPRINTS, tokenizer_name="raw", index_option="basic")
    index = tantivy.Index(fields.build(), str(folder) if folder else None)
    if folder:
        _set_block_size(folder)
        index = tantivy.Index.open(str(folder))
    index.register_tokenizer(_TOKENIZER, written_words().tokenizer)
    return index


def _set_block_size(folder: Path) -> None:
    """tantivy takes this setting from its list of segments, and its binding has no other way."""
    listing = from_json((folder / SEGMENT_LIST).read_bytes())
    if not listing["segments"]:
        listing["index_settings"]["docstore_blocksize"] = _BLOCK_BYTES
        _replace(folder / SEGMENT_LIST, listing)


def _replace(file: Path, content: Json) -> None:
    draft = file.with_name(f"{file.name}.new")
    draft.write_bytes(to_json(content))
    draft.replace(file)


def segment_files(folder: Path) -> list[Path]:
    return [file for file in folder.iterdir() if _SEGMENT_FILE.fullmatch(file.name)]


def remove_unused_segments(folder: Path) -> bool:
    """Delete what an unfinished load wrote, and say if any segment is left.

    The caller must hold the index's lock. tantivy's own clean-up needs a commit, which fails on a
    full disk.
    """
    listing = folder / SEGMENT_LIST
    committed = from_json(listing.read_bytes())["segments"] if listing.exists() else []
    used = {segment["segment_id"].replace("-", "") for segment in committed}
    for file in segment_files(folder):
        if file.name.partition(".")[0] not in used:
            file.unlink(missing_ok=True)
    return bool(used)


def write_meta(folder: Path, description: dict[str, str], columns: Iterable[str]) -> None:
    _replace(folder / META_FILE, {**description, "columns": sorted(columns)})


def count_of(searcher: tantivy.Searcher, query: tantivy.Query) -> int:
    count: int = searcher.search(query, 1).count  # type: ignore[attr-defined]  # Not in its stubs.
    return count


def addresses_of(searcher: tantivy.Searcher, query: tantivy.Query) -> list[tantivy.DocAddress]:
    """Of every match."""
    hits = searcher.search(query, max(count_of(searcher, query), 1), count=False).hits
    return [address for _, address in hits]


def in_storage_order(addresses: Iterable[tantivy.DocAddress]) -> list[tantivy.DocAddress]:
    """Read in this order, each compressed block is unpacked once."""
    return sorted(addresses, key=attrgetter("segment_ord", "doc"))


def source_of(document: tantivy.Document) -> Json:
    source: Json = from_json(document[SOURCE][0])
    return source
