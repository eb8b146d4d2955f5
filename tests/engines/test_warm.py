"""A long-running process gives the answers that a new one would, whatever it has kept."""

import gc
import json
import shutil
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from burstline.app.detect import detect
from burstline.backends.embedded import EmbeddedBackend
from burstline.backends.memory import MemoryBackend
from burstline.discovery.pipeline import discover_stories, kept_discovery
from burstline.domain.commands import DiscoverOptions
from burstline.domain.options import ModelOptions, Scope, Search
from burstline.domain.results import Status
from burstline.engines import memo
from burstline.engines.embedded import opening
from burstline_indexer.core.errors import MissingIndexError
from burstline_indexer.core.progress import reporting_to
from burstline_indexer.ingest.pipeline import run_load
from burstline_indexer.ingest.plan import plan_frame
from burstline_indexer.load import LoadOptions, load_rows
from burstline_indexer.readers.frames import frame_of
from tests.support.sites import COMMAND
from tests.support.streams import DAY, HOUR, at, prose

NOW = at(400 * DAY)


def news(flood_day):
    """The ids and times are always the same, so one load can replace another."""
    random = np.random.default_rng(1)
    texts = [
        (time, prose(random, ("dry land", "東京の天気", "flood")[n % 7 % 3]))
        for n, time in enumerate(random.uniform(0, 40 * DAY, 500))
    ]
    texts += [
        (day * DAY + time, prose(random, "river flood levee" * (day == flood_day)))
        for day in (10, 30, 40)
        for time in random.uniform(0, 6 * HOUR, 40)
    ]
    return [
        {"id": f"d{n}", "time": at(time).isoformat(), "body": text, "desk": "ab"[n % 2 or n > 499]}
        for n, (time, text) in enumerate(texts)
    ]


def ask(backend, query="river flood", index="news", **search):
    return detect(backend, Search(index=index, query=query, **search), ModelOptions(), now=NOW)


def stories(backend, now=NOW, index="news"):
    return kept_discovery(backend, Scope(index=index), DiscoverOptions(top=2), now=now)


@pytest.fixture
def backend(tmp_path):
    load_rows(tmp_path / "data", "news", news(flood_day=10))
    return EmbeddedBackend(tmp_path / "data")


@pytest.fixture
def afresh(monkeypatch):
    """Calls a function as a new process would."""

    def call(function, *arguments, **named):
        with monkeypatch.context() as patch:
            patch.setattr(memo, "_BY_VIEW", memo.Memo())
            patch.setattr(opening, "_OPEN", memo.Memo())
            return function(*arguments, **named)

    return call


def load_more(folder):
    load_rows(folder, "news", [it | {"id": f"more-{it['id']}"} for it in news(flood_day=30)])


def replace_documents(folder):
    load_rows(folder, "news", news(flood_day=30))


def replace_in_another_process(folder):
    file = folder.with_name("rows.jsonl")
    file.write_text("\n".join(map(json.dumps, news(flood_day=30))))
    command = [*COMMAND, "index", file, "--index", "news", "--data-dir", folder]
    subprocess.run(command, check=True, capture_output=True)


def delete_and_load_again(folder):
    shutil.rmtree(folder)
    replace_documents(folder)


def load_another_of_the_pattern(folder):
    load_rows(folder, "news-2", news(flood_day=30))


@pytest.mark.parametrize(
    "change",
    [
        load_more,
        replace_documents,
        replace_in_another_process,
        delete_and_load_again,
        load_another_of_the_pattern,
    ],
)
def test_no_answer_is_stale_after_a_change(backend, afresh, change):
    def answers():
        return ask(backend, index="news*"), stories(backend, index="news*")

    before = answers()
    change(backend.data_dir)
    after = answers()
    assert after == afresh(answers)
    assert after[1] != before[1]
    days = [{it.peak.date() for it in result.bursts} for result, _ in (before, after)]
    assert days[1] - days[0] == {at(30 * DAY).date()}


def test_a_deleted_index_is_missing(backend):
    assert ask(backend).bursts
    shutil.rmtree(backend.data_dir)
    with pytest.raises(MissingIndexError):
        ask(backend)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_files_of_a_replaced_index_are_let_go(backend):
    def mapped():
        lines = Path("/proc/self/maps").read_text().splitlines()
        return [it for it in lines if str(backend.data_dir) in it and it.endswith("(deleted)")]

    ask(backend)
    delete_and_load_again(backend.data_dir)
    assert mapped()
    ask(backend)
    gc.collect()
    assert mapped() == []


def test_an_index_in_memory_is_not_kept_alive_or_taken_for_another():
    import pandas

    opened = []

    class Watched(MemoryBackend):
        def open(self, *arguments):
            view = super().open(*arguments)
            opened.append(weakref.ref(view.enter_result))
            return view

    for day in (10, 30):
        backend = Watched()
        plan = plan_frame(frame_of(pandas.DataFrame(news(day))), LoadOptions())
        run_load(backend.writer, "news", plan, LoadOptions(), in_memory=True)
        assert stories(backend).bursts[0].peak.date() == at(day * DAY).date()
        assert stories(backend) is stories(backend)
    gc.collect()
    assert len(opened) == 6
    assert not any(snapshot() for snapshot in opened)


SEARCHES = [
    {"query": "river flood"},
    {"query": '"river flood" -dry', "timezone": "Asia/Tokyo"},
    {"query": "leve*", "filters": (("desk", "b"),)},
    {"query": "flood", "text_fields": ("body",)},
    {"query": "flood", "start": at(9 * DAY), "end": at(12 * DAY)},
    {"query": "flood", "by": "desk"},
    {"query": "東京"},
    {"query": "body:levee OR land"},
    {"query": "floot"},
    {"query": ""},
]


def test_threads_get_the_answers_that_one_new_process_gets(backend, afresh):
    expected = [afresh(ask, backend, **each) for each in SEARCHES]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)  # So that threads meet inside each other's steps.
    try:
        with ThreadPoolExecutor(6) as pool:
            found = list(pool.map(lambda each: ask(backend, **each), SEARCHES * 3))
    finally:
        sys.setswitchinterval(interval)
    assert found == expected * 3


def test_stories_are_found_once_in_labelled_steps(backend):
    steps = []
    with reporting_to(steps.append):
        first = stories(backend)
        assert stories(backend, now=at(500 * DAY)) is first
    assert list(dict.fromkeys(step.label for step in steps)) == [
        "Sampling documents",
        "Counting terms",
        "Screening terms",
        "Testing stories",
        "Reading hits",
        "Finding causes",
    ]
    assert kept_discovery(backend, Scope(index="news"), DiscoverOptions(alpha=0.01)).alpha == 0.01


def test_a_kept_story_has_the_status_of_the_present(tmp_path):
    load_rows(tmp_path, "news", news(flood_day=40))
    backend, statuses = EmbeddedBackend(tmp_path), []
    for now in map(at, (40 * DAY + 6 * HOUR, 50 * DAY, 40 * DAY + 6 * HOUR)):
        anew = discover_stories(backend, Scope(index="news"), DiscoverOptions(top=2), now=now)[0]
        assert stories(backend, now) == anew
        statuses.append(anew.bursts[0].status)
    assert statuses == [Status.ONGOING, Status.ENDED, Status.ONGOING]
