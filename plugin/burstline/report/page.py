"""One result as a self-contained HTML page."""

from html import escape
from pathlib import Path

from burstline.report import summary
from burstline.result import Result


def result_html(result: Result) -> str:
    return f"<!doctype html><meta charset=utf-8><h1>{escape(summary.answer(result))}</h1>"


def write_page(result: Result, path: Path) -> None:
    path.write_text(result_html(result), encoding="utf-8")
