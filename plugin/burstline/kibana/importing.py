"""Sends saved objects to Kibana's import API, and checks that every one arrived."""

import re
import ssl
from collections.abc import Sequence
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import urllib3

from burstline.domain.links import kibana_base
from burstline.kibana.objects import ndjson
from burstline_indexer.cluster.access import ClusterAccess, base64_of, load_ca
from burstline_indexer.core.addresses import credentials_in, expanded
from burstline_indexer.core.errors import BurstlineError, UsageError
from burstline_indexer.core.json import Json, from_json

_TIMEOUT_S = 60
_ADDRESS_HINT = "`kibana_url` takes Kibana's own address (often port 5601), with any base path."
_HINTS = {
    401: "Set BURSTLINE_API_KEY, or `user` and BURSTLINE_PASSWORD.",
    403: "The account needs the Kibana privilege Saved Objects Management: All in this space.",
    404: "Check that the space exists, and the base path in `kibana_url`.",
    503: "Kibana may still be starting. Try again in a minute.",
}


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
    file = ("burstline.ndjson", f"{ndjson(objects)}\n", "application/ndjson")
    answer = _post(base, file, headers | {"kbn-xsrf": "true", "osd-xsrf": "true"}, access)
    if "success" not in answer:
        raise BurstlineError(f"{base} does not answer like Kibana.", hint=_ADDRESS_HINT)
    count = answer.get("successCount", 0)
    if not answer["success"] or count != len(objects):
        failures = "; ".join(map(_failure, answer.get("errors", []))) or "no reason given"
        raise BurstlineError(
            f"Kibana imported {count} of {len(objects)} objects: {failures}",
            hint="The dashboard needs Kibana 8.19 or 9, or `opensearch` for OpenSearch Dashboards.",
        )
    results = answer.get("successResults", [])
    return {item["id"]: item["destinationId"] for item in results if item.get("destinationId")}


def _failure(item: Json) -> str:
    error = item.get("error", {})
    return f"{item.get('type')} {item.get('id')} ({error.get('message') or error.get('type')})"


def _post(
    base: str, file: tuple[str, str, str], headers: dict[str, str], access: ClusterAccess
) -> Json:
    try:
        with _pool_for(base, access) as pool:
            response = pool.request(
                "POST",
                f"{base}/api/saved_objects/_import?overwrite=true",
                fields={"file": file},
                headers=headers,
                timeout=access.timeout or _TIMEOUT_S,
                retries=False,
                redirect=False,  # It would carry the credentials to whatever address it names.
            )
    except urllib3.exceptions.SSLError as error:
        raise BurstlineError(
            f"TLS with {base} failed: {error}",
            hint="Give Kibana's CA with `ca_certs`, and check the URL's scheme and host.",
        ) from error
    except (urllib3.exceptions.HTTPError, UnicodeError) as error:
        raise BurstlineError(f"No answer from {base}.", hint=_ADDRESS_HINT) from error
    try:
        answer = from_json(response.data, type=Json)
    except ValueError:
        answer = {}
    if response.status >= 300:
        raise BurstlineError(
            f"{base} answered {response.status}: {answer.get('message') or response.reason}",
            hint=_HINTS.get(response.status, _ADDRESS_HINT),
        )
    return answer


def _pool_for(base: str, access: ClusterAccess) -> urllib3.PoolManager:
    """A pool that trusts the system's CAs and the cluster's, and uses the environment's proxy."""
    trust = ssl.create_default_context()
    if access.ca_certs:
        load_ca(trust, expanded(access.ca_certs))
    address = urlsplit(base)
    if proxy_bypass(address.netloc) or not (proxy := getproxies().get(address.scheme)):
        return urllib3.PoolManager(ssl_context=trust)
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    pair = ":".join(credentials_in(proxy)) if "@" in proxy else None
    headers = urllib3.make_headers(proxy_basic_auth=pair)
    return urllib3.ProxyManager(proxy, proxy_headers=headers, ssl_context=trust)
