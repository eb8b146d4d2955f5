"""How often the first cause is right, and how often an evenly spread burst gets one.

python -m benchmarks.causes [--seeds 10] [--shared ../shared]

The periods are given, not detected, so that the figures are those of the causes alone.
"""

import argparse
import runpy
from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext
from datetime import datetime
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unittest.mock import patch

from msgspec import structs

from burstline.backends.embedded import EmbeddedBackend
from burstline.causes import attribution, contrast
from burstline.causes.portions import Question
from burstline.demo.logs import generate_logs
from burstline.detection.fetching import read_hits
from burstline.detection.opening import open_stream
from burstline.detection.pipeline import without_bursts
from burstline.detection.stream import Stream
from burstline.domain.options import USUAL_CAUSES, ModelOptions, Search
from burstline.domain.results import Burst, BurstKind, Status
from burstline.domain.spans import Span
from burstline.model.parameters import parameters_of
from burstline.query.parse import EVERYTHING
from burstline_indexer.core.json import Json
from burstline_indexer.core.times import DAY_MS, MINUTE_MS, from_ms
from burstline_indexer.load import load_rows

_ERRORS = (("log.level", "ERROR"),)
_WEEK_MS = 7 * DAY_MS
_EVEN_BURSTS = 100  # In each log, with the filter and without.
_OPS_INCIDENTS = {
    "host-error": ("full disk", "host.name=payments-03"),
    "host-usual": ("usual errors", "host.name=gateway-02"),
    "tiny": ("deadlock", "host.name=inventory-02"),
    "slow-5xx": ("slow rise", "service.name=checkout"),
    "silence": ("silence", "service.name=auth"),
    "outage": ("outage", ""),
}
_VARIANTS = {
    "as it is": nullcontext,
    "no check of the time before": lambda: patch.object(
        attribution._Inquiry, "_is_new", lambda *_: True
    ),
    "no least ratio": lambda: patch.object(contrast, "LEAST_RATIO", 1.0),
    "error rate 0.05": lambda: patch.object(contrast, "ERROR_RATE", 0.05),
}


class Planted(NamedTuple):
    name: str
    span: Span
    cause: str


def demo_log(seed: int) -> tuple[list[Json], list[Planted]]:
    rows, incidents = generate_logs(seed)
    places = {
        name: f"host.name={it.host}" if it.host else f"service.name={it.service}"
        for name, it in incidents.items()
    }
    spans = {name: Span.between(it.start, it.end) for name, it in incidents.items()}
    return rows, [Planted(name, spans[name], places[name]) for name in incidents]


def ops_log(shared: Path, seed: int) -> tuple[list[Json], list[Planted]]:
    rows, truth = runpy.run_path(str(shared / "cases" / "ops_logs.py"))["generate"](seed=seed)
    planted = []
    for each in truth:
        name, cause = _OPS_INCIDENTS.get(each["name"], ("deploy", ""))
        start, end = (datetime.fromisoformat(each[key]) for key in ("start", "end"))
        planted.append(Planted(name, Span.between(start, end), cause))
    return [row for _, row in rows], planted


def burst_in(stream: Stream, span: Span, lift: float | None = None) -> Burst:
    """Unless a lift is given, the same time of the other weeks tells what to expect."""
    weeks = (Span(*(at + n * _WEEK_MS for at in span)) for n in (-3, -2, -1, 1, 2, 3))
    others = [stream.snapshot.count(EVERYTHING, it) for it in weeks if stream.span.covers(it)]
    hits = stream.snapshot.count(EVERYTHING, span)
    lift = lift or hits / max(median(others), 0.1)
    start, end = from_ms(span.start_ms), from_ms(span.end_ms - 1)
    return Burst(
        id=str(span),
        kind=BurstKind.BURST if lift > 1 else BurstKind.DROP,
        start=start,
        end=end,
        peak=start,
        status=Status.ENDED,
        level=1,
        score=1.0,
        p_value=0.0,
        hits=hits,
        expected=hits / lift if hits else 1.0,
        lift=lift,
    )


def trials(stream: Stream, planted: list[Planted], seed: int) -> Iterator[tuple[str, Burst, str]]:
    """Each with its name, and the first cause that is right. An even burst should have none."""
    is_filtered = bool(stream.scope.filters)
    for name, span, cause in planted:
        if name in ("full disk", "usual errors", "deadlock"):
            yield name, burst_in(stream, span), cause
            times_ms = stream.snapshot.best_hits(EVERYTHING, [span], 10).times_ms
            for count in (5, 10) if is_filtered and name != "deadlock" else ():
                early = Span(span.start_ms, int(times_ms[count - 1]) + 1)
                yield f"first {count} hits", burst_in(stream, early), cause
        elif name == ("slow rise" if is_filtered else "silence"):
            yield name, burst_in(stream, span), cause
    random, made = Random(seed), 0
    while made < _EVEN_BURSTS:  # Any usual period is one, if fewer hits were expected in it.
        day_ms = stream.span.start_ms // DAY_MS * DAY_MS + random.randrange(28) * DAY_MS
        start_ms = day_ms + random.randrange(5 * 60, 16 * 60) * MINUTE_MS  # Clear of nightly jobs.
        span = Span(start_ms, start_ms + round(480 ** random.random() * MINUTE_MS))
        burst = burst_in(stream, span, 1.5 * 20 ** random.random())
        if burst.hits >= 5 and not any(span.overlaps(it.span) for it in planted):
            made += 1
            yield "evenly spread", burst, ""


def measure(rows: list[Json], planted: list[Planted], seed: int) -> Iterator[tuple[str, ...]]:
    with TemporaryDirectory() as folder:
        load_rows(Path(folder), "logs", rows)
        for filters in ((), _ERRORS):
            search = Search(index="logs", filters=filters)
            with open_stream(EmbeddedBackend(Path(folder)), search) as stream:
                hit_set = read_hits(stream, EVERYTHING, ModelOptions())
                result = structs.replace(
                    without_bursts(hit_set, parameters_of(ModelOptions(), hit_set.hits)),
                    bursts=tuple(burst_in(stream, it.span) for it in planted),
                )
                names, bursts, causes = zip(*trials(stream, planted, seed), strict=True)
                questions = [Question(burst, EVERYTHING, result) for burst in bursts]
                for variant, change in _VARIANTS.items():
                    with change():
                        found, _ = attribution.with_causes(questions, stream, USUAL_CAUSES)
                    for name, burst, cause in zip(names, found, causes, strict=True):
                        first = str(burst.causes[0].leading) if burst.causes else ""
                        verdict = "right" if first == cause else "wrong" if first else "none"
                        yield variant, "errors" if filters else "all lines", name, verdict


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.causes", description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--shared", type=Path, help="to measure on its cases/ops_logs.py too")
    options = parser.parse_args()
    verdicts: dict[tuple[str, ...], Counter[str]] = {}
    for seed in range(1, options.seeds + 1):
        for log in [demo_log(seed), *([ops_log(options.shared, seed)] if options.shared else [])]:
            for *case, verdict in measure(*log, seed):
                verdicts.setdefault(tuple(case), Counter())[verdict] += 1
    for case, counts in sorted(verdicts.items()):
        print(" | ".join(case), dict(counts))


if __name__ == "__main__":
    main()
