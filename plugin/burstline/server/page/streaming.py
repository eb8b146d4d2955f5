"""Answers in JSON Lines: while work is slow, lines on its progress, and then its result."""

import asyncio
from collections.abc import AsyncIterator, Callable

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from burstline.server.errors import as_known, problem
from burstline.server.site import Site
from burstline_indexer.core.json import Json, to_json
from burstline_indexer.core.progress import Progress

_QUICK_S = 0.3  # Work that is over by then gets a plain answer, with a true status.
_EVERY_S = 0.2
_JSON_LINES = "application/x-ndjson"


async def with_progress(site: Site, request: Request, work: Callable[[], Json]) -> Response:
    under_way: dict[str, Progress] = {}

    def note(step: Progress) -> None:
        if step.is_finished:
            under_way.pop(step.label, None)
        else:
            under_way[step.label] = step

    task = asyncio.create_task(site.run(request, work, note))

    async def lines() -> AsyncIterator[bytes]:
        try:
            while not task.done():
                # The first step that is under way holds the others, so it tells most.
                step = next(iter(under_way.copy().values()), Progress("", 0, None))
                yield _line({"progress": step._asdict()})
                await asyncio.wait([task], timeout=_EVERY_S)
            yield _line(task.result())
        except Exception as error:  # noqa: BLE001 - the status has been sent, so a line must tell
            yield _line(problem(as_known(error))[1])
        finally:
            task.cancel()

    await asyncio.wait([task], timeout=_QUICK_S)
    if task.done():
        return Response(_line(task.result()), media_type=_JSON_LINES)
    # A proxy such as nginx would otherwise hold the lines back until the last.
    return StreamingResponse(lines(), headers={"X-Accel-Buffering": "no"}, media_type=_JSON_LINES)


def _line(content: Json) -> bytes:
    return to_json(content) + b"\n"
