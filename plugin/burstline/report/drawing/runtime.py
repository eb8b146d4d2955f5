"""Vega for the browser. vl_convert takes a second to bundle it, so the user's cache keeps it."""

import contextlib
import hashlib
import tempfile
from functools import cache
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path

from burstline.report.drawing.templating import asset

# vega-embed has the expression interpreter, without which a page would need `unsafe-eval`.
_SNIPPET = "window.vegaEmbed = vegaEmbed;"


@cache
def vega_runtime() -> str:
    name = f"vega-embed-{version('vl-convert-python')}.js"
    file = user_cache_path("burstline", appauthor=False) / name
    has_home = file.is_absolute()  # Or the path would lead into the current folder.
    bundle = _kept(file) if has_home else None
    if bundle is None:
        import vl_convert

        bundle = vl_convert.javascript_bundle(_SNIPPET)
        if has_home:
            _keep(bundle, file)
    return f"/*!\n{asset('vega-notice.txt')}*/\n{bundle}"


def _kept(file: Path) -> str | None:
    """None if it is absent or damaged."""
    try:
        seal, _, bundle = file.read_bytes().decode().partition("\n")
    except (OSError, UnicodeError):
        return None
    return bundle if seal == _seal(bundle) else None


def _keep(bundle: str, file: Path) -> None:
    """Whole or not at all. Where nothing can be written, each process bundles for itself."""
    with contextlib.suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=file.parent) as folder:
            draft = Path(folder, file.name)
            draft.write_bytes(f"{_seal(bundle)}\n{bundle}".encode())
            draft.replace(file)


def _seal(bundle: str) -> str:
    return f"// {hashlib.sha256((_SNIPPET + bundle).encode()).hexdigest()}"
