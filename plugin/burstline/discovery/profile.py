"""What is usual in a stream, so that a log is not held to the standards of a newspaper."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from burstline.detection.duplicates import split_copies
from burstline.discovery.texts import ParsedText, TextParser
from burstline.engines.base import Hit

_USUAL_SHARE = 0.3


@dataclass(frozen=True)
class StreamProfile:
    figures: float  # The share of words that are figures, in its more prosaic documents.
    copies: float  # The share of documents that repeat another.
    has_names: bool
    has_titles: bool  # Titles that say what the text is about, unlike a log level or a date.


def profile_of(sample: Sequence[Hit], texts: TextParser) -> StreamProfile:
    read = [texts.read(document) for document in sample]
    least = _USUAL_SHARE * len(read)
    return StreamProfile(
        figures=float(np.quantile([text.figures for text in read], 0.25)),
        copies=len(split_copies(sample, texts)[1]) / len(sample),
        has_names=sum(bool(text.names) for text in read) >= least,
        has_titles=sum(map(_repeats_its_title, read)) >= least,
    )


def _repeats_its_title(text: ParsedText) -> bool:
    repeated = text.in_title.intersection(text.keys[text.title_length :])
    return 2 * len(repeated) > len(text.in_title)
