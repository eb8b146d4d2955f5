"""Opens several embedded indices as one, so that a word's rarity is that in all of them.

A tantivy index is a list of segments that never change. A passing folder lists those of all the
indices and links to their files, which costs no copying.
"""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import tantivy

from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.json import from_json, to_json
from burstline_indexer.storage import embedded_index as stored
from burstline_indexer.storage.schema import IndexMeta

_TRIES = 3


def open_together(data_dir: Path, names: Sequence[str]) -> tuple[tantivy.Index, list[IndexMeta]]:
    """They must be of one format."""
    metas = [stored.read_meta(data_dir, name) for name in names]
    folders = [stored.index_folder(data_dir, name) for name in names]
    for _ in range(_TRIES):  # A writer may replace the segments between listing and opening them.
        try:
            return (_union(folders) if folders[1:] else _fixed(folders[0])), metas
        except (ValueError, KeyError) as error:
            cause = error
    raise stored.unreadable_error(folders, cause) from cause


def _union(folders: Sequence[Path]) -> tantivy.Index:
    listings = [from_json((folder / stored.SEGMENT_LIST).read_bytes()) for folder in folders]
    segments = [segment for listing in listings for segment in listing["segments"]]
    if len({segment["segment_id"] for segment in segments}) < len(segments):
        raise UsageError("One index is a copy of another's folder.", hint="Leave it out.")
    # A thread of tantivy's may still drop a lock file there while the folder is being removed.
    with tempfile.TemporaryDirectory(prefix="burstline-", ignore_cleanup_errors=True) as passing:
        for folder in folders:
            for file in stored.segment_files(folder):
                Path(passing, file.name).symlink_to(file.absolute())
        Path(passing, stored.SEGMENT_LIST).write_bytes(
            to_json(listings[0] | {"segments": segments})
        )
        return _fixed(Path(passing))  # Its files are mapped now, and stay so when the links go.


def _fixed(folder: Path) -> tantivy.Index:
    """The index as it is now. By default tantivy would follow later commits."""
    index = tantivy.Index.open(str(folder))
    index.config_reader("manual")
    return index
