"""Damaged logs, tables and references end in rows, rejections or a message, never in a crash."""

import csv
import io
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from burstline_indexer.columns.kept import KeptColumns
from burstline_indexer.core.errors import UsageError
from burstline_indexer.ingest.articles import ArticleMaker
from burstline_indexer.ingest.plan import plan_files
from burstline_indexer.readers.options import LoadOptions
from burstline_indexer.readers.rows import ignore_progress
from tests.support.log_lines import LINES
from tests.support.references import BIBTEX, RIS

QUICK = settings(
    max_examples=100, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck)
)
LOG_LINES = [line for line, _, _ in LINES.values()]
TABLE = 'date,text,tags\n2024-03-01 10:00,"a, ""b""\nc",x; y\n13/03/2024,d,[\'e\']\n'
WHOLE = {
    "log": st.lists(st.sampled_from(LOG_LINES), min_size=1, max_size=3).map(
        lambda lines: "\n".join(lines * 2)
    ),
    "w3c": st.just("#Fields: date time c-ip sc-status\n2024-03-13 10:00:00 192.0.2.1 200\n"),
    "table": st.sampled_from([TABLE.replace(",", each) for each in ",;\t|"]),
    "ris": st.just(RIS),
    "bibtex": st.just(BIBTEX),
}
PIECES = st.one_of(
    st.sampled_from(
        [*'"\\{}[]()<>@#%$=,;|:-\t\r\n \0', "99", "00", "Feb 29", "\x1b[", "ER  -", "٣", "²"]
    ),
    st.text(max_size=4),
)


@st.composite
def damaged(draw, kind):
    text = draw(WHOLE[kind])
    for _ in range(draw(st.integers(1, 6))):
        at = draw(st.integers(0, len(text)))
        piece = draw(PIECES) * draw(st.sampled_from([1, 1, 1, 2, 300]))
        text = text[:at] + piece + text[at + draw(st.sampled_from([0, 0, 1, 2, 30])) :]
    return text


def read(path):
    kept = KeptColumns()
    with plan_files([path], LoadOptions(encoding="utf-8")) as plan:
        [part] = plan.parts
        rows = part.table.read(ignore_progress)
        return list(map(ArticleMaker(part.roles, kept).article_of, rows))


@pytest.mark.parametrize("kind", WHOLE)
@QUICK
@given(data=st.data())
def test_damage_causes_no_crash(write, kind, data):
    text = data.draw(damaged(kind))
    with suppress(UsageError):
        lines = [row.line for row in read(write(text, "app.log" if kind == "log" else "input"))]
        assert all(1 <= line <= len(text.splitlines()) for line in lines)


TEXTS = st.text(st.sampled_from([*'ab ,;|"\t{}=', "é"]), max_size=12)


@QUICK
@given(st.lists(st.tuples(TEXTS, st.lists(TEXTS, max_size=2)), min_size=1, max_size=6))
def test_a_log_keeps_every_record_whatever_its_punctuation(write, records):
    messages = ["\n ".join([f"x {first}", *others]) for first, others in records]
    text = "".join(f"2024-03-13 10:00:00,123 INFO {message}\n" for message in messages)
    assert [row.source["body"] for row in read(write(text))] == list(map(str.strip, messages))


@QUICK
@given(
    st.lists(st.sampled_from(LOG_LINES) | TEXTS, min_size=1, max_size=5), st.sampled_from(",;\t")
)
def test_a_table_keeps_every_cell_even_if_it_holds_log_lines(write, cells, separator):
    cells = [f"x\n{cell}\nx" for cell in cells]
    text = io.StringIO()
    rows = [["time", "text"], *(["2024-03-13 10:00:00", cell] for cell in cells)]
    csv.writer(text, delimiter=separator).writerows(rows)
    assert [row.source["body"] for row in read(write(text.getvalue()))] == cells
