"""How often `compare` says that one planted topic led another: `python -m benchmarks.leads`."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from burstline.app.compare import compare
from burstline.backends.embedded import EmbeddedBackend
from burstline.domain.charting import CompareOptions
from burstline.domain.options import Copies, ModelOptions, Search
from burstline_indexer.load import load_rows

RUNS = 100
_START = datetime(2024, 1, 1, tzinfo=UTC)
# Days by which the flood follows the storm, and the share of its hits that name the storm.
_CASES = ((0, 0.6), (1, 0.6), (3, 0.6), (3, 0.0))


def verdict(seed: int, lead_days: float, shared: float) -> str:
    """Sixty days of a hundred documents, and two bursts of six days with about 60 hits each."""
    random = np.random.default_rng(seed)
    both = random.binomial(60, shared)
    parts = [
        *((0, 60, count, text) for count, text in ((6000, "news"), (30, "storm"), (30, "flood"))),
        (20, 6, 60, "storm"),
        (20 + lead_days, 6, 60 - both, "flood"),
        (20 + lead_days, 6, both, "flood storm"),
    ]
    rows = (
        {"time": (_START + timedelta(days=day)).isoformat(), "body": text}
        for first, days, count, text in parts
        for day in random.uniform(first, first + days, count)
    )
    with TemporaryDirectory() as folder:
        load_rows(Path(folder), "news", rows)
        topics, model = CompareOptions(queries=("storm", "flood")), ModelOptions(copies=Copies.ALL)
        leads = compare(EmbeddedBackend(Path(folder)), Search(index="news"), topics, model).leads
    led = [f"{lead.first} led" for lead in leads if lead.verdict == "led"]
    return next(iter(led or [lead.verdict.value for lead in leads]), "no pair")


if __name__ == "__main__":
    for case in _CASES:
        print(case, dict(Counter(verdict(seed, *case) for seed in range(RUNS))), flush=True)
