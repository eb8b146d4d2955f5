"""How good a story is. Evidence alone would put tables and routine market reports first."""

from collections.abc import Sequence
from statistics import median

from burstline.discovery.cooccurrence import StoryWord, cohesion
from burstline.discovery.profile import StreamProfile
from burstline.discovery.seeds import Seed
from burstline.discovery.texts import ParsedText, are_short

_BRIEF_SLICES = 8
_FIGURES_TOLERATED = 0.05
_LEAST_PROSE = 0.15
_FULL_COHESION = 5.5


def score_bound(seed: Seed) -> float:
    """The most that a seed's story can score.

    A term that belongs to one brief period beats one that is only more usual for a long time.
    """
    concentration: float = (seed.hits / seed.total) ** 0.3
    return seed.evidence * concentration * min(1, _BRIEF_SLICES / len(seed.window)) ** 2


def likeness_to_a_story(
    words: Sequence[StoryWord], texts: Sequence[ParsedText], profile: StreamProfile
) -> float:
    """From 0 to 1: a story is prose, and its words go together, name something and make headlines.

    A table gets 0.
    """
    extra_figures = max(median(text.figures for text in texts) - profile.figures, 0)
    prose = 1 / (1 + (extra_figures / max(profile.figures, _FIGURES_TOLERATED)) ** 2)
    if prose < _LEAST_PROSE:
        return 0
    if are_short(texts):  # One word, such as a hashtag, may be all that such a story has.
        return prose
    together = _at_least(0.3, cohesion(words) / _FULL_COHESION)
    named = _at_least(0.4, 2 * max(word.named for word in words)) if profile.has_names else 1
    headlined = (
        _at_least(0.3, 3 * max(word.headlined for word in words)) if profile.has_titles else 1
    )
    return prose * together * named * headlined


def _at_least(floor: float, degree: float) -> float:
    return floor + (1 - floor) * min(degree, 1)
