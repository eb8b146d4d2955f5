"""Each job of the server's page, in Chromium."""

import shlex
import threading
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from burstline.backends.embedded import EmbeddedBackend
from burstline.demo.news import generate_rows
from burstline_indexer.core.cancellation import Cancelled, check_cancelled
from burstline_indexer.core.progress import progress
from tests.support.indices import foreign, index_rows
from tests.support.serving import serving
from tests.support.streams import DAY, HOUR, at, logged, prose

MARKUP = "<img src=x onerror=alert(1)> </script> <b>bold</b>"


def log_lines():
    """Errors on three hosts. One host's disk fills up, and later another loses its route."""
    random = np.random.default_rng(2)

    def lines(start, end, count, hosts, level, message):
        return [
            {
                "time": at(moment).isoformat(),
                "message": message.format(random.integers(1000, 9999)),
                "host": f"web-{random.choice(hosts)}",
                "level": level,
            }
            for moment in random.integers(start, end, count)
        ]

    return [
        *lines(0, 14 * DAY, 2000, [1, 2, 3], "info", "Request {} served from the cache"),
        *lines(0, 14 * DAY, 700, [1, 2, 3], "error", "Upstream timed out after {} ms"),
        *lines(9 * DAY, 9 * DAY + HOUR, 90, [2], "error", "No space left for block {} on disk"),
        *lines(4 * DAY, 4 * DAY + HOUR, 40, [3], "error", "Lost the route to peer {} again"),
    ]


@pytest.fixture(scope="module")
def news(embedded, loaded_once):
    return loaded_once(embedded, generate_rows)


@pytest.fixture(scope="module")
def logs(embedded, loaded_once):
    return loaded_once(embedded, log_lines)


@pytest.fixture(scope="module")
def url(embedded, news, logs):
    with serving(embedded.backend, indices=(news, logs), prefix=embedded.new_name()) as address:
        yield address


@pytest.fixture
def strike(visit, url, news):
    return visit(f"{url}/?index={news}&query=harbour+strike")


@pytest.fixture
def errors(visit, url, logs):
    return visit(f"{url}/?index={logs}&query=*&filter=level%3Derror")


def test_with_no_data_it_offers_the_demo_and_then_shows_its_stories(visit, tmp_path):
    with serving(EmbeddedBackend(tmp_path / "new")) as url:
        shown = visit(url)
        assert not shown.page.get_by_role("searchbox").is_visible()

        shown.page.get_by_role("button", name="Load the news demo").click()
        shown.page.wait_for_selector(".chart[data-drawn]")

        assert shown.address == {"index": ["burstline-demo"]}
        assert shown.answer.startswith("5 stories in burstline-demo.")
        assert shown.page.get_by_label("Index").inner_text() == "burstline-demo (3,856)"


def test_it_opens_on_the_stories_of_the_largest_index_and_follows_one(visit, url, news):
    shown = visit(url)
    assert shown.address == {"index": [news]}
    assert "harbour" in shown.chart_text

    shown.page.mouse.click(*shown.bands()[-1][:2])
    story = shown.settle().card.locator(".subject").inner_text()
    period = shown.card.locator(".when").inner_text()
    shown.click("link", "Follow it as a topic", shown.card)

    assert shown.address == {"index": [news], "query": [story]}
    assert shown.card.locator(".when").inner_text() == period


def test_it_does_not_open_on_an_index_that_has_no_times(visit, elasticsearch):
    products = foreign(elasticsearch, [{"name": "lamp"}] * 9, {"name": {"type": "text"}})
    dated = foreign(elasticsearch, logged([0, 60, 120]))
    with serving(elasticsearch.backend, indices=(products, dated)) as url:
        assert visit(url).address == {"index": [dated]}


def test_an_index_with_no_story_shows_its_documents_over_time(visit, url, logs):
    shown = visit(f"{url}/?index={logs}&filter=level%3Dinfo")

    assert shown.answer.startswith("No story in")
    assert "Hits per hour" in shown.chart_text


