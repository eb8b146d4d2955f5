"""Every feature through every interface, on a corpus and on a tenth of it.

python -m benchmarks.features FILE QUERY OTHER_QUERY --label LABEL [--url URL] [--only FEATURE...]

FILE is JSON Lines with a `labels` column. A command and `watch --once` are timed as whole programs.
A Python call and a request are each the first of their kind, in a process that has answered
OTHER_QUERY. The table is Markdown, in seconds and peak MB.
"""

import argparse
import gzip
import json
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import httpx

from benchmarks.commands import command, scratch_index, served
from benchmarks.usage import Usage, run_python, usage_of

_INTERFACES = ("Command", "Python", "HTTP", "Watch")
_CALL = """
import json, sys, time, burstline
url, source, index, warm_up, name, arguments, options = json.loads(sys.argv[1])
if url:
    from benchmarks.plain_client import ClientForServer8
    source = ClientForServer8(url)
burstline.detect(source, index, warm_up)
started = time.perf_counter()
getattr(burstline, name)(source, index, *arguments, **options)
print(time.perf_counter() - started)
"""


@dataclass(frozen=True)
class Feature:
    command: str
    queries: tuple[str, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)  # The same in each interface.
    interfaces: tuple[str, ...] = _INTERFACES


def features(query: str, other: str, label: str, folder: Path) -> dict[str, Feature]:
    only_command, unwatched = _INTERFACES[:1], _INTERFACES[:3]
    return {
        "detect": Feature("detect", (query,)),
        "detect, all documents": Feature("detect"),
        "detect --direction both": Feature("detect", (query,), {"direction": "both"}),
        "detect --by": Feature("detect", (query,), {"by": "labels"}),
        "detect --html": Feature("detect", (query,), {"html": folder / "a.html"}, only_command),
        "detect --plot": Feature("detect", (query,), {"plot": folder / "a.png"}, only_command),
        "compare": Feature("compare", (query, f"{query} {other}"), {}, unwatched),
        "sweep": Feature("sweep", (query,), {}, ("Command", "HTTP")),
        "discover": Feature("discover"),
        "terms": Feature("terms", (), {}, unwatched),
        "terms --phrases": Feature("terms", (), {"phrases": True}, unwatched),
        "terms --field": Feature("terms", (), {"field": "labels"}, unwatched),
        "keywords --label": Feature("keywords", (), {"label": label}, only_command),
    }


@dataclass(frozen=True)
class Interfaces:
    index: str
    url: str
    data_dir: str
    warm_up: str

    @property
    def place(self) -> list[str]:
        return ["--url", self.url, "--data-dir", self.data_dir]

    def command(self, feature: Feature) -> Usage:
        options = feature.options.items()
        flags = [f"--{name}" + ("" if value is True else f"={value}") for name, value in options]
        asked = feature.command, *feature.queries, "--index", self.index, *flags
        return run_python("-m", "burstline", *asked, *self.place)[0]

    def python(self, feature: Feature) -> Usage:
        arguments = [feature.queries] if feature.command == "compare" else feature.queries
        call = feature.command, arguments, feature.options
        given = json.dumps([self.url, self.data_dir, self.index, self.warm_up, *call])
        usage, output = run_python("-c", _CALL, given)
        return usage._replace(seconds=float(output))

    def http(self, feature: Feature) -> Usage:
        with served(self.place) as (url, process), httpx.Client(timeout=600) as client:

            def ask(operation: str, **asked: Any) -> None:
                asked["index"] = self.index
                client.get(f"{url}/api/{operation}", params=asked).raise_for_status()

            ask("detect", query=self.warm_up)
            while process.cpu_percent(interval=0.2) > 10:  # It rehearses in the background.
                time.sleep(0.1)
            asked = {"query": list(feature.queries), **feature.options}
            return usage_of(process, lambda: ask(feature.command, **asked))

    def watch(self, feature: Feature) -> Usage:
        whole = command("detect", self.warm_up, "--index", self.index, *self.place)
        keys = {"index": self.index, "from": whole["from"], **feature.options}
        keys |= {"query": feature.queries[0]} if feature.queries else {}
        keys |= {"discover": True} if feature.command == "discover" else {}
        file = Path(self.data_dir, "watch.toml")
        lines = [f"{key} = {json.dumps(value)}" for key, value in keys.items()]
        file.write_text("\n".join([f'prefix = "{self.index}"', "[topics.timed]", *lines]))
        once = "watch", str(file), "--once", "--now", whole["to"]
        usage = run_python("-m", "burstline", *once, *self.place)[0]
        forget = "delete", "--topic", "timed", "--prefix", self.index
        run_python("-m", "burstline", *forget, *self.place)
        return usage


def measured(file: Path, given: argparse.Namespace) -> Iterator[tuple[tuple[str, str], Usage]]:
    with scratch_index(given.url) as (index, folder):
        interfaces = Interfaces(index, given.url, str(folder), given.other)
        yield ("index", "Command"), interfaces.command(Feature("index", (str(file),)))
        for name, feature in features(given.query, given.other, given.label, folder).items():
            for interface in feature.interfaces if name in (given.only or [name]) else ():
                run: Callable[[Feature], Usage] = getattr(interfaces, interface.lower())
                yield (name, interface), run(feature)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.features", description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("query")
    parser.add_argument("other")
    parser.add_argument("--label", required=True)
    parser.add_argument("--url", default="", help="Default: the embedded engine.")
    parser.add_argument("--only", nargs="+", metavar="FEATURE")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        opener = gzip.open if given.file.suffix == ".gz" else open
        tenth = Path(folder, "tenth.jsonl")
        with opener(given.file, "rb") as lines:
            tenth.write_bytes(b"".join(list(lines)[::10]))
        small, large = dict(measured(tenth, given)), dict(measured(given.file, given))
    print(f"| Feature | {' | '.join(_INTERFACES)} | Growth in time | In memory |")
    print("| --- |" + " ---: |" * (len(_INTERFACES) + 2))
    for name in dict.fromkeys(name for name, _ in large):
        usages = [large.get((name, interface)) for interface in _INTERFACES]
        cells = [f"{it.seconds:.2f} s, {it.peak_mb:.0f} MB" if it else "" for it in usages]
        pairs = [(large[key], small[key]) for key in large if key[0] == name]
        growth = [f"{max(big[n] / little[n] for big, little in pairs):.1f}" for n in range(2)]
        print(f"| `{name}` | {' | '.join(cells + growth)} |")


if __name__ == "__main__":
    main()
