"""The same three articles, saved in the ways that people and their tools save them."""

import csv
import gzip
import io
import json
import os
import subprocess
import sys
from datetime import datetime, time

import openpyxl
import pytest

BURSTLINE = [sys.executable, "-c", "from burstline.cli import main; main()"]
NAMES = ["date", "title", "text"]
ROWS = [
    ["2024-03-01 09:30:00", "Café owners strike", 'They said "no", then left; prices rose.'],
    ["2024-03-02 00:00:00", "Storm warning", "Heavy rain in Zürich.\nFerries are cancelled."],
    ["2024-03-25 18:00:00", "Bridge opens", "It cost €40 million | twice the plan."],
]
RECORDS = [dict(zip(NAMES, row, strict=True)) for row in ROWS]
LINES = [json.dumps(record, ensure_ascii=False) for record in RECORDS]


def as_csv(rows=(NAMES, *ROWS), **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def as_xlsx(*sheets, hidden=()):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for number, rows in enumerate(sheets, 1):
        sheet = book.create_sheet(f"S{number}")
        sheet.sheet_state = "hidden" if number in hidden else "visible"
        for row in rows:
            sheet.append(row)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


CELLS = [[datetime.fromisoformat(row[0]), *row[1:]] for row in ROWS]
SAVED = {
    "csv": as_csv(),
    "semicolons": as_csv(delimiter=";"),
    "tabs": as_csv(delimiter="\t"),
    "bars": as_csv(delimiter="|"),
    "quoted": as_csv(quoting=csv.QUOTE_ALL),
    "old mac": as_csv(quoting=csv.QUOTE_ALL, lineterminator="\r"),
    "bom": as_csv(quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "windows": as_csv().encode("cp1252"),
    "unicode text": as_csv(delimiter="\t").encode("utf-16"),
    "sep line": "sep=^\r\n" + as_csv(delimiter="^"),
    "title rows": as_csv([["News", "", ""], [], ["Date", "2024-04-01", ""], NAMES, *ROWS]),
    "group row": as_csv([["When", "What", "What"], NAMES, *ROWS]),
    "blank rows": as_csv([[], NAMES, ROWS[0], ["", "", ""], [" "], *ROWS[1:], []]),
    "header case": as_csv([[" DATE", "Title ", "TeXt"], *ROWS]),
    "trailing separator": as_csv([NAMES, *([*row, ""] for row in ROWS)]),
    "joined": (as_csv([NAMES, ROWS[0]]) + "\ufeff" + as_csv([NAMES, *ROWS[1:]])).encode(
        "utf-8-sig"
    ),
    "gzip": gzip.compress(as_csv().encode()),
    "json lines": "\n".join(LINES),
    "json lines, windows": "\r\n\r\n".join(LINES).encode("utf-16"),
    "json lines, joined": f"{LINES[0]}{LINES[1]}\n{LINES[2]}\n",
    "json lines, mixed case": "\n".join([*LINES[:2], LINES[2].replace('"text"', '"Text"')]),
    "bulk": "".join(f'{{"index": {{"_index": "a"}}}}\n{line}\n' for line in LINES),
    "array": json.dumps(RECORDS),
    "array, indented": json.dumps(RECORDS, indent=2).encode("utf-8-sig"),
    "array, typed": "// news\n[\n" + "".join(f"{line},\n" for line in LINES) + "]",
    "jq": "".join(json.dumps(record, indent=2) + "\n" for record in RECORDS),
    "wrapped": json.dumps({"errors": [{"code": 1}], "date": "2025-01-01", "articles": RECORDS}),
    "pages": [{"data": RECORDS[:2]}, {"data": RECORDS[2:]}],
    "search answer": json.dumps({"hits": {"hits": [{"_source": each} for each in RECORDS]}}),
    "elasticdump": [{"_id": str(n), "_source": each} for n, each in enumerate(RECORDS)],
    "nested": [{"meta": {"date": a}, "doc": {"title": b, "text": c}} for a, b, c in ROWS],
    "xlsx": as_xlsx([NAMES, *CELLS]),
    "xlsx, text dates": as_xlsx([NAMES, *ROWS]),
    "xlsx, offset": as_xlsx([[], [None, "News"], [], *([None, *row] for row in [NAMES, *CELLS])]),
    "xlsx, sheets": as_xlsx([["Notes"], ["Ask Jo"]], [NAMES, CELLS[0]], [], [NAMES, *CELLS[1:]]),
    "xlsx, hidden": as_xlsx([NAMES, *CELLS], [NAMES, ["2020-01-01", "Old", "draft"]], hidden=[2]),
    "xlsx, date and time": as_xlsx(
        [["Date", "Time", *NAMES[1:]], *([a.date(), a.time(), b, c] for a, b, c in CELLS)]
    ),
}


def assert_holds_the_articles(stored):
    assert stored.values("@timestamp") == [
        "2024-03-01T08:30:00.000Z",
        "2024-03-01T23:00:00.000Z",
        "2024-03-25T17:00:00.000Z",
    ]
    assert stored.values("title") == [row[1] for row in ROWS]
    assert stored.values("body") == [row[2] for row in ROWS]


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_articles(load, write, way):
    load(write(SAVED[way]), "--timezone", "Europe/Berlin")
    assert_holds_the_articles(load.stored)


@pytest.mark.parametrize("way", ["windows", "gzip", "xlsx"])
def test_standard_input(load, way):
    command = [*BURSTLINE, "index", "-"]
    options = ["--index", load.name, "--timezone", "Europe/Berlin", *load.site.args]
    subprocess.run([*command, *options], input=SAVED[way], check=True, capture_output=True)
    assert_holds_the_articles(load.stored)


def test_a_dry_run_prints_to_an_output_that_lacks_its_letters(write):
    command = [*BURSTLINE, "index", write(SAVED["csv"]), "--dry-run"]
    ascii_only = {**os.environ, "PYTHONIOENCODING": "ascii"}
    assert b"Caf? owners" in subprocess.check_output(command, env=ascii_only)


def test_a_folder_is_read_through_and_says_what_it_skips(load, write):
    write(as_csv([NAMES, ROWS[0]]), "news/a.CSV")
    write(gzip.compress(LINES[1].encode()), "news/b.jsonl.gz")
    write(json.dumps({**RECORDS[2], "tags": [{"a": 1}, {"a": 2}]}, indent=1), "news/more/c.json")
    for name in ("README.txt", "logo.png", ".DS_Store", "~$a.xlsx", "old.rejected.jsonl"):
        write("About these files\n", f"news/{name}")
    folder = write("", "news/quiet-day.csv").parent
    skipped = load(folder, "--timezone", "Europe/Berlin")["skipped"]
    assert_holds_the_articles(load.stored)
    assert sorted(each.split()[0].rpartition(os.sep)[2] for each in skipped) == [
        "README.txt",
        "logo.png",
        "quiet-day.csv",
    ]


def test_a_data_file_in_a_folder_is_never_skipped_for_its_columns(load, write):
    write(SAVED["csv"], "news/a.csv")
    assert "b.csv" in load.refusal(write("when,text\nsoon,A story\n", "news/b.csv").parent)


def test_one_sheet_can_be_chosen(load, write):
    assert load(write(SAVED["xlsx, sheets"]), "--sheet", "s4")["indexed"] == 2
    assert "'S2'" in load.refusal("input", "--sheet", "other")


def test_cells_that_are_not_text_are_kept_readable(load, write):
    names = ["id", *NAMES, "at", "ok"]
    load(write(as_xlsx([names, [7, *CELLS[0], time(9, 5), True]])))
    [(key, document)] = load.stored.documents().items()
    assert (key, document["at"], document["ok"]) == ("7", "09:05:00", True)


def test_a_table_with_no_header_keeps_its_first_row(load, write):
    assert load(write(as_csv([[row[0], row[2]] for row in ROWS])))["indexed"] == 3


def test_japanese_windows_text(load, write):
    text = "ロンドン五輪が開幕し、日本の選手団が入場しました。"
    load(write(f"日付,本文\r\n2012/7/28,{text}\r\n".encode("cp932")))
    assert load.stored.values("body") == [text]


@pytest.mark.parametrize(
    "texts",
    [
        ['"Blue growth" is the aim', "plain", "last"],
        ['"never closed', "plain", "last"],
        ['"never closed', "plain", 'a 5" disk'],
        ['"opened here', "plain", 'and closed here"'],
    ],
)
def test_a_stray_quote_swallows_no_row(load, write, texts):
    rows = "".join(f"2024-01-0{day}\t{text}\tx\n" for day, text in enumerate(texts, 1))
    load(write("date\ttext\tkind\n" + rows))
    assert load.stored.values("body") == texts


def test_a_quoted_cell_may_hold_lines_that_look_like_rows(load, write):
    text = "Retry failed\n2024-01-01 10:00:00,123 ERROR gave up"
    load(write(as_csv([["date", "text"], ["2024-01-01", text]])))
    assert load.stored.values("body") == [text]


def test_a_row_of_familiar_words_is_not_taken_for_the_header(load, write):
    rows = "1709251200,a,b,First one\nn/a,news,review,Second one\n1709251300,news,story,Third one\n"
    assert load(write("ts,desk,kind,words said\n" + rows), code=3)["indexed"] == 2


def test_an_article_is_not_mistaken_for_its_comments(load, write):
    comments = [{"date": "2025-01-01", "text": "First!"}] * 3
    records = [{**record, "comments": comments} for record in RECORDS]
    assert load(write(records), write(json.dumps(records[0], indent=1), "one"))["indexed"] == 3
    assert load.stored.values("body") == [row[2] for row in ROWS]


def test_quotes_escaped_with_a_backslash(load, write):
    load(write('date,text\n2024-01-01,"he said \\"no\\", twice"\n'))
    assert load.stored.values("body") == ['he said "no", twice']


def test_json_as_python_and_cut_tweets_leave_it(load, write):
    line = (
        '{"date": "2024-01-01", "text": "cut \\ud83d", "score": NaN, "id": 12345678901234567890123}'
    )
    load(write(f"{line}\n{line.replace('123}', '124}')}\n"))
    documents = load.stored.documents()
    assert list(documents) == ["12345678901234567890123", "12345678901234567890124"]
    assert [(each["body"], "score" in each) for each in documents.values()] == [
        ("cut �", False)
    ] * 2


def test_an_array_is_read_across_its_blocks(load, write):
    records = [{"time": 1_700_000_000 + n, "text": "é\\" * (n % 97) + "x"} for n in range(3000)]
    load(write(json.dumps(records, indent=1)))
    assert load.stored.values("body") == [record["text"] for record in records]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (b"", [], "has no rows"),
        (b"date,text\n", [], "has no rows"),
        (bytes(range(256)) * 20, [], "neither text nor"),
        (SAVED["gzip"][:-20], [], "incomplete gzip"),
        (SAVED["xlsx"][:-200], [], "xlsx"),
        (SAVED["xlsx"][:100] + SAVED["xlsx"][140:], [], "xlsx"),
        (SAVED["array"][:-30], [], "ends too early"),
        ('[\n{"date": "2024-01-01",\n"text" "a"}, {"date": "2024-01-02"}]', [], "line 3"),
        (SAVED["windows"], ["--encoding", "utf-8"], "--encoding"),
        (SAVED["csv"], ["--encoding", "rot13"], "no encoding 'rot13'"),
        (SAVED["csv"], ["--separator", "::"], "--separator"),
        (SAVED["csv"], ["--timezone", "Mars"], "time zone"),
        (SAVED["csv"], ["missing.csv"], "no file 'missing.csv'"),
        (SAVED["csv"], ["--rejects", "input"], "overwrite"),
    ],
    ids=range(14),
)
def test_what_cannot_be_read_is_refused_with_its_cause(load, write, content, options, cause):
    assert cause in load.refusal(write(content), *options)
