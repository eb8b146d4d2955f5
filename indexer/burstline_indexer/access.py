"""Where a cluster is and how to sign in to it."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit

from burstline_indexer.errors import UsageError

if TYPE_CHECKING:
    from elasticsearch import Elasticsearch


@dataclass(frozen=True, repr=False)  # No repr: the URL may hold a password.
class ClusterAccess:
    """Secrets are no fields: they come from the environment or a file, when needed."""

    url: str | None = None
    cloud_id: str | None = None
    user: str | None = None
    password_file: Path | None = None
    api_key_file: Path | None = None
    ca_certs: Path | None = None
    ca_fingerprint: str | None = None

    @property
    def names_a_cluster(self) -> bool:
        return bool(self.url or self.cloud_id)

    def api_key(self) -> str | None:
        return _secret(self.api_key_file, "BURSTLINE_API_KEY")

    def basic_auth(self) -> tuple[str, str] | None:
        address = urlsplit(self.url or "")
        user = self.user or unquote(address.username or "")
        if not user:
            return None
        password = _secret(self.password_file, "BURSTLINE_PASSWORD") or address.password
        if not password:
            raise UsageError(
                f"The user {user!r} has no password.",
                hint="Set BURSTLINE_PASSWORD, or give --password-file.",
            )
        return user, unquote(password) if password == address.password else password


def build_client(access: ClusterAccess) -> "Elasticsearch":
    """Make the official client. TLS is always verified."""
    from elasticsearch import Elasticsearch

    if access.url and access.cloud_id:
        raise UsageError("Both a URL and a Cloud ID are set.", hint="Keep --url or --cloud-id.")
    settings: dict[str, Any] = (
        {"hosts": _address(access.url)} if access.url else {"cloud_id": access.cloud_id}
    )
    if api_key := access.api_key():
        settings["api_key"] = api_key
    elif basic_auth := access.basic_auth():
        settings["basic_auth"] = basic_auth
    if access.ca_certs:
        settings["ca_certs"] = str(access.ca_certs)
    if access.ca_fingerprint:
        settings["ssl_assert_fingerprint"] = access.ca_fingerprint
    try:
        return Elasticsearch(**settings)
    except (ValueError, OSError) as error:
        raise UsageError(
            f"The connection settings cannot be used: {error}",
            hint="Check --url or --cloud-id. --ca-certs and --ca-fingerprint need an https URL.",
        ) from error


def _address(url: str) -> str:
    """The URL without credentials, and with the port that the client insists on."""
    try:
        parts = urlsplit(url.strip())
        port = parts.port or {"http": 80, "https": 443}[parts.scheme]
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError("no scheme or host")
    except (ValueError, KeyError):
        # The text is not repeated: it may hold a password.
        raise UsageError(
            "The cluster's URL is not valid.", hint="Write it like --url http://localhost:9200."
        ) from None
    host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
    return f"{parts.scheme}://{host}:{port}{parts.path.rstrip('/')}"


def _secret(file: Path | None, variable: str) -> str | None:
    if file is None:
        return os.environ.get(variable, "").strip() or None
    try:
        return file.read_text(encoding="utf-8-sig").strip()
    except (OSError, UnicodeDecodeError) as error:
        raise UsageError(
            f"The secret in {file} cannot be read.",
            hint=f"Check that it is a readable UTF-8 file, or set {variable} instead.",
        ) from error
