"""Checks of a cluster: reaching it, signing in, its version and the user's privileges."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from burstline.doctor.findings import Finding, Verdict, ok
from burstline.store.store import RESULT_KINDS
from burstline.store.tables import Kind
from burstline.watch.settings import Config
from burstline_indexer.cluster.access import ClusterAccess
from burstline_indexer.connection import Connection, ServerError, ignoring

_OLDEST = {"Elasticsearch": (8, 19), "OpenSearch": (2, 19)}
_SAVING = ("create_index", "read", "write")
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def check_access(connection: Connection, access: ClusterAccess, prefix: str) -> Iterator[Finding]:
    """Raises if the cluster cannot be reached or signed in to."""
    with ignoring(403):  # Any user may search a pattern.
        connection.request("GET", f"/{prefix}-runs*/_count", expect="count")
    yield ok("Connection", f"{connection.address} answers.")

    user = access.basic_auth()
    credentials = "an API key" if access.api_key() else "a password" if user else None
    credentials = "an AWS signature" if access.aws_region else credentials
    address = urlsplit(connection.address)
    if address.scheme == "https":
        anchor = "the fingerprint" if access.ca_fingerprint else "the public authorities"
        yield ok("TLS", f"The certificate is verified against {access.ca_certs or anchor}.")
    elif address.hostname in _LOOPBACK:
        yield ok("TLS", "Not used, and the traffic stays on this machine.")
    else:
        message = (
            f"Not used, so documents{f' and {credentials}' if credentials else ''} travel bare."
        )
        yield Finding(Verdict.WARNING, "TLS", message, "Use the cluster's https address.")

    if identity := _optional(connection, "GET", "/_security/_authenticate"):
        yield ok("Sign-in", f"As {identity['username']}, with {credentials or 'no credentials'}.")
    elif credentials:
        yield ok("Sign-in", f"The cluster does not object to {credentials}.")
    else:
        yield ok("Sign-in", "The cluster asks for none.")


def check_version(connection: Connection) -> Finding:
    versions = []
    if nodes := _optional(connection, "GET", "/_nodes?filter_path=nodes.*.version"):
        versions = [node["version"] for node in nodes["nodes"].values()]
    product = "OpenSearch" if connection.is_opensearch else "Elasticsearch"
    if not versions:
        return ok("Version", f"{product}; seeing its version takes the `monitor` privilege.")
    oldest = min(versions, key=_numbers)
    if _numbers(oldest) >= _OLDEST[product]:
        return ok("Version", f"{product} {oldest}.")
    wanted = ".".join(map(str, _OLDEST[product]))
    message = f"{product} {oldest} is older than burstline supports."
    return Finding(Verdict.FAILED, "Version", message, f"Upgrade to {wanted} or later.")


def check_privileges(
    connection: Connection, indices: Sequence[str], config: Config
) -> Iterator[Finding]:
    # Exclusions and other clusters' indices are not for this cluster to grant.
    parts = {part.strip() for index in indices for part in index.split(",")}
    sources = sorted(part for part in parts if part[:1] not in ("", "-") and ":" not in part)
    results = [f"{config.prefix}-{kind}" for kind in (Kind if config.topics else RESULT_KINDS)]
    wanted = [{"names": results, "privileges": _SAVING}]
    wanted += [{"names": sources, "privileges": ["read"]}] if sources else []
    body = {"cluster": ["manage_index_templates"], "index": wanted}
    answer = _optional(connection, "POST", "/_security/user/_has_privileges", body)
    if answer is None:
        yield ok("Privileges", "Not checked: Elasticsearch's security is not in use here.")
        return
    granted = answer["index"]
    findings = []
    if unread := [name for name in sources if not granted[name]["read"]]:
        names = ", ".join(unread)
        # A pattern may well be granted only in part, and then that part is searched.
        verdict = Verdict.WARNING if all("*" in name for name in unread) else Verdict.FAILED
        findings.append((verdict, f"Not all of {names} may be read.", f"Grant `read` on {names}."))
    if lacking := [item for item in _SAVING if not all(granted[name][item] for name in results)]:
        findings.append(
            (
                Verdict.FAILED if config.topics else Verdict.WARNING,
                "Saving results needs more privileges.",
                f"Grant {', '.join(f'`{item}`' for item in lacking)} on {', '.join(results)}.",
            )
        )
    for verdict, message, hint in findings:
        yield Finding(verdict, "Privileges", message, hint)
    if not findings:
        templates = "" if answer["cluster"]["manage_index_templates"] else ", without templates"
        yield ok("Privileges", f"Enough to read, and to save results{templates}.")


def _optional(connection: Connection, method: str, path: str, body: Any = None) -> Any:
    """None where this cluster lacks the API, or this user may not call it."""
    with suppress(ServerError):
        return connection.request(method, path, body)
    return None


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)[:3]))
