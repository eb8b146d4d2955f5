"""Servers that hang, that are no cluster, or that stand behind Amazon's gateway."""

import hashlib
import hmac
import pickle
import re
import signal
import subprocess
import threading
import time
from urllib.parse import quote

import pytest
from elasticsearch import Elasticsearch

import burstline
from burstline.domain.limits import Limits
from burstline.engines.base import PartialReadError
from burstline_indexer.connection import ServerError, SlowAnswerError
from burstline_indexer.core.errors import MissingIndexError, UsageError
from tests.support.indices import foreign
from tests.support.proxy import Answer, Proxy, reply
from tests.support.sites import COMMAND
from tests.support.streams import logged

PAGE = b'"size":%d' % Limits().page_size  # Marks a request for a page of hits.


@pytest.fixture(scope="module")
def index(elasticsearch):
    return foreign(elasticsearch, logged(range(50)))


@pytest.fixture
def hanging(elasticsearch):
    """Answers nothing from the first page of hits on, until the test is over."""
    over = threading.Event()

    def hang(request, forward):
        if PAGE in request.body:
            proxy.has_hung.set()
        return over.wait() and None if proxy.has_hung.is_set() else forward(request)

    with Proxy(elasticsearch.url) as proxy:
        proxy.has_hung = threading.Event()
        proxy.on("", hang)
        yield proxy
        over.set()


def test_the_time_out_can_be_set(hanging, index, burstline_cli):
    outcome = burstline_cli("detect", "--index", index, "--url", hanging.url, "--timeout", "1.5")
    assert (outcome.code, "allows each answer 1.5 s" in outcome.err) == (1, True)
    assert hanging.requests[-1].method == "DELETE"


def test_a_clients_own_time_out_holds(hanging, index):
    with Elasticsearch(hanging.url) as client, pytest.raises(SlowAnswerError) as failure:
        burstline.detect(client.options(request_timeout=1.5), index)
    assert "1.5 s" in failure.value.hint


def test_one_ctrl_c_ends_a_run_on_a_hung_server(hanging, index):
    arguments = ["detect", "--index", index, "--url", hanging.url, "--timeout", "1h"]
    with subprocess.Popen([*COMMAND, *arguments], stderr=subprocess.PIPE, text=True) as run:
        try:
            assert hanging.has_hung.wait(60)
            time.sleep(0.5)  # Or the signal may land while Python is still starting a thread.
            run.send_signal(signal.SIGINT)
            assert (run.communicate(timeout=60)[1], run.returncode) == ("", 130)
        finally:
            run.kill()


@pytest.mark.parametrize("body", [b"", b"{}", b"[]", b"null", b'{"status": "ok"}', b"{not json"])
@pytest.mark.parametrize(
    "command",
    [
        ("detect", "--index", "a"),
        ("discover", "--index", "a"),
        ("index", "rows.csv", "--index", "a"),
        ("report",),
        ("delete", "--topic", "a"),
        ("doctor",),
    ],
    ids=lambda command: command[0],
)
def test_another_kind_of_server_is_named(burstline_cli, tmp_path, monkeypatch, command, body):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rows.csv").write_text("date,text\n2024-01-01,A story\n")
    with Proxy() as other:
        other.on("", lambda *_: Answer(200, {"content-type": "application/json"}, body))
        outcome = burstline_cli(*command, "--url", other.url)
    assert outcome.code == 1
    assert "This is not a search cluster" in outcome.err + outcome.out


def signature_of(request, host, secret):
    """Signature Version 4, worked out here from its definition."""
    claim = re.search(
        r"Credential=\w+/(\S+), SignedHeaders=(\S+),", request.headers["authorization"]
    )
    scope, names = claim.groups()
    path, _, query = request.path.partition("?")
    headers = request.headers | {"host": host}
    canonical = [
        request.method,
        quote(path),
        "&".join(sorted(query.split("&"))),
        *(f"{name}:{headers[name]}" for name in names.split(";")),
        "",
        names,
        hashlib.sha256(request.body).hexdigest(),
    ]
    digest = hashlib.sha256("\n".join(canonical).encode()).hexdigest()
    key = f"AWS4{secret}".encode()
    for part in (
        *scope.split("/"),
        f"AWS4-HMAC-SHA256\n{headers['x-amz-date']}\n{scope}\n{digest}",
    ):
        key = hmac.digest(key, part.encode(), "sha256")
    return scope.partition("/")[2], key.hex()


def test_requests_are_signed_for_amazon(opensearch, burstline_cli, monkeypatch):
    keys = {"ACCESS_KEY_ID": "AKID", "SECRET_ACCESS_KEY": "s3cret", "SESSION_TOKEN": "t0ken"}
    for name, value in (keys | {"EC2_METADATA_DISABLED": "true"}).items():
        monkeypatch.setenv(f"AWS_{name}", value)

    def gateway(request, forward):
        if "authorization" not in request.headers:
            refusal = {"Message": "User: anonymous is not authorized to perform: es:ESHttpGet"}
            return reply(403, refusal)(request, forward)
        scope, signature = signature_of(request, proxy.url.removeprefix("http://"), "s3cret")
        if scope == "eu-west-1/es/aws4_request" and signature in request.headers["authorization"]:
            return forward(request)
        refusal = {"message": "The signature does not match.\n\nx-amz-security-token:t0ken"}
        return reply(403, refusal)(request, forward)

    index = foreign(opensearch, logged(range(50)))
    with Proxy(opensearch.url) as proxy:
        proxy.on("", gateway)
        detect = ("detect", "flood", "--index", f"{index}*", "--url", proxy.url, "--format", "json")
        assert burstline_cli(*detect, "--aws-region", "eu-west-1").json()["hits"] == 50
        unsigned, wrong = (
            burstline_cli(*detect),
            burstline_cli(*detect, "--aws-region", "us-east-1"),
        )
    assert "403: User: anonymous is not authorized" in unsigned.err
    assert "--aws-region" in unsigned.err
    assert ("does not match" in wrong.err, "t0ken" in wrong.err) == (True, False)


@pytest.mark.parametrize(
    "error",
    [
        burstline.BurstlineError("It failed.", hint="Try again."),
        UsageError("It is wrong.", hint="Mend it."),
        MissingIndexError("news"),
        PartialReadError("a shard failed"),
        ServerError(429, b'{"error": {"type": "busy", "reason": "full"}}'),
    ],
    ids=lambda error: type(error).__name__,
)
def test_an_error_can_leave_a_process_pool(error):
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), str(copy), vars(copy)) == (type(error), str(error), vars(error))