def test_a_query_gives_the_commands_answer_on_each_engine(visit, site, loaded_once, burstline_cli):
    index = loaded_once(site, generate_rows)
    printed = burstline_cli("detect", "river flood", "--index", index, *site.args).out
    with serving(site.backend, indices=(index,)) as url:
        shown = visit(f"{url}/?index={index}&query=comet").enter("Query", "river flood")

        assert shown.address == {"index": [index], "query": ["river flood"]}
        assert shown.answer.startswith("One burst of “river flood”")
        assert shown.answer in " ".join(printed.split())
        assert shown.page.locator("[name=query]:focus").count() == 1
        shown.click("button", "List all its documents")
        assert shown.card.locator(".documents li").count() == 10


def test_filters_and_a_time_range_narrow_what_is_searched(errors):
    def scope():
        return errors.page.locator(".outcome .scope").inner_text()

    assert scope().startswith("830 hits")
    errors.enter("Add a filter", "host=web-2")
    assert errors.address["filter"] == ["level=error", "host=web-2"]
    assert errors.answer.startswith("One burst")

    errors.click("button", "Remove host=web-2")
    errors.page.get_by_label("Time range").select_option("custom")
    errors.page.get_by_label("From", exact=True).fill("2024-01-08")
    errors.enter("To", "2024-01-12")
    assert "(level=error), from 8 Jan to 12 Jan 2024" in scope()

    errors.page.get_by_label("Time range").select_option("now-7d")
    assert (errors.settle().address["from"], "to" in errors.address) == (["now-7d"], False)
    assert scope().startswith("0 hits")


def test_topics_are_added_to_one_chart_and_taken_off(strike):
    strike.click("button", "+ Compare").enter("Query", "comet")

    assert strike.address["query"] == ["harbour strike", "comet"]
    assert strike.answer.startswith("2 of 2 topics have a burst")
    assert strike.page.locator(".chart").count() == 1
    strike.page.mouse.click(*strike.bands()[-1][:2])
    assert strike.settle().card.locator(".subject").inner_text() == "comet"
    term = strike.card.locator(".terms a").first.inner_text()
    strike.click("link", term, strike.card.locator(".terms"))
    assert strike.address["query"] == ["harbour strike", f"comet AND {term}"]

    strike.click("button", "Remove this topic")
    assert strike.address["query"] == [f"comet AND {term}"]


def test_a_drag_fetches_finer_buckets_and_leaves_the_bursts(strike):
    answer, (x, y, width) = strike.answer, strike.bands()[0]
    assert "Hits per 6 hours" in strike.chart_text

    strike.drag(x - width, x + width, y)

    assert "Hits per hour" in strike.chart_text
    assert strike.answer == answer
    assert strike.bands()[0][2] > 5 * width
    zoomed = strike.address
    assert "zoom" not in strike.press("Escape").address
    assert "Hits per 6 hours" in strike.chart_text
    assert strike.back().address == zoomed
    assert "Hits per hour" in strike.chart_text

    strike.click("link", "Analyse only this period")
    assert "..".join(strike.address["from"] + strike.address["to"]) == zoomed["zoom"][0]


def test_a_drag_over_stories_finds_those_of_that_period(visit, url, news):
    shown = visit(f"{url}/?index={news}")
    x, y, width = shown.bands()[0]

    shown.drag(x - 1.5 * width, x + 1.5 * width, y)

    assert {"from", "to"} < shown.address.keys()
    assert "flood" in shown.chart_text
    assert "comet" not in shown.chart_text


def test_a_click_on_a_burst_opens_its_evidence_and_a_cause_narrows(errors):
    assert "No space left" in errors.card.inner_text()

    errors.page.mouse.click(*min(errors.bands())[:2])

    assert "Lost the route to peer <*> again" in errors.settle().card.inner_text()
    errors.click("link", "host=web-3", errors.card)
    assert errors.address["filter"] == ["level=error", "host=web-3"]
    assert errors.page.locator(".card").count() == 1


@pytest.mark.parametrize("link", ["No space left for block <*> on disk", "More like"])
def test_a_pattern_or_a_line_narrows_to_its_kind(errors, link):
    errors.click("link", link, errors.card)

    assert errors.address["query"] == ['"No space left for block" AND "on disk"']
    assert errors.page.locator(".outcome .scope").inner_text().startswith("90 hits")


