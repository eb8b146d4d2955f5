"""The guards with the headers that a real browser sends."""

import logging

from tests.support.proxy import Answer, Proxy
from tests.support.serving import eventually, serving

TOKEN = "a-token-for-tests-0123"


def test_a_link_from_another_site_opens_after_signing_in_and_its_script_is_refused(
    browser, embedded, news, monkeypatch, caplog
):
    caplog.set_level(logging.INFO, "burstline")
    monkeypatch.setenv("BURSTLINE_TOKEN", TOKEN)
    with serving(embedded.backend) as url, Proxy() as other, browser.new_context() as context:
        view = f"{url}/?index={news(embedded)}&query=harbour+strike"
        html = f'<a href="{view}">Look</a>'.encode()
        other.on("GET", lambda *_: Answer(200, {"content-type": "text/html"}, html))
        elsewhere, page = other.url.replace("127.0.0.1", "localhost"), context.new_page()
        for is_signed_in in (False, True):
            page.goto(elsewhere)
            page.get_by_text("Look").click()
            if not is_signed_in:
                page.get_by_label("Token").fill(TOKEN)
                page.keyboard.press("Enter")
            page.get_by_text("One burst of").first.wait_for()
            assert (page.url, page.evaluate("document.cookie")) == (view, "")
        page.goto(other.url)  # The same site by another port, so the cookie is sent.
        sending = "{method: 'POST', mode: 'no-cors', credentials: 'include'}"
        page.evaluate(f"fetch('{url}/api/demo', {sending}).catch(() => null)")
        eventually(lambda: "POST /api/demo" in caplog.text)
    assert "POST /api/demo 403" in caplog.text
