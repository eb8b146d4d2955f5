"""Which files of a folder are its records."""

import json
from pathlib import Path

import pytest

from tests.support.exports import BIO, each, make_posts, slack_message

MESSAGES = each(slack_message, make_posts(6))
DAY = "2020-01-01T10:00:00Z"
USERS = [
    {
        "name": f"u{n}",
        "real_name": f"User Number {n}",
        "updated": 1_600_000_000 + n,
        "title": "Chef",
    }
    for n in range(3)
]
SIDE_FILES = {
    "users.json": USERS,
    "org_users_2.json": USERS,
    "staff.json": [{"username": f"u{n}", "created": DAY} for n in range(3)],
    "channels.json": [
        {"name": f"c{n}", "created": DAY, "purpose": {"value": BIO}, "latest": {"text": BIO}}
        for n in range(2)
    ],
    "dms.json": [{"id": f"D{n}", "created": DAY, "members": ["U1", "U2"]} for n in range(2)],
    "integration_logs.json": [{"user_name": "a", "date": DAY, "change_type": "added"}] * 2,
    "members.csv": f"name,joined,bio\nA,{DAY},Gardener\nB,{DAY},Cyclist\n",
    "settings.json": {"theme": "dark", "modified": DAY},
    "manifest.json": {"exported_at": DAY, "message": BIO, "files": [{"path": "a"}] * 2},
    "export_info.json": {"date": DAY, "description": BIO},
    "actor.json": {"published": DAY, "name": "A", "summary": BIO},
    "likes.json": {"orderedItems": ["https://example.org/1"]},
    "index.json": ["general", "random"],
    "sizes.csv": "file,bytes\na,1\nb,2\n",
    "quiet.json": {"exportedAt": DAY, "channel": {"topic": BIO}, "messages": []},
    "like.js": 'window.YTD.like.part0 = [{"like": {"fullText": "An undated text"}}]',
    "ip-audit.js": f'window.YTD.ip.part0 = [{{"createdAt": "{DAY}", "kind": "login"}}];',
    "viewer.js": "window.start = {run: function () {}};",
}
RECORD_FILES = {
    "users.json": MESSAGES[:2],
    "channels.json": [{"name": "c", "messages": [{"date": DAY, "text": "A"}] * 2}],
    "groups.csv": f"date,remarks\n{DAY},The choir met in the hall\n{DAY},Nobody came to chess\n",
    "people.csv": f"date,headline\n{DAY},Mayor resigns\n{DAY},Baker wins\n",
    "reviews_by_user.csv": f"created,stars,verdict\n{DAY},5,good\n{DAY},1,bad\n",
    "quakes.csv": f"time,size,type\n{DAY},1.4,earthquake\n{DAY},2,blast\n",
    "incidents.csv": f"created,name\n{DAY},Harbour strike\n{DAY},Flood\n",
    "direct-messages.js": "window.YTD.dm.part0 = " + json.dumps([{"at": DAY, "text": "A"}] * 2),
}


@pytest.fixture
def folder(write):
    def with_files(files):
        for name, content in files.items():
            write(content if isinstance(content, str) else json.dumps(content), f"export/{name}")
        return write(json.dumps(MESSAGES[2:]), "export/2024-03-01.json").parent

    return with_files


def skipped_names(summary):
    return sorted(Path(reason.split()[0].rstrip(",")).name for reason in summary["skipped"])


def test_files_that_are_not_the_records_are_skipped_and_named(load, folder):
    summary = load(folder(SIDE_FILES))
    assert skipped_names(summary) == sorted(SIDE_FILES)
    assert summary["indexed"] == 4


def test_records_are_loaded_whatever_their_file_is_called(load, folder):
    summary = load(folder(RECORD_FILES))
    assert (summary["skipped"], summary["indexed"]) == ([], 4 + 2 * len(RECORD_FILES))


def test_a_side_file_is_skipped_among_the_names_of_a_wildcard_and_loaded_alone(load, folder):
    export = folder({"users.json": USERS})
    assert skipped_names(load(*export.iterdir())) == ["users.json"]
    assert load(export / "users.json")["indexed"] == 3


def test_a_side_file_need_not_have_the_columns_that_options_name(load, folder):
    summary = load(folder({"users.json": USERS}), "--time-field", "ts", "--text-field", "text")
    assert (skipped_names(summary), summary["indexed"]) == (["users.json"], 4)


@pytest.mark.parametrize("options", [[], ["--text-field", "text"]])
def test_a_day_with_no_text_is_loaded_with_none(load, folder, options):
    photo = {"type": "message", "text": "", "ts": "1709251200.1", "files": [{"title": "IMG 1"}]}
    summary = load(folder({"2024-02-29.json": [photo]}), *options)
    assert (summary["skipped"], summary["indexed"], summary["without_text"]) == ([], 5, 1)


@pytest.mark.parametrize(
    "content", [f"stamp,remarks\nsoon,{BIO}\nlater,{BIO}\n", "date,kind\nsoon,flood\n"]
)
def test_records_whose_dates_cannot_be_read_stop_the_load(load, folder, content):
    assert "more.csv has no" in load.refusal(folder({"more.csv": content}))
