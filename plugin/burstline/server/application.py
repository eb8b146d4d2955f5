"""The ASGI application: the API's routes and the page's, behind one middleware."""

from collections.abc import Sequence

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from burstline.report.document import Report
from burstline.report.formats import rendered
from burstline.server import page
from burstline.server.endpoints import ENDPOINTS, MEDIA_TYPES, AnswerFormat, Endpoint
from burstline.server.errors import RefusedError, problem_response
from burstline.server.middleware import Guarded
from burstline.server.openapi import openapi_document
from burstline.server.signing_in import SIGN_IN, Doorkeeper
from burstline.server.site import Site

INCOMPLETE = "Burstline-Incomplete"


def application(site: Site, token: str | None = None) -> Starlette:
    document, doorkeeper = openapi_document(bool(token)), Doorkeeper(token) if token else None

    async def describe(_: Request) -> Response:
        return JSONResponse(document)

    routes: list[BaseRoute] = [Route("/api/openapi.json", describe)]
    for path in dict.fromkeys(each.path for each in ENDPOINTS):
        routes.append(_route(site, [each for each in ENDPOINTS if each.path == path]))
    if doorkeeper:
        routes.append(Route(SIGN_IN, doorkeeper.sign_in, methods=["GET", "POST"]))
    app = Starlette(
        routes=[*routes, *page.routes(site)],
        middleware=[Middleware(Guarded, site.options, doorkeeper)],
        exception_handlers={HTTPException: _no_route},
    )
    app.router.redirect_slashes = False  # Behind a proxy, it would name the wrong host.
    return app


def _route(site: Site, endpoints: Sequence[Endpoint]) -> Route:
    by_method = {each.method: each for each in endpoints}

    async def answer(request: Request) -> Response:
        endpoint = by_method["GET" if request.method == "HEAD" else request.method]
        if endpoint.method != "GET":
            site.check_writable()
        values = list(site.read(request.query_params.multi_items(), *endpoint.parameters))
        form = values.pop().format if endpoint.has_formats else AnswerFormat.JSON

        def work() -> Response:
            found = endpoint.answer(site, *values)
            report = found if endpoint.has_formats else Report(data=lambda: found)
            response = Response(f"{rendered(report, form)}\n", media_type=MEDIA_TYPES[form])
            if form is AnswerFormat.CSV and report.data().get("complete") is False:
                response.headers[INCOMPLETE] = "true"  # Its rows have no room to say so.
            return response

        return await site.run(request, work)

    return Route(endpoints[0].path, answer, methods=list(by_method))


async def _no_route(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    messages = {
        404: "There is nothing at this address.",
        405: f"This address does not take {request.method}.",
    }
    message = messages.get(error.status_code, error.detail)
    refused = RefusedError(error.status_code, message, hint="/api/openapi.json describes the API.")
    return problem_response(refused, error.headers or {})
