"""The index in memory that stands for a frame. It is kept while the frame lives unchanged."""

import hashlib
import pickle
import weakref
from types import SimpleNamespace
from typing import NamedTuple

from burstline.backends.memory import MemoryBackend
from burstline_indexer.core.text import counted
from burstline_indexer.ingest.pipeline import Summary, run_load
from burstline_indexer.ingest.plan import plan_frame
from burstline_indexer.readers.frames import FRAME_NAME, AnyFrame, FrameColumns, frame_of
from burstline_indexer.readers.options import LoadOptions

FRAME_INDEX = "frame"


class FrameIndex(NamedTuple):
    backend: MemoryBackend
    notes: tuple[str, ...]  # What a reader of any result should know about the load.
    digest: bytes | None
    options: LoadOptions


# By the frame's `id`, since frames cannot be hashed. An entry goes when its frame does.
_latest: dict[int, FrameIndex] = {}


def index_of(source: AnyFrame, options: LoadOptions) -> FrameIndex:
    frame = frame_of(source)
    key, digest = id(source), _digest(frame)
    known = _latest.get(key)
    if known and digest and (known.digest, known.options) == (digest, options):
        return known
    backend = MemoryBackend()
    plan = plan_frame(frame, options)
    summary = run_load(backend.writer, FRAME_INDEX, plan, options, in_memory=True)
    if not known:
        weakref.finalize(source, _latest.pop, key, None)
    _latest[key] = loaded = FrameIndex(backend, _notes(summary, frame.length), digest, options)
    return loaded


def _digest(frame: FrameColumns) -> bytes | None:
    """Of every cell, so that a change inside a list counts too. None if a cell has no pickle."""
    digest = hashlib.sha256()
    try:
        pickle.dump(frame, SimpleNamespace(write=digest.update), pickle.HIGHEST_PROTOCOL)
    except Exception:  # noqa: BLE001 - a cell's own code runs here, and may raise anything
        return None
    return digest.digest()


def _notes(summary: Summary, rows: int) -> tuple[str, ...]:
    notes = []
    of_all = f"of the frame's {counted(rows, 'row')}"
    if summary.first_rejection:
        first = summary.first_rejection.removeprefix(f"{FRAME_NAME}, ")
        notes.append(f"Left out {summary.rejected:,} {of_all}. The first is {first}.")
    if summary.duplicates:
        notes.append(
            f"Left out {summary.duplicates:,} {of_all}, as a later row is the same article by its "
            f"{summary.plan.parts[0].roles.id!r}. With no_id=True every row counts."
        )
    if (language := summary.language_choice).is_doubtful:
        notes.append(f"The language is {language.name} ({language.reason}). Set it with language=.")
    return tuple(notes)
