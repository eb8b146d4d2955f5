import pytest

from burstline.demo.news import HARBOUR_STRIKE, generate_rows
from tests.support.indices import index_rows
from tests.support.planted import LABELS, routine_rows


@pytest.fixture
def prefix(site):
    return site.new_name()


def stored(site, prefix):
    return {burst.id: burst for burst in site.backend.store(prefix).bursts()}


def identities(site, prefix):
    return {(old.id, old.topic, old.detected_at) for old in stored(site, prefix).values()}


def test_each_story_is_a_topic_and_a_rerun_changes_none(
    burstline_cli, discover, site, news, prefix
):
    answer = discover(site, news(site), "--save", "--prefix", prefix)
    before = identities(site, prefix)
    report = burstline_cli("report", "--prefix", prefix, "--format", "json", *site.args).json()
    shown, saved = (
        {(story["id"], story["topic"], story["query"], story["p_value"]) for story in it["bursts"]}
        for it in (answer, report)
    )
    assert shown == saved
    assert len(saved) == len(LABELS)
    spans = [("2025-03-26", "2025-04-20"), ("2025-03-25", "2025-03-28")]
    for options in (
        (),
        ("--top", "1"),
        *(("--from", first, "--to", last) for first, last in spans),
    ):
        discover(site, news(site), "--save", "--prefix", prefix, *options)
        assert identities(site, prefix) == before


def test_a_story_keeps_its_topic_when_its_words_change(discover, embedded):
    rows, prefix = generate_rows(), embedded.new_name()
    index = index_rows(embedded, [row for row in rows if row["time"] < "2025-03-26T10"])
    early = discover(embedded, index, "--save", "--prefix", prefix)["bursts"]
    index_rows(embedded, rows, index)
    late = discover(embedded, index, "--save", "--prefix", prefix)["bursts"]
    first, second = (
        next(story for story in stories if "dockers" in story["terms"]) for stories in (early, late)
    )
    assert first["query"] != second["query"]
    assert (first["id"], first["topic"]) == (second["id"], second["topic"])
    assert set(stored(embedded, prefix)) == {story["id"] for story in late}


def test_a_story_that_is_gone_is_deleted_and_a_users_topic_is_not(
    burstline_cli, discover, embedded
):
    rows, prefix = generate_rows(), embedded.new_name()
    index = index_rows(embedded, rows, id_field="id")
    saving = ("--save", "--prefix", prefix)
    burstline_cli("detect", HARBOUR_STRIKE.query, "--index", index, *saving, *embedded.args)
    discover(embedded, index, *saving)
    strike = [row for row in rows if HARBOUR_STRIKE.label in row["labels"]]
    retracted = [
        other | {"id": row["id"], "time": row["time"]}
        for row, other in zip(strike, routine_rows(), strict=False)
    ]
    index_rows(embedded, retracted, index, id_field="id")
    answer = discover(embedded, index, *saving)
    topics = {old.topic for old in stored(embedded, prefix).values()}
    assert topics == {HARBOUR_STRIKE.query, *(story["topic"] for story in answer["bursts"])}
    assert len(topics) == len(LABELS)
    assert "was deleted" in answer["notes"][0]


def test_stories_of_another_text_field_are_kept_apart(discover, elasticsearch, news):
    site, prefix = elasticsearch, elasticsearch.new_name()
    discover(site, news(site), "--save", "--prefix", prefix)
    before = identities(site, prefix)
    titles = discover(site, news(site), "--save", "--prefix", prefix, "--text-field", "title")
    assert identities(site, prefix) > before
    assert all("; @timestamp, title] " in story["topic"] for story in titles["bursts"])
