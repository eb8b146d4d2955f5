"""Measure speed and memory against an Elasticsearch server, and print the figures as JSON.

python -m benchmarks --url http://127.0.0.1:9200 [--articles FILE --query WORDS] [PART...]
"""

import argparse
import json
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks import decoder, discovery, loading, scale, start_up
from benchmarks.corpus import ensure_corpus
from benchmarks.plain_client import ClientForServer8
from burstline.demo.news import HARBOUR_STRIKE, generate_rows
from burstline_indexer.connection import Connection

_INDEX = "burstline-benchmark"


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", help="default: all")
    parser.add_argument("--url", required=True)
    parser.add_argument("--documents", type=int, default=3_000_000)
    parser.add_argument("--articles", type=Path, help="for whole commands; default: the demo's")
    parser.add_argument("--query", default=HARBOUR_STRIKE.query, help="to run on those articles")
    parser.add_argument("--keep", action="store_true", help=f"keep {_INDEX} for the next run")
    options = parser.parse_args()
    url = options.url
    with (
        tempfile.TemporaryDirectory() as folder,
        ClientForServer8(url, request_timeout=120) as client,
    ):
        articles = options.articles or Path(folder, "articles.jsonl")
        if not options.articles:
            articles.write_text("".join(json.dumps(row) + "\n" for row in generate_rows()))

        def at_scale(part: Callable[[ClientForServer8, str], dict[str, float]]) -> dict[str, float]:
            ensure_corpus(Connection(client), _INDEX, options.documents)
            return part(client, _INDEX)

        parts: dict[str, Callable[[], dict[str, float]]] = {
            "decoder": decoder.run,
            "paging": lambda: at_scale(scale.paging),
            "buckets": lambda: at_scale(scale.buckets),
            "significance": lambda: at_scale(scale.significance),
            "start-up": lambda: start_up.run(url, articles, options.query),
            "loading": lambda: loading.run(url),
            "discovery": lambda: discovery.run(url, articles),
        }
        if unknown := set(options.parts) - set(parts):
            parser.error(f"no part {', '.join(unknown)}; choose from {', '.join(parts)}")
        try:
            for name in options.parts or parts:
                figures = {key: float(f"{value:.4g}") for key, value in parts[name]().items()}
                print(json.dumps({name: figures}), flush=True)
        finally:
            if not options.keep:
                Connection(client).request("DELETE", f"/{_INDEX}?ignore_unavailable=true")


if __name__ == "__main__":
    main()
