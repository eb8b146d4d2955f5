"""`burstline discover` beside one `burstline detect` of its best story, both as whole commands."""

import json
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any

from burstline.location import Location
from burstline_indexer.access import ClusterAccess
from burstline_indexer.load import load_files

_PROGRAM = (sys.executable, "-c", "from burstline.cli import main; main()")
_DETECT_RUNS = 5


def run(url: str | None, corpus: Path) -> dict[str, float]:
    """Load a corpus, into the embedded engine if there is no URL, and time the warm commands."""
    with _loaded(url, corpus) as where:
        # This round fills numba's cache and warms the server.
        query = _command("discover", *where)[1]["bursts"][0]["query"]
        detect_s = median(_command("detect", query, *where)[0] for _ in range(_DETECT_RUNS))
        top_20_s, _ = _command("discover", "--top", "20", *where)
        top_100_s, answer = _command("discover", "--top", "100", *where)
    return {
        "documents": answer["documents"],
        "stories": len(answer["bursts"]),
        "detect_s": detect_s,
        "discover_top_20_s": top_20_s,
        "discover_top_100_s": top_100_s,
        "ratio_top_20": top_20_s / detect_s,
        "ratio": top_100_s / detect_s,
    }


def _command(*arguments: str) -> tuple[float, Any]:
    started = time.perf_counter()
    printed = subprocess.check_output([*_PROGRAM, *arguments, "--format", "json"])
    return time.perf_counter() - started, json.loads(printed)


@contextmanager
def _loaded(url: str | None, corpus: Path) -> Iterator[list[str]]:
    index = f"benchmark-discovery-{uuid.uuid4().hex[:10]}"
    with (
        tempfile.TemporaryDirectory() as folder,
        Location(ClusterAccess(url=url), Path(folder)).open() as backend,
    ):
        try:
            load_files(backend, index, [corpus])
            # An empty --url overrides BURSTLINE_URL.
            yield ["--index", index, "--url", url or "", "--data-dir", folder]
        finally:
            if not isinstance(backend, Path):
                backend.request("DELETE", f"/{index}", params={"ignore_unavailable": "true"})


if __name__ == "__main__":
    print(json.dumps(run(sys.argv[2] if sys.argv[2:] else None, Path(sys.argv[1]))))
