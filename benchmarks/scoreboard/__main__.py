"""Measure the detector on the shared corpora, and print each figure beside its target."""

import argparse
import json
import time
from collections.abc import Callable, Iterable
from dataclasses import asdict
from pathlib import Path

from platformdirs import user_cache_path

from benchmarks.scoreboard import ait, cases, discover, nab, null, nyt, reuters
from benchmarks.scoreboard.board import Board
from benchmarks.scoreboard.corpora import ROOT, Corpora
from benchmarks.scoreboard.options import parsed
from benchmarks.scoreboard.rows import Row, table
from burstline_indexer.core.errors import UsageError

PARTS: dict[str, Callable[[Board], Iterable[Row]]] = {
    "nyt": nyt.rows,
    "reuters": reuters.rows,
    "nab": nab.rows,
    "ait": ait.rows,
    "null": null.rows,
    "cases": cases.rows,
    "discover": discover.rows,
}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m benchmarks.scoreboard", description=__doc__)
    add = parser.add_argument
    add("--shared", type=Path, default=ROOT.parent / "shared", help="holds data/ and cases/")
    add(
        "--data-dir",
        type=Path,
        default=user_cache_path("burstline") / "scoreboard",
        help="where the corpora are indexed, once; default: %(default)s",
    )
    add("--only", nargs="+", choices=PARTS, metavar="PART", help=f"of {', '.join(PARTS)}")
    add("--no-rivals", action="store_true", help="measure burstline alone")
    add("--details", action="store_true", help="single outcomes, never those that are held out")
    add("--json", type=Path, metavar="FILE", help="also write the rows here")
    add(
        "--set",
        nargs="+",
        action="extend",
        default=[],
        metavar="NAME=VALUE",
        help="an option or setting",
    )
    return parser


def main() -> None:
    parser = _parser()
    given = parser.parse_args()
    if not (given.shared / "data").is_dir():
        parser.error(f"{given.shared} has no folder 'data'; name the corpora's with --shared")
    try:
        parsed(given.set)
    except UsageError as error:
        parser.error(f"{error} {error.hint}")
    board = Board(Corpora(given.shared, given.data_dir), given.set, not given.no_rivals)
    parts, verdicts = {}, []
    for name in given.only or PARTS:
        started = time.monotonic()
        rows = list(PARTS[name](board))
        seconds = round(time.monotonic() - started, 1)
        print(table(f"{name} ({seconds:.0f} s)", rows, given.details), end="\n\n", flush=True)
        parts[name] = {"seconds": seconds, "rows": [asdict(row) for row in rows]}
        verdicts += [row.met for row in rows if row.met is not None]
    print(f"{sum(verdicts)} of {len(verdicts)} targets met.", *given.set)
    if given.json:
        given.json.write_text(json.dumps({"set": given.set, "parts": parts}, indent=1) + "\n")


if __name__ == "__main__":
    main()
