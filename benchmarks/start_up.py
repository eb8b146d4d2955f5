"""A warm `burstline detect`, as a whole command, beside importing its main libraries."""

import subprocess
import sys
from functools import partial
from pathlib import Path

from benchmarks.commands import command, loaded
from benchmarks.timing import medians


def run(url: str, corpus: Path, query: str) -> dict[str, float]:
    imports = [sys.executable, "-c", "import numpy, numba, elasticsearch, typer"]
    with loaded(url, corpus) as cluster, loaded(None, corpus) as embedded:
        imports_s, cluster_s, embedded_s = medians(
            partial(subprocess.check_call, imports),
            partial(command, "detect", query, *cluster),
            partial(command, "detect", query, *embedded),
            rounds=9,
            warm_ups=2,
        )
    return {
        "imports_s": imports_s,
        "elasticsearch_s": cluster_s,
        "elasticsearch_ratio": cluster_s / imports_s,
        "embedded_s": embedded_s,
        "embedded_ratio": embedded_s / imports_s,
    }
