"""Ways to fill an index: with burstline's loader, or as another program would."""

import pytest

from burstline_indexer.core.json import to_json
from burstline_indexer.load import LoadOptions, load_rows

LOG_FIELDS = {"@timestamp": {"type": "date"}, "message": {"type": "text"}}
DYNAMIC = {}  # No properties, so the server makes up the mapping.


def index_rows(site, rows, index=None, **options):
    """Load dicts with burstline, which must reject none. Gives the index's name."""
    index = index or site.new_name()
    assert load_rows(site.target, index, rows, LoadOptions(**options)).rejected == 0
    return index


def foreign(
    server, documents, properties=LOG_FIELDS, *, name=None, shards=1, settings=None, **mappings
):
    """Make an index with no stems and none of burstline's marks. Gives its name."""
    index = name or server.new_name()
    definition = {
        "settings": {"number_of_shards": shards, "number_of_replicas": 0, **(settings or {})},
        "mappings": {"properties": properties, **mappings},
    }
    # The settings of an empty index may leave its shards with no node on purpose.
    waiting = {"wait_for_active_shards": "0"} if settings and not documents else {}
    server.connection.request("PUT", f"/{index}", definition, waiting)
    add(server, index, documents)
    return index


def add(server, index, documents, action="create", routed_by=None):
    """Send one bulk request. A document's `id`, if it has one, is its `_id` and not a field."""
    lines = []
    for document in documents:
        fields = dict(document)
        address = {"_id": fields.pop("id")} if "id" in fields else {}
        lines.append({action: address | ({"routing": fields[routed_by]} if routed_by else {})})
        if action != "delete":
            lines.append(fields)
    if lines:
        body = b"".join(to_json(line) + b"\n" for line in lines)
        answer = server.connection.request("POST", f"/{index}/_bulk", body, {"refresh": "true"})
        assert not answer["errors"], answer["items"][0]


@pytest.fixture(scope="session")
def loaded_once():
    """`loaded_once(site, make_rows, *arguments)` gives an index that tests share and only read."""
    loaded = {}

    def index_of(site, make_rows, *arguments, **options):
        key = (site.args, make_rows, arguments, *options.items())
        if key not in loaded:
            loaded[key] = index_rows(site, make_rows(*arguments), **options)
        return loaded[key]

    return index_of
