"""Cycles of `watch` on a stream that grows between them, in turns with the first release.

python -m benchmarks.watch CORPUS [--url URL] [--topics 1000] [--fresh]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from statistics import mean, median
from typing import IO, Any

from benchmarks.released import released
from benchmarks.soak import scratch_name
from benchmarks.watch_stream import NOW, Article, queries, wire
from burstline.backends.location import Location
from burstline_indexer.cluster.access import ClusterAccess

_INTERVAL = timedelta(minutes=5)


@dataclass
class _Contender:
    """One release, with an index and results of its own."""

    process: "subprocess.Popen[str]"
    log: IO[str]
    loading: Sequence[str]
    environment: Mapping[str, str]
    topics: int
    costs: list[dict[str, float]] = field(default_factory=list)
    events: list[list[dict[str, Any]]] = field(default_factory=list)

    def cycle(self, arrived: Path, now: datetime) -> None:
        if arrived.stat().st_size:
            command = [*self.loading, str(arrived)]
            subprocess.run(command, env=self.environment, check=True, capture_output=True)
        assert self.process.stdin
        assert self.process.stdout
        print(now.isoformat(), file=self.process.stdin, flush=True)
        cost, log = self.process.stdout.readline(), self.log.read()
        if not cost or json.loads(cost)["code"]:
            raise RuntimeError(f"A cycle failed:\n{log[-3000:]}")
        self.costs.append(json.loads(cost))
        self.events.append([json.loads(line) for line in log.splitlines()])

    def figures(self, topics: int) -> dict[str, float]:
        """For so many topics, if it ran only a sample."""
        first, *steady = self.costs
        scale = topics / self.topics
        figures = {
            "topics_run": self.topics,
            "first_cycle_s": scale * first["seconds"],
            **{
                f"steady_{name}": scale * mean(cost[name] for cost in steady)
                for name in ("seconds", "processor_s", "requests")
            },
            "slowest_steady_s": scale * max(cost["seconds"] for cost in steady),
            "peak_mb": steady[-1]["peak_mb"],
        }
        return {name: round(value, 2) for name, value in figures.items()}

    def logged(self, event: str) -> list[list[dict[str, Any]]]:
        return [[line for line in cycle if line["event"] == event] for cycle in self.events]

    def runs(self) -> set[tuple[int, str, int, int]]:
        cycles = enumerate(self.logged("run"))
        return {
            (n, it["topic"], it["bursts"], it["ongoing"]) for n, lines in cycles for it in lines
        }

    def alerts(self) -> set[tuple[int, str, str]]:
        cycles = enumerate(self.logged("alert"))
        return {(n, it["topic"], it["alert"]["event"]) for n, lines in cycles for it in lines}


@contextmanager
def _contender(
    url: str | None, environment: Mapping[str, str], watched: Sequence[str], *flags: str
) -> Iterator[_Contender]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        backend = stack.enter_context(Location(ClusterAccess(url=url), folder).open())
        name = stack.enter_context(scratch_name(backend))
        key, place = ("url", url) if url else ("data-dir", str(folder))
        file, log = folder / "watch.toml", folder / "log"
        file.write_text(
            f'{key} = {json.dumps(place)}\nprefix = "{name}"\n[defaults]\nindex = "{name}"\n'
            + "".join(f'[topics."{query}"]\nquery = "{query}"\n' for query in watched)
        )
        # With -P, neither this folder nor the script's can hide the release that is meant.
        python, script = [sys.executable, "-P"], Path(__file__).with_name("watch_service.py")
        process = subprocess.Popen(
            [*python, str(script), str(file), *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stack.enter_context(log.open("w")),
            env=environment,
            text=True,
        )
        loading = [*python, "-m", "burstline", "index", "--index", name, f"--{key}", place]
        with process, log.open() as lines:
            yield _Contender(process, lines, loading, environment, len(watched))


def run(
    articles: list[Article], url: str | None, topics: int, cycles: int, every: int, *, fresh: bool
) -> dict[str, Any]:
    watched = queries(articles, topics)
    with ExitStack() as stack:
        today = stack.enter_context(_contender(url, os.environ, watched))
        contenders = {"today": today}
        if every:
            sample, environment = watched[every // 2 :: every], stack.enter_context(released())
            contenders["released"] = stack.enter_context(_contender(url, environment, sample))
        if fresh:
            contenders["fresh"] = stack.enter_context(_contender(url, os.environ, watched, "fresh"))
        arrived = Path(stack.enter_context(tempfile.TemporaryDirectory()), "arrived.jsonl")
        batches: list[list[Article]] = []
        for number in range(cycles + 1):
            now = NOW + number * _INTERVAL
            batches.append([it for it in articles[sum(map(len, batches)) :] if it.arrives <= now])
            arrived.write_text("".join(json.dumps(it.row) + "\n" for it in batches[-1]))
            for contender in contenders.values():
                contender.cycle(arrived, now)
            took = {name: round(it.costs[-1]["seconds"], 2) for name, it in contenders.items()}
            print(f"Cycle {number} of {cycles}: {took}", file=sys.stderr)
    figures: dict[str, Any] = {name: it.figures(topics) for name, it in contenders.items()}
    figures["stream"] = _stream_figures(today, batches, watched)
    if every:
        figures["times_as_fast"] = {
            name: round(figures["released"][name] / figures["today"][name], 1)
            for name in ("first_cycle_s", "steady_seconds")
        }
    if fresh:
        other = contenders["fresh"]
        figures["unlike_fresh"] = {
            "alerts": sorted(today.alerts() ^ other.alerts()),
            "of_alerts": len(other.alerts()),
            "runs_with_another_number_of_bursts": len(today.runs() - other.runs()),
            "of_runs": len(other.runs()),
        }
    return figures


def _stream_figures(
    today: _Contender, batches: list[list[Article]], watched: Sequence[str]
) -> dict[str, float]:
    runs = [line for cycle in today.logged("run")[1:] for line in cycle]
    new_words = [{word for it in batch for word in it.words} for batch in batches[1:]]
    is_hit = [not words.isdisjoint(query.split()) for words in new_words for query in watched]
    figures = {
        "articles_at_first": len(batches[0]),
        "new_in_a_cycle": mean(map(len, batches[1:])),
        "of_which_late": mean(sum(it.arrives > it.time for it in each) for each in batches[1:]),
        "median_hits": median(line["hits"] for line in runs),
        "most_hits": max(line["hits"] for line in runs),
        "share_with_a_new_hit": mean(is_hit),  # At least: other forms of a word are hits too.
        "share_with_a_burst": mean(line["bursts"] > 0 for line in runs),
        "share_with_one_ongoing": mean(line["ongoing"] > 0 for line in runs),
        "share_analysed": mean(line.get("analysed", True) for line in runs),
        "alerts_after_the_first_cycle": sum(map(len, today.logged("alert")[1:])),
    }
    return {name: round(value, 3) for name, value in figures.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="nyt_2017_2020.jsonl.gz, or a file like it")
    parser.add_argument("--url", help="a cluster, in place of the embedded engine")
    parser.add_argument("--topics", type=int, default=1000)
    parser.add_argument("--cycles", type=int, default=12, help="after the first, 5 minutes apart")
    parser.add_argument("--papers", type=int, default=12, help="each adds 160 articles a day")
    parser.add_argument(
        "--released-every",
        type=int,
        default=10,
        help="The first release runs one topic after another, and all of them would take it half "
        "an hour. So it runs every tenth, and its cost is multiplied. 1 runs all, and 0 none.",
    )
    parser.add_argument(
        "--fresh", action="store_true", help="also run each cycle as --once does; compare alerts"
    )
    given = parser.parse_args()
    articles = wire(given.corpus, given.papers)
    sizes = given.topics, given.cycles, given.released_every
    print(json.dumps(run(articles, given.url, *sizes, fresh=given.fresh), indent=2))


if __name__ == "__main__":
    main()
