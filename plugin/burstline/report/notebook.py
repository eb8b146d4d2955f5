"""A result inside a notebook."""

from burstline.report.page import result_html
from burstline.result import Result


def notebook_html(result: Result) -> str:
    return result_html(result)
