"""`detect_counts` on 16,000 buckets, beside the exact searches of ruptures.

python -m benchmarks.counts [CSV...]

PELT is quick where it finds many changes, and slow where it finds few, so the series are of both
kinds. A CSV file has a header, and then a time and a count on each line.
"""

import argparse
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import burstline
from benchmarks.scoreboard.rivals import pelt_bursts
from benchmarks.timing import medians

_BUCKETS, _A_DAY = 16_000, 288


def run(files: Sequence[Path] = ()) -> dict[str, float]:
    figures = {}
    for name, times, counts in (*_made_up(), *map(_read, files)):
        ours = partial(burstline.detect_counts, times, counts)
        pelt = partial(pelt_bursts, counts, times.astype(np.int64), 1)
        ours_s, pelt_s = medians(ours, pelt, rounds=7, warm_ups=3)
        figures |= {f"{name}_s": ours_s, f"{name}_speed_up": pelt_s / ours_s}
    return figures


def _made_up() -> Iterator[tuple[str, Any, Any]]:
    random, numbers = np.random.default_rng(0), np.arange(_BUCKETS)
    times = np.datetime64("2024-01-01") + numbers * np.timedelta64(5, "m")
    rates = np.full(_BUCKETS, 20.0)
    rates[5000:5030] *= 4
    rates[11_000:11_200] *= 2
    yield "level", times, random.poisson(rates)
    yield "daily", times, random.poisson(rates * (1 + np.sin(2 * np.pi * numbers / _A_DAY) / 2))


def _read(file: Path) -> tuple[str, Any, Any]:
    rows = np.loadtxt(
        file, [("time", "datetime64[s]"), ("count", float)], delimiter=",", skiprows=1
    )
    return file.stem, rows["time"], rows["count"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.counts", description=__doc__)
    parser.add_argument("csv", nargs="*", type=Path)
    for label, value in run(parser.parse_args().csv).items():
        print(f"{label}: {value:.3g}")
