"""Every number that decides which terms are listed. docs/figures.md says what each is worth."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class TermSettings:
    # Counting.
    fewest_documents: int = 5  # Rarer terms would only add to the number of tests.
    passage_words: int = 50  # Long documents are counted in passages of so many words.
    full_weight: float = 0.25  # A long document weighs no more than one of this quantile's length.
    usual_field: float = 0.25  # A field in this share of the documents is missing from the others.
    most_documents: int = 250_000  # Where text must be read, a sample is taken past so many,
    most_chars: int = 50_000_000  # or past so many characters.

    # Strength.
    least_lift: float = 2.0  # A burst's rate over the rate outside it: Kleinberg's s.
    brevity: float = 0.75  # Strength is divided by a burst's length in slices to this power.
    figure_share: float = 0.1  # A term of texts with more figures than this, and than usual, loses.

    # Rows.
    same_period: float = 0.5  # Terms of the same documents share a row if they overlap this much.


DEFAULTS = TermSettings()
