import gzip
import io
import json
import zipfile

import openpyxl
import pytest

from burstline_indexer.readers import limits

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
    assert "500 times its size" in load.refusal(write(gzip.compress(b" " * 2**24) * 1000))


def test_a_zip_bomb_is_refused(load, write):
    content = workbook()
    with zipfile.ZipFile(content, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", b" " * 2**26)
    assert "500 times its size" in load.refusal(write(content.getvalue()))


@pytest.mark.parametrize("cell", ["XFD1048576", "AT1048576", "C1048576"])
def test_a_stray_cell_far_from_the_table_is_refused(load, write, cell):
    message = load.refusal(write(workbook(cell).getvalue()))
    assert "row 1,048,576" in message
    assert "stray cells" in message


def with_members(replaced):
    content = io.BytesIO()
    with zipfile.ZipFile(workbook()) as old, zipfile.ZipFile(content, "w", 8) as new:
        for name, member in ({name: old.read(name) for name in old.namelist()} | replaced).items():
            new.writestr(name, member)
    return content.getvalue()


def with_rows(rows, shared_string=""):
    return with_members(
        {
            "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
            "xl/sharedStrings.xml": f"<sst><si><t>{shared_string}</t></si></sst>",
        }
    )


def test_a_long_string_that_many_rows_share_counts_in_each(load, write):
    rows = "".join(f'<row r="{n}"><c r="A{n}" t="s"><v>0</v></c></row>' for n in range(1, 50_000))
    assert "past the limit" in load.refusal(write(with_rows(rows, "flood " * 5000)))


def test_a_stray_cell_is_found_though_it_has_no_reference(load, write):
    rows = '<row><c><v>1</v></c></row><row r="1000000">' + "<c/>" * 40 + "<c><v>1</v></c></row>"
    assert "column 41" in load.refusal(write(with_rows(rows)))


@pytest.mark.parametrize(
    ("head", "row"),
    [
        ("date,text\n", "2024-01-01,a\n"),
        ("date,text\r", "2024-01-01,a\r"),
        ("[", '{"date":2024,"text":"a"},'),
    ],
)
def test_a_small_gzip_of_very_many_rows_is_refused_before_any_is_loaded(load, write, head, row):
    file = write(gzip.compress((head + row * 1_000_000).encode()))
    assert "rows for each byte" in load.refusal(file, "--encoding", "utf-8")


def wide(columns):
    names = ",".join(f"{'a long column name ' * (columns < 20_000)}c{n}" for n in range(columns))
    return f"date,text,{names}\n2024-01-01,A story{',1' * columns}\n"


def test_a_table_of_too_many_columns_is_refused_for_that(load, write):
    assert "20,000 columns" in load.refusal(write(wide(1_000_000)))
    assert "20,000 columns" in load.refusal(
        write([GOOD | dict.fromkeys(map(str, range(20_000)), 1)])
    )


def test_a_very_long_header_is_read_whole(load, write):
    assert load(write(wide(16_000)))["indexed"] == 1
