"""`burstline discover` beside one `burstline detect` of its best story, both as whole commands."""

from functools import partial
from pathlib import Path

from benchmarks.commands import command, loaded
from benchmarks.timing import medians


def run(url: str, corpus: Path) -> dict[str, float]:
    figures = {}
    for engine, address in (("elasticsearch", url), ("embedded", None)):
        with loaded(address, corpus) as where:
            query = command("discover", *where)["bursts"][0]["query"]
            detect_s, top_20_s, top_100_s = medians(
                partial(command, "detect", query, *where),
                partial(command, "discover", *where),
                partial(command, "discover", "--top", "100", *where),
                rounds=3,
            )
        figures[f"{engine}_detect_s"] = detect_s
        figures[f"{engine}_top_20_ratio"] = top_20_s / detect_s
        figures[f"{engine}_top_100_ratio"] = top_100_s / detect_s
    return figures
