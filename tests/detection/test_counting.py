"""What is counted and sampled does not hang on how a query or a time is written."""

import json

import numpy as np
import pytest
from msgspec.structs import replace

from burstline.detection.opening import open_stream
from burstline.domain.options import Search
from tests.support.indices import foreign
from tests.support.logs import service_logs
from tests.support.streams import DAY, at, detect, load, prose


def test_a_sample_of_documents_with_only_dates_is_spread(site):
    random = np.random.default_rng(1)
    dates = [at(day * DAY).date().isoformat() for day in range(40)]
    index = load(site, [(date, prose(random, length=3)) for date in dates for _ in range(300)])
    with open_stream(site.backend, Search(index=index)) as stream:
        sampled = [document.time_ms for document in stream.sample]
    assert (len(sampled), len(set(sampled))) == (120, 30)


def test_spaces_in_a_dsl_query_change_nothing(server):
    index = foreign(server, service_logs())
    words = [{"match": {"message": "deadlock"}}, {"exists": {"field": "message"}}]
    spellings = [
        json.dumps({"bool": {"should": words}}, separators=s) for s in (",:", (", ", ": "))
    ]
    tight, loose = (detect(server, index, query, syntax="dsl") for query in spellings)
    assert tight.bursts
    assert replace(tight, query="") == replace(loose, query="")


def test_the_charts_hits_and_expected_leave_out_the_same_copies(embedded):
    random = np.random.default_rng(2)
    stories = [(time, prose(random, "flood")) for time in random.uniform(0, 60 * DAY, 40)]
    copies = [(time + delay, text) for time, text in stories for delay in (0, 60, 120)]
    others = [(time, prose(random)) for time in random.uniform(0, 60 * DAY, 1000)]
    result = detect(embedded, load(embedded, copies + others), model={"copies": "once"})
    assert (result.hits, result.bursts) == (120, ())
    assert sum(point.hits for point in result.activation) == 40
    assert sum(point.expected for point in result.activation) == pytest.approx(40, rel=0.05)
