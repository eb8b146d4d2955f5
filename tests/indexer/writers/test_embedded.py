import gc
import json

import pytest

from burstline_indexer.load import LoadOptions, load_rows
from burstline_indexer.storage import embedded_index

ROWS = [{"id": f"a{n}", "time": "2024-03-01", "body": f"Strike on day {n}"} for n in range(9)]


@pytest.mark.parametrize("term_of", [None, str, lambda _: "alike"], ids=["usual", "whole", "alike"])
def test_a_row_is_found_by_its_fingerprint_and_no_other_is(tmp_path, monkeypatch, term_of):
    if term_of:
        monkeypatch.setattr(embedded_index, "fingerprint_term", term_of)
    load_rows(tmp_path, "news", ROWS[:6], LoadOptions(language="en"))
    if term_of is str:
        monkeypatch.undo()
    summary = load_rows(tmp_path, "news", ROWS, LoadOptions(no_id=True))
    assert (summary.added, summary.unchanged) == (3, 6)
    assert embedded_index.open_index(tmp_path, "news")[0].searcher().num_docs == 9


def test_tantivy_keeps_the_small_blocks_and_python_its_collector(tmp_path):
    usual = gc.get_threshold()
    load_rows(tmp_path, "news", ROWS, LoadOptions(language="en"))
    listing = json.loads((tmp_path / "indices/news/meta.json").read_text())
    assert listing["index_settings"]["docstore_blocksize"] == 4096
    assert gc.get_threshold() == usual
