"""Small labelled corpora, loaded by burstline or straight into a server."""

import json
import random
from datetime import UTC, datetime, timedelta

import pytest

from burstline import cli

START = datetime(2024, 3, 1, tzinfo=UTC)
DAYS = 40
FILLER = """
market city council report office people week road school plan price garden music paper river
window table engine letter doctor winter summer bridge station museum theatre kitchen forest
"""
# Each label's words, and the days on which it is in the news.
STORIES = {
    "strike": ("dockers harbour strike strikes union picket wages cranes", (10, 11)),
    "flood": ("flood flooded floods levee rainfall sandbags evacuation dam", (25, 26)),
    "vote": ("ballot election voters candidates polling turnout mayor recount", (33,)),
}


def labelled_news():
    """Thirty articles a day, a third of which mention a story in passing, and the stories."""
    rng = random.Random(4)
    every_word = " ".join(words for words, _ in STORIES.values()).split()
    rows = []

    def add(day, words, labels):
        words = [*words, *rng.choices(FILLER.split(), k=25), "the", "although", "1987"]
        rng.shuffle(words)
        time = START + timedelta(days=day, seconds=rng.randrange(86400))
        title, body = " ".join(words[:4]).title(), " ".join(words[4:])
        rows.append(
            {"id": f"n{len(rows)}", "time": time.isoformat(), "title": title, "body": body}
            | {"labels": labels, "desk": rng.choice(["east", "west"])}
        )

    for day in range(DAYS):
        for _ in range(30):
            add(day, [rng.choice(every_word)] * (rng.random() < 1 / 3), [])
    for label, (words, days) in STORIES.items():
        for day in days:
            for _ in range(15):
                add(day, rng.choices(words.split(), k=12), [label])
    add(18, ["dockers", "levee"], ["strike", "flood"])
    return rows


def load(site, rows, folder, *options, index=None):
    index = index or site.new_name()
    file = folder / f"{index}.jsonl"
    file.write_text("".join(json.dumps(row) + "\n" for row in rows))
    arguments = ["index", str(file), "--index", index, "--id-field", "id", *options, *site.args]
    assert cli.run(arguments) == 0
    return index


def load_foreign(connection, index, rows, mappings=None, shards=3, routed=False, **settings):
    """As another program would: no stems, and whatever mapping the server makes up."""
    settings = {"number_of_shards": shards, "number_of_replicas": 0, **settings}
    connection.request("PUT", f"/{index}", {"settings": settings, "mappings": mappings or {}})
    bulk(connection, index, "index", rows, routed)
    return index


def bulk(connection, index, action, rows, routed=False):
    lines = []
    for row in rows:
        lines.append({action: {"_id": row["id"], **({"routing": row["desk"]} if routed else {})}})
        if action != "delete":
            lines.append({name: value for name, value in row.items() if name != "id"})
    body = "".join(json.dumps(line) + "\n" for line in lines).encode()
    assert not connection.request("POST", f"/{index}/_bulk", body, {"refresh": "true"})["errors"]


@pytest.fixture(scope="session")
def labelled_index(tmp_path_factory):
    """`labelled_index(site)` loads the labelled news once, and gives its index's name."""
    loaded = {}

    def index_on(site):
        if site.engine not in loaded:
            loaded[site.engine] = load(site, labelled_news(), tmp_path_factory.mktemp("news"))
        return loaded[site.engine]

    return index_on
