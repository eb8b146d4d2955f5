from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from burstline.engines.base import IndexLayout
from burstline.patterns.catalogue import Catalogue
from burstline.patterns.masking import masked, shown
from burstline.patterns.queries import query_text
from burstline.query.parse import Query, Syntax
from burstline_indexer.text.analyzer import shared_analyzer
from tests.support.lines import NAMES

LAYOUT = IndexLayout("@timestamp", ("title", "body"), shared_analyzer(), stemmed=True)


def templates(lines):
    catalogue = Catalogue(LAYOUT)
    return {catalogue.template(catalogue.key_of(form)) for form in catalogue.learn(lines)}


@pytest.mark.parametrize(
    ("line", "template"),
    [
        ("Cannot write segment 4711: No space left", "Cannot write segment <*>: No space left"),
        ("GET /api/items?q=red,blue took 12ms id=9f3a", "GET <*> took <*> id=<*>"),
        ("peer 10.0.3.4:8080, 10.0.3.5:8080 or db.example.org", "peer <*> or <*>"),
        ("saw https://example.org/a;b=c and C:\\temp\\x", "saw <*> and <*>"),
        ("at Thu Aug 04 15:31:25 PDT 2005 it ran", "at <*> it ran"),
        ("trace abcdefabcdef of fe80::1", "trace <*> of <*>"),
        ("java.io.IOException: Input/output error", "java.io.IOException: Input/output error"),
        ("May not retry", "May not retry"),
        ("用户123登录失败", "用户<*>登录失败"),
        ("auth: connection refused", "auth: connection refused"),
        ("Invalid token: expired, login=failed", "Invalid token: expired, login=failed"),
        ("Accepted password for root", "Accepted password for root"),
        ("Oops 7\n\tat com.shop.Cart.add(Cart.java:12)", "Oops <*>"),
        ('Traceback (most recent call last):\n  File "a.py"\nKeyError: 7\n', "KeyError: <*>"),
    ],
)
def test_what_varies_is_masked_and_the_message_stays(line, template):
    assert shown(masked(line)) == template


@pytest.mark.parametrize(
    "line",
    [
        "mail to sesame@example.org bounced",
        "mail to <sesame+x=y@localhost> bounced",
        "login with password=sesame now",
        "login with DB_PASSWORD = open,sesame now",
        "password: sesame",
        "the password is sesame",
        "wrong password 'open sesame' given",
        '{"user":"sesame","api_key": "open \\" sesame","n":1}',
        '"{\\"secret\\":\\"open sesame\\"}"',
        "sent Bearer sesame to it",
        "Authorization: Basic sesame",
        "Cookie: a=b; c=sesame",
        "ran tool --api-token sesame now",
        "user=sesame left",
        "opened postgres://admin:sesame@db/shop",
        "opened /home/sesame/notes",
        "got ghp_AbCsesameXyZqRsT back",
        "password='" + "open sesame " * 200,
    ],
)
def test_a_secret_is_masked_even_if_it_is_seen_once(line):
    [template] = templates([line])
    assert "sesame" not in template
    assert "<*>" in template


@pytest.mark.parametrize("filler", ["word ", "7 ", '{"a":"b"},', "語", "/.", "a@"])
def test_a_long_line_is_bounded(filler):
    template = shown(masked("Start " + filler * 200_000))
    assert template.startswith("Start")
    assert template.endswith("…")
    assert len(template) <= 200


def test_names_are_joined_and_outcomes_are_not():
    lines = [f"Login of {name} was {end}" for name in NAMES for end in ("accepted", "refused")]
    assert templates(lines) == {"Login of <*> was accepted", "Login of <*> was refused"}


@pytest.mark.parametrize(
    "words",
    [
        "started stopped restarted paused resumed reloaded drained upgraded",
        "up down slow busy idle full missing unreachable",
        "PENDING ACTIVATING DRAINED STANDBY PRIMARY SECONDARY ARBITER",
        "ash birch cedar",
    ],
)
def test_lines_whose_one_word_is_their_meaning_stay_apart(words):
    lines = {f"The payment service is now {word}" for word in words.split()}
    assert templates(lines) == lines


def test_an_outcome_among_many_names_stays_apart():
    names = [first + last for first in NAMES for last in NAMES]
    lines = [f"Report for job {word}" for word in (*names, "failed")]
    assert templates(lines) == {"Report for job <*>", "Report for job failed"}


def test_two_names_that_never_repeat_are_joined():
    names = [first + last for first in NAMES for last in NAMES]
    lines = [f"User {names[n]} opened the project {names[-n]}" for n in range(15)]
    assert templates(lines) == {"User <*> opened the project <*>"}


def test_the_order_of_the_words_is_part_of_a_message():
    lines = {"Link went from up to down", "Link went from down to up"}
    assert templates(lines) == lines


def test_a_template_is_the_same_whichever_lines_came_first_or_most():
    lines = [f"Ticket of {name} renewed" for name in NAMES] + ["Lease lost"] * 9
    lines += ["Lease 7 lost"] * 9
    for seed in range(10):
        random, catalogue = Random(seed), Catalogue(LAYOUT)
        more = random.choices(lines, k=10)
        forms = [catalogue.learn([it])[0] for it in random.sample(lines + more, len(lines) + 10)]
        found = {catalogue.template(catalogue.key_of(form)) for form in forms}
        assert found == {"Ticket of <*> renewed", "Lease <*> lost"}


_PIECES = st.sampled_from([*"\"'\\()<>*:=-…\x00\x1b\n é語7", "AND", "not", "<*>", "disk", "key="])


@given(st.lists(st.lists(_PIECES | st.text(max_size=3), max_size=12).map("".join), max_size=4))
def test_any_line_gives_a_printable_template_and_a_query_that_parses(lines):
    catalogue = Catalogue(LAYOUT)
    for key in map(catalogue.key_of, catalogue.learn(lines)):
        assert not {"\x00", "\x1b", "\n"} & set(catalogue.template(key))
        if catalogue.is_searchable(key):
            assert not Query(query_text(catalogue, key), syntax=Syntax.SEARCH).is_everything
