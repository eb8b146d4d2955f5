"""No title, quote, term or hint holds a secret, and prose is left alone."""

import numpy as np
import pytest

from burstline.detection.masked_view import Masker
from tests.support.streams import DAY, HOUR, at, detect, load, prose

IN_A_LOG, IN_PROSE = Masker(lambda: True).text, Masker(lambda: False).text
LEAKS = (
    '"GET /login?token=sesame&next=/cart HTTP/1.1" 401 refused {}',
    "Login {} refused for ash with password: swordfish today",
    "Upstream {} refused it, and got Bearer abracadabra from us",
)
SECRETS = ("sesame", "swordfish", "abracadabra")


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("login with password=open,sesame now", "login with password=<*> now"),
        ('{"user":"ash","api_key": "open \\" sesame"}', '{"user":"ash","api_key": <*>}'),
        ("opened postgres://admin:sesame@db/shop", "opened postgres://admin:<*>@db/shop"),
        ("Authorization: Basic c2VzYW1l", "Authorization: "),
        ("got ghp_AbCsesameXyZqRsT back", "got <*> back"),
        ("got eyJhbGciOiJIUzI1NiJ9.e30.sesame back", "got <*> back"),
        ("a -----BEGIN RSA PRIVATE KEY-----\nsesame\n-----END RSA PRIVATE KEY----- b", "a <*> b"),
        ("\x1b[3mpassword\x1b[0m\x1b[2m=\x1b[0msesame sent", "password=<*> sent"),
        ("&quot;token&quot;: &quot;sesame&quot;", '"token": <*>'),
        ('see <a href="/in?token=sesame">this</a>', 'see <a href="/in?token=<*>'),
    ],
)
def test_a_plain_secret_is_masked_in_any_text(text, masked):
    for mask in (IN_A_LOG, IN_PROSE):
        assert mask(text).startswith(masked)
        assert "sesame" not in mask(text)
        assert "c2VzYW1l" not in mask(text)


@pytest.mark.parametrize(
    ("text", "in_a_log"),
    [
        ("The secret: he said nothing", "The secret: <*> said nothing"),
        ("The key is patience", "The key is <*>"),
        ("It sold bearer bonds", "It sold bearer <*>"),
        ("GET /back?code=sesame&page=2 200", "GET /back?code=<*>&page=2 200"),
        ("GET /a?next=%2Fb%3Ftoken%3Dsesame 200", "GET /a?next=%2Fb%3Ftoken%3D<*> 200"),
        ("Cookie: a=b; c=sesame\nnext line", "Cookie: <*>\nnext line"),
        ("ran tool --api-token sesame now", "ran tool --api-token <*> now"),
        ("user=ash from 10.0.0.7: token: expired", "user=ash from 10.0.0.7: token: expired"),
    ],
)
def test_what_may_be_a_figure_of_speech_is_masked_only_in_a_log(text, in_a_log):
    assert (IN_PROSE(text), IN_A_LOG(text)) == (text, in_a_log)


def leaky_log():
    random = np.random.default_rng(1)
    usual = ("Served page {} in time", "Request {} refused by the queue")
    times = random.uniform(0, 10 * DAY, 1500), 5 * DAY + random.uniform(0, HOUR, 150)
    return [
        {
            "time": at(time).isoformat(),
            "body": kinds[number % len(kinds)].format(number),
            "target": "/login?token=sesame" if kinds is LEAKS else "/",
        }
        for kinds, part in zip((usual, LEAKS), times, strict=True)
        for number, time in enumerate(part)
    ]


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        (["detect", "cart"], "/login?token=<*>&next=/cart"),
        (["detect", ""], "password: <*> today"),
        (["compare", "refused", "login"], "Bearer <*> from us"),
        (["sweep", "refused"], "password: <*> today"),
        (["discover"], "password: <*> today"),
        (["terms"], "<*>"),
        (["terms", "--phrases"], "<*>"),
        (["detect", "swordfisk"], "No document has"),
        (["detect", "", "--filter", "target=/login"], "matches no document"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_no_command_shows_a_secret_of_a_log(site, loaded_once, burstline_cli, command, shown):
    index = loaded_once(site, leaky_log)
    outcome = burstline_cli(*command, "--index", index, *site.args, "--format=json")
    assert shown in outcome.out, outcome.err
    assert [it for it in SECRETS if it in outcome.out + outcome.err] == []


def test_the_marks_of_a_quote_are_those_of_the_masked_text(embedded, loaded_once):
    [best, *_] = detect(embedded, loaded_once(embedded, leaky_log), "today").bursts[0].documents
    assert best.quote.endswith("password: <*> today")
    assert [best.quote[start:end] for start, end in best.marks] == ["today"]


def test_news_is_quoted_as_it_was_written(embedded):
    random = np.random.default_rng(2)
    usual = [(time, prose(random)) for time in random.uniform(0, 30 * DAY, 300)]
    story = [(9 * DAY + 600 * n, prose(random, "The secret: he said flood")) for n in range(20)]
    [best, *_] = detect(embedded, load(embedded, usual + story)).bursts[0].documents
    assert best.quote.startswith("The secret: he said flood")
