"""Screens the patterns of a log, so that few need the whole detector."""

from collections.abc import Sequence

import numpy as np

from burstline.detection.splitting import GroupHits, cells_of
from burstline.detection.stream import MOST_BUCKETS, Stream
from burstline.detection.suspects import Screen
from burstline.domain.results import FieldValue
from burstline.domain.spans import Span
from burstline.model.cells import Cells
from burstline.model.grid import Granularity, granularity_of, round_width
from burstline.model.hits import Hits
from burstline.model.rhythm import usual_clock
from burstline.patterns.census import Tally
from burstline_indexer.core.threads import Pool


def suspected_patterns(
    stream: Stream, tallies: Sequence[Tally], unread: Span | None, alpha: float, after_ms: int
) -> list[Tally]:
    """Those that may burst after this time, in the order in which to test them."""
    granularity = granularity_of(np.concatenate([part.outermost_ms for part in stream.parts]))
    histograms = [part.volume for part in stream.parts]
    volume = stream.cells_of(histograms, granularity)
    span = float(stream.with_history.start_ms), max(float(stream.span.end_ms), volume.end[-1])
    cell_ms = max(granularity.cell_ms, *(each.width_ms for each in histograms))
    clock = usual_clock(cell_ms, span, stream.zone, stream.settings, volume)
    with Pool(4) as pool:
        cells = list(pool.map(lambda tally: _cells(stream, tally, granularity), tallies))
    series = [
        GroupHits(FieldValue("", it.form), own, None)
        for it, own in zip(tallies, cells, strict=True)
    ]
    screen = Screen(clock, granularity, after_ms, stream.settings, alpha, len(tallies))
    read = (float(unread.end_ms), span[1]) if unread else span
    lives = [span if tally.sieved else read for tally in tallies]
    return [tallies[number] for number in screen.risen(series, lives)]


def _cells(stream: Stream, tally: Tally, granularity: Granularity) -> Cells:
    """In buckets as far as the engine counted its lines, and one by one after that."""
    times_ms = np.sort(np.array(tally.times_ms, np.int64))
    counted_to = max(
        (span.end_ms for _, span in tally.sieved), default=stream.with_history.start_ms
    )
    recent = times_ms[times_ms >= counted_to]
    exact = cells_of(Hits(recent, np.ones(len(recent))), granularity)
    if not tally.sieved:
        return exact
    length_ms = stream.with_history.length_ms
    width_ms = round_width(max(length_ms / MOST_BUCKETS, granularity.cell_ms))
    parts = [stream.snapshot.lines.histogram(*each, width_ms) for each in tally.sieved]
    older = times_ms[times_ms < counted_to] // width_ms * width_ms
    every = np.concatenate([older, *(part.starts_ms for part in parts)]).astype(np.float64)
    starts, places = np.unique(every, return_inverse=True)
    lines = np.bincount(places, np.concatenate([np.ones(len(older)), *(it.counts for it in parts)]))
    edges = np.array([starts, granularity.bucket_end(starts, width_ms)])
    edges = edges.clip(stream.with_history.start_ms, counted_to)
    counted = np.vstack([edges, lines, np.zeros(len(lines)), lines])
    return Cells(*np.hstack([counted, list(vars(exact).values())]))
