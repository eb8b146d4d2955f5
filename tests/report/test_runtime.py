"""The browser's copy of Vega, and the cache that keeps it."""

import pytest
import vl_convert

from burstline.report.drawing import runtime
from tests.support import samples

fresh_runtime = runtime.vega_runtime.__wrapped__  # As a new process would get it.


@pytest.fixture
def bundlings(monkeypatch, tmp_path):
    """Each time that Vega is bundled, with a cache that starts empty."""
    calls = []
    monkeypatch.setattr(runtime, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    monkeypatch.setattr(vl_convert, "javascript_bundle", lambda it: calls.append(it) or "µ();\r\n")
    return calls


def test_vega_is_bundled_once_and_again_if_the_kept_copy_is_damaged(bundlings, tmp_path):
    first = fresh_runtime()
    assert (fresh_runtime(), len(bundlings)) == (first, 1)
    [kept] = (tmp_path / "cache").iterdir()
    assert vl_convert.__version__ in kept.name
    kept.write_bytes(kept.read_bytes()[:-3])
    assert (fresh_runtime(), fresh_runtime(), len(bundlings)) == (first, first, 2)


def test_a_cache_that_cannot_be_written_is_done_without(bundlings, tmp_path):
    (tmp_path / "cache").write_text("A file is in the way.")
    assert fresh_runtime().endswith("µ();\r\n")
    assert len(bundlings) == 1


def test_only_a_page_with_a_chart_carries_vega_and_its_licence():
    notice = "University of Washington Interactive Data Lab"
    assert notice in samples.page_of(samples.one())
    assert len(samples.page_of(samples.too_little())) < 30_000
