"""Every hit with its relevance and its decoded state."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from burstline.detection.hit_set import HitSet
from burstline.model.detector import Detection
from burstline.model.gaps import states_of_cells
from burstline.model.relevance import relevance_of
from burstline_indexer.core.json import Json
from burstline_indexer.core.times import from_ms, iso_text

_BATCH = 10_000


def hit_rows(hit_set: HitSet, detection: Detection) -> Iterator[Json]:
    """Oldest first."""
    cells = detection.scans[-1].threshold.cells
    states = states_of_cells(len(cells), *detection.scans[-1].paths[0]).clip(0)
    hits = iter(hit_set.listing())
    while batch := list(islice(hits, _BATCH)):
        places = np.searchsorted(cells.start, [hit.time_ms for hit in batch], side="right") - 1
        relevance = relevance_of(np.array([hit.score for hit in batch]), hit_set.hits.top_score)
        rows = zip(batch, relevance.tolist(), states[places.clip(0)].tolist(), strict=True)
        for (id_, time_ms, score, _), value, state in rows:
            time = iso_text(from_ms(time_ms), hit_set.stream.zone)
            yield {"id": id_, "time": time, "score": score, "relevance": value, "state": state}
