"""How often a stream with no burst reports one, at the default alpha of 0.05.

python -m benchmarks.calibration [--runs N] [CORPUS.jsonl.gz ...]
"""

import argparse
import gzip
import json
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path

import numpy as np

from benchmarks.simulation import Simulated, arrivals
from burstline.app.detect import detect
from burstline.domain.options import ModelOptions, Search
from burstline.model.arrays import Floats, Ints
from burstline.model.hits import Hits
from burstline_indexer.core.times import DAY_MS, MINUTE_MS, to_ms

Random = np.random.Generator
Maker = Callable[[Random], Simulated]

HIT_COUNTS = (50, 300, 2000, 10_000, 100_000)
SUBSET_SHARES = (0.003, 0.03, 0.3, 0.7)
SCORES: dict[str, Callable[[Random, int], Floats]] = {
    "equal": lambda random, count: np.ones(count),
    "flat": lambda random, count: random.uniform(0.4, 1, count),  # As for one word.
    "steep": lambda random, count: random.lognormal(0, 0.9, count),  # As for several.
}


def subset(random: Random, documents_ms: Ints, count: int, scores: str) -> Simulated:
    chosen = np.sort(random.choice(len(documents_ms), count, replace=False))
    return Simulated(documents_ms, Hits(documents_ms[chosen], SCORES[scores](random, count)))


def simulated(count: int, scores: str, rhythm: bool, tick_ms: int, documents_per_hit: int) -> Maker:
    def make(random: Random) -> Simulated:
        days = 120 if tick_ms == DAY_MS else 28
        times_ms = arrivals(random, count * documents_per_hit, days, rhythm=rhythm)
        return subset(random, times_ms // tick_ms * tick_ms, count, scores)

    return make


def simulated_rows() -> Iterator[tuple[str, list[tuple[int, list[Maker]]]]]:
    for company, per_hit in (("among other documents", 5), ("alone", 1)):
        for rhythm in (False, True):
            for ticks, tick_ms in (("no ties", 1), ("minutes", MINUTE_MS), ("dates", DAY_MS)):
                name = f"{company}, {'rhythm' if rhythm else 'steady'}, {ticks}"
                yield (
                    name,
                    [
                        (
                            count,
                            [simulated(count, kind, rhythm, tick_ms, per_hit) for kind in SCORES],
                        )
                        for count in HIT_COUNTS
                    ],
                )


def corpus_row(corpus: Path) -> tuple[str, list[tuple[int, list[Maker]]]]:
    with gzip.open(corpus) as lines:
        times_ms = np.sort([to_ms(datetime.fromisoformat(json.loads(x)["time"])) for x in lines])

    def maker(count: int, scores: str) -> Maker:
        return lambda random: subset(random, times_ms, count, scores)

    counts = [max(10, round(share * len(times_ms))) for share in SUBSET_SHARES]
    return corpus.name, [(count, [maker(count, kind) for kind in SCORES]) for count in counts]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", type=Path)
    parser.add_argument("--runs", type=int, default=60, help="per size and kind of scores")
    options = parser.parse_args()
    random = np.random.default_rng(2026)
    by_scores = np.zeros((len(SCORES), 2), int)
    for name, cells in [*simulated_rows(), *map(corpus_row, options.corpora)]:
        shown = []
        for count, makers in cells:
            runs = options.runs if count <= 10_000 else max(1, options.runs // 10)
            alarms = [
                sum(
                    bool(detect(make(random), Search(index="", query="x"), ModelOptions()).bursts)
                    for _ in range(runs)
                )
                for make in makers
            ]
            by_scores += [(alarm, runs) for alarm in alarms]
            shown.append(f"{count:,} hits: {sum(alarms)}/{runs * len(makers)}")
        print(f"{name:40}", *(f"{cell:22}" for cell in shown), flush=True)
    for kind, (alarms, runs) in zip(SCORES, by_scores, strict=True):
        print(f"{kind} scores: {alarms}/{runs} = {alarms / runs:.1%}")


if __name__ == "__main__":
    main()
