"""Brings an embedded index of format 1 to format 2, from the articles that it stores.

The new segments are built aside and moved in. Replacing tantivy's list of segments is the one step
that changes the index, so a kill leaves either the old one or the new one, whole.
"""

import logging
import shutil
from itertools import islice
from pathlib import Path
from typing import Any

import filelock
import tantivy

from burstline_indexer.core.errors import BurstlineError
from burstline_indexer.core.json import from_json
from burstline_indexer.core.progress import progress
from burstline_indexer.storage import embedded_index as stored
from burstline_indexer.storage.embedded_documents import add_articles
from burstline_indexer.storage.schema import Article

_DRAFT = "upgrade"
_POLL_S = 0.5
_COPIED_AT_ONCE = 200
_log = logging.getLogger(__name__)


def upgrade_when_free(folder: Path) -> None:
    """Whoever holds the lock upgrades the index first, so wait for either to happen."""
    while is_outdated(folder):
        try:
            with filelock.FileLock(folder / stored.LOCK_FILE, timeout=_POLL_S):
                upgrade(folder)
        except filelock.Timeout:
            continue


def is_outdated(folder: Path) -> bool:
    return (folder / stored.SEGMENT_LIST).exists() and not stored.has_written_words(folder)


def upgrade(folder: Path) -> None:
    """The caller must hold the index's lock."""
    draft = folder / _DRAFT
    shutil.rmtree(draft, ignore_errors=True)
    if not is_outdated(folder):
        return
    _log.info("Bringing the index %r to format %s, once.", folder.name, stored.FORMAT_VERSION)
    try:
        stored.remove_unused_segments(folder)
        draft.mkdir()
        _copy(tantivy.Index.open(str(folder)).searcher(), stored.create_index(draft))
        for file in draft.iterdir():
            if file.name != stored.SEGMENT_LIST and file.suffix != ".lock":
                file.replace(folder / file.name)
        if (folder / stored.META_FILE).exists():
            recorded = from_json((folder / stored.META_FILE).read_bytes())
            stored.write_meta(folder, recorded | stored.FORMAT_MARK, recorded["columns"])
        (draft / stored.SEGMENT_LIST).replace(folder / stored.SEGMENT_LIST)
    except (OSError, ValueError) as error:  # tantivy raises only the latter
        raise BurstlineError(
            f"The index in {folder} could not be brought to the current format: {error}",
            hint="It is still whole. It needs free space there of about twice its size.",
        ) from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        stored.remove_unused_segments(folder)


def _copy(old: tantivy.Searcher, new: tantivy.Index) -> None:
    addresses = stored.in_storage_order(stored.addresses_of(old, tantivy.Query.all_query()))
    times_ms: list[Any] = old.fast_field_values(stored.TIME_MS, addresses)
    articles = (
        Article(document[stored.ID][0], time_ms, stored.source_of(document))
        for document, time_ms in zip(map(old.doc, addresses), times_ms, strict=True)
    )
    writer = new.writer(stored.WRITER_HEAP_BYTES, num_threads=1)
    try:
        with progress("Upgrading the index", len(addresses)) as advance:
            while batch := list(islice(articles, _COPIED_AT_ONCE)):
                add_articles(writer, batch)
                advance(len(batch))
        writer.commit()
    finally:
        writer.wait_merging_threads()
