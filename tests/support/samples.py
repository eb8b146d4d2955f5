"""Results made by hand, for tests of how they are shown."""

import dataclasses
import math
from datetime import UTC, datetime, timedelta

from msgspec.structs import replace

from burstline.domain.results import ActivationPoint, Document
from burstline.domain.times import Resolution
from burstline.report.drawing import html, svg
from burstline.report.views.detect import detect_report
from tests.support import results

START = datetime(2024, 3, 1, tzinfo=UTC)
HOUR, DAY, MILLISECOND = timedelta(hours=1), timedelta(days=1), timedelta(milliseconds=1)
PARAMETERS = dataclasses.replace(results.PARAMETERS, delta=0.17)
HEADLINES = (
    "Dockers walk out as harbour pay talks collapse",
    "Ships queue outside the harbour on second day of strike",
    "Exporters warn of empty shelves",
)
HOSTILE = (
    '=1+1 </script><img src=x onerror="document.title=1"> [/x] [red]**b** | '
    "[a](http://example.com) \x1b[31m\x1b]0;t\x07 \x9b \u202e o'brien {{7*7}} \\ &amp;"
)


def burst(start, end, **changes):
    documents = [
        Document(id=f"d{n}", time=start, title=title, relevance=1 - n / 5)
        for n, title in enumerate(HEADLINES)
    ]
    fields = {
        "id": f"b{start:%Y%m%d%H%M}-{end:%d%H%M}",
        "start": start,
        "end": end,
        "level": 20,
        "score": 48.2,
        "p_value": 1e-9,
        "hits": 37,
        "expected": 4.1,
        "lift": 9.0,
        "documents": tuple(documents),
        "terms": ("dockers", "pay", "union", "ships"),
    }
    return results.burst_with(**fields | changes)


def result(bursts=(), *, bucket=HOUR, buckets=720, **changes):
    points = []
    for number in range(buckets):
        time = START + number * bucket
        score = max((b.score for b in bursts if b.start <= time <= b.end), default=0)
        expected = 2 + math.sin(number * math.tau / 24)
        points.append(
            ActivationPoint(
                time=time,
                activation=100 * score / max(b.score for b in bursts) if score else number % 3,
                hits=round(expected + score / 4 + number * 7 % 3 - 1),
                expected=expected,
            )
        )
    fields = {
        "query": "harbour strike",
        "hits": sum(point.hits for point in points),
        "start": START,
        "end": START + buckets * bucket - MILLISECOND,
        "parameters": PARAMETERS,
        "bursts": tuple(bursts),
        "activation": tuple(points),
        "bucket_s": bucket.total_seconds(),
        "resolution": Resolution.SECOND,
        "text_fields": ("title", "body"),
        "language": "english",
    }
    return results.result_with(**fields | changes)


def one():
    return result([burst(START + 10 * DAY + 10 * HOUR, START + 12 * DAY + 14 * HOUR)])


def none():
    weak = burst(START + 5 * DAY, START + 6 * DAY, p_value=0.31, score=2.0, lift=1.3)
    return result(strongest=weak)


def fifty():
    starts = [START + (n * 37 % 50) * 14 * HOUR for n in range(50)]
    return result([burst(at, at + 4 * HOUR, score=60.0 - n) for n, at in enumerate(starts)])


def with_flare():
    story = burst(START + 10 * DAY, START + 16 * DAY, score=50.0)
    other = burst(START + 2 * DAY, START + 3 * DAY, score=40.0)
    flare = burst(START + 14 * DAY, START + 15 * DAY, score=30.0, parent=story.id)
    return result([story, other, flare])


def too_little():
    return result(buckets=0, hits=1, end=START)


def date_only():
    """A burst on 11 and 12 March, read west of Greenwich."""
    days = burst(START + 10 * DAY, START + 12 * DAY - MILLISECOND)
    return result(
        [days], bucket=DAY, buckets=22, resolution=Resolution.DAY, timezone="America/Los_Angeles"
    )


def hostile():
    plain = one().bursts[0]
    document = replace(plain.documents[0], id=HOSTILE, title=HOSTILE)
    nasty = replace(plain, documents=(document,), terms=(HOSTILE,))
    return result([nasty], query=HOSTILE, notes=(HOSTILE,), filters=(("desk", HOSTILE),))


def page_of(result):
    return html.render(detect_report(result))


def picture_of(result):
    return str(svg.render(detect_report(result)))
