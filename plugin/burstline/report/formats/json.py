"""JSON, readable in any script."""

from burstline.report.document import Report
from burstline_indexer.core.json import json_text


def render(report: Report) -> str:
    return json_text(report.data(), indent=2, ascii_only=False)
