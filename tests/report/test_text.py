import csv
import dataclasses
import io
import json
import re
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace

from burstline.cli.output import Output, emit
from burstline.domain.results import Status
from burstline.domain.times import Resolution, duration_text
from burstline.report.document import Table
from burstline.report.formats import Format
from burstline.report.formats.csv import csv_text
from burstline.report.formats.markdown import markdown_table, markdown_text
from burstline.report.views.detect import detect_report
from burstline.report.wording import TimeFormat
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.options import declared, read_options
from burstline_indexer.core.text import printable
from tests.support import samples
from tests.support.field_reports import WEAK_THEN_STRONG
from tests.support.samples import DAY, HOSTILE, START
from tests.support.streams import load

CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")


@pytest.fixture
def show(capsys):
    def shown(result, output_format="table"):
        emit(detect_report(result), Output(Format(output_format)))
        return capsys.readouterr()

    return shown


def csv_rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def markdown_pieces(text):
    """The kinds of inline markup that a renderer finds, and each block's plain text."""
    blocks = MarkdownIt().enable(["table", "strikethrough"]).parse(text)
    inline = [block.children for block in blocks if block.type == "inline"]
    kinds = {piece.type for pieces in inline for piece in pieces}
    return kinds, ["".join(piece.content for piece in pieces) for pieces in inline]


def test_the_table_gives_the_answer_the_figures_and_the_headlines(show):
    lines = show(samples.one()).out.splitlines()
    assert lines[0] == (
        "One burst of “harbour strike”: it ran from 11 Mar to 13 Mar 2024, "
        "with 37 hits against 4.1 expected."
    )
    row = next(line for line in lines if line.startswith("1 "))
    cells = ["1", "2024-03-11 10:00", "2024-03-13 14:00", "37", "4.1", "9.0×", "48.2", "<0.0001"]
    assert re.split(" {2,}", row) == cells
    assert [line[5:] for line in lines if line.startswith("   - ")] == list(samples.HEADLINES)


def test_the_terminal_chart_rises_where_the_burst_is(show):
    top = next(line for line in show(samples.one()).out.splitlines() if line.startswith("100 │"))
    columns = [column for column, block in enumerate(top[5:]) if block == "█"]
    assert columns[0] == pytest.approx(95 * 250 / 720, abs=1)
    assert columns[-1] == pytest.approx(95 * 302 / 720, abs=1)


def test_a_spike_of_one_bucket_reaches_the_top_of_the_terminal_chart(show):
    spike = samples.result([samples.burst(START + 3 * DAY, START + 3 * DAY)])
    assert re.search(r"100 │ +█\n", show(spike).out)


def test_a_narrow_terminal_loses_minor_columns_and_no_line_wraps(show, monkeypatch):
    for name, value in {"TTY_COMPATIBLE": "1", "COLUMNS": "60", "TERM": "xterm"}.items():
        monkeypatch.setenv(name, value)
    lines = re.sub("\x1b.*?m", "", show(samples.one()).out).splitlines()
    assert max(map(len, lines)) <= 60
    assert ["#", "Start", "End", "Hits", "Lift", "p"] in map(str.split, lines)


def test_a_count_of_strong_hits_only_is_marked_and_explained(show):
    text = show(samples.result([samples.burst(START, START + DAY, min_relevance=0.4)])).out
    assert "37 strong hits" in text
    assert re.search(r" 37\* .*\n\* Only strong hits", text, re.DOTALL)
    assert "*" not in show(samples.one()).out


def test_a_flare_follows_its_parent_and_is_not_counted_as_a_story(show):
    result = samples.with_flare()
    table = show(result).out
    assert table.startswith("2 bursts")
    assert re.findall(r"^(\w+) +2024-", table, re.MULTILINE) == ["1", "1a", "2"]
    rows = csv_rows(show(result, "csv").out)
    assert [(row["rank"], row["parent"]) for row in rows] == [
        ("1", ""),
        ("1a", rows[0]["id"]),
        ("2", ""),
    ]


@pytest.mark.parametrize("output_format", ["table", "markdown"])
def test_with_nothing_significant_the_strongest_period_is_shown(show, output_format):
    text = show(samples.none(), output_format).out
    assert "No significant burst" in text
    assert "Strongest period (not significant)" in text
    assert "2024-03-06 00:00" in text


def test_csv_never_lists_a_candidate_as_a_burst(show):
    printed = show(replace(samples.none(), notes=("Mind the gap.",)), "csv")
    assert printed.out.startswith("rank,query,start,end")
    assert csv_rows(printed.out) == []
    assert "No significant burst" in printed.err
    assert "Mind the gap." in printed.err


@pytest.mark.parametrize("output_format", ["table", "markdown", "csv"])
def test_too_little_data_and_an_incomplete_read_are_said(show, output_format):
    assert "Too little data" in "".join(show(samples.too_little(), output_format))
    assert "Incomplete" in "".join(show(replace(samples.one(), complete=False), output_format))


def test_untested_candidates_are_not_called_bursts(show):
    untested = replace(samples.one(), parameters=dataclasses.replace(samples.PARAMETERS, alpha=1.0))
    assert show(untested).out.startswith("One untested candidate")


