"""The page's routes: its frame, its views, their documents, their exports and its files."""

import hashlib
import mimetypes
from functools import cache, partial
from importlib.resources import files

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import BaseRoute, Route

from burstline.report.drawing.html import chart_script
from burstline.report.drawing.templating import asset
from burstline.server.page import rendering
from burstline.server.page.address import Address
from burstline.server.page.exports import exported
from burstline.server.page.streaming import with_progress
from burstline.server.site import Site

_OWN_FILES = {it.name: it for it in (files(__package__) / "static").iterdir()}
_SHARED_STYLES = ("page.css", "chart.css")


def routes(site: Site) -> list[BaseRoute]:
    async def frame(request: Request) -> Response:
        return HTMLResponse(rendering.frame(site))

    async def view(request: Request) -> Response:
        return await with_progress(site, request, partial(rendering.view, site, _address(request)))

    async def documents(request: Request) -> Response:
        address = _address(request, *rendering.LISTING_KEYS)
        return await with_progress(site, request, partial(rendering.listing, site, address))

    async def export(request: Request) -> Response:
        address = _address(request, "file")
        name, content = await site.run(request, partial(exported, site, address))
        saving = {"Content-Disposition": f'attachment; filename="{name}"'}
        return Response(content, headers=saving, media_type=mimetypes.guess_type(name)[0])

    return [
        Route("/", frame),
        Route("/view", view),
        Route("/documents", documents),
        Route("/export", export),
        Route("/static/{name}", _static),
    ]


def _address(request: Request, *others: str) -> Address:
    return Address.of(request.query_params.multi_items(), *others)


async def _static(request: Request) -> Response:
    name = request.path_params["name"]
    content, tag = await run_in_threadpool(_file, name)
    # A browser would ask about the icon again at each change of the address.
    headers = {"ETag": tag, "Cache-Control": "max-age=86400" if name == "icon.svg" else "no-cache"}
    if request.headers.get("if-none-match") == tag:
        return Response(status_code=304, headers=headers)
    kinds = {"js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}
    return Response(content, headers=headers, media_type=kinds[name.rpartition(".")[2]])


@cache
def _file(name: str) -> tuple[bytes, str]:
    if name == "chart.js":
        content = chart_script().encode()
    elif name in _SHARED_STYLES:
        content = asset(name).encode()
    elif name in _OWN_FILES:
        content = _OWN_FILES[name].read_bytes()
    else:
        raise HTTPException(404)
    return content, f'"{hashlib.sha256(content).hexdigest()[:20]}"'
