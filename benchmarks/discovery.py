"""`discover`, `terms` and `keywords` against one `detect`, as whole commands that take turns.

python -m benchmarks.discovery FILE [--url URL] [--query WORDS] [--label LABEL] [--only PART...]

Each figure is a median time over that of `detect`. The parts `terms_field` and `keywords` need a
`labels` column.
"""

import argparse
import json
from collections.abc import Collection
from contextlib import closing
from functools import partial
from pathlib import Path

from benchmarks.commands import command, loaded
from benchmarks.timing import medians
from burstline_indexer.cluster.access import ClusterAccess, build_client
from burstline_indexer.connection import Connection

_PARTS = {
    "discover": ["discover"],
    "discover_top_100": ["discover", "--top", "100"],
    "terms": ["terms"],
    "terms_field": ["terms", "--field", "labels"],
    "terms_phrases": ["terms", "--phrases"],
    "keywords": ["keywords"],
}


def run(url: str, corpus: Path) -> dict[str, float]:
    return {
        f"{engine}_{name}": figure
        for engine, address in (("elasticsearch", url), ("embedded", None))
        for name, figure in measured(address, corpus).items()
    }


def measured(
    url: str | None,
    corpus: Path,
    query: str | None = None,
    label: str | None = None,
    parts: Collection[str] = tuple(_PARTS),
) -> dict[str, float]:
    with loaded(url, corpus) as where:
        if url:  # Its cache would answer each round after the first, and hide the counting.
            with closing(Connection(build_client(ClusterAccess(url=url)))) as connection:
                settings = {"index.requests.cache.enable": False}
                connection.request("PUT", f"/{where[1]}/_settings", settings)
        query = query or command("discover", *where)["bursts"][0]["query"]
        timed = {name: _PARTS[name] for name in parts}
        if "keywords" in timed:  # The largest label has the most to read.
            label = label or command("keywords", *where)["topics"][0]["label"]
            timed["keywords"] = ["keywords", f"--label={label}"]
        tasks = (partial(command, *it, *where) for it in (["detect", query], *timed.values()))
        detect_s, *others_s = medians(*tasks, rounds=3)
    ratios = {f"{name}_ratio": it / detect_s for name, it in zip(timed, others_s, strict=True)}
    return {"detect_s": detect_s, **ratios}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.discovery", description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--url", help="Default: the embedded engine.")
    parser.add_argument("--query", help="For `detect`. Default: that of the best story.")
    parser.add_argument("--label", help="For `keywords`. Default: the largest.")
    parser.add_argument("--only", nargs="+", choices=_PARTS, default=_PARTS, metavar="PART")
    given = parser.parse_args()
    figures = measured(given.url, given.file, given.query, given.label, given.only)
    print(json.dumps({name: round(figure, 2) for name, figure in figures.items()}))


if __name__ == "__main__":
    main()
