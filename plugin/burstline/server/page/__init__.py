"""The page for people. The server renders each view, and a small script swaps them in."""

from burstline.server.page.routing import routes

__all__ = ["routes"]
