"""Chat, social, log and scholarly exports, as their makers nest them."""

import json
import tracemalloc

import pandas as pd
import pytest

from burstline_indexer.columns.kept import KeptColumns
from burstline_indexer.ingest.articles import ArticleMaker
from burstline_indexer.ingest.plan import plan_files
from burstline_indexer.readers import json_stream
from burstline_indexer.readers.options import LoadOptions
from burstline_indexer.readers.rows import ignore_progress
from burstline_indexer.storage.schema import Article
from burstline_indexer.text.analyzer import Analyzer
from burstline_indexer.text.batch_stemmer import BatchStemmer
from tests.support import exports
from tests.support.corpora import SHARED
from tests.support.exports import FORMS, each, lines, make_posts, plain

POSTS = make_posts(30)
DAY = "2024-03-01T10:00:00Z"


def documents_of(path, **options):
    """What would be stored, oldest first. No row may be rejected."""
    with plan_files([path], LoadOptions(**options)) as plan:
        stemmer, kept, documents = BatchStemmer(Analyzer()), KeptColumns(), []
        for part in plan.parts:
            maker = ArticleMaker(part.roles, kept)
            articles = list(map(maker.article_of, part.table.read(ignore_progress)))
            maker.add_stems(articles, stemmer)
            documents += [article.source for article in articles]
    return sorted(documents, key=lambda document: document["@timestamp"])


def bodies_of(path, **options):
    return [document.get("body") for document in documents_of(path, **options)]


@pytest.mark.parametrize("name", ["telegram.json", "twarc2.jsonl", "slack", "reddit.zst"])
def test_the_burst_is_found_with_no_options(load_anywhere, shared, burstline_cli, name):
    shared("cases/files/README.md")
    summary = load_anywhere(SHARED / "cases/files" / name)
    assert summary["indexed"] == load_anywhere.stored.count() == 260
    assert summary["first"] == "2024-03-01T03:41:33+00:00"
    assert summary["last"] == "2024-04-29T16:36:46+00:00"
    assert len(summary["skipped"]) == (2 if name == "slack" else 0)
    where = ["--index", load_anywhere.name, *load_anywhere.site.args]
    result = burstline_cli("detect", "blackout", *where, "--format", "json").json()
    assert result["hits"] == 20
    assert [burst["peak"][:10] for burst in result["bursts"]] == ["2024-03-31"]


@pytest.mark.parametrize("block_chars", [2**16, 50], ids=["held", "streamed"])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_posts(write, monkeypatch, form, block_chars):
    if block_chars == 50 and form == "cloudwatch insights":
        block_chars = 400  # A record of pairs is known only if it fits in a block.
    monkeypatch.setattr(json_stream, "_BLOCK_CHARS", block_chars)
    documents = documents_of(write(FORMS[form](POSTS)))
    days = form in exports.DATED_BY_DAY
    expected = [(f"{p.iso[:10]}T00:00:00.000Z" if days else p.iso, p.text) for p in POSTS]
    assert sorted((each["@timestamp"], each["body"]) for each in documents) == sorted(expected)
    titles = {each.get("title") for each in documents}
    assert len(titles) == 1
    assert titles <= {None, "An issue", "A work"}


@pytest.mark.parametrize("form", ["telegram chat", "wordpress", "local and utc in csv"])
def test_an_instant_is_the_same_in_any_timezone(load, write, form):
    load(write(FORMS[form](POSTS)), "--timezone", "America/Lima")
    assert load.stored.values("@timestamp") == [p.iso for p in POSTS]


@pytest.mark.parametrize(
    ("form", "column", "value", "count"),
    [
        ("journald", "host.name", "web-1", 15),
        ("journald", "log.level", "ERROR", 10),
        ("journald", "service.name", "shop", 29),
        ("journald", "service.name", "shop.service", 1),
        ("telegram account", "parent.name", "chat 2", 10),
        ("messenger", "parent.title", "chat", 30),
        ("discord", "channel.name", "general", 30),
        ("channels by name", "parent.key", "C024", 10),
        ("opentelemetry", "resource.attributes.service.name", "checkout", 30),
        ("opentelemetry", "attributes.thread.name", "main", 30),
    ],
)
def test_where_a_record_is_from_is_a_field(load, write, form, column, value, count):
    load(write(FORMS[form](POSTS)))
    assert len(load.stored.documents(column, value)) == count


def test_a_journal_is_filtered_by_host_level_and_service(load_anywhere, write, burstline_cli):
    load_anywhere(write(FORMS["journald"](POSTS)))
    where = ["--index", load_anywhere.name, *load_anywhere.site.args, "--format", "json"]
    query = "host.name:web-1 AND log.level:ERROR AND service.name:shop"
    assert burstline_cli("detect", query, *where).json()["hits"] == 5


def test_the_summary_names_the_lists_that_are_left_out(load, write):
    [found] = load(write(FORMS["twitter v2 pages"](POSTS)), "--dry-run")["inputs"]
    assert found["format"] == (
        "JSON Lines, utf-8, records under 'data' "
        "(not those under 'includes.users', 'includes.tweets')"
    )


