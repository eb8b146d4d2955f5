"""Sends saved objects to Kibana's import API, and checks that every one arrived."""

import json
import re
import ssl
import uuid
from collections.abc import Sequence
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.request import HTTPRedirectHandler, HTTPSHandler, Request, build_opener

from burstline.kibana.objects import ndjson
from burstline.kibana.queries import Json
from burstline.query.discover_link import kibana_base
from burstline_indexer.cluster.access import ClusterAccess, base64_of, credentials_in
from burstline_indexer.core.errors import BurstlineError, UsageError
from burstline_indexer.core.paths import expanded

_TIMEOUT_S = 60
_ADDRESS_HINT = "--kibana-url takes Kibana's own address (often port 5601), with any base path."
_HINTS = {
    401: "Set BURSTLINE_API_KEY, or --user and BURSTLINE_PASSWORD.",
    403: "The account needs the Kibana privilege Saved Objects Management: All in this space.",
    404: "Check that the space exists, and the base path in --kibana-url.",
    503: "Kibana may still be starting. Try again in a minute.",
}


class _NoRedirects(HTTPRedirectHandler):
    """A redirect would carry the credentials to whatever address it names."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


def space_url(kibana_url: str, space: str | None) -> str:
    base = kibana_base(kibana_url)
    if space is None:
        return base
    if not re.fullmatch(r"[a-z0-9_-]+", space):
        raise UsageError(
            f"{space!r} is not the id of a space.",
            hint="Give the id from the space's address, after /s/, and not its name.",
        )
    return re.sub(r"/s/[^/]+$", "", base) + ("" if space == "default" else f"/s/{space}")


def sign_in_headers(kibana_url: str, access: ClusterAccess) -> dict[str, str]:
    """Kibana takes the cluster's credentials, unless its URL names others."""
    user, password = credentials_in(kibana_url)
    pair: tuple[str, str] | None
    if password:
        pair = user, password
    elif user and user != access.user_name:
        raise UsageError(
            "The user in Kibana's URL has no password.",
            hint="Write it like https://USER:PASSWORD@HOST in BURSTLINE_KIBANA_URL, or leave the "
            "user out to sign in as on the cluster.",
        )
    elif not user and (api_key := access.api_key()):
        return {"Authorization": f"ApiKey {api_key}"}
    else:
        pair = access.basic_auth()
    return {"Authorization": f"Basic {base64_of(':'.join(pair))}"} if pair else {}


def import_objects(
    base: str, objects: Sequence[Json], headers: dict[str, str], access: ClusterAccess
) -> dict[str, str]:
    """Create or overwrite the objects. Returns the new ids of those that Kibana renamed."""
    boundary = uuid.uuid4().hex
    body = (
        f"--{boundary}\r\n"
        'Content-Disposition: form-data; name="file"; filename="burstline.ndjson"\r\n'
        f"Content-Type: application/ndjson\r\n\r\n{ndjson(objects)}\n\r\n--{boundary}--\r\n"
    )
    form = {"Content-Type": f"multipart/form-data; boundary={boundary}"}
    request = Request(
        f"{base}/api/saved_objects/_import?overwrite=true",
        body.encode(),
        headers | form | {"kbn-xsrf": "true", "osd-xsrf": "true"},
    )
    answer = _send(request, base, access)
    if "success" not in answer:
        raise BurstlineError(f"{base} does not answer like Kibana.", hint=_ADDRESS_HINT)
    count = answer.get("successCount", 0)
    if not answer["success"] or count != len(objects):
        failures = "; ".join(map(_failure, answer.get("errors", []))) or "no reason given"
        raise BurstlineError(
            f"Kibana imported {count} of {len(objects)} objects: {failures}",
            hint="The dashboard needs Kibana 8.19 or 9, or --opensearch for OpenSearch Dashboards.",
        )
    results = answer.get("successResults", [])
    return {item["id"]: item["destinationId"] for item in results if item.get("destinationId")}


def _failure(item: Json) -> str:
    error = item.get("error", {})
    return f"{item.get('type')} {item.get('id')} ({error.get('message') or error.get('type')})"


def _send(request: Request, base: str, access: ClusterAccess) -> Json:
    trust = ssl.create_default_context()
    if access.ca_certs:
        try:
            trust.load_verify_locations(expanded(access.ca_certs))
        except OSError as error:
            raise UsageError(
                f"{access.ca_certs} holds no certificate.", hint="Give --ca-certs a PEM file."
            ) from error
    opener = build_opener(_NoRedirects, HTTPSHandler(context=trust))
    try:
        with opener.open(request, timeout=access.timeout or _TIMEOUT_S) as response:
            return _decoded(response.read())
    except HTTPError as error:
        with error:
            reason = _decoded(error.read()).get("message") or error.reason
        raise BurstlineError(
            f"{base} answered {error.code}: {reason}", hint=_HINTS.get(error.code, _ADDRESS_HINT)
        ) from error
    except (OSError, HTTPException, UnicodeError) as error:
        cause = getattr(error, "reason", error)
        if isinstance(cause, ssl.SSLError):
            raise BurstlineError(
                f"TLS with {base} failed: {cause}",
                hint="Give Kibana's CA with --ca-certs, and check the URL's scheme and host.",
            ) from error
        raise BurstlineError(f"No answer from {base}.", hint=_ADDRESS_HINT) from error


def _decoded(body: bytes) -> Json:
    try:
        answer = json.loads(body)
    except ValueError:
        return {}
    return answer if isinstance(answer, dict) else {}
