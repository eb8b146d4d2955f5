"""The events rule, the events file and the rival methods."""

import json
from datetime import date, datetime

import numpy as np
import pytest

from burstline.domain.spans import Span
from burstline.evaluation import rivals
from burstline.evaluation.events import Event, EventList, is_found, read_events
from burstline_indexer.core.errors import UsageError

EVENT = Event("café strike", date(2024, 3, 10), date(2024, 3, 12))
WRITTEN = {"query": "café strike", "start": "2024-03-10", "end": "2024-03-12"}


@pytest.mark.parametrize(
    ("start", "end", "found"),
    [
        ("03-09T00:00Z", "03-10T00:00Z", True),
        ("03-08T23:59Z", "03-10T00:00Z", False),
        ("03-09T00:30+01:00", "03-10T00:00Z", False),
        ("03-14T00:00Z", "03-15T00:00Z", True),
        ("03-14T00:01Z", "03-15T00:00Z", False),
        ("03-10T00:00Z", "03-27T00:00Z", True),
        ("03-10T00:00Z", "03-27T00:01Z", False),
    ],
)
def test_the_edges_of_the_rule(start, end, found):
    assert is_found(EVENT, *(datetime.fromisoformat(f"2024-{t}") for t in (start, end))) is found


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding):
    content = {"corpus": "mine", "events": [WRITTEN], "neutral_words": ["yet"]}
    (tmp_path / "e.json").write_bytes(json.dumps(content, ensure_ascii=False).encode(encoding))
    assert read_events(tmp_path / "e.json") == EventList((EVENT,), ("yet",))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{", "line 1 column 2"),
        ("{}", "no events"),
        ("[]", "Expected `object`"),
        ("[" * 100_000, "not a list of events"),
        (" " * 10_000_001, "past the limit"),
        (json.dumps({"events": [WRITTEN | {"end": "12/03/2024"}]}), "events[0].end"),
        (json.dumps({"events": [WRITTEN | {"end": "2024-03-01"}]}), "ends before it starts"),
        (json.dumps({"neutral_words": [" "]}), "neutral_words[0]"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "e.json").write_text(content)
    with pytest.raises(UsageError) as caught:
        read_events(tmp_path / "e.json")
    assert cause in str(caught.value)


def test_a_spike_is_three_times_the_last_seven_buckets():
    assert rivals.spikes(np.array([900, 2, 2, 2, 2, 2, 2, 2, 6, 7])).tolist() == [0] * 8 + [3, 0]


def test_a_spike_out_of_silence_needs_five_hits():
    assert rivals.spikes(np.array([0, 0, 4])).tolist() == [0, 0, 0]
    assert rivals.spikes(np.array([0, 0, 5])).tolist() == [0, 0, 10]


def test_classic_kleinberg_ranks_the_highest_level_first():
    slow, fast = range(1010, 1151, 10), range(2252, 2331, 2)
    times = [*range(0, 1001, 100), *slow, *range(1250, 2251, 100), *fast, *range(2430, 3431, 100)]
    assert rivals.classic_burst(np.array(times)) == Span(2250, 2331)
    assert rivals.classic_burst(np.arange(0, 1000, 10)) is None
    assert rivals.classic_burst(np.zeros(0, np.int64)) is None
