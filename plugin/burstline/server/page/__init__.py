"""The page for browsers."""

from starlette.routing import BaseRoute

from burstline.server.site import Site


def routes(site: Site) -> list[BaseRoute]:
    return []
