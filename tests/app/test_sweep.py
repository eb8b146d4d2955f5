import csv
import io
from contextlib import contextmanager
from xml.etree import ElementTree

import pytest

from burstline.app.detect import sweep
from burstline.domain.options import Method, ModelOptions, Search

QUERY = "harbour strike dockers"


@pytest.fixture
def run(burstline_cli, labelled_index, embedded):
    def command(*options, name="sweep", site=embedded, query=QUERY):
        return burstline_cli(name, query, "--index", labelled_index(site), *options, *site.args)

    return command


def settings(outcome, *names):
    return [tuple(r["parameters"][name] for name in names) for r in outcome.json()["results"]]


class Recording:
    """A backend, or its snapshot, that lists the calls that read hits."""

    def __init__(self, wrapped, reads):
        self.wrapped, self.reads = wrapped, reads

    def __getattr__(self, name):
        return getattr(self.wrapped, name)

    @contextmanager
    def open(self, *arguments):
        with self.wrapped.open(*arguments) as snapshot:
            yield Recording(snapshot, self.reads)

    def hits(self, *arguments):
        self.reads.append(arguments)
        return self.wrapped.hits(*arguments)


def test_the_hits_are_read_once_for_all_settings(site, labelled_index):
    backend, search = Recording(site.backend, []), Search(index=labelled_index(site), query=QUERY)
    choices = {"method": [Method.CORRECTED, Method.WEIGHTED], "beta": [1.2, 2.0]}
    results = sweep(backend, search, ModelOptions(), choices)
    assert (len(results), len(backend.reads)) == (4, 1)


def test_each_setting_gives_what_detect_gives(site, run):
    answer = run(
        "--method=corrected,weighted", "--beta=1.2", "--beta=2", "--format=json", site=site
    )
    assert answer.json()["results"] == [
        run("--method", method, "--beta", beta, "--format=json", name="detect", site=site).json()
        for method in ("corrected", "weighted")
        for beta in (1.2, 2)
    ]


def test_by_default_one_thing_changes_at_a_time(run):
    found = settings(run("--format=json"), "method", "beta", "gamma", "delta")
    delta = found[0][3]
    assert found == [
        ("corrected", 1.1, 0.01, delta),
        ("kleinberg", 1.1, 0.01, "inf"),
        ("weighted", 1.1, 0.1, "inf"),
        ("corrected", 1.5, 0.01, delta),
        ("corrected", 1.1, 0.1, delta),
        ("corrected", 1.1, 0.001, delta),
        ("corrected", 1.1, 0.01, delta / 10),
        ("corrected", 1.1, 0.01, delta * 10),
    ]


def test_the_papers_settings_give_its_second_experiment(run):
    outcome = run("--paper", "--method=corrected", "--format=json")
    assert settings(outcome, "beta", "gamma", "delta") == [
        *[(1.1, 0.01, 5), (1.5, 0.01, 5), (1.1, 0.1, 5), (1.1, 0.001, 5), (1.1, 0.01, 0.5)]
    ]
    assert set(settings(outcome, "relevance", "baseline")) == {("cosine", "uniform")}


def test_settings_that_come_to_the_same_run_once(run):
    outcome = run("--method", "Corrected, kleinberg,", "--delta=1,inf,1.0", "--format=json")
    expected = [("corrected", 1), ("corrected", "inf"), ("kleinberg", "inf")]
    assert settings(outcome, "method", "delta") == expected


def test_every_format_has_a_row_per_setting(run):
    options = ("--baseline=volume,uniform", "--format")
    rows = list(csv.DictReader(io.StringIO(run(*options, "csv").out)))
    assert [(row["baseline"], row["start"][:9]) for row in rows] == [
        ("volume", "2024-03-1"),
        ("uniform", "2024-03-1"),
    ]
    for output in ("table", "markdown"):
        text = run(*options, output).out
        assert "Under 2 of 2 settings" in text
        lines = [line for line in text.splitlines() if "corrected" in line]
        for row, line in zip(rows, lines, strict=True):
            assert row["baseline"] in line
            assert row["start"][:16].replace("T", " ") in line


def test_the_figure_and_the_page_show_every_setting(run, tmp_path, open_page):
    plot, html = tmp_path / "sweep.svg", tmp_path / "sweep.html"
    query = f"{QUERY} <script>alert(1)</script>"
    assert (
        run("--gamma=0.01,0.5", "--delta=2", "--plot", plot, "--html", html, query=query).code == 0
    )
    page = open_page(html.read_text())
    drawn = " ".join(ElementTree.parse(plot).getroot().itertext())
    for text in (drawn, page.inner_text("main")):
        assert "corrected, beta 1.1, gamma 0.01, delta 2" in text
        assert "corrected, beta 1.1, gamma 0.5, delta 2" in text
        assert "<script>" in text
    assert page.locator("tbody tr").count() == 2


@pytest.mark.parametrize("output", ["table", "csv", "markdown", "json"])
def test_no_hits_is_an_answer(run, tmp_path, output):
    files = ("--plot", tmp_path / "a.png", "--html", tmp_path / "a.html")
    outcome = run("--format", output, *files, query="zebra")
    assert outcome.code == 0
    assert "too little data" in outcome.out + outcome.err
    assert "No burst of “zebra”" in (tmp_path / "a.html").read_text()
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--beta=1.1,x", "--beta: It must be a number"),
        ("--beta=1.1,0.5", "--beta: It cannot be 0.5"),
        ("--delta=nan,1", "--delta: It cannot be nan"),
        ("--gamma=0,01", "decimal point"),
        ("--gamma=", "--gamma: It must be a number"),
        ("--method=viterbi", "corrected, kleinberg, weighted"),
        ("--delta=" + ",".join(map(str, range(1, 62))), "61 settings"),
    ],
)
def test_a_wrong_value_is_named_before_any_search(burstline_cli, option, cause):
    outcome = burstline_cli("sweep", QUERY, "--index", "missing", option)
    assert outcome.code == 2
    assert cause in outcome.err
