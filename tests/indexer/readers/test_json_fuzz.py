"""Any JSON, whole or damaged, is read or refused with a message; and no envelope loses a record."""

import json
from contextlib import suppress
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from burstline_indexer.columns.kept import KeptColumns
from burstline_indexer.core.errors import UsageError
from burstline_indexer.ingest.articles import ArticleMaker
from burstline_indexer.ingest.plan import plan_files
from burstline_indexer.readers import json_stream
from burstline_indexer.readers.options import LoadOptions
from burstline_indexer.readers.rows import Row, ignore_progress
from tests.support.exports import FORMS, lines, make_posts, plain, pretty

KEYS = st.sampled_from(
    "data messages replies includes users resource name title text full_text note_tweet MESSAGE "  # noqa: SIM905
    "retweeted_status content runs attributes key field value date-parts a_inverted_index _source "
    "time date_utc created updated year id __REALTIME_TIMESTAMP PRIORITY 12 34 * . a.b".split()
) | st.text(max_size=2)
SCALARS = (
    st.sampled_from([None, True, "2024-03-01T10:00:00Z", "2024-03-01 11:00", "0001-01-01T00:00"])
    | st.sampled_from([1709287200, 2024, 65, "RT @a: some words of a text that is cut…", "\ud83d"])
    | st.integers()
    | st.floats()
    | st.text(max_size=5)
)
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4)
)
RECORDS = st.dictionaries(KEYS, VALUES, max_size=4).map({"time": 1709287200, "text": "a"}.__or__)
SAVED = st.sampled_from([lines, json.dumps, pretty, lambda values: pretty({"data": values})])
BLOCK_CHARS = st.sampled_from([7, 100, 2**16])
DAMAGE = st.sampled_from(["", "[", "]", "{", "}", '"', ":", "\n", "\r", "\\", "null", "[[]]", "//"])
SAMPLES = [form(make_posts(3)) for form in FORMS.values()]


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz") / "input.json"


def read(file, content, block_chars):
    file.write_text(content, encoding="utf-8", newline="")
    with (
        mock.patch.object(json_stream, "_BLOCK_CHARS", block_chars),
        plan_files([file], LoadOptions(encoding="utf-8")) as plan,
    ):
        [part] = plan.parts
        rows = list(part.table.read(ignore_progress))
    maker = ArticleMaker(part.roles, KeptColumns())
    for row in rows:
        maker.article_of(row)
    return rows


@settings(max_examples=120)
@given(st.lists(RECORDS | VALUES, max_size=4), SAVED, BLOCK_CHARS)
def test_any_json_is_read_or_refused(file, values, saved, block_chars):
    with suppress(UsageError):
        read(file, saved(values), block_chars)


@settings(max_examples=150)
@given(
    st.sampled_from(SAMPLES), st.lists(st.tuples(st.floats(0, 1), DAMAGE), max_size=3), BLOCK_CHARS
)
def test_a_damaged_export_is_read_or_refused(file, content, damages, block_chars):
    for share, damage in damages:
        at = int(share * len(content))
        content = content[:at] + damage + content[at + 9 * (not damage) :]
    with suppress(UsageError):
        read(file, content, block_chars)


@settings(max_examples=60)
@given(
    st.lists(st.integers(0, 4), min_size=1, max_size=4).filter(lambda sizes: max(sizes) > 1),
    st.lists(st.sampled_from(["data", "page", "C024", "list", None]), max_size=4),
    SAVED,
    BLOCK_CHARS,
)
def test_no_envelope_loses_a_record(file, sizes, steps, saved, block_chars):
    posts = iter(make_posts(sum(sizes)))
    pages = [{"messages": [plain(next(posts)) for _ in range(size)]} for size in sizes]
    for step in steps:
        pages = [{step: page, "next": 2} if step else {"parts": [page]} for page in pages]
    rows = read(file, saved(pages), block_chars)
    assert all(isinstance(row, Row) for row in rows)
    assert [row.fields["text"] for row in rows] == [post.text for post in make_posts(sum(sizes))]


@pytest.mark.parametrize("opener", ["[", '{"text":[', '{"replies":[', '{"12":', '{"data":'])
@pytest.mark.parametrize("depth", [30, 70, 400, 5000])
def test_deep_nesting_is_read_or_refused(file, opener, depth):
    closer = opener[::-1].translate(str.maketrans("[{", "]}"))
    closer = "".join(char for char in closer if char in "]}")
    deep = opener * depth + json.dumps(plain(make_posts(1)[0])) + closer * depth
    for content in (deep, f"{deep}\n{deep}\n"):
        with suppress(UsageError):
            read(file, content, 2**16)
