"""A view as a file to download. Each is what the equivalent command would write."""

import re

from burstline.report.drawing.files import file_bytes
from burstline.report.formats import rendered
from burstline.report.formats.csv import series_file
from burstline.server.page.address import Address
from burstline.server.page.scenes import scene_of, settled
from burstline.server.site import Site
from burstline_indexer.core.errors import UsageError

_DRAWN = ("png", "svg", "pdf", "html")
_PRINTED = {"csv": "csv", "md": "markdown", "json": "json"}
_SERIES = "series.csv"


def exported(site: Site, address: Address) -> tuple[str, bytes]:
    """The file's name and its content."""
    if (ending := address.value("file")) not in (kinds := (*_DRAWN, *_PRINTED, _SERIES)):
        raise UsageError("That is no kind of export.", hint=f"Give file one of {', '.join(kinds)}.")
    scene = scene_of(site, settled(site, address.without("file")))
    about = scene.asked.values("query") or scene.asked.values("index") or [scene.command]
    name = "-".join(["burstline", *re.findall(r"[a-z0-9]+", " ".join(about).lower())])[:60]
    if ending in _DRAWN:
        return f"{name}.{ending}", file_bytes(scene.report, f".{ending}")
    if ending == _SERIES:
        return f"{name}-{_SERIES}", series_file(scene.report)
    return f"{name}.{ending}", f"{rendered(scene.report, _PRINTED[ending])}\n".encode()
