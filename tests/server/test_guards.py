"""Who is answered: the host, the origin, the token, and what a request may name."""

import logging
import socket
import time

import httpx
import pytest

from burstline.server import signing_in
from burstline.server.middleware import CONTENT_POLICY
from tests.support.serving import client_of, refusal

TOKEN = "a-token-for-tests-0123"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
BROWSER = {"Accept": "text/html,*/*"}
LINK = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate", "Sec-Fetch-Dest": "document"}


@pytest.fixture(scope="module")
def client(embedded):
    with client_of(embedded.backend, prefix=embedded.new_name()) as client:
        yield client


@pytest.fixture(scope="module")
def _locked(embedded, tmp_path_factory):
    file = tmp_path_factory.mktemp("secrets") / "token"
    file.write_text(f"{TOKEN}\n")
    with client_of(embedded.backend, token_file=file, host_names=("bursts.test",)) as client:
        yield client


@pytest.fixture
def locked(_locked):
    _locked.cookies.clear()
    return _locked


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1234"}, 200),
        ({"Host": "[::1]:8765"}, 200),
        ({"Host": "other.test"}, 403),
        ({"Host": "localhost.other.test"}, 403),
        ({"Host": "localhost@other.test"}, 403),
        ({"Host": "192.0.2.1"}, 403),
        ({"Host": ""}, 403),
        ({"X-Forwarded-For": "192.0.2.1"}, 403),
        ({"Host": "localhost:1", "Origin": "http://localhost:1"}, 200),
        ({"Host": "localhost:1", "Origin": "http://localhost:2"}, 403),
        ({"Origin": "https://other.test"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://["}, 403),
        ({"Sec-Fetch-Site": "same-origin"}, 200),
        ({"Sec-Fetch-Site": "none"}, 200),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        (LINK, 403),
    ],
    ids=str,
)
def test_with_no_token_only_this_machine_and_its_own_page_are_answered(client, headers, status):
    response = client.get("/api/topics", headers=headers)
    assert response.status_code == status
    assert response.headers["content-security-policy"] == CONTENT_POLICY
    assert "access-control-allow-origin" not in response.headers


def test_another_site_may_link_to_the_page_and_do_no_more(client):
    assert client.get("/", headers=LINK).status_code == 200
    refusal(client.get("/", headers=LINK | {"Sec-Fetch-Dest": "iframe"}), 403)
    refusal(client.get("/export", headers=LINK), 403)
    refusal(client.post("/api/demo", headers=LINK), 403)
    refusal(client.post("/api/demo", headers={"Origin": "https://other.test"}), 403)


def test_a_program_gives_the_token_as_a_header_and_in_no_other_way(locked, caplog):
    caplog.set_level(logging.INFO, "burstline")
    for wrong in ("", "Bearer", f"Bearer {TOKEN}x", f"Basic {TOKEN}", "Bearer é".encode()):
        response = locked.get("/api/topics", headers={"Authorization": wrong})
        assert "Bearer" in refusal(response, 401)
        assert response.headers["www-authenticate"].startswith("Bearer")
    for address in (f"/api/topics?token={TOKEN}", "/api/openapi.json", "/nothing", "/view"):
        refusal(locked.get(address), 401)
    assert locked.get("/static/page.css").status_code == 200
    refusal(locked.get("/static/%2e%2e/api/topics"), 404)
    assert locked.get("/api/openapi.json", headers=BEARER).json()["security"] == [{"token": []}]
    assert "GET /api/topics 401" in caplog.text
    assert TOKEN not in caplog.text


def test_a_browser_signs_in_and_returns_to_where_it_was_going(locked):
    address = "/api/topics?since=now-1d&timezone=UTC"
    form = locked.get(address, headers=BROWSER)
    assert (form.status_code, f'value="{address.replace("&", "&amp;")}"' in form.text) == (
        401,
        True,
    )
    wrong = locked.post("/sign-in", data={"token": "a guess", "next": '/"><script>'})
    assert (wrong.status_code, dict(wrong.cookies)) == (401, {})
    assert [it in wrong.text for it in ("not the token", "<script>", "a guess")] == [1, 0, 0]
    right = locked.post("/sign-in", data={"token": TOKEN, "next": address})
    assert (right.status_code, right.headers["location"]) == (303, address)
    cookie = right.headers["set-cookie"]
    assert [it in cookie for it in ("HttpOnly", "SameSite=lax", "Secure", TOKEN)] == [1, 1, 0, 0]
    assert locked.get(address).status_code == 200


