"""No error asks for an option that was given. One that has a wrong value is to be changed."""

import io
import re

import openpyxl
import pytest

from burstline_indexer.core.options import declared
from burstline_indexer.readers.options import LoadOptions

GOOD = "date,text\n2024-01-01,A story\n"
# What a user might answer to each request. None of these mends any of the inputs.
VALUES = {
    "--time-field": ["date", "absent"],
    "--text-field": ["text", "absent"],
    "--title-field": ["absent"],
    "--id-field": ["absent"],
    "--language": ["klingon"],
    "--timezone": ["UTC", "Asia/Tokyo", "Mars"],
    "--date-format": ["day-first", "epoch_second", "%d %B %Y", "de", "dd/MM"],
    "--encoding": ["utf-8", "utf-16", "ascii", "klingon"],
    "--separator": [",", "::"],
    "--sheet": ["absent"],
    "--records": ["absent"],
    "--year": ["2024", "5"],
    "--rejects": ["."],
}


def workbook():
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Notes"])
    book.save(content)
    return content.getvalue()


def dated(*times):
    return "date,text\n" + "".join(f"{time},A story\n" for time in times)


INPUTS = {
    "good": GOOD,
    "no dates": dated("soon"),
    "no time column": "kind,text\nnews,A story\n",
    "two time columns": "order_date,ship_date,text\n2024-01-01,2024-02-01,A story\n",
    "no text": "date,count\n2024-01-01,5\n",
    "two texts": "date,text,body\n2024-01-01,A story,Another one\n",
    "open order": dated("03/04/2024"),
    "both orders": dated("25/12/2024", "12/25/2024"),
    "year or day first": dated("24/03/01", "24/03/02", "24/03/15"),
    "one open date": dated("1709251200", "03/04/2024"),
    "open month": dated("3 listopada 2024"),
    "open zone": dated("2024-01-01 10:00 XYZ"),
    "one open zone": dated("2024-01-01", "2024-01-01 10:00 XYZ"),
    "code page": dated("2024-01-01").replace("story", "crème brûlée").encode("cp1252"),
    "binary": bytes(range(256)) * 20,
    "two lists": '{"a": [{"date": "2024-01-01", "text": "A"}], "b": [{"date": "2024-01-02"}]}',
    "no year": "Mar  3 10:00:00 web1 sshd[7]: Session opened\n" * 3,
    "workbook": workbook(),
}


def asked_for(message):
    """The flags in clauses that ask for one. Others say to change or check it, or quote it."""
    clauses = re.split(r"\. |\n|, or (?=change|leave)", message)
    asking = r"(?i)\b(give|choose|name|needs|must|set|add|pass|use)\b[^:]*"
    requests = (found[0] for each in clauses for found in re.finditer(asking, each))
    return {flag for request in requests for flag in re.findall(r"--[a-z-]+", request)}


def test_requests_are_recognised(load, write):
    assert asked_for(load.refusal(write(INPUTS["open order"]))) == {"--date-format"}
    assert asked_for(load.refusal(write(INPUTS["two time columns"]))) == {"--time-field"}
    assert asked_for(load.refusal(write(INPUTS["binary"]))) == {"--encoding"}


def test_every_option_with_a_value_is_tried():
    assert {f"--{each.key}" for each in declared(LoadOptions)} == {*VALUES, "--no-id"}


@pytest.mark.parametrize("name", INPUTS)
def test_no_error_asks_for_an_option_that_was_given(burstline_cli, write, name):
    def message(*options):
        outcome = burstline_cli("index", write(INPUTS[name]), "--dry-run", *options)
        rejections = [line for line in outcome.out.splitlines() if "rejected" in line.lower()]
        return "\n".join([outcome.err, *rejections])

    # Every option is tried on some inputs, and on the others those that their errors name.
    is_general = name in ("good", "workbook", "two lists", "no year")
    named = re.findall(r"--[a-z-]+", message())
    for flag in VALUES if is_general else dict.fromkeys([*named, "--date-format"]):
        for value in VALUES[flag]:
            assert flag not in asked_for(text := message(flag, value)), text


def test_another_language_for_an_index_is_to_be_changed(load, write):
    load(write(GOOD), "--language", "en")
    assert "Change to --language english" in load.refusal("input", "--language", "de")
