"""Tells a log from articles or posts, by its fields and by a sample of its documents."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from burstline.detection.terms import Vocabulary
from burstline.domain.spans import Span
from burstline.engines.base import Hit
from burstline.model.arrays import Flags, Ints

# A sample is of a log if this share has a near-duplicate at all, or this share has one far away.
_LOG_DUPLICATED_SHARE, _LOG_RECURRING_SHARE = 0.9, 0.5
# As ECS, OpenTelemetry, our own loader and common logging libraries name them.
_LOG_FIELDS = {
    "log.level",
    "log.format",
    "log.file.path",
    "severity_text",
    "log_level",
    "loglevel",
    "levelname",
}


def has_log_field(field_names: Collection[str]) -> bool:
    return not _LOG_FIELDS.isdisjoint(field_names)


def are_log_lines(sample: Sequence[Hit], span: Span, vocabulary: Vocabulary) -> bool:
    if _differ_in_figures(sample, vocabulary) >= _LOG_RECURRING_SHARE:
        return True
    alike = vocabulary.near_duplicates(sample)
    return bool(alike.any(axis=1).mean() >= _LOG_DUPLICATED_SHARE) or recur(sample, span, alike)


def _differ_in_figures(sample: Sequence[Hit], vocabulary: Vocabulary) -> float:
    """The share that have another's words, with other numbers or ids. Copies have the same."""
    texts: defaultdict[frozenset[str], set[str]] = defaultdict(set)
    for hit in sample:
        texts[frozenset(vocabulary.of(hit))].add(hit.line)
    return sum(len(own) for words, own in texts.items() if words and len(own) > 1) / len(sample)


def recur(sample: Sequence[Hit], span: Span, alike: Flags) -> bool:
    far_apart = distances_ms(sample) > span.length_ms / 20
    return bool((alike & far_apart).any(axis=1).mean() >= _LOG_RECURRING_SHARE)


def distances_ms(documents: Sequence[Hit]) -> Ints:
    times_ms = np.array([document.time_ms for document in documents], np.int64)
    return abs(times_ms[:, None] - times_ms)
