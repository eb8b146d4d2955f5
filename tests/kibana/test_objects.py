"""The saved objects against the rules that Kibana's import and its apps apply."""

import json
import re
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from burstline.kibana.objects import opening_range
from burstline.query.discover_link import data_view_of
from tests.support import samples
from tests.support.kibana import CLAUSES, specs

# What a server adds to an object when it stores it.
STORED_KEYS = {"created_at", "updated_at", "managed", "namespaces", "version"}


@pytest.fixture(scope="module")
def prefix(elasticsearch):
    name = elasticsearch.new_name()
    store = elasticsearch.backend.store(name)
    store.save("dated", replace(samples.date_only(), index="minutes", time_field="day"))
    store.save("timed", samples.one())
    return name


@pytest.fixture
def export(burstline_cli, elasticsearch, prefix):
    def objects(*options):
        outcome = burstline_cli(
            "kibana", "export", "--prefix", prefix, *elasticsearch.args, *options
        )
        assert outcome.code == 0, outcome.err
        return [json.loads(line) for line in outcome.out.splitlines()]

    return objects


@pytest.fixture(scope="module")
def mappings(elasticsearch, prefix):
    answer = elasticsearch.connection.request(
        "GET", f"/{prefix}-bursts,{prefix}-activation/_mapping"
    )
    return {index: body["mappings"]["properties"] for index, body in answer.items()}


def only(objects, **wanted):
    [found] = [item for item in objects if wanted.items() <= item.items()]
    return found