def test_an_option_names_another_list(load, write):
    file = write(FORMS["conversations"](POSTS))
    assert "It has '.', 'messages'" in load.refusal(file, "--records", "chat")
    assert len(documents_of(file, records=".")) == 3
    page = write(FORMS["twitter v2 page"](POSTS), "page")
    assert set(bodies_of(page, records="includes.tweets")) == {exports.BIO}


def test_an_option_that_names_a_column_of_the_outer_objects_makes_them_the_records(write):
    file = write(FORMS["conversations"](POSTS))
    assert len(documents_of(file, text_fields=("messages.text",))) == 3
    assert len(documents_of(file, text_fields=("text",))) == 30


DETAILS = [{"time": "2025-01-01T00:00:00Z", "text": "a detail"}] * 3


@pytest.mark.parametrize(
    "record",
    [
        {"time": DAY, "message": "own", "events": DETAILS},
        {"time": DAY, "log": {"message": "own"}, "events": DETAILS},
        {"time": DAY, "title": "own", "comments": DETAILS},
        {"scraped_at": DAY, "article": {"text": "own"}, "comments": DETAILS},
        {"time": DAY, "remarks": "own", "items": [{"shipped": DAY, "count": 2}] * 3},
        {"text": "own", "versions": [{"created": DAY}]},
        {"media": [{"creation_timestamp": 1709287200, "title": "own"}]},
    ],
)
@pytest.mark.parametrize("saved", [json.dumps, lines])
def test_a_record_is_not_taken_for_an_envelope(write, record, saved):
    assert len(documents_of(write(saved([record] * 4)))) == 4


@pytest.mark.parametrize("pages", [1, 2])
def test_a_list_that_always_has_one_item_is_part_of_its_record(load, write, pages):
    page = {"reels": [{"media": [{"created": DAY, "title": "own"}]}] * 3}
    [found] = load(write(lines([page] * pages)), "--dry-run")["inputs"]
    assert (found["format"].split()[-1], found["time_fields"]) == ("'reels'", ["media.created"])


def test_a_cut_page_or_an_error_costs_no_other_page(load, write, tmp_path):
    first, second, third = (lines([{"data": each(plain, x)}]) for x in exports.in_threes(POSTS))
    cut = second[: second.index(POSTS[13].text)]
    content = f'{first}{cut}\n{{"error": "Too Many Requests"}}\n{{"data": null}}\n{third}'
    summary = load(write(content), "--rejects", tmp_path / "rejects", code=3)
    assert (summary["indexed"], summary["rejected"]) == (23, 2)
    rejects = [json.loads(line) for line in (tmp_path / "rejects").read_text().splitlines()]
    assert [reject["line"] for reject in rejects] == [2, 3]
    assert "not valid JSON" in rejects[0]["reason"]
    assert "it has 'error' and no 'data'" in rejects[1]["reason"]


def test_pages_are_found_after_many_empty_ones(write):
    content = lines([*[{"meta": {"count": 0}}] * 150, {"data": each(plain, POSTS)}])
    assert len(documents_of(write(content))) == 30


@pytest.mark.parametrize("orient", ["columns", "split"])
@pytest.mark.parametrize("indent", [0, 2])
def test_a_table_by_columns_is_refused_with_a_remedy_that_works(load, write, orient, indent):
    frame = pd.DataFrame({"date": pd.date_range(DAY, periods=30), "text": "Dockers strike"})
    by_columns = frame.to_json(orient=orient, indent=indent, date_format="iso")
    assert "orient='records'" in load.refusal(write(by_columns))
    assert load(write(frame.to_json(orient="records", date_format="iso")))["indexed"] == 30


def test_bytes_in_a_buffer_of_node_are_text(write):
    message = {"type": "Buffer", "data": list("Überflutung".encode())}
    assert bodies_of(write([{"time": DAY, "message": message}] * 2)) == ["Überflutung"] * 2


def test_an_envelope_with_no_records_is_no_record_itself(load, write):
    empty = {"channel": {"topic": exports.BIO}, "exportedAt": DAY, "messages": []}
    assert "has no rows" in load.refusal(write(json.dumps(empty)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (["black", {"type": "bold", "text": "out"}, " now"], "blackout now"),
        ([{"type": "plain", "text": "a "}, {"type": "link", "text": "b", "href": "x"}], "a b"),
        ([{"type": "p", "text": "One"}, {"type": "image"}, {"text": "Two"}], "One\nTwo"),
        ([{"content": [{"text": "a "}, {"text": "b"}]}, {"content": [{"text": "c"}]}], "a b\nc"),
        (["One", "Two"], "One\nTwo"),
        (list("\x1b[31mgrève".encode()), "\x1b[31mgrève"),
        ([*b"bad ", 255, *b" byte"], "bad � byte"),
        (["first", list(b"second")], "first\nsecond"),
    ],
)
def test_a_text_in_pieces_or_bytes_is_put_together(write, text, expected):
    assert bodies_of(write([{"time": DAY, "text": text}] * 2)) == [expected] * 2


