"""`kibana install` against a mock of the import route, since no Kibana runs in the tests."""

import base64
import email
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import certifi
import pytest


class ImportRoute(BaseHTTPRequestHandler):
    def do_POST(self):
        kibana = self.server
        body = self.rfile.read(int(self.headers["Content-Length"]))
        kibana.requests.append((self.path, self.headers))
        form = email.message_from_bytes(
            f"Content-Type: {self.headers['Content-Type']}\n\n".encode() + body
        )
        [part] = form.get_payload()
        is_file = part.get_param("name", header="content-disposition") == "file"
        if not (is_file and part.get_filename().endswith(".ndjson") and "kbn-xsrf" in self.headers):
            return self.answer(400, {"message": "bad form"})
        objects = {item["id"]: item for item in map(json.loads, part.get_payload().splitlines())}
        if kibana.reply:
            return self.answer(*kibana.reply(objects))
        if objects.keys() & kibana.objects.keys() and "overwrite=true" not in self.path:
            return self.answer(200, {"success": False, "successCount": 0})
        kibana.objects |= objects
        return self.answer(200, {"success": True, "successCount": len(objects)})

    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        self.answer(200, "<html>Sign in</html>")

    def answer(self, status, body):
        self.send_response(status)
        self.send_header("Location", "/login")
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def kibana():
    with HTTPServer(("127.0.0.1", 0), ImportRoute) as server:
        server.requests, server.objects, server.reply = [], {}, None
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def install(burstline_cli, kibana):
    def run(*options, url=kibana.url):
        return burstline_cli("kibana", "install", "--kibana-url", url, "--index", "news", *options)

    return run


def test_installing_twice_leaves_what_export_writes(burstline_cli, install, kibana):
    for _ in range(2):
        outcome = install()
        assert (outcome.code, outcome.out) == (
            0,
            f"{kibana.url}/app/dashboards#/view/burstline-dashboard\n",
        )
    exported = burstline_cli("kibana", "export", "--index", "news").out.splitlines()
    assert list(kibana.objects.values()) == [json.loads(line) for line in exported]


@pytest.mark.parametrize(
    ("ending", "options", "start"),
    [
        ("/", ["--space", "ops"], "/s/ops"),
        ("/base/app/home#/", ["--space", "ops"], "/base/s/ops"),
        ("/s/ops/app/dashboards", [], "/s/ops"),
        ("/s/ops", ["--space", "default"], ""),
    ],
)
def test_spaces_and_base_paths(install, kibana, ending, options, start):
    outcome = install(*options, url=kibana.url + ending)
    assert kibana.requests[0][0] == f"{start}/api/saved_objects/_import?overwrite=true"
    assert outcome.out.startswith(f"{kibana.url}{start}/app/")


def test_credentials_are_sent_and_never_printed(install, kibana, monkeypatch):
    outcomes = [install(url=kibana.url.replace("//", "//ann:s3cret%21@"))]
    monkeypatch.setenv("BURSTLINE_PASSWORD", "s3cret!")
    outcomes.append(install("--user", "ann"))
    monkeypatch.setenv("BURSTLINE_API_KEY", "s3cretKey==")
    outcomes.append(install())
    basic = "Basic " + base64.b64encode(b"ann:s3cret!").decode()
    assert [headers["Authorization"] for _, headers in kibana.requests] == [
        basic,
        basic,
        "ApiKey s3cretKey==",
    ]
    assert not any("s3cret" in outcome.out + outcome.err for outcome in outcomes)


@pytest.mark.parametrize("where", ["environment", "file", "url"])
def test_the_clusters_password_is_not_sent_for_kibanas_own_user(
    install, kibana, elasticsearch, monkeypatch, tmp_path, where
):
    (tmp_path / "password").write_text("hunter2")
    monkeypatch.setenv("BURSTLINE_PASSWORD", "hunter2" if where == "environment" else "")
    cluster = {
        "environment": ("--user", "ann"),
        "file": ("--user", "ann", "--password-file", tmp_path / "password"),
        "url": ("--url", elasticsearch.url.replace("//", "//ann:hunter2@")),
    }[where]
    assert install(*cluster, url=kibana.url.replace("//", "//kib:pw@")).code == 0
    assert install(*cluster, url=kibana.url.replace("//", "//kib@")).code == 2
    [(_, headers)] = kibana.requests
    assert base64.b64decode(headers["Authorization"].split()[1]) == b"kib:pw"


def test_a_tilde_in_the_ca_file_is_the_home_folder(install, monkeypatch):
    certificates = Path(certifi.where())
    monkeypatch.setenv("HOME", str(certificates.parent))
    assert install("--ca-certs", f"~/{certificates.name}").code == 0


FAILURE = {"id": "burstline-table", "type": "search", "error": {"type": "missing_references"}}


@pytest.mark.parametrize(
    ("status", "body", "said"),
    [
        (
            200,
            {"success": False, "successCount": 8, "errors": [FAILURE]},
            "search burstline-table (missing_references)",
        ),
        (200, {"success": True, "successCount": 2}, "imported 2 of 11"),
        (200, "<html>A proxy</html>", "does not answer like Kibana"),
        (401, {"message": "Unauthorized"}, "BURSTLINE_API_KEY"),
        (403, {"message": "Unable to bulk_create"}, "Saved Objects Management"),
        (404, {"message": "Not Found"}, "space exists"),
        (302, "", "answered 302"),
    ],
)
def test_a_failure_is_reported_even_inside_a_200(install, kibana, status, body, said):
    kibana.reply = lambda _: (status, body)
    outcome = install()
    assert (outcome.code, outcome.out) == (1, "")
    assert said in outcome.err
    assert len(kibana.requests) == 1  # No redirect is followed.


def test_ids_that_kibana_changes_are_followed_or_warned_of(install, kibana):
    def rename(objects):
        results = [{"id": key, "destinationId": f"new-{key}"} for key in objects]
        return 200, {"success": True, "successCount": len(objects), "successResults": results}

    kibana.reply = rename
    outcome = install("--space", "second")
    assert outcome.out.endswith("/view/new-burstline-dashboard\n")
    assert "another space" in outcome.err


def test_a_kibana_that_is_down_or_not_https_gives_one_clear_line(install, kibana):
    assert "TLS with" in install(url=kibana.url.replace("http", "https")).err
    kibana.shutdown()
    kibana.server_close()
    assert install().err.startswith(f"Error: No answer from {kibana.url}.\nHint:")


def test_wrong_usage_sends_nothing(burstline_cli, install, kibana, tmp_path):
    outcomes = [
        burstline_cli("kibana", "install"),
        install(url=kibana.url.removeprefix("http://")),
        install("--space", "My Space"),
        install("--prefix", "Bad*"),
        install("--ca-certs", tmp_path / "missing.pem"),
    ]
    assert [outcome.code for outcome in outcomes] == [2] * 5
    assert kibana.requests == []
