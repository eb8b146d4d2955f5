"""A warm query on the page and through the API, beside the `detect` command.

python -m benchmarks.serve --index nyt_2017_2020 --events FILE [--data-dir DIR | --url URL]

The three take turns on each of the file's queries. The page and the API each have a server of their
own, which is asked no query twice. The page is timed in Chromium, from the Enter key to the frame
after its chart is drawn.
"""

import argparse
import json
import shutil
from pathlib import Path
from statistics import median, quantiles

import httpx
from playwright.sync_api import Page, sync_playwright

from benchmarks.commands import command, served
from benchmarks.timing import seconds

_WARM_UPS = ("weather", "music festival", "school budget", '"last year" -sports', "river")
_NEXT_VIEW = """() => {
  window.drawn = new Promise((done) => {
    const observer = new PerformanceObserver((list) => done(list.getEntries()[0].duration));
    observer.observe({ type: "measure" });
  });
}"""


def run(where: list[str], index: str, queries: list[str]) -> dict[str, float]:
    with (
        served(where) as (api, _),
        served(where) as (site, _),
        httpx.Client(base_url=api, timeout=120) as client,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.goto(f"{site}/?index={index}&query=first")
        page.wait_for_selector("#view[aria-busy=false]")

        def turn(query: str) -> tuple[float, float, float]:
            asked = {"index": index, "query": query}
            return (
                seconds(lambda: command("detect", query, "--index", index, *where)),
                seconds(lambda: client.get("/api/detect", params=asked).raise_for_status()),
                _drawn_s(page, query),
            )

        turns = list(map(turn, dict.fromkeys([*_WARM_UPS, *queries])))[len(_WARM_UPS) :]
    command_s, api_s, page_s = map(median, zip(*turns, strict=True))
    shares = [drawn / commanded for commanded, _, drawn in turns]
    return {
        "queries": len(turns),
        "command_s": command_s,
        "api_s": api_s,
        "page_s": page_s,
        "api_ratio": api_s / command_s,
        "page_ratio": page_s / command_s,
        "page_ratio_ninth_decile": quantiles(shares, n=10)[-1],
        "pages_within_a_third": sum(share <= 1 / 3 for share in shares),
    }


def _drawn_s(page: Page, query: str) -> float:
    page.get_by_role("searchbox").fill(query)
    page.evaluate(_NEXT_VIEW)
    page.keyboard.press("Enter")
    return page.evaluate("window.drawn") / 1000


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--index", required=True)
    parser.add_argument("--events", type=Path, required=True, help="As `evaluate` takes them.")
    parser.add_argument("--data-dir")
    parser.add_argument("--url")
    parser.add_argument("--most", type=int, help="Of the queries. Default: all.")
    given = parser.parse_args()
    place = ["--data-dir", given.data_dir] if given.data_dir else ["--url", given.url or ""]
    events = json.loads(given.events.read_bytes())["events"][: given.most]
    for name, value in run(place, given.index, [it["query"] for it in events]).items():
        print(f"{name}: {value:.3g}")