def test_a_term_a_cause_and_an_article_each_narrow_the_query(strike):
    def hits():
        return int(strike.page.locator(".outcome .scope").inner_text().split()[0].replace(",", ""))

    everything, term = hits(), strike.card.locator(".terms a").first.inner_text()
    links = {
        term: f"(harbour strike) AND {term}",
        "labels=harbour-strike": "(harbour strike) AND labels:harbour-strike",
        "More like": "(harbour strike) AND (",
    }
    for name, query in links.items():
        strike.click("link", name, strike.card.locator(".terms" if name == term else ".evidence"))
        assert strike.page.get_by_role("searchbox").input_value().startswith(query)
        assert 0 < hits() < everything
        assert strike.back().address["query"] == ["harbour strike"]


def test_a_bursts_documents_come_in_pages_and_a_link_holds_the_view(visit, errors):
    def lines(shown):
        return shown.card.locator(".documents li").all_inner_texts()

    errors.page.locator(".card > summary").last.click()
    errors.settle().click("link", "Zoom to it", errors.card)
    first = lines(errors.click("button", "List all its documents", errors.card))
    second = lines(errors.click("button", "Next", errors.card))

    assert len({*first, *second}) == 20
    assert errors.card.locator(".pager span").inner_text().startswith("11–20 of 4")
    linked = visit(errors.page.url)
    assert (lines(linked), linked.chart_text) == (second, errors.chart_text)
    assert linked.page.get_by_role("button", name="Remove level=error").is_visible()
    assert lines(errors.back()) == first


def test_the_models_parameters_change_the_curve_beside_kleinbergs(strike):
    def curves():
        return strike.page.locator(".role-area path").evaluate_all(
            "(all) => all.map((it) => it.getAttribute('d')).join()"
        )

    strike.page.get_by_label("Try the model").check()
    assert "Kleinberg's model" in strike.settle().chart_text
    assert "By Kleinberg's model:" in strike.page.locator("figcaption").inner_text()
    seen = [curves()]
    for name, value in {"Delta": "inf", "Gamma": "0.5"}.items():
        strike.enter(name, value)
        seen.append(curves())
    strike.page.get_by_label("Beta in steps").focus()
    strike.press("End")
    seen.append(curves())

    assert len(set(seen)) == 4
    assert "beta 5, gamma 0.5, delta infinite" in strike.page.locator(".method").text_content()
    strike.page.get_by_label("Try the model").uncheck()
    assert strike.settle().address.keys() == {"index", "query"}


def test_a_topic_is_saved_listed_with_its_state_and_deleted(visit, embedded, news):
    random, now = np.random.default_rng(1), datetime.now(UTC)
    ages = [*random.uniform(0, 20 * DAY, 900), *random.uniform(0, HOUR, 40)]
    rows = [
        {
            "time": (now - timedelta(seconds=age)).isoformat(),
            "body": prose(random, "flood" * is_hit),
        }
        for age, is_hit in zip(ages, [True] * 60 + [False] * 840 + [True] * 40, strict=True)
    ]
    live = index_rows(embedded, rows)
    with serving(embedded.backend, prefix=embedded.new_name()) as url:
        for index, query, name in ((news, "comet", ""), (live, "flood", "Floods & more")):
            shown = visit(f"{url}/?index={index}&query={query}")
            menu = shown.open_menu("Save topic")
            shown.enter("Name", name)
            menu.get_by_role("link", name=name or query).wait_for()

        listed = shown.click("link", "Saved topics").page.locator(".saved li")
        assert [text.split("\n")[:2] for text in listed.all_inner_texts()] == [
            ["Bursting now", "Floods & more"],
            ["Not bursting", "comet"],
        ]
        x, y, _ = min(shown.bands())
        zoomed = shown.drag(x, x + 80, y).page.locator(".chart .view").inner_text()
        assert zoomed.startswith("Zoomed in:")
        assert visit(shown.page.url).page.locator(".chart .view").inner_text() == zoomed
        assert shown.click("link", "Explore comet").address == {"index": [news], "query": ["comet"]}

        questions = []
        shown.page.on("dialog", lambda it: (questions.append(it.message), it.accept()))
        shown.back().page.get_by_role("button", name="Delete Floods & more").click()
        listed.nth(1).wait_for(state="detached")
        assert questions == ["Delete what is saved as “Floods & more”?"]
        assert shown.settle().page.locator(".saved div a").all_inner_texts() == ["comet"]