WHOLE = "The ferry to the islands is cancelled until the storm has passed"
CUT = f"{WHOLE[:45]}… https://t.co/abcdefghijklmnopqrstuvwxyz"


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"text": CUT, "extended_tweet": {"full_text": WHOLE}}, WHOLE),
        ({"text": f"@a @b {CUT}", "note_tweet": {"text": WHOLE}}, WHOLE),
        ({"text": CUT, "text_full": WHOLE}, WHOLE),
        ({"full_text": WHOLE}, WHOLE),
        ({"text": f"RT @a: {CUT}", "retweeted_status": {"text": WHOLE}}, f"RT @a: {WHOLE}"),
        (
            {
                "text": f"RT @a: {WHOLE[:25]}…",
                "retweeted_status": {"text": CUT, "extended_tweet": {"full_text": WHOLE}},
            },
            f"RT @a: {WHOLE}",
        ),
        ({"text": CUT, "quoted_status": {"full_text": WHOLE}}, CUT),
        ({"text": CUT, "note_text": "A note that an editor left, which is longer than that"}, CUT),
        ({"text": CUT, "full_text": "https://example.org/a/link/to/the/whole/text/of/it.pdf"}, CUT),
        ({"text": "It failed", "full_text": "at line 3"}, "It failed\n\nat line 3"),
    ],
)
@pytest.mark.parametrize("before", [1, 1001], ids=["sampled", "late"])
def test_a_cut_text_gives_way_to_its_full_form(write, fields, expected, before):
    rows = [*[{"time": DAY, "text": "A short one"}] * before, {"time": DAY, **fields}]
    assert bodies_of(write(rows))[-2:] == ["A short one", expected]


def test_a_summary_is_searched_beside_a_body_that_is_always_cut(write):
    article = {"publishedAt": DAY, "title": "A", "description": "In short", "content": WHOLE}
    assert bodies_of(write([article])) == [WHOLE]
    cut = f"{WHOLE}… [+2140 chars]"
    assert bodies_of(write([article | {"content": cut}])) == [f"{cut}\n\nIn short"]


def test_a_named_text_column_is_searched_as_it_is(write):
    file = write([{"time": DAY, "text": CUT, "full_text": WHOLE}])
    assert bodies_of(file, text_fields=("text",)) == [CUT]


def test_an_audit_log_is_searched_by_event_and_error(write):
    records = [
        {
            "eventTime": p.iso,
            "eventName": "GetObject",
            "userIdentity": {"attributes": {"creationDate": p.later}},
            "userAgent": "Amazon Internal Service",
            **({"errorMessage": "Access Denied"} if p.n == 29 else {}),
        }
        for p in POSTS
    ]
    last = documents_of(write(json.dumps({"Records": records})))[-1]
    assert (last["@timestamp"], last["stems"]) == (POSTS[-1].iso, "getobject access deni")
    assert last["eventName"] == "GetObject"


def test_ids_are_made_from_the_cells_as_written(load, write):
    """The id is what this row had when its pieces were not joined, so a reload replaces it."""
    message = {"time": DAY, "text": ["a ", {"text": "b"}]}
    load(write(json.dumps({"title": "chat", "messages": [message]})))
    assert {key: each["body"] for key, each in load.stored.documents().items()} == {
        "5adb98fe7aa3715816c21c57-1": "a b"
    }


@pytest.mark.parametrize("saved", ["file", "line"])
def test_memory_does_not_grow_with_an_envelope(write, saved):
    def peak_bytes(count):
        messages = [{"time": DAY, "text": "word " * 200}] * count
        page = {"users": [{"bio": "x" * 1000}] * count, "chats": [{"messages": messages}] * 2}
        file = write(lines([page] * (1 if saved == "file" else 2)))
        tracemalloc.start()
        try:
            with plan_files([file], LoadOptions(encoding="utf-8")) as plan:
                rows = sum(1 for _ in plan.parts[0].table.read(ignore_progress))
            assert rows == count * (2 if saved == "file" else 4)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak_bytes(3000) < 1.2 * peak_bytes(600)


def test_rows_that_an_older_index_holds_cut_or_with_a_links_title_are_replaced(load, write):
    """An index of commit 11e1f81 has no fingerprints, and knows a row by its id, time and text."""
    stored = {
        "1": {"body": WHOLE, "title": "A linked page"},
        "2": {"body": CUT},
        "3": {"body": "Another post that has the same id and time"},
    }
    target = load.site.backend.writer(load.name)
    target.begin(Analyzer())
    time = {"@timestamp": "2024-03-01T10:00:00.000Z", "stems": ""}
    target.write([Article(key, 0, time | texts) for key, texts in stored.items()], overwrite=False)
    target.finish([])
    target.close()
    rows = [
        {"id": 1, "time": DAY, "text": WHOLE, "embeds": [{"title": "A linked page"}]},
        {"id": 2, "time": DAY, "text": CUT, "full_text": WHOLE},
        {"id": 3, "time": DAY, "text": WHOLE},
    ]
    summary = load(write(rows))
    assert (summary["replaced"], summary["added"], load.stored.count()) == (2, 1, 4)
