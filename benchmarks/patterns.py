"""python -m benchmarks.patterns real --data-dir DIR | demo | ops_logs [--seeds 10]

How well the templates fit real logs, and what `discover` lists in generated ones.
"""

import argparse
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path

from benchmarks.incidents.scenarios import MINUTE, scenario
from benchmarks.scoreboard.corpora import ROOT, Corpora
from burstline.backends.embedded import EmbeddedBackend
from burstline.demo.logs import Incident
from burstline.detection.opening import open_stream
from burstline.discovery.pipeline import discover_stories
from burstline.discovery.records import Story
from burstline.domain.commands import DiscoverOptions
from burstline.domain.options import NO_CAUSES, Scope
from burstline.domain.results import Status
from burstline.domain.spans import Span
from burstline.patterns.catalogue import Catalogue
from burstline.patterns.census import Census
from burstline.patterns.joining import Words
from burstline.query.parse import EVERYTHING
from burstline_indexer.load import load_rows

_REAL = ("hdfs_logs", "bgl_logs", "ait_russellmitchell", "ait_santos")
# Words of the lines that each sudden incident adds, in either generator.
_TELLING = {
    "full disk": ("No space left",),
    "deadlock": ("Deadlock",),
    "outage": ("PANIC", "is corrupt"),
    "usual errors": ("Request <*> failed", "reset by", "timed out", "Bad answer", "crashed"),
}
_MOST_MINUTES = 30


def real(corpora: Corpora) -> None:
    """The census beside a reading of every line, and the templates beside the labels."""
    engine = EmbeddedBackend(corpora.data_dir)
    for index in _REAL:
        corpora.ensure(index)
        records = list(corpora.records(index))
        with open_stream(engine, Scope(index=index)) as stream:
            census = Census(stream.snapshot, EVERYTHING, stream.span)
            whole = Catalogue(stream.snapshot.layout)
        keys = list(map(whole.key_of, whole.learn(it["body"] for it in records)))
        counts = Counter(keys)
        exact = sum(counts[key] == it.lines for key, it in census.tallies.items())
        read = sum(len(it.times_ms) for it in census.tallies.values())
        print(
            f"{index}: {len(keys):,} lines, {len(counts)} templates; {read:,} lines read, ", end=""
        )
        print(f"{exact} of {len(census.tallies)} counts exact")
        if index != "hdfs_logs":  # Its labels are those of a block, not of a line.
            names = [str(it["labels"] if index == "bgl_logs" else it["body"]) for it in records]
            _print_purity(keys, names)
        top = _stories(engine, Scope(index=index))
        print(f"  the top 20 stories have {len({it.query for it in top})} patterns")


def _print_purity(keys: Sequence[Words], names: Sequence[str]) -> None:
    by_key: defaultdict[Words, Counter[str]] = defaultdict(Counter)
    for key, name in zip(keys, names, strict=True):
        by_key[key][name] += 1
    strays = sum(it.total() - max(it.values()) for it in by_key.values())
    mixed = sum(len(it) > 1 for it in by_key.values())
    print(f"  {len(set(names))} labels; {mixed} templates mix them, with {strays} stray lines")


def generated(generator: str, seed: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        engine, logs = EmbeddedBackend(Path(folder)), scenario(generator, seed, clean=False)
        load_rows(Path(folder), "logs", logs.rows)
        load_rows(Path(folder), "clean", scenario(generator, seed, clean=True).rows)
        stories = _stories(engine, Scope(index="logs"))
        listed = [it for it in _TELLING if _of(logs.incidents[it], stories)]
        minutes = {it: _minutes_until_found(engine, logs.incidents[it]) for it in _TELLING}
        clean = _stories(engine, Scope(index="clean"))
    print(f"seed {seed}: {len(listed)} of 4 listed, {len(clean)} on clean logs, minutes {minutes}")


def _stories(engine: EmbeddedBackend, scope: Scope, now: datetime | None = None) -> Sequence[Story]:
    after = now and now - timedelta(hours=1)
    return discover_stories(
        engine, scope, DiscoverOptions(), explain=NO_CAUSES, now=now, ending_after=after
    )[0].bursts


def _of(incident: Incident, stories: Sequence[Story]) -> list[Story]:
    span, telling = Span.between(incident.start - MINUTE, incident.end), _TELLING[incident.name]
    in_time = (it for it in stories if it.span.overlaps(span))
    return [it for it in in_time if any(words in it.patterns[0].template for words in telling)]


def _minutes_until_found(engine: EmbeddedBackend, incident: Incident) -> int | None:
    """As an ongoing story, in a window of 30 days that ends at each minute in turn."""
    scope = Scope(index="logs", start="now-30d", end="now")
    for minutes in range(_MOST_MINUTES + 1):
        stories = _of(incident, _stories(engine, scope, incident.start + minutes * MINUTE))
        if any(story.status is Status.ONGOING for story in stories):
            return minutes
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", choices=("real", "demo", "ops_logs"))
    parser.add_argument("--data-dir", type=Path, help="where the real logs are indexed, once")
    parser.add_argument("--seeds", type=int, default=10)
    given = parser.parse_args()
    if given.logs != "real":
        for seed in range(1, given.seeds + 1):
            generated(given.logs, seed)
    elif given.data_dir:
        real(Corpora(ROOT.parent / "shared", given.data_dir))
    else:
        parser.error("the real logs need --data-dir")


if __name__ == "__main__":
    main()
