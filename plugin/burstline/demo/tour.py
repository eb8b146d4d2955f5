"""What the demo says around its reports."""

import os
import shlex
import shutil
import sys
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from urllib.parse import unquote, urlsplit

from burstline.backends.location import Location
from burstline.demo.news import CUP_FINAL, HARBOUR_STRIKE, PLANTED
from burstline.domain.results import Result
from burstline.report.views.summary import time_format

DISCOVERY = "And if you do not know what to ask? This is what burst here, with no query:"


def introduction(articles: int, index: str) -> str:
    return (
        f"The index {index} holds {articles:,} generated news articles, with {len(PLANTED)} "
        f"stories planted among them. When was the {HARBOUR_STRIKE.query}?"
    )


def comparison(result: Result) -> str:
    """The truth, and what counting the hits would have answered."""
    by_day: Counter[str] = Counter()
    for point in result.activation:
        by_day[f"{point.time.day} {point.time:%b}"] += point.hits
    day, hits = by_day.most_common(1)[0]
    planted = time_format(result).during(HARBOUR_STRIKE.start, HARBOUR_STRIKE.end)
    return (
        f"The strike was planted {planted}. A plain count of hits peaks on {day} instead, with "
        f"{hits}: reports of a {CUP_FINAL.query} that say “strike” in passing."
    )


def next_steps(index: str, location: Location, page: Path) -> list[str]:
    """Lines that a shell can run as they are."""
    program = program_name()
    here = shlex.join(["--index", index, *location_flags(location)])
    return [
        f"# Next, open {page} in a browser.",
        "# Ask about another story, then about a word that never bursts:",
        f'{program} detect "{PLANTED[0].query}" {here}',
        f"{program} detect residents {here}",
        "# Draw a timeline of all stories:",
        f"{program} discover {here} --html burstline-stories.html",
        "# See how to load your own CSV, JSON or Excel file:",
        f"{program} index --help",
    ]


def program_name() -> str:
    """A wrapper that puts burstline on the PATH for one command says how it was called."""
    direct = "burstline" if shutil.which("burstline") else shlex.quote(sys.argv[0])
    return os.environ.get("BURSTLINE_COMMAND", direct)


def location_flags(location: Location) -> list[str]:
    """What the environment does not already say. A password in the URL is not repeated."""
    given = {**asdict(location.access), "data_dir": location.data_dir}
    given = {
        name: str(value)
        for name, value in given.items()
        if value and str(value) != os.environ.get(f"BURSTLINE_{name.upper()}")
    }
    if user := (address := urlsplit(given.get("url", ""))).username:
        given["url"] = address._replace(netloc=address.netloc.rpartition("@")[2]).geturl()
        given.setdefault("user", unquote(user))
    return [
        part for name, value in given.items() for part in (f"--{name.replace('_', '-')}", value)
    ]
