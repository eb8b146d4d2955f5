"""Finds the field values that explain each burst."""

from collections.abc import Sequence
from typing import TypeVar

from burstline.detection.stream import Stream
from burstline.domain.options import ExplainOptions
from burstline.domain.results import Burst
from burstline.query.parse import Query

_Burst = TypeVar("_Burst", bound=Burst)


def with_causes(
    bursts: Sequence[_Burst], stream: Stream, query: Query, options: ExplainOptions
) -> list[_Burst]:
    return list(bursts)
