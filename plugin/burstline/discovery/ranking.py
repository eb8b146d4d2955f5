"""Scores stories. Significance alone would put tables and routine market reports first."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np

from burstline.detection.duplicates import split_copies
from burstline.discovery.cooccurrence import StoryWord, cohesion
from burstline.discovery.seeds import Seed
from burstline.discovery.texts import ParsedText, TextParser, are_short
from burstline.engines.base import Hit

_BRIEF_SLICES = 8
_FIGURES_TOLERATED = 0.05
_LEAST_PROSE = 0.15
_FULL_COHESION = 5.5
_USUAL_SHARE = 0.3


@dataclass(frozen=True)
class StreamProfile:
    """What is usual in a stream, so that log lines are not scored like news articles."""

    figures: float  # The lower quartile of the documents' share of words that are figures.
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


def score_bound(seed: Seed) -> float:
    """The most that a seed's story can score.

    A term that is concentrated in one brief period beats one that is raised for a long time.
    """
    concentration: float = (seed.hits / seed.total) ** 0.3
    return seed.evidence * concentration * min(1, _BRIEF_SLICES / len(seed.window)) ** 2


def story_quality(
    words: Sequence[StoryWord], texts: Sequence[ParsedText], profile: StreamProfile
) -> float:
    """From 0, for a table, to 1, for prose whose words co-occur, are names and are in titles."""
    extra_figures = max(median(text.figures for text in texts) - profile.figures, 0)
    prose = 1 / (1 + (extra_figures / max(profile.figures, _FIGURES_TOLERATED)) ** 2)
    if prose < _LEAST_PROSE:
        return 0
    if are_short(texts):  # One word, such as a hashtag, may be all that such a story has.
        return prose
    together = _at_least(0.3, cohesion(words) / _FULL_COHESION)
    named = _at_least(0.4, 2 * max(word.named for word in words)) if profile.has_names else 1
    headlined = _at_least(0.3, 3 * max(word.headlined for word in words))
    return prose * together * named * (headlined if profile.has_titles else 1)


def _at_least(floor: float, degree: float) -> float:
    return floor + (1 - floor) * min(degree, 1)
