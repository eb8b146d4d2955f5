"""The JSON of each command on the demo and the corpora is what was recorded.

After a change that is meant to alter results, record them again and read the diff:

    BURSTLINE_TEST_RECORD=1 ./run pytest tests/golden
"""

import hashlib
import json
import os
import re
from pathlib import Path

import pytest

RECORDED = Path(__file__).with_name("recorded.json")
QUERIES = {
    "demo": ["harbour strike", "residents", "", "harbor strik"],
    "reuters21578": ["texaco pennzoil bankruptcy", "ecuador earthquake", "said"],
    "crisislex_t26": ["boston bombings", "chicago floods"],
    "sotu": ["depression", "atomic"],
    "bgl_logs": ["error", ""],
    "livedoor_ja": ["ロンドン 五輪"],
}
SETTINGS = ["--fetch=buckets", "--paper", "--method=weighted", "--match=all", "--baseline=rhythm"]
# These follow from the index's random name, or from the clock.
UNSTABLE = {"id", "parent", "stream", "as_of", "last_run", "detected_at", "ended_at"}


def commands(name):
    first, *_ = queries = QUERIES[name]
    yield from (("detect", query) for query in queries)
    yield from (
        ("detect", first, setting) for setting in SETTINGS if name in ("demo", "reuters21578")
    )
    yield from (("sweep", first), ("discover", "--top=3"))
    if name in ("demo", "crisislex_t26"):
        yield ("keywords",)


def stable(value):
    if isinstance(value, list):
        return list(map(stable, value))
    if isinstance(value, dict):
        is_document = "title" in value
        return {
            key: stable(item) for key, item in value.items() if is_document or key not in UNSTABLE
        }
    if isinstance(value, str):
        return re.sub(r"bltest-\w+|burstline-(source|dates)-\w+", "INDEX", value)
    return float(f"{value:.6g}") if isinstance(value, float) else value


def outline(answer):
    """A digest of it all, since the corpora's text may not be copied, and its best periods."""
    digest = hashlib.sha256(json.dumps(stable(answer)).encode()).hexdigest()[:16]
    best = (f"{it['start']} {it['end']} {it['hits']}" for it in answer.get("bursts", [])[:2])
    return "; ".join([digest, *best])


@pytest.mark.parametrize("name", QUERIES)
@pytest.mark.parametrize("engine", ["embedded", "elasticsearch"])
def test_results_are_as_recorded(engine, name, request, burstline_cli):
    site = request.getfixturevalue(engine)
    index = (
        request.getfixturevalue("news")(site)
        if name == "demo"
        else request.getfixturevalue("corpus")(site, name)
    )

    def answer(*arguments):
        return outline(burstline_cli(*arguments, *site.args, "--format=json").json())

    found = {" ".join(words): answer(*words, "--index", index) for words in commands(name)}
    prefix = ("--prefix", site.new_name())
    for query in QUERIES[name][:2]:
        answer("detect", query, "--index", index, "--save", *prefix)
    found["report"] = answer("report", "--timezone=UTC", *prefix)

    recorded = json.loads(RECORDED.read_text(encoding="utf-8"))
    if os.environ.get("BURSTLINE_TEST_RECORD"):
        recorded[f"{name} on {engine}"] = found
        RECORDED.write_text(json.dumps(recorded, indent=1, ensure_ascii=False) + "\n", "utf-8")
        pytest.skip("recorded")
    assert found == recorded[f"{name} on {engine}"]
