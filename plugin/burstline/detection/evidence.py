"""Turns judged stories into the records of a result: counts, evidence and the activation curve."""

import hashlib
import math
from collections.abc import Sequence

import numpy as np

from burstline.detection.duplicates import split_copies
from burstline.domain.results import ActivationPoint, Burst, Document, Status
from burstline.domain.times import DAY_MS, from_ms
from burstline.engines.base import Hit
from burstline.model.activation import activation, state_steps
from burstline.model.background import Background
from burstline.model.detector import Detection
from burstline.model.grid import chart_buckets
from burstline.model.selection import Interval
from burstline.model.significance import neg_log_p
from burstline.model.status import has_fallen, has_gone_quiet, peak_time
from burstline.model.thresholds import Threshold

_SHOWN_DOCUMENTS = 5
_TITLE_CHARS = 200
_CHART_BUCKETS = 400
_LEAST_EXPECTED = 1e-9
_CLEAR_LIFT = 2.0
_CLEAR_SURPRISE = math.log(1000)


def burst_of(
    detection: Detection, interval: Interval, background: Background, parent: str | None = None
) -> Burst:
    hit_set, clock = detection.hit_set, detection.decoder.clock
    share = clock.between(*interval.period)
    threshold = _rung_to_count(detection, interval, background, share)
    hits = threshold.between(*interval.period)
    expected = max(background.rate(threshold) * share, _LEAST_EXPECTED)
    cells = detection.thresholds[interval.threshold].cells.within(*interval.period)
    documents = hit_set.documents_in(*interval.period)
    distinct, _ = split_copies(documents, hit_set.stream.vocabulary)
    search = hit_set.stream.search
    name = f"{hit_set.query.canonical}\n{search.index}\n{interval.start}\n{parent}"
    return Burst(
        id=hashlib.sha256(name.encode()).hexdigest()[:16],
        start=from_ms(interval.start),
        end=from_ms(hit_set.granularity.last_instant(interval.end)),
        peak=from_ms(peak_time(cells)),
        status=_status(detection, interval, background, share),
        level=interval.state + 1,
        score=rounded(interval.score),
        p_value=rounded(interval.p_value),
        hits=round(hits),
        expected=rounded(expected),
        lift=rounded(hits / expected),
        min_relevance=math.floor(threshold.min_relevance * 1e4) / 1e4,
        parent=parent,
        documents=tuple(
            document_of(item, hit_set.relevance_of(item)) for item in distinct[:_SHOWN_DOCUMENTS]
        ),
        terms=_terms(detection, interval, documents),
    )


def document_of(hit: Hit, relevance: float) -> Document:
    return Document(id=hit.id, time=from_ms(hit.time_ms), title=_title(hit), relevance=relevance)


def activation_of(
    detection: Detection, background: Background
) -> tuple[tuple[ActivationPoint, ...], float]:
    """The curve, and the width of its buckets in seconds."""
    hit_set, clock = detection.hit_set, detection.decoder.clock
    start_ms, end_ms = hit_set.stream.span
    length_ms = end_ms - start_ms
    least_ms = max(length_ms / _CHART_BUCKETS, hit_set.granularity.cell_ms)
    if detection.parameters.paper and length_ms >= 14 * DAY_MS:
        least_ms = max(least_ms, DAY_MS)  # The paper's figures are daily.
    edges, width_ms = chart_buckets(start_ms, end_ms, least_ms, hit_set.stream.zone)
    threshold = detection.thresholds[-1]
    seen, states = detection.path
    levels = np.zeros(len(edges) - 1)
    if len(states):
        steps = state_steps(threshold.cells, seen, start_ms)
        levels = activation(clock.share(steps), states, clock.share(edges))
    counted = detection.unweighted[-1]  # Like `expected`, it leaves out re-sent copies.
    hits = np.diff(counted.before(edges))
    expected = np.diff(clock.share(edges)) * background.rate(counted)
    points = (
        ActivationPoint(
            time=from_ms(time), activation=round(level, 2), hits=round(n), expected=rounded(usual)
        )
        for time, level, n, usual in zip(
            *(column.tolist() for column in (edges[:-1], levels, hits, expected)), strict=True
        )
    )
    return tuple(points), width_ms / 1000


def _rung_to_count(
    detection: Detection, interval: Interval, background: Background, share: float
) -> Threshold:
    """All hits if the burst is plain in them. A small story shows only among the best."""

    def evidence(threshold: Threshold) -> float:
        return float(
            neg_log_p(*np.array([threshold.between(*interval.period), threshold.total, share]))
        )

    every = detection.unweighted[-1]
    lift = every.between(*interval.period) / max(background.rate(every) * share, _LEAST_EXPECTED)
    if evidence(every) >= _CLEAR_SURPRISE and lift >= _CLEAR_LIFT:
        return every
    return max(reversed(detection.unweighted), key=evidence)


def _status(
    detection: Detection, interval: Interval, background: Background, share: float
) -> Status:
    threshold, clock = detection.thresholds[interval.threshold], detection.decoder.clock
    present_ms = max(detection.hit_set.stream.present_ms, interval.end)
    share_since = clock.between(interval.end, present_ms)
    rate = threshold.between(*interval.period) / max(share, 1e-12)
    is_over = has_gone_quiet(threshold.cells.within(*interval.period), present_ms) or has_fallen(
        threshold.between(interval.end, present_ms), share_since, rate, background.rate(threshold)
    )
    return Status.ENDED if is_over else Status.ONGOING


def _terms(detection: Detection, interval: Interval, documents: Sequence[Hit]) -> tuple[str, ...]:
    hit_set = detection.hit_set
    floor = detection.thresholds[interval.threshold].min_relevance
    inside = [item for item in documents if hit_set.relevance_of(item) >= floor]
    topic = {item.id: item for item in (*hit_set.best_documents, *hit_set.sample)}.values()
    # The topic's other hits tell what is new, and the whole stream which words are ordinary.
    backgrounds = (
        [item for item in others if not interval.start <= item.time_ms < interval.end]
        for others in (topic, hit_set.stream.sample)
    )
    return hit_set.stream.vocabulary.telling_terms(inside, hit_set.query.text, *backgrounds)


def _title(document: Hit) -> str:
    title = " ".join((document.title or document.text[: 4 * _TITLE_CHARS] or document.id).split())
    return title if len(title) <= _TITLE_CHARS else title[: _TITLE_CHARS - 1] + "…"


def rounded(value: float) -> float:
    return float(f"{value:.4g}")
