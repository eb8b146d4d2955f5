"""The patterns of the lines in each burst of a log."""

from collections.abc import Sequence

from burstline.detection.stream import Stream
from burstline.domain.results import Burst
from burstline.query.parse import Query


def with_patterns(bursts: Sequence[Burst], stream: Stream, query: Query) -> list[Burst]:
    return list(bursts)
