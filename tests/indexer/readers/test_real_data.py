"""Real corpora and exports, against the counts and times that other readers found in them."""

import gzip
import json
from datetime import UTC, datetime

import pytest

FILES = {
    "reuters21578.jsonl.gz": (21_578, "1987-02-26", "1987-10-20"),
    "crisislex_t26.jsonl.gz": (27_932, "2012-05-18T11:04:31", "2013-12-31T16:22:26"),
    "nyt_headlines.jsonl.gz": (3104, "1996-01-01T00:00", "2006-12-31T00:00"),
    "sotu.jsonl.gz": (237, "1790-01-08T00:00", "2026-02-24T00:00"),
    "hdfs_logs.jsonl.gz": (222_579, "2008-11-09T20:35:30", "2008-11-11T11:12:00"),
    "bgl_logs.jsonl.gz": (2000, "2005-06-03T22:42:50", "2006-01-03T15:13:09"),
    "exports/kibana_discover_logs.csv": (3, "2024-07-22T10:00:00", "2024-07-22T10:10:00"),
    "exports/kibana_discover_orders.csv": (1051, "2019-11-04T16:50:53", "2019-11-11T16:36:29"),
    "exports/nytimes_semicolon.csv": (2551, "1996-01-01T00:00", "2004-09-21T00:00"),
    "exports/scopus.csv": (35, "2021-01-01T00:00", "2023-01-01T00:00"),
    "exports/excel_resaved_tweets.csv": (1468, "2015-09-09T16:09", "2017-10-16T22:59"),
    "exports/twitter_archive.csv": (49, "2012-11-16T03:26:13", "2013-03-25T00:16:47"),
    "exports/savedrecs.txt": (56, "2016-01-01T00:00", "2021-01-01T00:00"),
    "exports/elasticdump_earthquakes.json": (1173, "2014-04-11T21:10:00", "2014-04-30T23:50:00"),
    "exports/world_events.xlsx": (885, "2014-01-01T00:00", "2021-12-25T00:00"),
}
TEXT_COLUMNS = {
    "kibana_discover_logs.csv": ["message"],
    "kibana_discover_orders.csv": ["category"],
    "nytimes_semicolon.csv": ["Title", "Subject"],
    "scopus.csv": ["Title", "Abstract"],
    "excel_resaved_tweets.csv": ["text"],
    "twitter_archive.csv": ["text"],
    "savedrecs.txt": ["TI", "AB"],
    "elasticdump_earthquakes.json": ["type"],
    "world_events.xlsx": ["News"],
}


@pytest.mark.parametrize("file", FILES)
def test_it_loads_with_no_options(load_anywhere, shared, file):
    count, first, last = FILES[file]
    undated = 3 if file.endswith("savedrecs.txt") else 0
    summary = load_anywhere(shared(f"data/{file}"), code=3 if undated else 0)
    assert (summary["indexed"], summary["rejected"]) == (count, undated)
    assert (summary["first"][: len(first)], summary["last"][: len(last)]) == (first, last)
    assert load_anywhere.stored.count() == count
    expected = TEXT_COLUMNS.get(file.removeprefix("exports/"), ["title", "body"])
    assert summary["inputs"][0]["text_fields"] in (expected, ["body"])


def test_japanese_words_are_found_whole(load_anywhere, shared, burstline_cli):
    file = shared("data/livedoor_ja.jsonl.gz")
    summary = load_anywhere(file, "--language", "japanese")
    assert summary["indexed"] == load_anywhere.stored.count() == 7367
    assert summary["first"] == "2000-03-01T05:52:00+00:00"
    assert summary["last"] == "2012-09-04T08:00:00+00:00"

    def detect(query):
        where = ["--index", load_anywhere.name, *load_anywhere.site.args]
        return burstline_cli("detect", query, *where, "--format", "json").json()

    peak = datetime.fromisoformat(detect("五輪")["bursts"][0]["peak"])
    assert datetime(2012, 7, 1, tzinfo=UTC) < peak < datetime(2012, 9, 1, tzinfo=UTC)
    with gzip.open(file, "rt", encoding="utf-8") as lines:
        texts = [f"{row.get('title')} {row['body']}" for row in map(json.loads, lines)]
    assert detect("オリンピック")["hits"] == sum("オリンピック" in text for text in texts)
