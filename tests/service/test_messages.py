"""What each kind of target receives."""

import email
import email.policy
import json
import smtplib
from unittest import mock

import pytest
import requests

from burstline.result import Document, Resolution, Status
from burstline.service.message import compose
from burstline.service.stories import Alert, Event
from burstline.service.targets import DeliveryError, Target
from burstline.store.reconcile import as_saved
from tests.proxy import Proxy, drop, refuse, reply
from tests.store.made_up import at, burst, result

HOSTILE = "<!channel> <b>@everyone</b> [prize](http://a.example) \x1b[2J\r\nBcc: x@a.example"
KIBANA = "https://me:hunter2@kibana.example/s/ops"


def alert(text="River floods", **changes):
    document = Document(id="1", time=at(0), title=text, relevance=1.0)
    found = burst(0, 2, documents=(document,), status=Status.ONGOING)
    saved = as_saved(text, result(0, 2, query=text, **changes), found, at(2))
    return Alert(id="a1-began", event=Event.BEGAN, burst=saved, raised_at=at(2))


def test_a_webhook_gets_words_and_fields():
    with Proxy() as hook:
        hook.on("POST /hook", reply(200, {}))
        Target("hook", hook.url.replace("http", "json") + "/hook").send_alert(alert(), KIBANA)
    [sent] = [json.loads(request.body) for request in hook.requests]
    assert sent["title"] == "Burst began: River floods"
    for part in ("30 hits since 2024-03-11 00:00", "lift 10.0", "levee, rain", "• River floods"):
        assert part in sent["message"]
    assert sent["link"].startswith("https://kibana.example/s/ops/app/discover#/?")
    assert sent["message"].endswith(sent["link"])
    assert (sent["alert_id"], sent["event"], sent["burst"]["lift"]) == ("a1-began", "began", 10)


@pytest.mark.parametrize(("fault", "cause"), [(refuse(500), "answered 500"), (drop, "reach")])
def test_a_failed_delivery_says_why_and_keeps_the_url_secret(fault, cause, capfd):
    with Proxy() as hook, pytest.raises(DeliveryError, match=cause) as caught:  # noqa: PT012
        hook.on("POST", fault)
        Target("hook", hook.url.replace("http", "json") + "/hunter2").send_alert(alert(), None)
    assert "hunter2" not in str(caught.value)
    assert capfd.readouterr() == ("", "")


def test_a_date_is_not_moved_into_the_readers_zone():
    dated = alert(resolution=Resolution.DAY, timezone="America/Los_Angeles")
    assert "since 2024-03-11," in compose(dated, None).body


@pytest.mark.parametrize(
    "url",
    ["slack://T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7FQ", f"discord://{'1' * 18}/{'t' * 64}"],
)
def test_a_headline_pings_nobody_in_a_chat(url):
    answer = mock.Mock(status_code=200, content=b"ok", text="ok", headers={})
    with mock.patch.object(requests.Session, "request", return_value=answer) as send:
        Target("chat", url).send_alert(alert(HOSTILE), None)
    sent = json.dumps(json.loads(send.call_args.kwargs["data"]), ensure_ascii=False)
    assert "prize" in sent
    assert not any(live in sent for live in ("<!channel", "@everyone", "](http", "\\u001b"))


def test_a_headline_stays_text_in_an_email():
    with mock.patch.object(smtplib, "SMTP") as server:
        server.return_value.sendmail.return_value = {}
        target = Target("mail", "mailto://127.0.0.1:2525?from=a@b.example&to=ops@b.example")
        target.send_alert(alert(HOSTILE), KIBANA)
    _, recipients, text = server.return_value.sendmail.call_args.args
    sent = email.message_from_string(text, policy=email.policy.default)
    assert (recipients, sent["Bcc"]) == (["ops@b.example"], None)
    body = sent.get_body(("html", "plain"))
    assert "prize" in body.get_content()
    assert body.get_content_type() == "text/plain" or "<b>" not in body.get_content()
