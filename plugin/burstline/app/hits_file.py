"""`--hits-file`: every hit with its relevance and its decoded state."""

import shutil
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import orjson

from burstline.domain.results import plain
from burstline.domain.times import from_ms
from burstline.model.detector import Detection
from burstline.model.gaps import states_of_cells
from burstline.model.relevance import relevance_of

_BATCH = 10_000


def write_hits(path: Path, detection: Detection | None) -> None:
    """Write JSON Lines, oldest first. A failed read leaves an existing file as it was."""
    lines = _lines(detection) if detection else ()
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


def _lines(detection: Detection) -> Iterator[bytes]:
    hit_set, cells = detection.hit_set, detection.thresholds[-1].cells
    states = states_of_cells(len(cells), *detection.path)
    hits = iter(hit_set.listing())
    while batch := list(islice(hits, _BATCH)):
        places = np.searchsorted(cells.start, [hit.time_ms for hit in batch], side="right") - 1
        relevance = relevance_of(np.array([hit.score for hit in batch]), hit_set.top_score)
        for hit, value, state in zip(
            batch, relevance.tolist(), states[places.clip(0)].tolist(), strict=True
        ):
            time = plain(from_ms(hit.time_ms), hit_set.stream.zone)
            line = {"id": hit.id, "time": time, "score": hit.score, "relevance": value}
            yield orjson.dumps({**line, "state": state}, option=orjson.OPT_APPEND_NEWLINE)
