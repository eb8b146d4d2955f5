"""`--hits-file`: every hit with its relevance and its decoded state."""

import shutil
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import orjson

from burstline.judgement import Judgement
from burstline.model.gaps import states_of_cells
from burstline.model.relevance import relevance_of
from burstline.result import plain
from burstline.times import from_ms

_BATCH = 10_000


def write_hits(path: Path, judgement: Judgement | None) -> None:
    """Write JSON Lines, oldest first. A failed read leaves an existing file as it was."""
    lines = _lines(judgement) if judgement else ()
    if path.exists() and not path.is_file():  # A pipe or a device must not be replaced.
        with path.open("wb") as stream:
            stream.writelines(lines)
        return
    path = path.resolve()  # Nor must a link.
    draft = path.with_name(f".{path.name}.part")
    try:
        with draft.open("wb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.writelines(lines)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _lines(judgement: Judgement) -> Iterator[bytes]:
    reading, cells = judgement.reading, judgement.rungs[-1].cells
    states = states_of_cells(len(cells), *judgement.path)
    hits = iter(reading.listing())
    while batch := list(islice(hits, _BATCH)):
        places = np.searchsorted(cells.start, [hit.time_ms for hit in batch], side="right") - 1
        relevance = relevance_of(np.array([hit.score for hit in batch]), reading.top_score)
        for hit, value, state in zip(
            batch, relevance.tolist(), states[places.clip(0)].tolist(), strict=True
        ):
            time = plain(from_ms(hit.time_ms), reading.stream.zone)
            line = {"id": hit.id, "time": time, "score": hit.score, "relevance": value}
            yield orjson.dumps({**line, "state": state}, option=orjson.OPT_APPEND_NEWLINE)