def test_a_name_that_is_taken_is_replaced_only_if_the_reader_agrees(visit, embedded, news):
    prefix = embedded.new_name()
    with serving(embedded.backend, prefix=prefix) as url:
        shown = visit(f"{url}/?index={news}&query=comet")
        shown.open_menu("Save topic")
        shown.enter("Name", "mine").page.get_by_text("Saved as").wait_for()
        shown.enter("Query", "flood").open_menu("Save topic")

        asked = []
        shown.page.on("dialog", lambda it: (asked.append(it.message), it.dismiss()))
        with shown.page.expect_event("dialog"):
            shown.enter("Name", "mine")

    assert asked == ["Replace what is saved as “mine”?"]
    assert embedded.backend.store(prefix).latest_runs()[0].result.query == "comet"


def test_a_read_only_server_offers_no_saving_and_no_demo(visit, embedded, news, tmp_path):
    with serving(embedded.backend, read_only=True) as url:
        menus = visit(f"{url}/?index={news}&query=comet").page.locator(".menu > summary")
        assert menus.all_inner_texts() == ["Export"]
    with serving(EmbeddedBackend(tmp_path), read_only=True) as url:
        assert visit(url).page.locator("#view button").count() == 0


def test_a_link_to_a_server_with_a_token_opens_after_signing_in(visit, embedded, news, tmp_path):
    token = tmp_path / "token"
    token.write_text("a-token-of-some-length")
    with serving(embedded.backend, token_file=token) as url:
        shown = visit(f"{url}/?index={news}&query=comet", waits=False)
        for typed in ("a guess", token.read_text()):
            shown.page.get_by_label("Token").fill(typed)
            with shown.page.expect_navigation():
                shown.page.keyboard.press("Enter")
            assert shown.page.get_by_text("not the token").count() == (typed == "a guess")

        assert shown.settle().answer.startswith("One burst of “comet”")
        assert shown.page.evaluate("document.cookie") == ""


def test_each_export_is_what_the_equivalent_command_writes(
    visit, url, news, embedded, burstline_cli, tmp_path
):
    asked = "query=harbour+strike&filter=labels!%3Dcomet&share=true&zoom=2025-03-20..2025-04-01"
    shown = visit(f"{url}/?index={news}&{asked}", permissions=["clipboard-read", "clipboard-write"])
    shown.open_menu("Export").get_by_role("button", name="Copy the command").click()
    shown.page.get_by_text("Copied").wait_for()
    _, *command = shlex.split(shown.page.evaluate("navigator.clipboard.readText()"))

    files = {"SVG": "--plot=a.svg", "PNG": "--plot=a.png", "Curve as CSV": "--series=a.csv"}
    for link, flag in files.items():
        option, name = flag.split("=")
        assert burstline_cli(*command, *embedded.args, option, tmp_path / name).code == 0
        assert shown.download(link)[1] == (tmp_path / name).read_bytes()
    for link in ("CSV", "Markdown", "JSON"):
        printed = burstline_cli(*command, *embedded.args, "--format", link.lower()).out
        assert shown.download(link)[1].decode() == printed
    name, content = shown.download("PDF")
    assert (name, content[:5]) == ("burstline-harbour-strike.pdf", b"%PDF-")
    assert shown.answer in shown.download("Page")[1].decode()


@dataclass(frozen=True)
class Stalling(EmbeddedBackend):
    """A search for "slow" goes on until it is cancelled, or is made to fail."""

    cancelled: threading.Event = field(default_factory=threading.Event)
    failing: threading.Event = field(default_factory=threading.Event)

    def open(self, scope, *within):
        try:
            with progress("Reading hits", 10) as advance:
                advance(4)
                while getattr(scope, "query", "") == "slow":
                    check_cancelled()
                    if self.failing.wait(0.01):
                        raise ZeroDivisionError
        except Cancelled:
            self.cancelled.set()
            raise
        return super().open(scope, *within)


