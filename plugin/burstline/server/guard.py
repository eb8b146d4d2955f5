"""What every request passes first: its size, where it was sent to, and where it comes from."""

import ipaddress
import re
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.requests import Request

from burstline.domain.commands import ServeOptions
from burstline.server.errors import RefusedError

MOST_ADDRESS_BYTES = 16_384
MOST_BODY_BYTES = 65_536  # Only the sign-in form has one. It holds an address, encoded again.
_HOST = re.compile(r"(?:([\w.-]+?)\.?|\[([0-9a-f:.]+)\])(?::\d{1,5})?", re.ASCII)
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")


def host_name(authority: str) -> str | None:
    """Without the port and brackets. None if it is no host's name or address."""
    found = _HOST.fullmatch(authority.lower())
    return found and (found[1] or found[2])


def is_loopback(host: str) -> bool:
    address = _ip_address(host)
    return address.is_loopback if address else host == "localhost"


def _ip_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    with suppress(ValueError):
        return ipaddress.ip_address(host)
    return None


def check_size(request: Request) -> None:
    if len(request.scope["raw_path"]) + len(request.scope["query_string"]) > MOST_ADDRESS_BYTES:
        message = f"The address is over {MOST_ADDRESS_BYTES:,} bytes long."
        raise RefusedError(414, message, hint="Shorten the query or the filters.")
    hint = "Send no body: options go in the query string."
    if "transfer-encoding" in request.headers:
        raise RefusedError(411, "The body's length is not given.", hint=hint)
    if int(request.headers.get("content-length", 0)) > MOST_BODY_BYTES:
        raise RefusedError(413, f"The body is over {MOST_BODY_BYTES:,} bytes long.", hint=hint)


def check_host(request: Request, options: ServeOptions, has_token: bool) -> None:
    """Another site can point a name of its own at this machine, and then read the answers."""
    host = host_name(request.headers.get("host", "")) or ""
    if not (is_loopback(host) or (has_token and (_ip_address(host) or host in _names(options)))):
        hint = "Use localhost, or have the server started with a token and --host-name."
        raise RefusedError(403, "This server does not answer to that host name.", hint=hint)
    if not has_token and any(name in request.headers for name in _PROXY_HEADERS):
        message = "This server has no token, so it does not answer through a proxy."
        raise RefusedError(403, message, hint="Start it with BURSTLINE_TOKEN set.")


def check_origin(request: Request, options: ServeOptions) -> None:
    """Another site may link to the page. It may not start work, nor write."""
    headers = request.headers
    is_link = (
        (request.method, request.scope["path"]) == ("GET", "/")
        and headers.get("sec-fetch-mode") == "navigate"
        and headers.get("sec-fetch-dest", "document") == "document"
    )
    is_foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
    if (is_foreign and not is_link) or not _is_own_origin(request, options):
        hint = "Open the server's own page, or call the API from a program."
        raise RefusedError(403, "This server does not answer other sites' pages.", hint=hint)


def _is_own_origin(request: Request, options: ServeOptions) -> bool:
    if (origin := request.headers.get("origin")) is None:
        return True
    with suppress(ValueError):
        authority = urlsplit(origin).netloc.lower()
        # A proxy may replace the Host header, or drop its port.
        return authority == request.headers["host"].lower() or host_name(authority) in {
            host_name(name) for name in options.host_names
        }
    return False


def _names(options: ServeOptions) -> set[str]:
    return set(filter(None, map(host_name, (options.host, *options.host_names))))
