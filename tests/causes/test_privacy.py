"""Ids, secrets and people are never named unless the user asks for their field."""

from random import Random

import pytest

from burstline.causes.privacy import has_sensitive_name, has_sensitive_values, is_sensitive
from tests.support.fleet import burst_on, incident, named, usual_lines
from tests.support.indices import index_rows
from tests.support.streams import detect

SENSITIVE_NAMES = """
password db_passwd userPassword PWD api_key apiKey APIKey x-api-key apikey access.token
refreshToken client_secret session_id sessionid JSESSIONID http.request.headers.cookie
Authorization email e-mail user.name userName user_id uid usr login account_id firstName last_name
full_name name author authors byline created_by owner sender recipient phone mobileNumber address
street_address zip client.ip source.ip src_ip clientip remote_addr x_forwarded_for ip
source.geo.city_name url.query card_number creditCard iban ssn customer_id process.command_line id
_id uuid trace.id span_id requestId requestid order_id transaction.id correlation_id benutzername
device_id host.mac
"""
SAFE_NAMES = """
host.name host hostname hostName node pod kubernetes.pod.name k8s.node.name container.name instance
service.name service component source logger log.level level status http.response.status_code
event.dataset event.action event_id error.type cloud.availability_zone labels tags keywords node_id
host.ip url.path http.request.method service.version region data_stream.namespace queue
process.name
"""
SENSITIVE_VALUES = (
    *("ash@example.org", "@ash_grove", "CORP\\agrove", "8.8.8.8", "10.1.2.3:5555", "2001:db8::7"),
    *("/cart?item=7", "postgres://app:pw@db/x", "password=swordfish", "Bearer abc.def"),
    *("eyJhbGciOiJIUzI1NiJ9.e30.x", "sk_" + "test_abcdefghij", "AKIA" + "IOSFODNN7EXAMPLE"),
    *("4111 1111 1111 1111", "4111111111111111", "+44 20 7946 0958", "(555) 010-0199"),
    *(
        "078-05-1120",
        "123e4567-e89b-12d3-a456-426614174000",
        "9f86d081884c7d65",
        "Zx8Kq2Lm9Rt4Vw7B",
    ),
    *("12 Sample Street", "/home/ash/notes", "00:1a:2b:3c:4d:5e"),
)
SAFE_VALUES = (
    *("gateway-02", "ERROR", "503", "2.4.0", "eu-west-1a", "/api/v1/cart", "NullPointerException"),
    *("places:ecuador", "Hurricane Dorian (2019)", "system.auth", "dfs.DataNode$DataXceiver"),
    *("R02-M1-N0-C:J12-U11", "2013_Russia_meteor", "auth:8080", "user-service", "session_expired"),
)


def test_names_are_judged_in_any_spelling():
    assert [name for name in SENSITIVE_NAMES.split() if not has_sensitive_name(name)] == []
    assert [name for name in SAFE_NAMES.split() if has_sensitive_name(name)] == []


def test_values_are_judged_under_an_innocent_name():
    assert [value for value in SENSITIVE_VALUES if not is_sensitive("extra", value)] == []
    assert [value for value in SAFE_VALUES if is_sensitive("extra", value)] == []


def test_a_machine_may_have_a_random_name_or_a_private_address():
    names = "cart-7d9f8b6c5d-x2k4p", "i-0abc123def4567890", "10.0.3.7:9100", "ip-10-0-3-7"
    assert not any(is_sensitive("kubernetes.pod.name", it) for it in names)
    assert all(is_sensitive("host", it) for it in ("8.8.8.8", "ash@example.org"))


def test_peoples_names_are_told_from_subjects_by_their_field():
    names = ["Ash Grove", "Hazel O'Wood", "Birch, Rowan", "elm.fir"]
    assert has_sensitive_values("extra", names)
    assert not has_sensitive_values("labels", ["North Korea", "Hong Kong"])


def private_lines():
    """One person's retries make the burst, so each of these would explain it."""

    def private(random):
        tree, other = random.sample(["ash", "birch", "cedar", "elm", "fir", "hazel", "oak"], 2)
        return {
            "userName": tree,
            "contacted": f"{tree}@example.org",
            "seen": f"{tree.title()} {other.title()}",
            "origin": f"198.51.100.{random.randrange(20)}",
            "ref": f"Q-{random.randrange(10**6)}",
            "remark": f"the {tree} was felled beside the {other} last night",
        }

    random, rows = Random(0), usual_lines()
    retries = incident(3, 60, "shop", 2, **private(random))
    return [*(row | private(random) for row in rows), *retries]


def test_only_the_place_is_named_unless_a_field_is_chosen(site):
    index = index_rows(site, private_lines(), text_fields=("message",))
    assert named(burst_on(detect(site, index, ""), 3)) == [["host=shop-2", "service=shop"]]
    fields = ["userName", "contacted", "seen", "origin", "ref", "remark"]
    for field in fields if site.engine == "embedded" else fields[:1]:
        [cause] = burst_on(detect(site, index, "", explain_fields=[field]), 3).causes
        assert cause.field == field


@pytest.mark.parametrize("value", ["ash@example.org", "Ash Grove"])
def test_a_field_that_only_the_burst_has_is_judged_too(embedded, value):
    index = index_rows(embedded, [*usual_lines(), *incident(3, 60, extra=value)])
    assert burst_on(detect(embedded, index, ""), 3).causes == ()


def test_a_large_fleet_is_not_taken_for_unique_ids(embedded):
    random = Random(0)
    rows = [row | {"box": f"b{random.randrange(600)}x"} for row in usual_lines()]
    index = index_rows(embedded, [*rows, *incident(3, 60, box="b7x")])
    assert named(burst_on(detect(embedded, index, ""), 3)) == [["box=b7x"]]
