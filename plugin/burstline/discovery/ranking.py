"""Scores stories. Significance alone would put tables and routine market reports first."""

import math
from collections.abc import Sequence
from statistics import median

from burstline.discovery.cooccurrence import StoryWord
from burstline.discovery.seeds import Seed
from burstline.discovery.settings import StorySettings
from burstline.discovery.texts import ParsedText


def score_bound(seed: Seed, settings: StorySettings) -> float:
    """The most that a seed's story can score.

    A term that is concentrated in one brief period beats one that is raised for a long time.
    """
    brevity = min(1, settings.brief_slices / len(seed.window))
    return seed.evidence * math.sqrt(seed.hits / seed.total) * brevity**2


def prose_degree(
    texts: Sequence[ParsedText], usual_figures: float, settings: StorySettings
) -> float:
    """1 for prose, less the more of it is figures, and 0 for a table."""
    tolerated = max(settings.figure_share, usual_figures)
    degree = tolerated / max(median(text.figures for text in texts), tolerated)
    return degree**2 if degree >= settings.least_credit else 0


def news_degree(words: Sequence[StoryWord], settings: StorySettings) -> float:
    """1 if the words co-occur, one is written as a name, and one is in the headlines."""
    signs = (  # Each is full at 1: with one very rare word beside the first, or in half the texts.
        sum(word.share * word.rarity for word in words[1:]) / settings.greatest_rarity,
        2 * max(word.named for word in words),
        2 * max(word.headlined for word in words),
    )
    return math.prod(min(max(sign, settings.least_credit), 1) for sign in signs)
