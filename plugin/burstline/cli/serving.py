"""The command that serves the API and the page."""

from burstline.backends.location import Location
from burstline.domain.commands import ServeOptions


def serve(options: ServeOptions, location: Location) -> None:
    """Serve a page to explore bursts in, and an HTTP API."""
    from burstline.server.listening import listening
    from burstline.server.warming import warming_up

    with listening(location, options) as server, warming_up():
        print(f"Serving on {server.url}. Ctrl-C stops it.", flush=True)
        server.serve_until_stopped()
