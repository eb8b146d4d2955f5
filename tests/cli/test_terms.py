import csv
import io

import pytest

from tests.support.indices import index_rows
from tests.support.terms import KEYWORDS, PLANTED_KEYWORDS, papers


@pytest.fixture
def run(burstline_cli, embedded, loaded_once):
    index = loaded_once(embedded, papers, False)
    return lambda *options: burstline_cli("terms", "--index", index, *embedded.args, *options)


def test_the_table_has_years_and_a_bar_of_one_cell_a_year(run):
    lines = run("--field", KEYWORDS).out.splitlines()
    assert lines[3].split() == ["#", "Term", "Begin", "End", "Strength", "2000", "2023"]
    (row,) = [line.split() for line in lines if "Big Data  " in line]
    assert (row[3:5], row[6]) == (["2013", "2016"], "·" * 13 + "█" * 4 + "·" * 7)


def test_json_csv_and_markdown_agree(run):
    bursts = run("--field", KEYWORDS, "--format", "json").json()["bursts"]
    rows = list(csv.DictReader(io.StringIO(run("--field", KEYWORDS, "--format", "csv").out)))
    assert [(it["term"], it["start"][:10], it["strength"]) for it in bursts] == [
        (row["term"], row["start"], float(row["strength"])) for row in rows
    ]
    markdown = run("--field", KEYWORDS, "--format", "markdown").out
    assert f"| 1 | {bursts[0]['term']} | {bursts[0]['start'][:4]} |" in markdown


def test_the_page_and_the_figure_have_a_line_for_each_term(run, tmp_path, open_page):
    page, figure = tmp_path / "terms.html", tmp_path / "terms.svg"
    assert run("--field", KEYWORDS, "--html", page, "--plot", figure).code == 0
    assert all(f">{keyword}<" in figure.read_text() for keyword in PLANTED_KEYWORDS)
    shown = open_page(page.read_text())
    assert shown.locator(".role-band path").count() == shown.locator("tbody tr").count() == 4


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ((), "No word in"),
        (("--phrases",), "none is frequent enough"),
        (("--from", "1950", "--to", "1960"), "No document has its"),
        (("--field", KEYWORDS, "--from", "2009", "--to", "2012"), "With --alpha 1"),
        (("--field", KEYWORDS, "--from", "2009", "--to", "2012", "--alpha", "1"), "untested value"),
        (("--field", KEYWORDS, "--from", "2009", "--to", "2009", "--alpha", "1"), "in any period"),
    ],
)
def test_with_nothing_to_list_it_says_why(run, tmp_path, options, said):
    outcome = run(*options, "--plot", tmp_path / "a.svg", "--html", tmp_path / "a.html")
    assert (outcome.code, said in outcome.out) == (0, True)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--field", "Keywords"), f"--field one of: {KEYWORDS}"),
        (("--field", KEYWORDS, "--phrases"), "--field or --phrases"),
        (("--stop-words", "absent.txt"), "There is no file 'absent.txt'"),
        (("--top", "0"), "from 1 to 1000"),
        (("--alpha", "0"), "above 0"),
    ],
)
def test_bad_input_is_named(run, options, cause):
    outcome = run(*options)
    assert (outcome.code, cause in outcome.err) == (2, True)


@pytest.mark.parametrize("options", [(), ("--phrases",), ("--field", "tag")])
@pytest.mark.parametrize("body", ["the of", "word again", "地震です。", "word " * 2000])
def test_a_tiny_index_is_no_error(site, burstline_cli, loaded_once, body, options):
    index = loaded_once(site, tiny, body)
    outcome = burstline_cli("terms", "--index", index, *site.args, *options, "--alpha", "1")
    assert (outcome.code, outcome.out[:3]) == (0, "No ")


def tiny(body):
    return [{"id": n, "time": f"2024-03-0{n}", "body": body, "tag": "-"} for n in (1, 2, 3)]


def test_a_field_that_these_documents_lack_is_explained(embedded, burstline_cli):
    rows = [{"time": "2024-03-01", "body": "a", "tag": "x"}, {"time": "2024-03-02", "body": "b"}]
    options = ("--index", index_rows(embedded, rows), "--field", "tag", "--from", "2024-03-02")
    assert "has a value in tag" in burstline_cli("terms", *options, *embedded.args).out
