"""Where a cluster is and how to sign in to it."""

import os
import re
from base64 import b64encode
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import SplitResult

from burstline_indexer.core.addresses import credentials_in, expanded, split_url
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.options import option
from burstline_indexer.core.times import parse_timeout

if TYPE_CHECKING:
    import ssl

    from elasticsearch import Elasticsearch


_option = partial(option, from_env=True)


@dataclass(frozen=True, repr=False)  # No repr: the URL may hold a password.
class ClusterAccess:
    """Secrets are no fields: they come from the environment or a file, when needed."""

    url: str | None = _option(
        None, "The address of an Elasticsearch or OpenSearch cluster, with any base path."
    )
    cloud_id: str | None = _option(None, "An Elastic Cloud deployment, in place of an address.")
    user: str | None = _option(None, "Sign in as this user.")
    password_file: Path | None = _option(
        None, "A file with the password. Or set BURSTLINE_PASSWORD."
    )
    api_key_file: Path | None = _option(
        None, "A file with an API key, encoded or as id:key. Or set BURSTLINE_API_KEY."
    )
    ca_certs: Path | None = _option(
        None, "A PEM file with the cluster's certificate authority (CA)."
    )
    ca_fingerprint: str | None = _option(None, "SHA-256 fingerprint of the cluster's CA.")
    aws_region: str | None = _option(
        None, "Sign requests for Amazon OpenSearch Service in this region."
    )
    timeout: float | None = _option(
        None, "How long to wait for each answer. Default: 120s.", parse=parse_timeout
    )

    @property
    def names_a_cluster(self) -> bool:
        return bool(self.url or self.cloud_id)

    def api_key(self) -> str | None:
        """The key in base64. It may also be given as `id:key`, as Beats and Logstash write it."""
        key = read_secret(self.api_key_file, "API key")
        if key is None:
            return None
        if re.fullmatch(r"[\w-]+:[\w-]+", key, re.ASCII):
            return base64_of(key)
        if not re.fullmatch(r"[\w+/=-]+", key, re.ASCII):
            raise UsageError(
                "The API key is not one line of base64, nor id:key.",
                hint="Give the key's `encoded` value alone, with no quotes or 'ApiKey' before it.",
            )
        return key

    @property
    def user_name(self) -> str:
        return self.user or self._in_url()[0]

    def basic_auth(self) -> tuple[str, str] | None:
        """A password in the URL belongs to the user beside it, and wins over the environment."""
        if not (user := self.user_name):
            return None
        url_user, url_password = self._in_url()
        if url_password and url_user == user and not self.password_file:
            return user, url_password
        if password := read_secret(self.password_file, "password"):
            return user, password
        # The name is not repeated: people put a token, or `user:password`, in its place.
        raise UsageError(
            "The user has no password.",
            hint="Put it in BURSTLINE_PASSWORD, or in the file that `password_file` names. "
            "An API key goes in BURSTLINE_API_KEY, and not in the URL.",
        )

    def _in_url(self) -> tuple[str, str]:
        return credentials_in(_split(self.url).geturl() if self.url else "")


def build_client(access: ClusterAccess) -> "Elasticsearch":
    """Make the official client. TLS is always verified."""
    from elasticsearch import Elasticsearch

    if access.url and access.cloud_id:
        raise _conflict("a URL and a Cloud ID", "`url` or `cloud_id`")
    settings = _credentials(access) | _tls_settings(access)
    if access.timeout:
        settings["request_timeout"] = access.timeout
    if access.url:
        return Elasticsearch(_address(access.url), **settings)
    try:
        return Elasticsearch(cloud_id=(access.cloud_id or "").strip(), **settings)
    except ValueError as error:
        raise UsageError(
            "The Cloud ID is not valid.",
            hint="Copy all of it from the deployment's page: a name, a colon and base64 text.",
        ) from error


