import gzip
import io
import json
import zipfile

import openpyxl
import pytest

from burstline_indexer import limits

GOOD = {"date": "2024-01-01", "text": "A story"}
HUGE = "x" * (limits.MAX_RECORD_CHARS + 1)


def nested(depth):
    return '{"date": "2024-01-01", "text": "deep", "a": ' + "[" * depth + "1" + "]" * depth + "}"


def workbook(stray_cell=None):
    book = openpyxl.Workbook()
    book.active.append(list(GOOD))
    book.active.append(list(GOOD.values()))
    if stray_cell:
        book.active[stray_cell] = "stray"
    content = io.BytesIO()
    book.save(content)
    return content


@pytest.mark.parametrize(
    "form",
    [
        "date,text\n2024-01-01,ok\n2024-01-02,HUGE\n",
        '{"date": "2024-01-01", "text": "ok"}\n\n{"text": "HUGE"}\n',
        '[\n{"date": "2024-01-01", "text": "ok"},\n{"text": "HUGEHUGE"}]',
    ],
)
def test_a_record_past_the_limit_is_refused(load, write, form):
    assert "line 3: a record is past the limit" in load.refusal(write(form.replace("HUGE", HUGE)))


def test_a_book_in_one_cell_is_within_the_limit(load, write):
    load(write('date,text\n2024-01-01,"' + "A long chapter, again.\n" * 100_000 + '"\n'))
    assert load.stored.values("stems")[0].count("chapter") == 100_000


@pytest.mark.parametrize("depth", [limits.MAX_NESTING, 200_000])
def test_a_line_nested_too_deeply_is_rejected(load, write, depth):
    outcome = load.run(write(f"{json.dumps(GOOD)}\n{nested(depth)}\n{nested(60)}\n"))
    assert (outcome.code, load.stored.count()) == (3, 2)
    assert "line 2: it is nested more than 64" in outcome.err


@pytest.mark.parametrize(
    "text", ["[" * 200_000, '{"a":' * 200_000, f"[{nested(9000)}]"], ids=range(3)
)
def test_a_document_nested_too_deeply_is_refused(load, write, text):
    assert "nested more than 64" in load.refusal(write(text))


def test_a_gzip_bomb_is_refused(load, write):
    assert "500 times its size" in load.refusal(write(gzip.compress(b"\n" * 2**24) * 1000))


def test_a_zip_bomb_is_refused(load, write):
    content = workbook()
    with zipfile.ZipFile(content, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", b" " * 2**26)
    assert "500 times its size" in load.refusal(write(content.getvalue()))


def test_a_stray_cell_in_the_far_corner_is_refused(load, write):
    assert "stray cells" in load.refusal(write(workbook("XFD1048576").getvalue()))
