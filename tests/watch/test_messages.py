"""What each kind of target receives."""

import email
import email.policy
import json
import smtplib
import time
from unittest import mock
from urllib.parse import unquote

import pytest
import requests
from markdown_it import MarkdownIt
from msgspec.structs import replace

from burstline.domain.results import Cause, Document, FieldValue, Pattern, Status
from burstline.domain.times import Resolution
from burstline.store.reconcile import as_saved
from burstline.watch.ledger import Alert, AlertEvent, AlertPart, Folding, Severity
from burstline.watch.message import compose
from burstline.watch.targets import AlertTarget, DeliveryError
from tests.support import watching
from tests.support.made_up import at, burst, result
from tests.support.proxy import Answer, Proxy, drop, refuse, reply

HOSTILE = "<!channel> <b>@everyone</b> [prize](http://a.example) \x1b[2J\r\nBcc: x@a.example"
KIBANA = "https://me:hunter2@kibana.example/s/ops"
SLACK = "slack://T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7FQ"
PAGERDUTY = "pagerduty://routingkey@apikey"
DISCORD = f"discord://{'1' * 18}/{'t' * 64}"
TEAMS = "workflows://teams.example/0123456789abcdef/signature"


def alert(text="River floods", **changes):
    document = Document(id="1", time=at(0), title=text, relevance=1.0, quote="From the body.")
    found = burst(0, 2, documents=(document,), status=Status.ONGOING)
    saved = as_saved(text, result(0, 2, query=text, **changes), found, at(2))
    return Alert(
        id="a1-began",
        event=AlertEvent.BEGAN,
        burst=saved,
        raised_at=at(2),
        filters=changes.get("filters", ()),
    )


def test_a_webhook_gets_words_and_fields():
    with Proxy() as hook:
        hook.on("POST /hook", reply(200, {}))
        AlertTarget("hook", hook.url.replace("http", "json") + "/hook").send_alert(alert(), KIBANA)
    [sent] = [json.loads(request.body) for request in hook.requests]
    assert sent["title"] == "Burst began: River floods"
    for part in ("30 hits since 2024-03-11 00:00", "lift 10.0", "levee, rain", "• River floods"):
        assert part in sent["message"]
    assert sent["link"].startswith("https://kibana.example/s/ops/app/discover#/?")
    assert sent["message"].endswith(sent["link"])
    assert (sent["alert_id"], sent["event"], sent["burst"]["lift"]) == ("a1-began", "began", 10)
    assert list(sent["burst"]["documents"][0]) == ["id", "time", "title", "relevance"]
    assert "From the body" not in json.dumps(sent)


@pytest.mark.parametrize(("fault", "cause"), [(refuse(500), "answered 500"), (drop, "reach")])
def test_a_failed_delivery_says_why_and_keeps_the_url_secret(fault, cause, capfd):
    with Proxy() as hook, pytest.raises(DeliveryError, match=cause) as caught:  # noqa: PT012
        hook.on("POST", fault)
        AlertTarget("hook", hook.url.replace("http", "json") + "/hunter2").send_alert(alert(), None)
    assert "hunter2" not in str(caught.value)
    assert capfd.readouterr() == ("", "")


def test_a_date_is_not_moved_into_the_readers_zone():
    dated = alert(resolution=Resolution.DAY, timezone="America/Los_Angeles")
    assert "since 2024-03-11," in compose(dated, None).body


@pytest.mark.parametrize(
    "url",
    [SLACK, DISCORD],
)
def test_a_headline_pings_nobody_in_a_chat(url):
    answer = mock.Mock(status_code=200, content=b"ok", text="ok", headers={})
    with mock.patch.object(requests.Session, "request", return_value=answer) as send:
        AlertTarget("chat", url).send_alert(alert(HOSTILE), None)
    sent = json.dumps(json.loads(send.call_args.kwargs["data"]), ensure_ascii=False)
    assert "prize" in sent
    assert not any(live in sent for live in ("<!channel", "@everyone", "](http", "\\u001b"))


def test_a_headline_stays_text_in_an_email():
    with mock.patch.object(smtplib, "SMTP") as server:
        server.return_value.sendmail.return_value = {}
        target = AlertTarget("mail", "mailto://127.0.0.1:2525?from=a@b.example&to=ops@b.example")
        target.send_alert(alert(HOSTILE), KIBANA)
    _, recipients, text = server.return_value.sendmail.call_args.args
    sent = email.message_from_string(text, policy=email.policy.default)
    assert (recipients, sent["Bcc"]) == (["ops@b.example"], None)
    body = sent.get_body(("html", "plain"))
    assert "prize" in body.get_content()
    assert body.get_content_type() == "text/plain" or "<b>" not in body.get_content()


def sent_to(url, *alerts):
    """The address and JSON of each request that leaves for the service."""
    content = b"ok" if url == SLACK else b'{"requestId": "r"}'
    answer = mock.Mock(status_code=200, content=content, text="ok", headers={})
    with mock.patch.object(requests.Session, "send", return_value=answer) as send:
        for each in alerts:
            AlertTarget("service", url).send_alert(each, KIBANA)
    return [(call.args[0].url, json.loads(call.args[0].body)) for call in send.call_args_list]


