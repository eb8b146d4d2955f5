"""The server's page in Chromium, used as a person would."""

from urllib.parse import parse_qs, urlsplit

import pytest

# A refusal is a failed request, which Chromium reports by itself.
_REFUSAL = "Failed to load resource: the server responded with a status of 4"


class Visit:
    def __init__(self, page):
        self.page = page

    def settle(self):
        self.page.wait_for_selector("#view[aria-busy=false]", state="attached")
        return self

    @property
    def address(self):
        return parse_qs(urlsplit(self.page.url).query)

    @property
    def answer(self):
        return self.page.locator("#view h1").inner_text()

    @property
    def card(self):
        return self.page.locator(".card[open]")

    @property
    def chart_text(self):
        return self.page.locator(".chart[data-drawn] .plot").text_content()

    def click(self, role, name, within=None):
        (within or self.page).get_by_role(role, name=name).first.click()
        return self.settle()

    def enter(self, label, text):
        self.page.get_by_label(label, exact=True).last.fill(text)
        self.page.keyboard.press("Enter")
        return self.settle()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        return self.settle()

    def back(self):
        self.page.evaluate(
            "new Promise((done) => { addEventListener('popstate', done); history.back(); })"
        )
        return self.settle()

    def bands(self):
        """The middle and the width of each band that is drawn."""
        boxes = self.page.locator(".role-band path").evaluate_all(
            "(all) => all.map((it) => it.getBoundingClientRect().toJSON())"
        )
        return [
            (it["x"] + it["width"] / 2, it["y"] + it["height"] / 2, it["width"]) for it in boxes
        ]

    def drag(self, left, right, y):
        self.page.mouse.move(left, y)
        self.page.mouse.down()
        self.page.mouse.move(right, y, steps=3)
        self.page.mouse.up()
        return self.settle()

    def open_menu(self, name):
        self.page.locator(".menu > summary", has_text=name).click()
        return self.page.locator(".menu[open]")

    def download(self, name):
        with self.page.expect_download() as started:
            self.page.get_by_role("link", name=name, exact=True).click()
        return started.value.suggested_filename, started.value.path().read_bytes()


@pytest.fixture
def visit(browser):
    """Open an address. The test fails on an error, a broken policy or a request to elsewhere."""
    contexts, complaints = [], []

    def open_address(url, width=1400, waits=True, **settings):
        origin = "/".join(url.split("/")[:3])
        contexts.append(browser.new_context(viewport={"width": width, "height": 1000}, **settings))
        page = contexts[-1].new_page()
        page.on("console", lambda it: it.text.startswith(_REFUSAL) or complaints.append(it.text))
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on("request", lambda sent: origin in sent.url or complaints.append(sent.url))
        page.goto(url)
        return Visit(page).settle() if waits else Visit(page)

    yield open_address
    for context in contexts:
        context.close()
    assert complaints == []