def pairs(value):
    """Every key and value at any depth, also inside attributes that hold JSON as text."""
    if isinstance(value, list):
        for item in value:
            yield from pairs(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            if key.endswith("JSON") or key in ("visState", "fieldFormatMap", "fields"):
                item = item if isinstance(item, list) else json.loads(item)
            yield key, item
            yield from pairs(item)


def assert_references_hold(objects, panel_name):
    keys = [(item["type"], item["id"]) for item in objects]
    assert len(set(keys)) == len(keys)
    for item in objects:
        names = {reference["name"] for reference in item["references"]}
        assert {(ref["type"], ref["id"]) for ref in item["references"]} <= set(keys)
        inside = list(pairs(item["attributes"]))
        assert {v for k, v in inside if k in ("indexRefName", "indexPatternRefName")} <= names
        if item["type"] == "dashboard":
            for panel in json.loads(item["attributes"]["panelsJSON"]):
                assert panel["gridData"]["i"] == panel["panelIndex"]
                assert panel["gridData"]["x"] + panel["gridData"]["w"] <= 48
                assert "panelRefName" not in panel or panel_name.format(**panel) in names


def test_every_reference_resolves(export):
    assert_references_hold(export(), "{panelIndex}:{panelRefName}")


def real_export(shared, name):
    lines = shared(f"kibana/exports/{name}.ndjson").read_text().splitlines()
    return [item for item in map(json.loads, lines) if "type" in item]


def stamps(objects):
    """Each type with its objects' keys and version stamps."""
    return {
        (item["type"], key, str(value) if "migration" in key.lower() else None)
        for item in objects
        for key, value in item.items()
        if key not in STORED_KEYS
    }


def test_objects_are_stamped_as_in_a_real_export_from_kibana(export, shared):
    assert stamps(export()) == stamps(real_export(shared, "lme-controls-search-dataview"))


def test_objects_are_stamped_as_in_a_real_export_from_opensearch_dashboards(export, shared):
    ours = [item for item in export("--opensearch") if item["type"] != "index-pattern"]
    assert stamps(ours) == stamps(real_export(shared, "malcolm-opensearch-dashboard"))


def test_the_selector_filters_both_indices_by_topic(export, prefix, mappings):
    board = only(export(), type="dashboard")
    [(key, control)] = json.loads(board["attributes"]["controlGroupInput"]["panelsJSON"]).items()
    assert (control["type"], control["explicitInput"]["fieldName"]) == (
        "optionsListControl",
        "topic",
    )
    reference = only(board["references"], name=f"controlGroup_{key}:optionsListDataView")
    view = only(export(), id=reference["id"])["attributes"]
    assert (view["title"], "timeFieldName" in view) == (f"{prefix}-activation", False)
    assert [fields["topic"]["type"] for fields in mappings.values()] == ["keyword", "keyword"]


def test_nothing_rests_on_keys_that_kibana_9_4_has_dropped(export):
    assert "version" not in only(export(), type="search")["attributes"]
    assert "ignoreTimerange" not in json.dumps(export())


def test_every_field_that_is_named_exists_on_the_server(export, prefix, mappings):
    objects = export()
    for index, fields in mappings.items():
        view = only(objects, id=index)["attributes"]
        assert view["title"] == index
        named = {
            view["timeFieldName"],
            *json.loads(view["fieldAttrs"]),
            *json.loads(view.get("fieldFormatMap", "{}")),
        }
        assert named <= fields.keys()
    table = only(objects, type="search")["attributes"]
    assert {*table["columns"], *dict(table["sort"])} <= mappings[f"{prefix}-bursts"].keys()
    for url in (
        data["url"] for spec in specs(prefix).values() for data in spec["data"] if "url" in data
    ):
        inside = list(pairs(url["body"]))
        named = {value for key, value in inside if key == "field"}
        named |= {field for key, value in inside if key in ("range", "_source") for field in value}
        named |= {field for order in url["body"].get("sort", []) for field in order}
        assert named
        assert named <= mappings[url["index"]].keys()


def test_the_table_shows_the_evidence_and_a_link(export, prefix):
    formats = json.loads(only(export(), id=f"{prefix}-bursts")["attributes"]["fieldFormatMap"])
    assert formats["discover_url"] == {"id": "url", "params": {"labelTemplate": "Open documents"}}
    columns = only(export(), type="search")["attributes"]["columns"]
    assert {"lift", "terms", "headline", "discover_url"} <= set(columns)
    assert not {"start", "end", "peak"} & set(columns)  # Kibana would move a date in these.


def test_the_specs_name_the_schema_and_placeholders_of_a_real_vega_panel(shared):
    [real] = real_export(shared, "malcolm-vega-timeseries")
    text = json.loads(real["attributes"]["visState"])["params"]["spec"]  # HJSON
    [schema] = re.findall(r"https://vega.github.io/schema/[\w/.]+", text)
    assert {spec["$schema"] for spec in specs().values()} == {schema}
    placeholder = re.compile(r"%(?:dashboard_context-\w+|timefilter)%")
    assert set(placeholder.findall(json.dumps(specs()))) == set(placeholder.findall(text))


def test_the_specs_follow_kibanas_rules_for_vega():
    assert specs()
    for spec in specs().values():
        assert not {"width", "height"} & spec.keys()
        assert all(
            data["url"].keys() == {"index", "body"} for data in spec["data"] if "url" in data
        )
        body = only(spec["data"], name="bursts")["url"]["body"]
        assert body["size"] > 10
        assert all(body["query"]["bool"][part][0] == clause for clause, part in CLAUSES.items())


def test_each_saved_topics_index_has_the_data_view_that_its_links_name(export):
    objects = export()
    timed = only(objects, id=data_view_of(samples.one()).view_id)["attributes"]
    assert (timed["title"], timed["timeFieldName"]) == ("news", "@timestamp")
    minutes = replace(samples.date_only(), index="minutes", time_field="day")
    assert "timeFieldName" not in only(objects, id=data_view_of(minutes).view_id)["attributes"]


def test_an_index_can_be_named_before_it_has_a_topic(export):
    objects = export("--index", "logs-*", "--time-field", "ts")
    for result in (samples.one(), samples.date_only()):
        view_id = data_view_of(replace(result, index="logs-*", time_field="ts")).view_id
        assert only(objects, id=view_id)["attributes"]["title"] == "logs-*"


def test_the_dashboard_opens_on_the_saved_results(export, elasticsearch, prefix):
    board = only(export(), type="dashboard")["attributes"]
    assert (board["timeFrom"], board["timeTo"]) == (
        "2024-03-01T00:00:00.000Z",
        "2024-03-30T23:59:59.999Z",
    )
    runs = elasticsearch.backend.store(prefix).latest_runs()
    assert opening_range(runs, datetime(2024, 3, 31, tzinfo=UTC)) == ("now-30d", "now")


def test_opensearch_dashboards_gets_objects_of_its_own_kind(export):
    objects = export("--opensearch")
    assert_references_hold(objects, "{panelRefName}")
    for item in objects:
        assert item["migrationVersion"].keys() == {item["type"]}
        if item["type"] == "index-pattern":
            assert json.loads(item["attributes"]["fields"])
    text = json.dumps(objects)
    assert "opensearchDashboardsSetTimeFilter" in text
    for word in (
        '"lens"',
        "controlGroupInput",
        "kibanaSetTimeFilter",
        "kibanaAddFilter",
        "coreMigrationVersion",
    ):
        assert word not in text


def test_the_kind_of_objects_follows_the_engine(burstline_cli, site, tmp_path):
    file = tmp_path / "dashboard.ndjson"
    outcome = burstline_cli(
        "kibana", "export", "--output", file, "--prefix", site.new_name(), *site.args
    )
    assert (outcome.code, outcome.out) == (0, "")
    assert "no saved topic" in outcome.err
    assert ("kibanaSetTimeFilter" in file.read_text()) == (site.engine != "opensearch")
