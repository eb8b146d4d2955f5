"""How the embedded engine keeps an article index on disk, for its loader and its searches."""

import re
from collections.abc import Iterable
from pathlib import Path

import tantivy

from burstline_indexer.core.errors import BurstlineError, MissingIndexError
from burstline_indexer.core.json import Json, from_json, to_json
from burstline_indexer.core.values import as_list, value_text
from burstline_indexer.storage import schema
from burstline_indexer.storage.schema import IndexMeta as IndexMeta

ID = "id"  # Raw and stored.
TIME_MS = "time_ms"  # Indexed and fast.
STEMS = schema.STEMS  # With positions; its tokens are also a fast field.
COLUMNS = "columns"  # One `column_term` per value.
SOURCE = "source"  # The JSON that a server would hold as `_source`.

_META_FILE = "burstline.json"
_SEGMENT_FILE = re.compile(r"([0-9a-f]{32})\..+")


def column_term(name: str, value: object) -> str:
    return f"{name}\x1f{value_text(value)}"


def index_folder(data_dir: Path, name: str) -> Path:
    schema.check_index_name(name)
    return data_dir / "indices" / name


def list_indices(data_dir: Path) -> list[str]:
    names = (file.parent.name for file in data_dir.glob(f"indices/*/{_META_FILE}"))
    return sorted(filter(schema.is_index_name, names))


def open_index(data_dir: Path, name: str) -> tuple[tantivy.Index, IndexMeta]:
    folder = index_folder(data_dir, name)
    if not (folder / _META_FILE).is_file():
        raise MissingIndexError(name)
    try:
        recorded = from_json((folder / _META_FILE).read_bytes())
        language = schema.language_of(recorded) or recorded["language"]
        meta = IndexMeta(language, tuple(recorded["columns"]))
        return tantivy.Index.open(str(folder)), meta
    except (ValueError, KeyError) as error:
        raise BurstlineError(
            f"The index in {folder} cannot be opened: {error}",
            hint="Restore that folder, or remove it and load the articles again.",
        ) from error


def create_index(folder: Path | None) -> tantivy.Index:
    """In a folder, where others see it once `write_meta` has run, or else in memory."""
    fields = tantivy.SchemaBuilder()
    fields.add_text_field(ID, stored=True, tokenizer_name="raw", index_option="basic")
    fields.add_integer_field(TIME_MS, indexed=True, fast=True)
    fields.add_text_field(STEMS, fast=True, tokenizer_name="whitespace")
    fields.add_text_field(COLUMNS, tokenizer_name="raw", index_option="basic")
    fields.add_bytes_field(SOURCE, stored=True)
    return tantivy.Index(fields.build(), str(folder) if folder else None)


def remove_unused_segments(folder: Path) -> bool:
    """Delete what an unfinished load wrote, and say if any segment is left.

    The caller must hold the index's lock. tantivy's own clean-up needs a commit, which fails on a
    full disk.
    """
    listing = folder / "meta.json"
    committed = from_json(listing.read_bytes())["segments"] if listing.exists() else []
    used = {segment["segment_id"].replace("-", "") for segment in committed}
    for file in folder.iterdir():
        if (named := _SEGMENT_FILE.fullmatch(file.name)) and named[1] not in used:
            file.unlink(missing_ok=True)
    return bool(used)


def write_meta(folder: Path, description: dict[str, str], columns: Iterable[str]) -> None:
    draft = folder / f"{_META_FILE}.new"
    draft.write_bytes(to_json({**description, "columns": sorted(columns)}))
    draft.replace(folder / _META_FILE)


def document_of(article: schema.Article) -> tantivy.Document:
    document = tantivy.Document()
    document.add_text(ID, article.id)
    document.add_integer(TIME_MS, article.time_ms)
    document.add_text(STEMS, article.source[schema.STEMS])
    document.add_bytes(SOURCE, to_json(article.source))
    for name, held in article.source.items():
        if name not in schema.OWN_FIELDS or name == schema.FINGERPRINTS:
            for value in as_list(held):
                if not isinstance(value, str) or len(value) <= schema.MAX_FILTER_CHARS:
                    term = column_term(name, value)
                    document.add_text(COLUMNS, term)
    return document


def source_of(document: tantivy.Document) -> Json:
    source: Json = from_json(document[SOURCE][0])
    return source
