"""The paper's two experiments: does a label's query rise and fall with its labelled documents?"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from burstline.detection.fetching import read_hits
from burstline.detection.pipeline import result_of
from burstline.detection.stream import Stream
from burstline.detection.sweep import compare, one_at_a_time
from burstline.domain.commands import EvaluateOptions
from burstline.domain.options import Method, ModelOptions, Relevance
from burstline.domain.results import Result
from burstline.domain.spans import Span
from burstline.evaluation import records, rivals
from burstline.evaluation.bare import bare_result
from burstline.evaluation.records import Figures, LabelEvaluation, LabelScore
from burstline.keywords.labels import label_topics
from burstline.keywords.weights import TopicQuery
from burstline.model.arrays import Flags, Floats, Ints
from burstline.query.parse import EVERYTHING, Query
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.progress import progress
from burstline_indexer.core.text import listed
from burstline_indexer.core.times import to_ms

_PAPER = ModelOptions(paper=True)
# The curve does not depend on alpha, and bursts that fail the test need not be measured.
_COSINE = replace(_PAPER, alpha=1e-300)
_BM25 = replace(_COSINE, relevance=Relevance.BM25)
_PAPER_WORDS = 10
_LEAST_DOCUMENTS = 10
_BUSY_SHARE = 0.5  # Of the mean number of documents in a bucket.


def correlation(one: Floats | Ints, other: Floats | Ints) -> float:
    """Pearson's, or 0 if either curve is flat."""
    if len(one) < 2 or not np.ptp(one) or not np.ptp(other):
        return 0.0
    return round(float(np.corrcoef(one, other)[0, 1]), 4)


def evaluate_labels(stream: Stream, options: EvaluateOptions, most_labels: int) -> LabelEvaluation:
    """The figures show `figure_label`, or else the label of median gain over Kleinberg's model."""
    options = replace(options, min_documents=options.min_documents or _LEAST_DOCUMENTS)
    field, labels, times_ms = label_topics(stream, options, _PAPER_WORDS, most_labels)
    topics = {
        topic.label: topic
        for topic in labels
        if topic.keywords and stream.snapshot.count(Query(topic.query), stream.span)
    }
    _check(topics, options.figure_label)
    scores: list[LabelScore] = []
    volume = np.zeros(0, np.int64)
    with progress("Evaluating labels", len(topics)) as advance:
        for label, topic in topics.items():
            results = _results(stream, Query(topic.query))
            if not scores:  # Every query has the same buckets.
                volume = _volume(stream, results[Method.CORRECTED])
            scores.append(_score(topic, times_ms[label], results, volume))
            advance(1)
    shown = options.figure_label or sorted(scores, key=_gain)[len(scores) // 2].label
    figures = _figures(stream, topics[shown], times_ms[shown])
    busy = int(_is_busy(volume).sum())
    return LabelEvaluation(field, scores, len(labels) - len(scores), busy, figures)


def _gain(score: LabelScore) -> float:
    return score.correlation[Method.CORRECTED] - score.correlation[Method.KLEINBERG]


def _check(topics: dict[str, TopicQuery], shown: str | None) -> None:
    if not topics:
        raise UsageError(
            "No label has a word that sets it apart from the others.",
            hint="Give `label_field` a field that groups documents by topic.",
        )
    if shown is not None and shown not in topics:
        raise UsageError(
            f"The label {shown!r} is not among those evaluated.",
            hint=f"Give `figure_label` one of: {listed(topics)}.",
        )


def _results(stream: Stream, query: Query) -> dict[str, Result]:
    by_cosine, by_bm25 = (read_hits(stream, query, options) for options in (_COSINE, _BM25))
    results = {each.value: bare_result(by_cosine, replace(_COSINE, method=each)) for each in Method}
    return {**results, records.CORRECTED_BM25: bare_result(by_bm25, _BM25)}


def _score(
    topic: TopicQuery, times_ms: Sequence[int], results: dict[str, Result], volume: Ints
) -> LabelScore:
    result = results[Method.CORRECTED]
    labelled, busy = _per_bucket(times_ms, result), _is_busy(volume)
    hits = np.array([point.hits for point in result.activation])
    spiking = np.zeros(len(hits))
    spiking[volume > 0] = rivals.spikes(hits[volume > 0]) > 0
    curves = {method: _curve(each) for method, each in results.items()}
    curves |= {records.HISTOGRAM: hits, records.SPIKE_RULE: hits * spiking}
    return LabelScore(
        label=topic.label,
        documents=topic.documents,
        query=topic.query,
        hits=result.hits,
        correlation={name: correlation(curve, labelled) for name, curve in curves.items()},
        busy_correlation={name: correlation(curves[name][busy], labelled[busy]) for name in curves},
    )


def _figures(stream: Stream, topic: TopicQuery, times_ms: Sequence[int]) -> Figures:
    hit_set = read_hits(stream, Query(topic.query), _PAPER)
    varied = compare(hit_set, one_at_a_time(hit_set, _PAPER, fixed=["method"]))
    labelled = _per_bucket(times_ms, varied[0])
    return Figures(
        label=topic.label,
        labelled=labelled.tolist(),
        kleinberg=result_of(hit_set, replace(_PAPER, method=Method.KLEINBERG)),
        varied=varied,
        correlations=[correlation(_curve(result), labelled) for result in varied],
    )


def _curve(result: Result) -> Floats:
    return np.array([point.activation for point in result.activation])


def _edges_ms(result: Result) -> list[int]:
    """Of the result's buckets, cut to its span."""
    inner = [to_ms(point.time) for point in result.activation[1:]]
    return [to_ms(result.start), *inner, to_ms(result.end) + 1]


def _per_bucket(times_ms: Sequence[int], result: Result) -> Ints:
    return np.diff(np.searchsorted(sorted(times_ms), _edges_ms(result)))


def _volume(stream: Stream, result: Result) -> Ints:
    spans = (Span(*edges) for edges in pairwise(_edges_ms(result)))
    return np.array([stream.snapshot.count(EVERYTHING, span) for span in spans])


def _is_busy(volume: Ints) -> Flags:
    """Leaving the quiet buckets out keeps a method from scoring by knowing the weekends."""
    return volume >= _BUSY_SHARE * float(volume.mean())