@pytest.mark.parametrize("how", ["a new query", "Stop"])
def test_slow_work_shows_its_progress_and_is_cancelled(visit, embedded, news, how):
    backend = Stalling(embedded.backend.data_dir)
    with serving(backend) as url:
        shown = visit(f"{url}/?index={news}&query=comet")
        shown.page.get_by_role("searchbox").fill("slow")
        shown.page.keyboard.press("Enter")
        bar = shown.page.get_by_role("progressbar", name="Reading hits")
        assert bar.evaluate("(bar) => bar.position") == 0.4

        if how == "Stop":
            shown.click("button", "Stop")
            assert shown.page.get_by_role("alert").inner_text().startswith("Stopped.")
            assert shown.page.locator("#view").inner_text() == ""
        else:
            assert shown.enter("Query", "river flood").answer.startswith("One burst of “river")
        assert backend.cancelled.wait(20)
        assert not shown.page.get_by_role("progressbar").is_visible()


def test_a_failure_after_progress_was_shown_is_told(visit, embedded, news):
    backend = Stalling(embedded.backend.data_dir)
    with serving(backend) as url:
        shown = visit(f"{url}/?index={news}&query=slow", waits=False)
        shown.page.get_by_role("progressbar", name="Reading hits").wait_for()

        backend.failing.set()

        assert shown.settle().page.get_by_role("alert").inner_text().startswith("The server failed")


def test_a_mistake_gets_its_cause_and_a_hint_in_place_of_the_old_answer(strike):
    problem = strike.enter("Query", "oil AND (gulf").page.get_by_role("alert")

    assert "this parenthesis is never closed" in problem.inner_text()
    assert "syntax=plain" in problem.inner_text()
    assert strike.page.locator(".chart").count() == 0
    assert strike.back().answer.startswith("One burst of “harbour strike”")
    assert not problem.is_visible()


def test_documents_and_queries_stay_text(visit, embedded):
    random = np.random.default_rng(4)
    times = [*random.integers(0, 30 * DAY, 600), *random.integers(9 * DAY, 10 * DAY, 50)]
    rows = [
        {
            "time": at(moment).isoformat(),
            "title": MARKUP if n >= 600 else "Calm",
            "body": prose(random, "flood" * (n >= 600 or n % 20 == 0)),
            "desk": MARKUP if n >= 600 else "city",
            "url": "javascript:alert(1)",
        }
        for n, moment in enumerate(times)
    ]
    index = index_rows(embedded, rows)
    with serving(embedded.backend, prefix=embedded.new_name()) as url:
        shown = visit(f"{url}/?index={index}&query=flood")

        def assert_only_text():
            assert MARKUP in shown.page.locator("#view").inner_text()
            assert shown.page.locator("main img, main a[href^=javascript]").count() == 0
            assert (
                shown.page.locator("main b", has_text="bold").filter(has_not_text="<b>").count()
                == 0
            )

        assert_only_text()
        shown.click("button", "List all its documents")
        assert_only_text()
        shown.enter("Query", f'flood OR "{MARKUP}"').enter("Add a filter", f"desk={MARKUP}")
        assert_only_text()
        shown.open_menu("Save topic")
        shown.enter("Name", MARKUP).click("link", MARKUP, shown.page.locator("output"))
        assert_only_text()


def test_the_keyboard_alone_asks_chooses_a_burst_and_zooms(errors):
    errors.page.keyboard.press("/")
    errors.page.keyboard.type("route OR disk")
    errors.press("Enter")
    for _ in range(20):
        if errors.press("Tab").page.locator(".plot:focus").count():
            break

    errors.press("ArrowDown", "Enter")
    assert "Lost the route" in errors.card.inner_text()
    assert "zoom" in errors.press("+").address
    assert errors.page.locator(".plot:focus").count() == 1
    assert "zoom" not in errors.press("Escape").address


@pytest.mark.parametrize(
    "asked", ["", "query=harbour+strike&kleinberg=true", "query=comet&query=flood"]
)
def test_it_fits_a_phone_in_the_dark_and_a_tap_reveals_a_burst(visit, url, news, asked):
    phone = {"has_touch": True, "is_mobile": True, "color_scheme": "dark"}
    shown = visit(f"{url}/?index={news}&{asked}", 390, **phone)
    shown.click("button", "Options").open_menu("Export")

    assert shown.page.evaluate("document.documentElement.scrollWidth") == 390
    background = shown.page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert background == "rgb(17, 21, 27)"
    shown.press("Escape")
    shown.page.locator(".plot").scroll_into_view_if_needed()
    shown.page.touchscreen.tap(*shown.bands()[0][:2])
    shown.page.wait_for_url("**burst=*")
    assert 0 <= shown.settle().card.bounding_box()["y"] < 900
