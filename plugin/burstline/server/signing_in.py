"""The token: as a Bearer header from programs, and through a form and a cookie from browsers."""

import hmac
import re
import time
from urllib.parse import parse_qsl, quote

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from burstline.server.errors import RefusedError, problem_response
from burstline.server.page.rendering import filled

SIGN_IN = "/sign-in"
SESSION_S = 7 * 24 * 3600
_CHALLENGE = {"WWW-Authenticate": 'Bearer realm="burstline"'}
_OWN_ADDRESS = re.compile(r"/(?![/\\])[!-~]*")  # After two slashes, a browser reads a host.


class Doorkeeper:
    """A cookie holds its expiry and a signature, and never the token. A new token voids it."""

    def __init__(self, token: str) -> None:
        self._token = token.encode()

    def admits(self, request: Request) -> bool:
        path = request.scope["path"]
        if path == SIGN_IN or path.startswith("/static/"):
            return True
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return self._is_token(given)
        cookie = request.cookies.get(_cookie_name(request), "")
        expiry = cookie.partition(".")[0]
        is_signed = hmac.compare_digest(cookie.encode(), self._session(expiry).encode())
        return is_signed and time.time() < int(expiry)

    def refusal(self, request: Request) -> Response:
        if request.method == "GET" and "text/html" in request.headers.get("accept", ""):
            path, query = quote(request.scope["path"]), request.scope["query_string"]
            return _form(f"{path}?{query.decode('latin-1')}" if query else path)
        hint = "Send the header 'Authorization: Bearer TOKEN'. In a browser, reload to sign in."
        error = RefusedError(401, "The token is missing or wrong.", hint=hint)
        return problem_response(error, _CHALLENGE)

    async def sign_in(self, request: Request) -> Response:
        if request.method != "POST":
            return _form("/")
        fields = dict(parse_qsl((await request.body()).decode(errors="replace")))
        onward = fields.get("next", "/")
        if not self._is_token(fields.get("token", "")):
            return _form(onward, was_wrong=True)
        response = RedirectResponse(onward if _OWN_ADDRESS.fullmatch(onward) else "/", 303)
        schemes = request.headers.get("origin", ""), request.headers.get("x-forwarded-proto", "")
        response.set_cookie(
            _cookie_name(request),
            self._session(str(int(time.time()) + SESSION_S)),
            max_age=SESSION_S,
            httponly=True,
            samesite="lax",  # With strict, a link from another site would ask for the token again.
            secure=any(scheme.startswith("https") for scheme in schemes),
        )
        return response

    def _is_token(self, given: str) -> bool:
        return hmac.compare_digest(given.strip().encode(), self._token)

    def _session(self, expiry: str) -> str:
        return f"{expiry}.{hmac.new(self._token, expiry.encode(), 'sha256').hexdigest()}"


def _cookie_name(request: Request) -> str:
    """A browser keeps one set of cookies for all of a host's ports."""
    return f"burstline-{request.scope['server'][1]}"


def _form(onward: str, was_wrong: bool = False) -> Response:
    return HTMLResponse(
        filled("sign-in.html.j2", onward=onward, was_wrong=was_wrong), 401, _CHALLENGE
    )
