"""Turns judged stories into the records of a result: counts, evidence and the activation curve."""

import hashlib
import math
from collections.abc import Sequence

import numpy as np

from burstline.copies import split_copies
from burstline.engines.base import Found
from burstline.grid import chart_buckets
from burstline.judgement import Judgement
from burstline.model.activation import activation, state_steps
from burstline.model.background import Background
from burstline.model.course import has_fallen, has_gone_quiet, peak_time
from burstline.model.ladder import Rung
from burstline.model.significance import surprise
from burstline.model.stories import Story
from burstline.result import ActivationPoint, Burst, Document, Status
from burstline.times import DAY_MS, from_ms

_SHOWN_DOCUMENTS = 5
_TITLE_CHARS = 200
_CHART_BUCKETS = 400
_LEAST_EXPECTED = 1e-9
_CLEAR_LIFT = 2.0
_CLEAR_SURPRISE = math.log(1000)


def burst_of(
    judgement: Judgement, story: Story, background: Background, parent: str | None = None
) -> Burst:
    reading, clock = judgement.reading, judgement.decoder.clock
    share = clock.between(*story.period)
    rung = _rung_to_count(judgement, story, background, share)
    hits = rung.between(*story.period)
    expected = max(background.rate(rung) * share, _LEAST_EXPECTED)
    cells = judgement.rungs[story.rung].cells.within(*story.period)
    documents = reading.documents_in(*story.period)
    distinct, _ = split_copies(documents, reading.stream.vocabulary)
    search = reading.stream.search
    name = f"{reading.query.canonical}\n{search.index}\n{story.start}\n{parent}"
    return Burst(
        id=hashlib.sha256(name.encode()).hexdigest()[:16],
        start=from_ms(story.start),
        end=from_ms(reading.grain.last_instant(story.end)),
        peak=from_ms(peak_time(cells)),
        status=_status(judgement, story, background, share),
        level=story.state + 1,
        score=rounded(story.score),
        p_value=rounded(story.p_value),
        hits=round(hits),
        expected=rounded(expected),
        lift=rounded(hits / expected),
        min_relevance=math.floor(rung.floor * 1e4) / 1e4,
        parent=parent,
        documents=tuple(
            document_of(item, reading.relevance_of(item)) for item in distinct[:_SHOWN_DOCUMENTS]
        ),
        terms=_terms(judgement, story, documents),
    )


def document_of(hit: Found, relevance: float) -> Document:
    return Document(id=hit.id, time=from_ms(hit.time_ms), title=_title(hit), relevance=relevance)


def activation_of(
    judgement: Judgement, background: Background
) -> tuple[tuple[ActivationPoint, ...], float]:
    """The curve, and the width of its buckets in seconds."""
    reading, clock = judgement.reading, judgement.decoder.clock
    start_ms, end_ms = reading.stream.span
    length_ms = end_ms - start_ms
    least_ms = max(length_ms / _CHART_BUCKETS, reading.grain.cell_ms)
    if judgement.parameters.paper and length_ms >= 14 * DAY_MS:
        least_ms = max(least_ms, DAY_MS)  # The paper's figures are daily.
    edges, width_ms = chart_buckets(start_ms, end_ms, least_ms, reading.stream.zone)
    rung = judgement.rungs[-1]
    seen, states = judgement.path
    levels = np.zeros(len(edges) - 1)
    if len(states):
        steps = state_steps(rung.cells, seen, start_ms)
        levels = activation(clock.share(steps), states, clock.share(edges))
    counted = judgement.unweighted_rungs[-1]  # Like `expected`, it leaves out re-sent copies.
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
    judgement: Judgement, story: Story, background: Background, share: float
) -> Rung:
    """All hits if the burst is plain in them. A small story shows only among the best."""

    def evidence(rung: Rung) -> float:
        return float(surprise(*np.array([rung.between(*story.period), rung.total, share])))

    every = judgement.unweighted_rungs[-1]
    lift = every.between(*story.period) / max(background.rate(every) * share, _LEAST_EXPECTED)
    if evidence(every) >= _CLEAR_SURPRISE and lift >= _CLEAR_LIFT:
        return every
    return max(reversed(judgement.unweighted_rungs), key=evidence)


def _status(judgement: Judgement, story: Story, background: Background, share: float) -> Status:
    rung, clock = judgement.rungs[story.rung], judgement.decoder.clock
    present_ms = max(judgement.reading.stream.present_ms, story.end)
    share_since = clock.between(story.end, present_ms)
    rate = rung.between(*story.period) / max(share, 1e-12)
    is_over = has_gone_quiet(rung.cells.within(*story.period), present_ms) or has_fallen(
        rung.between(story.end, present_ms), share_since, rate, background.rate(rung)
    )
    return Status.ENDED if is_over else Status.ONGOING


def _terms(judgement: Judgement, story: Story, documents: Sequence[Found]) -> tuple[str, ...]:
    reading = judgement.reading
    floor = judgement.rungs[story.rung].floor
    inside = [item for item in documents if reading.relevance_of(item) >= floor]
    topic = {item.id: item for item in (*reading.best_documents, *reading.sample)}.values()
    # The topic's other hits tell what is new, and the whole stream which words are ordinary.
    backgrounds = (
        [item for item in others if not story.start <= item.time_ms < story.end]
        for others in (topic, reading.stream.sample)
    )
    return reading.stream.vocabulary.telling_terms(inside, reading.query.text, *backgrounds)


def _title(document: Found) -> str:
    title = " ".join((document.title or document.text[: 4 * _TITLE_CHARS] or document.id).split())
    return title if len(title) <= _TITLE_CHARS else title[: _TITLE_CHARS - 1] + "…"


def rounded(value: float) -> float:
    return float(f"{value:.4g}")