def _credentials(access: ClusterAccess) -> dict[str, Any]:
    api_key, basic_auth = access.api_key(), access.basic_auth()
    if api_key and basic_auth:
        keep = "BURSTLINE_API_KEY (or `api_key_file`) or `user`, not both"
        raise _conflict("an API key and a user", keep)
    if access.aws_region and (api_key or basic_auth):
        keep = "`aws_region` to sign in with AWS credentials, or leave it out"
        raise _conflict("an AWS region and a user or API key", keep)
    if basic_auth:
        # The client would encode the pair as ASCII, where the server reads UTF-8.
        return {"basic_auth": base64_of(":".join(basic_auth))}
    return {"api_key": api_key} if api_key else {}


def _conflict(both: str, keep: str) -> UsageError:
    return UsageError(f"Both {both} are set.", hint=f"Keep {keep}.")


def _tls_settings(access: ClusterAccess) -> dict[str, Any]:
    if not (access.ca_certs or access.ca_fingerprint):
        return {}
    if access.url and _split(access.url).scheme != "https":
        raise UsageError(
            "A CA is given, but the URL does not use TLS.", hint="Start the URL with https://."
        )
    if access.ca_certs and access.ca_fingerprint:
        raise _conflict("a CA file and a fingerprint", "`ca_certs` or `ca_fingerprint`")
    if access.ca_certs:
        import ssl

        load_ca(ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), expanded(access.ca_certs))
        return {"ca_certs": str(expanded(access.ca_certs))}
    # `openssl x509 -fingerprint` puts a label before it.
    digits = re.sub(r"^.*=|[:\s]", "", access.ca_fingerprint or "")
    if not re.fullmatch(r"[0-9a-fA-F]{64}", digits):
        raise UsageError(
            "The fingerprint is not a SHA-256 digest of 64 hexadecimal digits.",
            hint="`openssl x509 -fingerprint -sha256 -noout -in http_ca.crt` prints it.",
        )
    return {"ssl_assert_fingerprint": digits}


def load_ca(context: "ssl.SSLContext", path: Path) -> None:
    """Make a TLS context trust a PEM file, or a folder of them."""
    import ssl

    try:
        context.load_verify_locations(*((None, path) if path.is_dir() else (path,)))
    except OSError as error:
        cause = "it holds no PEM certificate" if isinstance(error, ssl.SSLError) else error.strerror
        raise UsageError(
            f"The CA file {path} cannot be used: {cause}.",
            hint="Change `ca_certs` to the cluster's CA, often config/certs/http_ca.crt.",
        ) from error


def _split(url: str) -> SplitResult:
    hint = "Write it like `url=http://localhost:9200`, with any password in BURSTLINE_PASSWORD."
    return split_url(url, "The cluster's", hint)


def _address(url: str) -> str:
    """The URL without credentials, and with the port that the client insists on."""
    parts = _split(url)
    port = parts.port or {"http": 80, "https": 443}[parts.scheme]
    host = f"[{parts.hostname}]" if ":" in (parts.hostname or "") else parts.hostname
    return f"{parts.scheme}://{host}:{port}{parts.path.rstrip('/')}"


def base64_of(text: str) -> str:
    return b64encode(text.encode(errors="surrogateescape")).decode()


def read_secret(file: Path | None, kind: str) -> str | None:
    """No message names the file, as people give the secret itself in its place."""
    name = kind.replace(" ", "_")
    variable = f"BURSTLINE_{name.upper()}"
    if file is None:
        return os.environ.get(variable, "").strip() or None
    named = f"`{name.lower()}_file`"
    hint = f"Give {named} the path of a UTF-8 file that holds the {kind}, or set {variable}."
    try:
        secret = expanded(file).read_text(encoding="utf-8-sig").strip()
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else "It is not UTF-8"
        # The error is not attached: it carries the path, or the file's bytes.
        raise UsageError(f"The {kind} file cannot be read: {cause}.", hint=hint) from None
    if not secret:
        raise UsageError(f"The {kind} file is empty.", hint=hint)
    return secret
