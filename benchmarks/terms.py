"""How many labelled events `burstline terms` lists, and what it lists when times are shuffled.

python -m benchmarks.terms --data-dir DIR [--set NAME=VALUE ...] [--shuffles N]

DIR is an embedded data folder. A corpus that it lacks is loaded into it.
"""

import argparse
import random
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from benchmarks.scoreboard.corpora import ROOT, Corpora
from burstline.backends.embedded import EmbeddedBackend
from burstline.domain.commands import TermOptions
from burstline.domain.options import Scope
from burstline.evaluation.events import Event, read_events
from burstline.term_bursts.pipeline import find_terms
from burstline.term_bursts.records import TermBurst
from burstline.term_bursts.settings import DEFAULTS, TermSettings
from burstline_indexer.core.json import Json
from burstline_indexer.load import LoadOptions, load_rows
from burstline_indexer.text.analyzer import shared_analyzer

TOP = 50
# Model-labelled from the history of the United States.
SOTU_EVENTS = [
    Event(query, date(first, 1, 1), date(last, 12, 31))
    for query, first, last in (
        ("rebellion insurgents emancipation rebels", 1861, 1865),
        ("german germany war armistice", 1917, 1918),
        ("depression recovery unemployment", 1930, 1935),
        ("war japanese nazis hitler axis", 1942, 1945),
        ("vietnam", 1966, 1973),
    )
]
SHUFFLED = {
    "sotu": (TermOptions(), TermOptions(phrases=True)),
    "reuters21578": (TermOptions(), TermOptions(phrases=True), TermOptions(field="labels")),
    "crisislex_t26": (TermOptions(), TermOptions(phrases=True), TermOptions(field="labels")),
    "nyt_headlines": (TermOptions(), TermOptions(phrases=True), TermOptions(field="labels")),
    "bgl_logs": (TermOptions(),),
    "livedoor_ja": (TermOptions(),),
}


def found_events(bursts: Sequence[TermBurst], events: Sequence[Event]) -> list[Event]:
    """Those with a row of their time, and at most five times their length or a month, whose term
    or related terms hold a word of their query."""
    stems = shared_analyzer().stems

    def shows(burst: TermBurst, event: Event) -> bool:
        start, end = burst.start.date(), burst.end.date()
        is_brief = end - start <= max(5 * (event.end - event.start), timedelta(days=31))
        words = set(stems(" ".join((burst.term, *burst.related))))
        in_time = start <= event.end and event.start <= end
        return is_brief and in_time and not words.isdisjoint(stems(event.query))

    return [event for event in events if any(shows(burst, event) for burst in bursts)]


def with_shuffled_times(rows: Sequence[Json], seed: int) -> list[Json]:
    times = random.Random(seed).sample([row["time"] for row in rows], len(rows))
    return [row | {"time": time} for row, time in zip(rows, times, strict=True)]


def _events(corpora: Corpora) -> dict[str, Sequence[Event]]:
    crises = [
        Event(
            " ".join((event["title"], *event["keywords"])),
            *(date.fromisoformat(event[end][:10]) for end in ("first_related", "last_related")),
        )
        for event in corpora.read_json("crisislex_t26_events.json")
    ]
    reuters = [read_events(file).events for file in sorted(ROOT.glob("evaluation/reuters-*.json"))]
    return {
        "sotu": SOTU_EVENTS,
        "reuters21578": [event for events in reuters for event in events],
        "crisislex_t26": crises,
        "nyt_2017_2020": read_events(corpora.shared / "data/nyt_2017_2020_events.json").events,
    }


def _event_lines(corpora: Corpora, settings: TermSettings) -> Iterator[str]:
    for index, events in _events(corpora).items():
        corpora.ensure(index)
        engine, options = EmbeddedBackend(corpora.data_dir), TermOptions(top=TOP)
        bursts = find_terms(engine, Scope(index=index), options, settings=settings).bursts
        yield f"{index:15} {len(found_events(bursts, events))} of {len(events)} events"


def _shuffle_lines(corpora: Corpora, settings: TermSettings, shuffles: int) -> Iterator[str]:
    for index, runs in SHUFFLED.items():
        rows, listed = list(corpora.records(index)), dict.fromkeys(runs, 0)
        language = "japanese" if index.endswith("_ja") else "english"
        for seed in range(shuffles):
            with TemporaryDirectory() as folder:
                shuffled = with_shuffled_times(rows, seed)
                load_rows(Path(folder), index, shuffled, LoadOptions(language=language))
                for options in runs:
                    engine, scope = EmbeddedBackend(Path(folder)), Scope(index=index)
                    listed[options] += len(find_terms(engine, scope, options, (), settings).bursts)
        for options, count in listed.items():
            kind = options.field or ("phrases" if options.phrases else "words")
            yield f"{index:15} {kind:8} {count} rows in {shuffles} shuffles"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir", type=Path, required=True)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--shuffles", type=int, help="Count false rows, and not events.")
    options = parser.parse_args()
    corpora = Corpora(options.shared, options.data_dir)
    changes = dict(change.partition("=")[::2] for change in options.set)
    try:
        settings = replace(DEFAULTS, **{name: float(value) for name, value in changes.items()})
        settings = msgspec.convert(asdict(settings), TermSettings, strict=False)
    except (TypeError, ValueError) as error:
        parser.error(f"--set: {error}")
    if options.shuffles:
        lines = _shuffle_lines(corpora, settings, options.shuffles)
    else:
        lines = _event_lines(corpora, settings)
    for line in lines:
        print(line, flush=True)


if __name__ == "__main__":
    main()
