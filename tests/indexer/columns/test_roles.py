import json

import pytest

from burstline_indexer.storage import schema

STORY = "Dockers at the northern port stopped work on Monday after talks on pay broke down"
OTHER = "The council approved a plan to rebuild the old bridge over the river next summer"
DAY, LATER = "2024-03-01", "2024-04-02"


def chosen(load, write, record, *options):
    [found] = load(write([record]), "--dry-run", *options)["inputs"]
    return found["time_fields"], found["text_fields"], found["id_field"]


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        ({"Datum": DAY, "Überschrift": "A", "Inhalt": STORY}, "Datum|Überschrift Inhalt|"),
        ({"a": 17, "b": DAY, "c": "Wire", "d": STORY}, "b|d|"),
        ({"date": DAY, "updated": LATER, "headline": STORY}, "date|headline|"),
        ({"publishedAt": DAY, "scraped_at": LATER, "body": STORY}, "publishedAt|body|"),
        ({"date": DAY, "timestamp": f"{DAY}T10:00:00Z", "text": STORY}, "timestamp|text|"),
        ({"ts": 1709251200, "user_id": 1709251201, "msg": "disk full"}, "ts|msg|"),
        ({"created": DAY, "response_time": 45000, "message": "ok"}, "created|message|"),
        ({"year": 2024, "month": 3, "day": 1, "text": STORY}, "year month day|text|"),
        ({"Date": DAY, "Time": "10:30", "Text": STORY}, "Date Time|Text|"),
        ({"date": DAY, "title": "A", "content": STORY, "summary": OTHER}, "date|title content|"),
        ({"date": DAY, "content": 3, "remarks": STORY}, "date|remarks|"),
        ({"date": DAY, "title": "A", "author": "Jo Smith", "id": 1}, "date|title|id"),
        ({"@timestamp": DAY, "message": "a", "message.keyword": "a"}, "@timestamp|message|"),
        (
            {"created_at": DAY, "text": STORY, "user": {"id": 1, "created_at": LATER, "text": "x"}},
            "created_at|text|",
        ),
    ],
)
def test_columns_are_found_by_name_and_content(load, write, record, expected):
    time, text, id_field = chosen(load, write, record)
    assert f"{' '.join(time)}|{' '.join(text)}|{id_field or ''}" == expected


@pytest.mark.parametrize(
    ("record", "option", "choices"),
    [
        ({"filed": DAY, "heard": LATER, "text": STORY}, "--time-field", ["filed", "heard"]),
        ({"date": DAY, "question": STORY, "answer": OTHER}, "--text-field", ["question", "answer"]),
        ({"date": DAY, "text": STORY, "content": OTHER}, "--text-field", ["text", "content"]),
    ],
)
def test_two_plausible_columns_are_listed_and_an_option_decides(
    load, write, record, option, choices
):
    message = load.refusal(write([record]))
    assert all(word in message for word in (option, *choices))
    assert [choices[1]] in chosen(load, write, record, option, choices[1].upper())


@pytest.mark.parametrize(
    ("record", "options", "expected"),
    [
        ({"count": 3, "text": STORY}, [], "no column of dates"),
        ({"date": "last week", "text": STORY}, [], "'last week'"),
        ({"date": DAY, "price": 3.5}, [], "no column of text"),
        ({"date": DAY, "text": STORY}, ["--time-field", "when"], "'date', 'text'"),
        ({"date": DAY, "text": STORY}, ["--time-field", "text"], "no dates in 'text'"),
        ({"date": DAY, "text": STORY}, ["--id-field", "key"], "--id-field"),
    ],
)
def test_a_missing_column_is_named(load, write, record, options, expected):
    assert expected in load.refusal(write([record]), *options)


def test_named_text_columns_are_all_searched_and_no_others(load, write):
    record = {"date": DAY, "title": "Harbour", "a": "strikes", "b": "ended", "body": "unused"}
    load(write([record]), "--text-field", "a", "--text-field", "b")
    [document] = load.stored.documents().values()
    assert document == {
        "@timestamp": f"{DAY}T00:00:00.000Z",
        "title": "Harbour",
        "body": "strikes\n\nended",
        "stems": "strike end",
        "body_": "unused",
    }


def test_text_that_first_appears_after_the_sample_is_searched(load, write):
    late = {"date": LATER, "title": "Harbour", "content": "strikes"}
    load(write([*[{"date": DAY, "text": "calm"}] * 1200, late]))
    assert load.stored.values("stems")[-1] == "harbour strike"


