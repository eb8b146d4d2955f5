"""The scoreboard's rules and rivals, on inputs small enough to work out by hand."""

from datetime import date
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import rel_entr

from benchmarks.scoreboard import rivals
from benchmarks.scoreboard.__main__ import PARTS
from benchmarks.scoreboard.board import Board
from benchmarks.scoreboard.corpora import Corpora
from benchmarks.scoreboard.options import parsed
from benchmarks.scoreboard.rows import OURS, Row, figure, table
from benchmarks.scoreboard.scoring import best_burst, day_iou, days, finding, ms_of
from benchmarks.scoreboard.windows import Judged, tally
from burstline.domain.options import Method, ModelOptions
from burstline.domain.spans import Span
from burstline.model.settings import Settings
from burstline_indexer.core.errors import UsageError


@pytest.mark.parametrize(
    ("start", "end", "iou"),
    [
        ("2020-03-11", "2020-03-15", 1),
        ("2020-03-11T23:00", "2020-03-12T01:00", 2 / 4),
        ("2020-03-14", "2020-03-19", 1 / 8),
        ("2020-03-09", "2020-03-11", 0),
        ("2020-03-20", "2020-03-22", 0),
    ],
)
def test_iou_counts_whole_days_and_the_last_day_of_a_label(start, end, iou):
    label = days(date(2020, 3, 11), date(2020, 3, 14))
    assert day_iou(Span(ms_of(start), ms_of(end)), label) == iou
    assert day_iou(None, label) == 0


def test_the_best_burst_is_no_flare():
    flare, first, second = (SimpleNamespace(parent=p, id=n) for n, p in enumerate([1, None, None]))
    assert best_burst(SimpleNamespace(bursts=(flare, first, second))) is first
    assert best_burst(SimpleNamespace(bursts=())) is None


def test_a_window_is_hit_once_and_every_burst_outside_counts():
    wanted, minor = [Span(10, 20), Span(30, 40)], Span(50, 60)
    inside, outside = [Span(5, 11), Span(12, 13), Span(55, 56)], [Span(20, 30), Span(22, 23)]
    judged = Judged(wanted, [*wanted, minor], {OURS: inside + outside})
    assert tally([judged], OURS) == (1, 2)
    assert tally([judged, judged], OURS) == (2, 4)


def test_a_burst_over_everything_finds_no_incident():
    close, everything = (SimpleNamespace(span=span) for span in (Span(95, 108), Span(0, 1000)))
    assert finding([everything, close], Span(100, 110)) == [close]


def scanned(weights, volume):
    return rivals.scan(np.array(weights, float), np.array(volume), np.arange(len(volume)), 1)


def test_the_scan_follows_the_share_and_not_the_count():
    assert scanned([1, 10, 1, 5, 4, 1], [10, 100, 10, 10, 10, 10]) == Span(3, 5)
    assert scanned([0, 3, 0], [5, 5, 5]) == Span(1, 2)
    assert scanned([1, 10, 1], [10, 100, 10]) is None
    assert scanned([0, 0, 0], [10, 100, 10]) is None


@pytest.mark.parametrize("seed", range(10))
def test_the_scan_agrees_with_trying_every_window(seed):
    random = np.random.default_rng(seed)
    weights, volume = random.random(30) * (random.random(30) < 0.5), random.integers(1, 20, 30)

    def ratio(edges):
        seen, due = (each[slice(*edges)].sum() / each.sum() for each in (weights, volume))
        return rel_entr([seen, max(1 - seen, 0)], [due, 1 - due]).sum() if seen > due else 0

    assert scanned(weights, volume) == max(combinations(range(31), 2), key=ratio)


def test_pelt_joins_raised_segments_and_ranks_by_excess():
    levels, lengths = [20, 80, 20, 30, 20, 100, 300, 20], [50, 5, 50, 30, 50, 5, 5, 50]
    counts = np.repeat(levels, lengths)
    assert rivals.pelt_bursts(counts, np.arange(len(counts)), 1) == [(185, 195), (50, 55)]


def test_kleinberg_counts_nested_levels_once():
    times = np.unique([*range(0, 100_000, 1000), *range(50_000, 51_000, 10)])
    assert rivals.kleinberg_bursts(times) == [Span(50_000, 51_001)]


def test_a_target_is_met_at_its_bound_whatever_the_rivals_do():
    verdicts = [
        figure("", {OURS: 5, "rival": 9}, **bound).met
        for bound in ({"least": 5}, {"least": 6}, {"most": 5}, {"most": 4}, {})
    ]
    assert verdicts == [True, False, True, False, None]


def test_details_are_printed_only_when_asked_for():
    rows = [Row("found", 3, ">= 4", False, details=["a miss"])]
    assert table("part", rows, False).splitlines()[1:] == ["MISSED  found   3          >= 4"]
    assert "a miss" in table("part", rows, True)


def test_settings_become_options():
    given = ["alpha=0.1", "method=weighted", "alpha=0.01", "drift=.5"]
    assert parsed(given) == (ModelOptions(alpha=0.01, method=Method.WEIGHTED), Settings(drift=0.5))
    for wrong in ("alpha", "alfa=1", "alpha=2", "crowd=many"):
        with pytest.raises(UsageError):
            parsed([wrong])


# What docs/figures.md reports as missed. The streams with no burst take too long to run here.
MISSED = {"120 events: best burst overlaps"}


@pytest.mark.parametrize("part", ["nyt", "reuters", "nab", "ait", "cases"])
def test_every_other_target_is_met(board, part):
    judged = [row for row in PARTS[part](board) if row.met is not None]
    assert judged
    assert {row.name for row in judged if not row.met} <= MISSED


@pytest.fixture(scope="module")
def board(shared, tmp_path_factory):
    folder = shared("data/nyt_2017_2020.jsonl.gz").parents[1]
    return Board(Corpora(folder, tmp_path_factory.mktemp("scoreboard")), [], with_rivals=False)