def test_an_ongoing_burst_shows_no_end(show):
    text = show(samples.result([samples.burst(START, START + DAY, status=Status.ONGOING)])).out
    assert "2024-03-01 00:00  ongoing" in text


def test_json_is_the_whole_result(show):
    for result in (samples.with_flare(), samples.hostile(), replace(samples.one(), query="五輪")):
        assert json.loads(show(result, "json").out) == result.to_dict()


def test_times_are_shown_in_the_zone_asked_for(show):
    result = replace(samples.one(), timezone="Asia/Tokyo")
    assert "2024-03-11 19:00" in show(result).out
    assert csv_rows(show(result, "csv").out)[0]["start"] == "2024-03-11T19:00:00+09:00"


@pytest.mark.parametrize("zone", ["America/Los_Angeles", "Pacific/Kiritimati"])
@pytest.mark.parametrize("output_format", ["table", "markdown", "csv"])
def test_dates_stay_on_their_day(show, output_format, zone):
    text = show(replace(samples.date_only(), timezone=zone), output_format).out
    assert "2024-03-11" in text
    assert "2024-03-12" in text
    assert not re.search(r"03-1[03]|1[03] Mar|\d\d:\d\d", text)


@pytest.mark.parametrize("output_format", list(Format))
def test_no_control_character_reaches_the_terminal(show, output_format):
    printed = "".join(show(samples.hostile(), output_format))
    assert "onerror" in printed
    assert not CONTROLS.search(printed)


def test_rich_markup_stays_text(show):
    assert "[/x] [red]**b**" in show(samples.hostile()).out


def test_markdown_shows_outside_text_as_it_was_written(show):
    kinds, texts = markdown_pieces(show(samples.hostile(), "markdown").out)
    assert kinds == {"text", "strong_open", "strong_close"}
    assert texts.count(printable(HOSTILE)) == 2  # The terms and the headline, one cell each.


@pytest.mark.parametrize("text", ["# h", "- a", "1. a", "> q", "a|b", "`c`", "~~s~~", "a\\", "<b>"])
def test_markdown_text_is_plain_as_a_paragraph_and_as_a_cell(text):
    assert markdown_pieces(markdown_text(text)) == ({"text"}, [text])
    assert markdown_pieces(markdown_table(Table(["h"], [[text]]))) == ({"text"}, ["h", text])


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+1", "@SUM(A1)", " =1", "\t=1", "\r=1", "＝1"])
def test_csv_disarms_formulas_and_leaves_numbers(text):
    [row] = csv_rows(csv_text(["text", "number"], [{"text": text, "number": -1.5}]))
    assert row == {"text": "'" + printable(text), "number": "-1.5"}


def test_a_terminal_without_unicode_gets_a_table_and_a_file_gets_utf8(embedded):
    index = load(embedded, [(time, "五輪") for time in WEAK_THEN_STRONG])
    command = [sys.executable, "-m", "burstline", "detect", "五輪", "--index", index]
    command += embedded.args
    table, csv_file = (
        subprocess.check_output([*command, "--format", kind], env={"PYTHONIOENCODING": "ascii"})
        for kind in ("table", "csv")
    )
    assert re.search(rb"100 \| +[#:.]+\n", table)
    assert '"五輪"'.encode() in csv_file


@pytest.mark.parametrize(
    ("option", "name", "cause"),
    [
        ("plot", "chart.gif", "cannot write"),
        ("html", "news.jsonl", "cannot write"),
        ("html", "missing/page.html", "no folder"),
        ("html", "folder.html", "names a folder"),
    ],
)
def test_a_file_that_cannot_be_written_is_refused_at_once(tmp_path, option, name, cause):
    (tmp_path / "folder.html").mkdir()
    with pytest.raises(UsageError, match=cause):
        read_options(declared(Output), {option: tmp_path / name})


@pytest.mark.parametrize(
    ("resolution", "length", "expected"),
    [
        (Resolution.SECOND, timedelta(0), "on 31 Dec 1924, 08:00:00"),
        (Resolution.SECOND, timedelta(minutes=5), "from 31 Dec 1924, 08:00:00 to 08:05:00"),
        (Resolution.SECOND, timedelta(hours=3), "from 31 Dec 1924, 08:00 to 11:00"),
        (Resolution.SECOND, timedelta(days=3), "from 31 Dec 1924 to 3 Jan 1925"),
        (Resolution.DAY, timedelta(hours=15), "on 31 Dec 1924"),
        (Resolution.MONTH, timedelta(days=40), "from Dec 1924 to Feb 1925"),
        (Resolution.YEAR, timedelta(hours=1), "in 1924"),
    ],
)
def test_a_period_is_as_precise_as_its_length_and_its_data(resolution, length, expected):
    start = datetime(1924, 12, 31, 8, tzinfo=UTC)
    assert TimeFormat(ZoneInfo("UTC"), resolution).during(start, start + length) == expected


def test_durations_use_a_fitting_unit():
    texts = [duration_text(seconds) for seconds in (0.1, 90, 3600, 129_600, 86_399.999, 2_629_746)]
    assert texts == ["100 milliseconds", "90 seconds", "1 hour", "36 hours", "1 day", "1 month"]