def test_lists_in_cells_and_repeated_names_are_kept_apart(load, write):
    load(write(f'date,text,tag,tag,\n{DAY},a story,"[""x"",""y""]","[\'z\']",last\n'))
    [document] = load.stored.documents().values()
    assert (document["tag"], document["tag_2"], document["column_5"]) == (["x", "y"], ["z"], "last")


def test_any_column_filters_exactly_whatever_it_holds(load_anywhere, write):
    kinds = [
        7,
        "Seven Seas",
        2.5,
        True,
        "2024-01-01",
        ["a", 7],
        {"deep": [{"er": "x"}]},
        "y" * 40000,
    ]
    rows = [{"id": n, "date": DAY, "text": STORY, "kind": kind} for n, kind in enumerate(kinds)]
    rows.append({"id": 8, "date": DAY, "text": STORY, "user": {"name": "Jo"}, "Art. No.": "e1"})
    rows.append(
        {"id": 9, "date": DAY, "text": STORY, "user": "Al", "_type": "t", "": 1, "stems": 2}
    )
    renamed = load_anywhere(write(rows))["renamed_columns"]
    assert renamed == {
        "kind.deep.er": "kind_deep.er",
        "Art. No.": "Art. No",
        "user": "user_",
        "_type": "type_",
        "": "column",
        "stems": "stems_",
    }
    expected = {
        ("kind", "7"): ["0", "5"],
        ("kind", "Seven Seas"): ["1"],
        ("kind", "seven"): [],
        ("kind", "2.5"): ["2"],
        ("kind", "true"): ["3"],
        ("kind", "2024-01-01"): ["4"],
        ("kind_deep.er", "x"): ["6"],
        ("user.name", "Jo"): ["8"],
        ("Art. No", "e1"): ["8"],
        ("user_", "Al"): ["9"],
    }
    assert {term: list(load_anywhere.stored.documents(*term)) for term in expected} == expected
    assert load_anywhere("input")["unchanged"] == 10


def test_a_later_load_fits_its_columns_to_the_index(load_anywhere, write):
    load_anywhere(write([{"date": DAY, "text": STORY, "user": {"name": "Jo"}, "Source": "Wire"}]))
    load_anywhere(write([{"date": LATER, "text": OTHER, "user": "Al", "SOURCE": "Wire"}]))
    assert len(load_anywhere.stored.documents("Source", "Wire")) == 2
    assert len(load_anywhere.stored.documents("user_", "Al")) == 1


def test_columns_past_the_limit_are_stored_without_a_filter(load_anywhere, write):
    counts = {f"w{n}": n for n in range(schema.MAX_COLUMNS + 1)}
    outcome = load_anywhere.run(write([{"date": DAY, "text": STORY, "counts": counts}]))
    assert schema.UNINDEXED in outcome.out
    assert load_anywhere.stored.values(schema.UNINDEXED) == [
        [{"name": "counts.w1000", "value": 1000}]
    ]


def test_a_dry_run_shows_rows_as_text_and_writes_nothing(burstline_cli, write, tmp_path):
    file = write([{"date": DAY, "text": "\x1b[2J[red]Strikes"}, {"date": "soon", "text": "x"}])
    outcome = burstline_cli("index", file, "--dry-run", "--data-dir", tmp_path / "data")
    assert outcome.code == 0
    assert f"{DAY}T00:00:00.000Z" in outcome.out
    assert "\\x1b[2J[red]Strikes" in outcome.out
    assert "would be rejected: the time 'soon'" in outcome.out
    assert list(tmp_path.iterdir()) == [file]
    rows = json.loads(burstline_cli("index", file, "--dry-run", "--format", "json").out)["rows"]
    assert rows[0]["document"]["stems"] == "red strike"


def test_the_summary_says_what_was_chosen(load, write):
    lines = load.run(write(f"Tag;Wann;Meldung\nx;25.03.2024;{STORY}\n")).out.splitlines()
    assert lines[0] == f"Indexed 1 article in {load.name!r}, from 2024-03-25 to 2024-03-25."
    assert [" ".join(line.split()) for line in lines[3:]] == [
        "format CSV with semicolons, utf-8",
        "time Wann (day-first)",
        "title none",
        "text Meldung",
        "id made from each row",
        "language english (detected). For another, load a new index with --language.",
    ]
