"""Every setting of the detector. docs/figures.md gives what switching each one off costs."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Settings:
    """One set of values serves news, posts and logs."""

    # The baseline.
    most_of_index: float = 0.8  # Hits that are this share of all documents are their own baseline,
    weak_relevance: float = 0.2  # not counting those below this, which hold only a common word.
    hits_per_slot: float = 50  # The fewest from which a usual level is learnt.
    usual_excess: float = 1.5  # Counts up to this many times their usual level keep to it.
    regular_share: float = 0.85  # A volume that keeps to it this often can have one-off surges.
    steep: float = 2.5  # The least lift of such a surge, and of a flare over its burst.

    # What recurs.
    cycles: int = 6  # The nearest hours, days or weeks with which a peak is compared.
    jitter: float = 0.01  # How far a job's run may move, as a share of an hour or a day.
    job_growth: float = 2.0  # A run up to this many times its neighbours is normal.

    # Candidates.
    first_threshold: int = 5  # Hits at the highest relevance threshold. Each next doubles them.
    contrast: float = 1.75  # For one word, a threshold's least relevance over that of all hits.
    longest_share: float = 0.5  # What lasts for more of the span is its normal state.

    # The test.
    lengths: float = 1.6  # Trying periods of every length is worth trying this many lengths.
    padding_hits: float = 4.0  # Related documents come together, so a period is widened by this,
    padding_share: float = 0.007  # or by this share of the clock if that is less.
    drift: float = 0.17  # The standard deviation of a normal rate, as a share of its mean.
    log_caution: float = 0.7  # Both are for prose. Where every copy counts, take this share.
    singly_s: float = 300.0  # In a log whose lines come singly, a brief period's padding.
    singly_share: float = 1.0  # The same as a share of the span. The detector sets it, for those.
    outlier_spreads: float = 4.0  # Windows further above the median do not count as dispersion.
    tail_weight: float = 2.5  # Clumps make rare highs commoner than their variance alone would.
    crowd: int = 14  # So many peaks under the bar raise it,
    crowd_margin: float = 4.0  # by this many times their excess over chance.

    # One row for each story.
    placing_hits: float = 8.0  # The padding in prose when a burst is placed. In a log it is 1.
    brevity: float = 0.18  # A score is divided by the period's length to this power.
    onset: float = 1.0  # A rise up to this share of a burst's length before it is its start.
    lull: float = 0.25  # A gap up to this share of a burst's length does not end it.


DEFAULTS = Settings()