@pytest.mark.parametrize("onward", ["//other.test", "/\\other.test", "https://other.test", "/\t/x"])
def test_signing_in_leads_to_no_other_site(locked, onward):
    assert locked.post("/sign-in", data={"token": TOKEN, "next": onward}).headers["location"] == "/"


def test_a_cookie_expires_and_cannot_be_prolonged(locked, monkeypatch):
    monkeypatch.setattr(signing_in, "SESSION_S", -1)
    header = locked.post("/sign-in", data={"token": TOKEN}).headers["set-cookie"]
    name, _, value = header.partition(";")[0].partition("=")
    prolonged = f"{int(time.time()) + 100}.{value.partition('.')[2]}"
    for each in (value, prolonged, "", TOKEN):
        refusal(locked.get("/api/topics", headers={"Cookie": f"{name}={each}"}), 401)


@pytest.mark.parametrize("host", ["bursts.test", "BURSTS.test:443", "127.0.0.1:8765"])
def test_it_works_behind_a_tls_proxy_that_keeps_the_host_or_not(locked, host):
    headers = {"Host": host, "Origin": "https://bursts.test", "X-Forwarded-For": "192.0.2.1"}
    cookie = locked.post("/sign-in", data={"token": TOKEN}, headers=headers).headers["set-cookie"]
    assert "Secure" in cookie
    headers["Cookie"] = cookie.partition(";")[0]
    assert locked.get("/api/topics", headers=headers).status_code == 200
    refusal(locked.get("/api/topics", headers=headers | {"Origin": "https://other.test"}), 403)
    refusal(locked.get("/api/topics", headers=headers | {"Host": "other.test"}), 403)


@pytest.mark.parametrize(
    "address",
    [
        "terms?index=a&stop-words=words.txt",
        "terms?index=a&stop_word_files=words.txt",
        "topics?kibana-url=http://kibana.test",
        "topics?prefix=other",
        *(f"detect?index=a&{name}=x" for name in ("url", "data-dir", "html", "hits-file", "save")),
        "discover?index=a&save=true",
    ],
)
def test_no_parameter_names_a_file_or_a_server_or_makes_a_get_write(client, address):
    assert "There is no parameter" in refusal(client.get(f"/api/{address}"), 400)


def test_a_query_that_names_a_file_is_only_words(client, embedded, news, tmp_path):
    (file := tmp_path / "words").write_text("harbour")
    for query in (str(file), f"@{file}"):
        asked = {"index": news(embedded), "query": query, "syntax": "plain", "match": "all"}
        assert client.get("/api/detect", params=asked).json()["hits"] == 0
    assert "no time zone" in refusal(client.get(f"/api/topics?timezone={file}"), 400)


def test_read_only_refuses_every_write(embedded, news):
    prefix = embedded.new_name()
    with client_of(embedded.backend, read_only=True, prefix=prefix) as client:
        for method, address in (
            ("POST", f"/api/topics?index={news(embedded)}"),
            ("DELETE", "/api/topics?topic=x"),
            ("POST", "/api/demo"),
        ):
            assert "read-only" in refusal(client.request(method, address), 403)
        assert client.get("/api/topics").status_code == 200
    assert list(embedded.backend.data_dir.glob(f"{prefix}*")) == []


def test_size_is_limited_and_every_error_is_json(client):
    refusal(client.get("/api/detect", params={"query": "x" * 17_000}), 414)
    refusal(client.post("/api/topics", content=b"x" * 70_000), 413)
    refusal(client.post("/api/topics", content=iter([b"x"])), 411)
    assert "over 100" in refusal(client.get("/api/detect?" + "filter=a=b&" * 101), 400)
    refusal(client.get("/api/detect/"), 404)
    wrong_method = client.put("/api/topics")
    refusal(wrong_method, 405)
    assert set(wrong_method.headers["allow"].split(", ")) == {"GET", "HEAD", "POST", "DELETE"}
    with socket.create_connection((client.base_url.host, client.base_url.port)) as raw:
        raw.sendall("GET /api/detect?query=港 HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        assert b'{"message":"The request cannot be read."' in raw.makefile("rb").read()


def test_too_many_connections_get_a_503(embedded, monkeypatch):
    monkeypatch.setattr("burstline.server.protocol.MOST_CONNECTIONS", 1)
    with client_of(embedded.backend) as client:
        assert client.get("/api/topics").status_code == 200
        second = httpx.get(f"{client.base_url}/api/topics")
    assert ("connections" in refusal(second, 503), second.headers["retry-after"]) == (True, "2")