def whole_story():
    began = alert()
    escalated = replace(began, id="a1-escalated-2", event=AlertEvent.ESCALATED)
    ended = replace(began, id="a1-ended-2", event=AlertEvent.ENDED, closes=(began.id, escalated.id))
    return began, escalated, ended


def test_an_end_resolves_the_incidents_of_its_story_and_opens_none():
    sent = [
        (each["event_action"], each["dedup_key"]) for _, each in sent_to(PAGERDUTY, *whole_story())
    ]
    keys = ["burstline-a1-began", "burstline-a1-escalated-2"]
    assert sent == [(action, key) for action in ("trigger", "resolve") for key in keys]


@pytest.mark.parametrize("url", ["opsgenie://apikey", "jira://apikey"])
def test_each_event_reaches_opsgenie_and_jira(url):
    brief = replace(alert(), id="b-began-and-ended", event=AlertEvent.BEGAN_AND_ENDED)
    began, escalated, *closings, over = sent_to(url, *whole_story(), brief)
    assert began[1]["message"] == "Burst began: River floods"
    assert [each["details"]["type"] for _, each in (began, escalated, over)] == [
        "warning",
        "failure",
        "warning",
    ]
    assert [address for address, _ in closings] == [
        f"{address}/{each['alias']}/close?identifierType=alias"
        for address, each in (began, escalated)
    ]


@pytest.mark.parametrize(
    "url",
    [
        "ilert://il1api0123456789abcdef0123456789abcdef",
        "pagertree://int_xxxxxxxxxx",
        "signl4://teamsecret",
        "splunk://route@apikey",
        "squadcast://0123456789abcdef0123456789abcdef01234567",
    ],
)
def test_other_incident_services_are_told_which_incident_has_ended(url):
    began, _, ended = whole_story()
    opening, closing = (
        json.dumps(each) for each in sent_to(url, began, replace(ended, closes=(began.id,)))
    )
    assert "burstline-a1-began" in opening
    assert "burstline-a1-began" in closing
    assert "resolve" in closing.lower() or "RECOVERY" in closing


