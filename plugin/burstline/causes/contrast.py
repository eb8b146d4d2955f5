"""Tests whether a value's share in a burst differs from its usual one, and by enough to matter."""

import math
from typing import NamedTuple

import numpy as np

from burstline.model.significance import log_likelihood_ratio

ERROR_RATE = 0.01  # Of giving a cause to a burst that is spread evenly.
LEAST_EXPLAINED = 0.25
# A version that is on 90% of the lines, and on all of the burst's, would explain everything.
LEAST_RATIO = 1.2


class Contrast(NamedTuple):
    """How many hits hold some values, and out of how many, in a burst and at usual times."""

    hits: float
    total: float
    usual_hits: float
    usual_total: float
    lift: float  # The burst's own. Below 1 for a drop.

    @property
    def share(self) -> float:
        return self.hits / self.total if self.total else 0.0

    @property
    def usual_share(self) -> float:
        return self.usual_hits / self.usual_total if self.usual_total else 0.0

    @property
    def expected(self) -> float:
        """Its hits with no burst."""
        return self.usual_share * self.total / self.lift

    @property
    def change(self) -> float:
        """The hits that it added to a burst, or that a drop lacks."""
        return (self.hits - self.expected) * (1 if self.lift > 1 else -1)

    @property
    def explained(self) -> float:
        """How much of the rise or fall is gone without its hits: 0 if it only kept its share."""
        if self.usual_share == 1:
            return 0.0
        lift_of_others = self.lift * (1 - self.share) / (1 - self.usual_share)
        return (self.lift - lift_of_others) / (self.lift - 1)

    @property
    def has_moved(self) -> bool:
        """Whether its share went well the way of the burst."""
        shares = self.usual_share, self.share
        low, high = shares if self.lift > 1 else shares[::-1]
        return high > LEAST_RATIO * low

    @property
    def is_large(self) -> bool:
        return self.has_moved and self.explained >= LEAST_EXPLAINED

    @property
    def evidence(self) -> float:
        """Half the G statistic of the two-by-two table."""
        totals = np.array([self.total, self.usual_total] * 2)
        held = np.array([self.hits, self.usual_hits])
        shares = np.repeat([self._pooled, 1 - self._pooled], 2)
        return float(log_likelihood_ratio(np.append(held, totals[:2] - held), totals, shares).sum())

    def is_significant(self, fields: int) -> bool:
        """A field has room for 1 / s values of share s, so that many count as tried."""
        if not (self.total and self.usual_total and self.has_moved):
            return False
        return self.evidence >= math.log(fields / self._pooled / ERROR_RATE)

    def without(self, part: "Contrast") -> "Contrast":
        return self._replace(
            hits=self.hits - part.hits, usual_hits=self.usual_hits - part.usual_hits
        )

    def within(self, whole: "Contrast") -> "Contrast":
        return self._replace(total=whole.hits, usual_total=whole.usual_hits)

    @property
    def _pooled(self) -> float:
        return (self.hits + self.usual_hits) / (self.total + self.usual_total)
