"""How a new result combines with what its topic has stored. No I/O.

A run replaces results only within the span that it analysed. Stored results that lie partly or
wholly outside it are kept, and so are those from a run over a far longer span, and those that it
did not look for.
"""

import itertools
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from msgspec.structs import asdict, replace

from burstline.domain.results import Burst, BurstKind, Result, Status
from burstline.domain.times import bucket_end
from burstline.query.discover_link import discover_link
from burstline.store.records import SavedBurst, SavedPoint, key_of, stream_of


def with_stored_ids(topic: str, result: Result, stored: Sequence[SavedBurst]) -> Result:
    """Give each burst the id of the stored one that it overlaps most, or one that is free."""
    stored = _as_found(stored)
    pairs = [(new, old) for new in result.bursts for old in stored if _meet(new, old)]
    pairs.sort(key=lambda pair: _similarity(*pair), reverse=True)
    ids: dict[str, str] = {}
    taken: set[str] = set()
    for new, old in pairs:
        if new.id not in ids and old.id not in taken:
            ids[new.id] = old.id
            taken.add(old.id)
    taken.update(old.id for old in stored)
    for new in result.bursts:
        if new.id not in ids:
            keys = (key_of(topic, new.id, attempt) for attempt in itertools.count())
            ids[new.id] = next(key for key in keys if key not in taken)
    bursts = [
        replace(new, id=ids[new.id], parent=ids.get(new.parent or "")) for new in result.bursts
    ]
    return replace(result, bursts=tuple(bursts))


def merged_bursts(
    topic: str, result: Result, stored: Sequence[SavedBurst], now: datetime
) -> list[SavedBurst]:
    """Every burst that the topic has after saving `result`, which carries the stored ids."""
    stream, stored = stream_of(result), _as_found(stored)
    earlier = {old.id: old for old in stored}
    # Date-only bursts are whole days, so they may start a little before their span.
    start = result.start
    if result.resolution.is_calendar:
        start = min([start, *(new.start for new in result.bursts)])
    kept = {
        old.id: replace(old, status=Status.ENDED) if old.analysed_to <= result.end else old
        for old in stored
        if old.start < start
        or (old.end > result.end and old.analysed_to > result.end)
        or (old.stream == stream and old.outranks(result.start, result.end))
        or (old.stream == stream and _was_unseen(old, result))
    }
    cut = [old for old in kept.values() if old.stream == stream and old.parent is None]
    new_ids: dict[str | None, str] = {}
    for burst in result.bursts:
        new = as_saved(topic, result, burst, now)
        whole = next((old for old in cut if _meet(new, old)), None)
        if new.id in kept and kept[new.id].stream == stream:
            kept[new.id] = _joined(kept[new.id], new)
        elif whole and new.parent is None:
            kept[whole.id] = _joined(kept[whole.id], new)
            new_ids[new.id] = whole.id
        else:
            kept[new.id] = new
    merged = []
    for burst in kept.values():
        parent = new_ids.get(burst.parent, burst.parent)
        before = earlier.get(burst.id)
        ended_at = (before.ended_at if before else None) or now
        merged.append(
            replace(
                burst,
                parent=parent if parent in kept else None,
                detected_at=before.detected_at if before else now,
                ended_at=ended_at if burst.status is Status.ENDED else None,
            )
        )
    return merged


def merged_points(topic: str, result: Result, stored: Sequence[SavedPoint]) -> list[SavedPoint]:
    """The activation buckets that replace `stored`. None of them overlaps another."""
    fresh = _points(topic, result)
    if not fresh:
        return [old for old in stored if old.end <= result.start or old.time > result.end]
    # A sliding window covers less of its edge bucket on each run. Stored buckets that were
    # analysed more fully are kept, or only the last sliver would remain.
    for edge in {fresh[0], fresh[-1]}:
        if any(
            old.stream == edge.stream
            and edge.time <= old.time < old.end <= edge.end
            and (old.analysed_from < result.start or old.analysed_to > result.end)
            for old in stored
        ):
            fresh.remove(edge)
    if not fresh:
        return list(stored)
    return fresh + [old for old in stored if old.end <= fresh[0].time or old.time >= fresh[-1].end]


def _meet(new: Burst, old: Burst) -> bool:
    return new.series == old.series and new.span.overlaps(old.span)


def _was_unseen(old: SavedBurst, result: Result) -> bool:
    """Whether the run did not look for it: a drop among bursts, or a group past the limit."""
    direction, left_out = result.parameters.direction, result.by.left_out if result.by else ()
    is_sought = direction.falls if old.kind is BurstKind.DROP else direction.rises
    return not is_sought or (old.group is not None and old.group.value in left_out)


def _as_found(stored: Sequence[SavedBurst]) -> list[SavedBurst]:
    """So that of equally good matches the first found wins, however the store lists them."""
    return sorted(stored, key=lambda old: (old.detected_at, old.start, old.id))


def _similarity(new: Burst, old: Burst) -> tuple[float, bool, timedelta]:
    # A nested burst overlaps its stored parent as much as its stored self, so rank breaks the tie.
    same_rank = (new.parent is None) == (old.parent is None)
    shared_ms = new.span.cut_to(*old.span).length_ms
    return shared_ms, same_rank, -abs(new.start - old.start) - abs(new.end - old.end)


def as_saved(topic: str, result: Result, burst: Burst, now: datetime) -> SavedBurst:
    return SavedBurst(
        **asdict(burst),
        topic=topic,
        query=result.query,
        index=result.index,
        stream=stream_of(result),
        detected_at=now,
        ended_at=None,
        analysed_from=result.start,
        analysed_to=result.end,
        resolution=result.resolution,
        timezone=result.timezone,
        discover_url=discover_link(result, burst),
    )


def _joined(old: SavedBurst, new: SavedBurst) -> SavedBurst:
    """Extend a stored burst by the part that a run saw. It keeps its statistics unless it grew."""
    latest = new if new.analysed_to >= old.analysed_to else old
    grew = new.start < old.start or new.end > old.end
    return replace(
        new if grew and new.score > old.score else old,
        id=old.id,
        parent=old.parent,
        start=min(old.start, new.start),
        end=max(old.end, new.end),
        status=latest.status,
        analysed_from=min(filter(None, (old.analysed_from, new.analysed_from))),
        analysed_to=latest.analysed_to,
    )


def _points(topic: str, result: Result) -> list[SavedPoint]:
    if not result.activation:
        return []
    stream = stream_of(result)
    starts = [point.time.astimezone(UTC) for point in result.activation]
    last_end = bucket_end(starts[-1].astimezone(result.zone), round(result.bucket_s * 1000))
    ends = [*starts[1:], last_end.astimezone(UTC)]
    return [
        SavedPoint(
            **asdict(replace(point, time=start)),
            end=end,
            topic=topic,
            stream=stream,
            bucket_s=result.bucket_s,
            resolution=result.resolution,
            analysed_from=max(start, result.start),
            analysed_to=min(end, result.end),
        )
        for point, start, end in zip(result.activation, starts, ends, strict=True)
    ]