@pytest.mark.parametrize(("words", "word_length"), [(20, 3), (150, 3), (200, 60)])
def test_a_long_text_is_fitted_and_its_link_is_whole_or_absent(words, word_length):
    long = alert(("x_*" * (word_length // 3) + " ") * words)
    long = replace(long, burst=replace(long.burst, documents=long.burst.documents * 3))
    link = compose(long, KIBANA).fields["link"]
    [(_, paged)], [(_, posted)] = sent_to(PAGERDUTY, long), sent_to(DISCORD, long)
    assert paged["links"] == [{"href": link}]
    for text, limit in ((paged["payload"]["summary"], 1024), (posted["content"], 2000)):
        assert len(text) <= limit
        assert "lift 10.0" in text
        assert "https://" not in text or unquote(text.split()[-1]) == unquote(link)
    assert words > 20 or "https://" in posted["content"]


def test_markup_stays_text_and_the_link_opens_where_markdown_is_drawn():
    headline = "**Sale** _now_ `on` ~~or~~ [here](x) request_id \\*"
    marked = alert(headline)
    link = compose(marked, KIBANA).fields["link"]
    [(_, card)], [(_, post)] = sent_to(TEAMS, marked), sent_to(DISCORD, marked)
    blocks = card["attachments"][0]["content"]["body"]
    in_teams = "\n\n".join(block["text"] for block in blocks if "text" in block)
    for text in (in_teams, post["content"]):
        drawn = MarkdownIt().enable("strikethrough").parseInline(text)[0].children
        kinds = {token.type for token in drawn} - {"text", "softbreak"}
        assert kinds == ({"link_open", "link_close"} if text is in_teams else set())
        shown = "".join(token.content for token in drawn).replace("\N{ZERO WIDTH SPACE}", "")
        assert shown.count(headline) == 3
        for token in (token for token in drawn if token.type == "link_open"):
            assert unquote(token.attrs["href"]) == unquote(link)
    assert unquote(post["content"].split()[-1]) == unquote(link)


@pytest.mark.parametrize("scheme", ["json", "http"])
@pytest.mark.parametrize(
    "path", ["/hook?code=a%2Fb%3D%3D&Sig=x+y&flag", "/a%2Fb/hook:run/", "/?a=1"]
)
def test_a_webhooks_address_arrives_as_typed(scheme, path):
    with Proxy() as hook:
        hook.on("POST", reply(200, {}))
        AlertTarget("hook", hook.url.replace("http", scheme) + path).send_alert(alert(), None)
    [sent] = hook.requests
    assert (sent.path, json.loads(sent.body)["event"]) == (path, "began")


def test_apprises_own_options_still_work_beside_a_webhooks():
    with Proxy() as hook:
        hook.on("PUT", reply(200, {}))
        url = hook.url.replace("http", "json") + "/hook?method=PUT&code=S&+X-Key=k&-a=1&rto=9"
        AlertTarget("hook", url).send_alert(alert(), None)
    assert [(each.path, each.headers["x-key"]) for each in hook.requests] == [
        ("/hook?code=S&a=1", "k")
    ]


def test_a_slow_webhook_is_waited_for():
    with Proxy() as hook:
        hook.on("POST", lambda *both: time.sleep(4.5) or reply(200, {})(*both))
        AlertTarget("hook", hook.url.replace("http", "json")).send_alert(alert(), None)
    assert len(hook.requests) == 1


def test_a_redirect_that_would_drop_the_alert_is_no_delivery():
    with Proxy() as hook:
        hook.on("POST", lambda *_: Answer(301, {"location": "/moved"}, b""))
        hook.on("GET", reply(200, {}))
        with pytest.raises(DeliveryError, match="301"):
            AlertTarget("hook", hook.url.replace("http", "json")).send_alert(alert(), None)


def test_a_filter_is_named():
    message = compose(alert("", filters=(("log.level", "ERROR"),)), None)
    assert "Filter: log.level=ERROR in news" in message.body
    assert "all documents" not in message.body


def in_a_log(value="web-1", template="Took <*> ms for <*>", **changes):
    cause = Cause(field="pod", value=value, hits=28, share=0.93, usual_share=0.08)
    fields = {
        "group": FieldValue("host", value),
        "causes": (cause,),
        "patterns": (Pattern(template=template, hits=25, new=True),),
    }
    plain = alert()
    return replace(plain, burst=replace(plain.burst, **fields | changes))


def test_an_alert_leads_with_the_cause_and_shows_patterns_in_place_of_lines():
    message = compose(in_a_log(), None)
    assert message.title == "Burst began: host=web-1 (River floods)"
    assert message.body.startswith("pod=web-1 in host=web-1: 28 of 30 hits, usually 8%\n30 hits")
    assert "• 25 × Took <*> ms for <*> (new)" in message.body
    assert not any(text in message.body for text in ("levee", "• River"))
    assert [(it["field"], it["value"]) for it in message.fields["groups"]] == [("host", "web-1")]


@pytest.mark.parametrize("url", [SLACK, DISCORD, TEAMS])
def test_groups_causes_and_patterns_stay_text_in_a_chat(url):
    hostile = in_a_log(HOSTILE, f"Took <*> ms for <*> {HOSTILE}")
    parts = (AlertPart.of(hostile.burst),) * 2
    storm = replace(hostile, folding=Folding(parts=parts, remaining=(HOSTILE,)))
    for _, each in sent_to(url, hostile, storm):
        sent = json.dumps(each, ensure_ascii=False)
        assert "Took ‹∗› ms for ‹∗›" in sent
        assert not any(live in sent for live in ("<!channel", "@everyone", "](http://a", "\\u001b"))


@pytest.mark.parametrize(
    ("hits", "event", "title", "figures"),
    [
        (0, "began", "Went quiet", "No hits since 2024-03-11 00:00:00+00:00, where 100.0 were"),
        (20, "began", "Fell", "were expected: 20% of usual, p-value"),
        (0, "ended", "Is back", "No hits"),
        (20, "withdrawn", "Drop withdrawn", "this was no drop"),
    ],
)
def test_a_drop_has_words_of_its_own(hits, event, title, figures):
    fallen = in_a_log(**watching.drop(hits), causes=(), patterns=())
    message = compose(replace(fallen, event=AlertEvent(event)), None)
    assert message.title == f"{title}: host=web-1 (River floods)"
    assert figures in message.body
    assert "lift" not in message.body


@pytest.mark.parametrize(
    ("severity", "kind", "priority"),
    [
        ("info", "info", "P5"),
        ("warning", "warning", "P3"),
        ("error", "failure", "P2"),
        ("critical", "failure", "P1"),
    ],
)
def test_a_severity_reaches_each_service_in_its_own_terms(severity, kind, priority):
    began, _, ended = (replace(it, severity=Severity(severity)) for it in whole_story())
    (_, hooked), (_, over) = sent_to("json://hook.example", began, ended)
    assert (hooked["severity"], hooked["type"], over["type"]) == (severity, kind, "success")
    assert hooked["title"] == f"[{severity.upper()}] Burst began: River floods"
    [(_, paged)] = sent_to(PAGERDUTY, began)
    assert (paged["event_action"], paged["payload"]["severity"]) == ("trigger", severity)
    for url in ("opsgenie://apikey", "jira://apikey"):
        assert [each["priority"] for _, each in sent_to(url, began)] == [priority]
    assert sent_to(f"{PAGERDUTY}?severity=error", began)[0][1]["payload"]["severity"] == "error"


def test_a_reminder_opens_no_second_incident_and_a_partial_end_resolves_none():
    began, _, ended = whole_story()
    reminder = replace(began, id="a1-reminder", event=AlertEvent.REMINDER, repeats=began.id)
    sent = sent_to(PAGERDUTY, began, reminder, replace(ended, closes=()))
    assert [(each["event_action"], each["dedup_key"]) for _, each in sent] == [
        ("trigger", "burstline-a1-began")
    ] * 2
