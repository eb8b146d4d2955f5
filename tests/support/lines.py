"""A week of made-up log lines whose templates are known, on every kind of index."""

import shutil
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cache
from random import Random
from typing import NamedTuple

import pytest
import tantivy

from burstline.backends.cluster import ClusterBackend
from burstline.domain.limits import Limits
from burstline.domain.options import Scope
from burstline_indexer.storage import embedded_index as stored
from tests.support.indices import foreign, index_rows

START = datetime(2025, 6, 2, tzinfo=UTC)
SMALL = Limits(first_lines=40, most_lines=1200)  # A fifth of the lines.
NAMES = ("ash", "birch", "cedar", "elm", "fir", "hazel", "larch", "maple", "oak")

FAILED = "Request <*> failed"
LOGIN = "Accepted password for <*> from <*>"
RETRY = "Retrying request <*>"
NIGHTLY = "Nightly export skipped tenant <*>"
DEADLOCK = "Deadlock detected on row <*>"
QUOTA = "Request <*> failed: disk quota exceeded"
FROZEN = "Cache <*> refreshed from cold storage"
PANIC = "PANIC: checkpoint <*> is corrupt"
USUAL = (FAILED, LOGIN, RETRY, "Cache <*> refreshed", "Order <*> created total=<*>")


class Planted(NamedTuple):
    template: str
    hour: float
    minutes: float
    lines: int

    @property
    def start(self):
        return START + timedelta(hours=self.hour)


STORM = Planted(RETRY, 110, 30, 900)
INCIDENTS = (
    Planted(DEADLOCK, 30, 4, 8),
    Planted(DEADLOCK, 85, 4, 9),
    Planted(QUOTA, 40, 4, 8),  # It has all the words of a usual line, and so has the next.
    Planted(FROZEN, 60, 4, 7),
    Planted(PANIC, 110 - 30 / 3600, 0.4, 12),
    STORM,
)
_NIGHTS = tuple(Planted(NIGHTLY, 24 * day + 2, 5, 25) for day in range(7))


class Entry(NamedTuple):
    time: datetime
    template: str
    message: str
    host: str


@cache
def entries(incidents=INCIDENTS):
    random = Random(3)
    planted = [*(Planted(it, 0, 7 * 24 * 60, 1000) for it in USUAL), *_NIGHTS, *incidents]
    found = []
    for each in planted:
        for _ in range(each.lines):
            time = each.start + timedelta(seconds=round(60 * each.minutes * random.random(), 3))
            message = each.template.replace("for <*>", f"for {random.choice(NAMES)}")
            message = message.replace("<*>", f"{random.getrandbits(32):08x}7")
            found.append(Entry(time, each.template, message, f"web-{random.randrange(3)}"))
    return sorted(found)


def rows_of(lines):
    return [
        {"@timestamp": it.time.isoformat(), "message": it.message, "host": it.host} for it in lines
    ]


class Log(NamedTuple):
    """An index of lines, and what a test needs to search it."""

    kind: str
    site: object
    index: str
    text_fields: tuple[str, ...] = ()

    def backend(self, limits=SMALL):
        if self.site.url:
            return ClusterBackend(self.site.connection, limits)
        return replace(self.site.backend, limits=limits)

    @property
    def scope(self):
        return {"index": self.index, "text_fields": self.text_fields}

    @contextmanager
    def snapshot(self, limits=SMALL):
        with self.backend(limits).open(Scope(**self.scope)) as snapshot:
            yield snapshot


KINDS = (
    "embedded:own",
    "embedded:format-1",
    "embedded:column",
    "elasticsearch:own",
    "elasticsearch:text",
    "elasticsearch:keyword",
    "opensearch:text",
    "opensearch:keyword",
    "opensearch:match_only_text",
)


def loaded(request, name, rows):
    engine, kind = name.split(":")
    site = request.getfixturevalue(engine)
    if kind == "column":
        rows = [row | {"body": "-"} for row in rows]
        return Log(kind, site, index_rows(site, rows, text_fields=("body",)), ("message",))
    if kind in ("own", "format-1"):
        index = index_rows(site, rows)
        if kind == "format-1":
            _keep_only_stems(site.backend.data_dir, index)
        return Log(kind, site, index)
    fields = {"@timestamp": "date", "message": kind, "host": "keyword"}
    mapping = {field: {"type": mapped} for field, mapped in fields.items()}
    return Log(kind, site, foreign(site, rows, mapping, shards=2))


def _keep_only_stems(data_dir, index):
    """Rewrites an embedded index with the fields of format 1."""
    folder, searcher = (
        stored.index_folder(data_dir, index),
        stored.open_index(data_dir, index)[0].searcher(),
    )
    places = stored.addresses_of(searcher, tantivy.Query.all_query())
    times = searcher.fast_field_values(stored.TIME_MS, places)
    documents = list(map(searcher.doc, places))
    meta = (folder / stored.META_FILE).read_bytes()
    shutil.rmtree(folder)
    folder.mkdir()
    fields = tantivy.SchemaBuilder()
    fields.add_text_field(stored.ID, stored=True, tokenizer_name="raw", index_option="basic")
    fields.add_integer_field(stored.TIME_MS, indexed=True, fast=True)
    fields.add_text_field(stored.STEMS, fast=True, tokenizer_name="whitespace")
    fields.add_text_field(stored.COLUMNS, fast=True, tokenizer_name="raw", index_option="basic")
    fields.add_bytes_field(stored.SOURCE, stored=True)
    writer = tantivy.Index(fields.build(), str(folder)).writer()
    for document, time_ms in zip(documents, times, strict=True):
        source = stored.source_of(document)
        document.add_integer(stored.TIME_MS, time_ms)
        document.add_text(stored.STEMS, source[stored.STEMS])
        document.add_text(stored.COLUMNS, stored.column_term("host", source["host"]))
        writer.add_document(document)
    writer.commit()
    writer.wait_merging_threads()
    (folder / stored.META_FILE).write_bytes(meta)


@pytest.fixture(scope="session")
def log_of(request):
    """`log_of("opensearch:keyword")` loads the usual entries once."""
    return cache(lambda name: loaded(request, name, rows_of(entries())))


@pytest.fixture(params=KINDS)
def any_log(request, log_of):
    return log_of(request.param)
