"""`burstline.detect` with the values that a notebook has."""

import unicodedata
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from elasticsearch import Elasticsearch

import burstline
from burstline_indexer.load import load_rows
from tests.support import field_reports
from tests.support.indices import foreign
from tests.support.streams import at, load, logged

ZURICH = "Zürich"


@pytest.fixture(scope="module")
def count(site):
    index = load(site, [(n, "flood", {"zone": n % 3, "city": ZURICH}) for n in range(9)])
    client = Elasticsearch(site.url) if site.url else site.target
    return lambda **options: burstline.detect(client, index, "flood", **options).hits


@pytest.mark.parametrize(
    ("values", "hits"),
    [
        (1.0, 3),
        (np.float32(1), 3),
        (Decimal(1), 3),
        (np.array([0, 1]), 6),
        (np.array([0.0, 1.0]), 6),
        (pd.Series([0, 1]), 6),
        (frozenset([0, 1]), 6),
        ({0: "a", 1: "b"}.keys(), 6),
        (range(3), 9),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_filter_takes_any_collection_and_number(count, values, hits):
    assert count(filters={"zone": values}) == hits


@pytest.mark.parametrize("values", [[], np.array([]), None, pd.NA, [1, np.nan], [[1]]], ids=repr)
def test_a_filter_with_no_usable_value_is_an_error(count, values):
    with pytest.raises(burstline.BurstlineError, match="filter on 'zone'"):
        count(filters={"zone": values})


def test_a_filter_matches_in_either_unicode_form(count):
    assert count(filters={"city": unicodedata.normalize("NFD", ZURICH)}) == 9


@pytest.mark.parametrize(("stored", "typed"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_so_do_words_and_values_of_another_programs_index(server, stored, typed):
    held, asked = (unicodedata.normalize(form, ZURICH) for form in (stored, typed))
    index = foreign(server, [logged([0], held)[0] | {"city": held}])
    with Elasticsearch(server.url) as client:
        assert burstline.detect(client, index, asked, filters={"city": asked}).hits == 1


def test_a_numpy_time_bounds_the_span(count):
    assert count(start=np.datetime64("2024-01-01T00:00:06")) == 3


@pytest.fixture
def in_tokyo(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    rows = ({"time": at(time), "body": "flood"} for time in field_reports.WEAK_THEN_STRONG)
    load_rows(tmp_path / "data", "news", rows)
    return burstline.detect("~/data", "news", "flood", timezone="Asia/Tokyo")


def test_a_tilde_is_the_home_folder(in_tokyo):
    assert in_tokyo.hits == 88


@pytest.mark.parametrize(("table", "column"), [("bursts", "start"), ("activation", "time")])
def test_a_frame_has_its_times_in_the_zone_asked_for(in_tokyo, table, column):
    shown = [time.isoformat() for time in in_tokyo.to_dataframe(table)[column]]
    assert shown == [row[column] for row in in_tokyo.to_dict()[table]]
    assert shown[0].endswith("+09:00")
