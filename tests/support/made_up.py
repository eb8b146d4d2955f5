"""Small results whose times are hours from one midnight."""

import math
from datetime import UTC, datetime, timedelta

from msgspec.structs import replace

from burstline.backends.embedded import EmbeddedBackend
from burstline.domain.results import ActivationPoint, Burst
from tests.support.results import burst_with, result_with

MIDNIGHT = datetime(2024, 3, 11, tzinfo=UTC)


def at(hour):
    return MIDNIGHT + timedelta(hours=hour)


def hour_of(time):
    return (time - MIDNIGHT) / timedelta(hours=1)


def burst(start, end, **changes):
    return burst_with(
        **{"id": f"found-{start}-{end}", "start": at(start), "end": at(end)} | changes
    )


def result(start, end, *bursts, width=1, **changes):
    """Its activation counts ten hits for each hour of a bucket that lies inside the span."""
    edges = range(math.floor(start / width) * width, math.ceil(end), width)
    points = [
        ActivationPoint(
            time=at(edge),
            activation=50.0,
            hits=round(10 * (min(edge + width, end) - max(edge, start))),
            expected=1.5,
        )
        for edge in edges
    ]
    fields = {
        "start": at(start),
        "end": at(end),
        "bursts": bursts,
        "activation": tuple(points),
        "bucket_s": width * 3600.0,
    }
    return result_with(**fields | changes)


def sqlite_store(folder):
    return EmbeddedBackend(folder).store()


def saved_result(store, topic):
    """The topic's last saved result, widened to hold all of its history."""
    runs = store.latest_runs(topic, saved_only=True)
    if not runs:
        return None
    last, points = runs[0].result, store.activation(topic)

    def as_a(kind, saved):
        return tuple(
            kind(**{name: getattr(it, name) for name in kind.__struct_fields__}) for it in saved
        )

    return replace(
        last,
        start=min([last.start, *(point.analysed_from for point in points)]),
        end=max([last.end, *(point.analysed_to for point in points)]),
        bursts=as_a(Burst, store.bursts(topic)),
        activation=as_a(ActivationPoint, points),
    )
