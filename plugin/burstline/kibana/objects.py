"""The dashboard as saved objects, for Kibana or for OpenSearch Dashboards."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from math import ceil

from burstline.kibana import panels
from burstline.kibana.views import result_view, source_view, topics_view
from burstline.query.discover_link import DataView
from burstline.store.records import Run
from burstline.store.tables import Kind
from burstline_indexer.core.json import Json, json_text
from burstline_indexer.core.times import utc_text

# Migration versions for Kibana (8.19 and 9) and for OpenSearch Dashboards. An import migrates
# older versions and refuses newer ones.
_MIGRATION_VERSIONS = {
    "index-pattern": ("8.0.0", "7.6.0"),
    "search": ("8.0.0", "7.9.3"),
    "visualization": ("8.5.0", "7.10.0"),
    "dashboard": ("8.9.0", "7.9.3"),
}
_COLUMNS = (
    "topic kind group_text cause_text start_text end_text status hits lift terms headline "
    "discover_url date_range"
)
_VIEW_REFERENCE = "kibanaSavedObjectMeta.searchSourceJSON.index"
_NO_SEARCH = {"query": {"language": "kuery", "query": ""}, "filter": []}
_GRID_WIDTH = 48
_DAY = timedelta(days=1)


@dataclass(frozen=True, kw_only=True)
class Dashboard:
    prefix: str = "burstline"
    sources: Sequence[DataView] = ()
    time_range: tuple[str, str] = ("now-30d", "now")
    opensearch: bool = False

    @property
    def id(self) -> str:
        return f"{self.prefix}-dashboard"


def opening_range(runs: Sequence[Run], now: datetime) -> tuple[str, str]:
    """The span of the latest saved run, so that the dashboard does not open empty on an archive."""
    newest_first = sorted(runs, key=lambda run: run.finished_at, reverse=True)
    result = next((run.result for run in newest_first if run.result and run.result.hits), None)
    if result is None:
        return Dashboard.time_range
    if now - result.end < _DAY:
        return f"now-{max(1, ceil((now - result.start) / _DAY))}d", "now"
    return utc_text(result.start), utc_text(result.end)


def ndjson(objects: Sequence[Json]) -> str:
    return "\n".join(json_text(item) for item in objects)


def saved_objects(dashboard: Dashboard) -> list[Json]:
    prefix, opensearch = dashboard.prefix, dashboard.opensearch
    views = [
        _object("index-pattern", f"{prefix}-{kind}", result_view(prefix, kind, opensearch))
        for kind in (Kind.BURSTS, Kind.ACTIVATION)
    ]
    views += [
        _object("index-pattern", source.view_id, source_view(source, opensearch))
        for source in sorted(set(dashboard.sources))
    ]
    if not opensearch:
        views.append(_object("index-pattern", f"{prefix}-topics", topics_view(prefix)))
    set_time = "opensearchDashboardsSetTimeFilter" if opensearch else "kibanaSetTimeFilter"
    charts = {
        "activation": ("Activation and bursts (click a band to zoom)", panels.activation_spec),
        "hits": ("Hits (grey) against expected (green)", panels.hits_spec),
        "timeline": ("Bursts of all topics (orange: ongoing, violet: drop)", panels.timeline_spec),
        "places": ("Where: by group, or else by first cause (violet: drop)", panels.places_spec),
    }
    curve, hits, timeline, places = (
        _vega_chart(f"{prefix}-{name}-chart", title, spec(prefix, set_time))
        for name, (title, spec) in charts.items()
    )
    rows = [(timeline, 11), (places, 13), (curve, 17), (hits, 15), (_table(prefix), 18)]
    if opensearch:
        rows.insert(0, (_selector(prefix), 5))
    objects = [*views, *(item for item, _ in rows), _dashboard_object(dashboard, rows)]
    return [item | _versions(item["type"], opensearch) for item in objects]


def _versions(kind: str, opensearch: bool) -> Json:
    for_kibana, for_opensearch = _MIGRATION_VERSIONS[kind]
    if opensearch:
        return {"migrationVersion": {kind: for_opensearch}}
    return {"coreMigrationVersion": "8.8.0", "typeMigrationVersion": for_kibana}


def _object(kind: str, key: str, attributes: Json, references: Sequence[Json] = ()) -> Json:
    return {"type": kind, "id": key, "attributes": attributes, "references": list(references)}


def _view_reference(name: str, prefix: str, view: str) -> Json:
    return {"name": name, "type": "index-pattern", "id": f"{prefix}-{view}"}


def _base_attributes(title: str, search: Json = _NO_SEARCH) -> Json:
    meta = {"searchSourceJSON": json_text(search)}
    return {"title": title, "description": "", "kibanaSavedObjectMeta": meta}


def _visualization(key: str, title: str, kind: str, params: Json) -> Json:
    state = json_text({"title": title, "type": kind, "aggs": [], "params": params})
    attributes = _base_attributes(title) | {"visState": state, "uiStateJSON": "{}"}
    return _object("visualization", key, attributes)


def _vega_chart(key: str, title: str, spec: Json) -> Json:
    return _visualization(key, title, "vega", {"spec": json_text(spec, indent=2)})


def _table(prefix: str) -> Json:
    search = _NO_SEARCH | {"indexRefName": _VIEW_REFERENCE}
    layout = {"columns": _COLUMNS.split(), "sort": [["score", "desc"]]}
    title = "Bursts that overlap the time range, strongest first"
    view = _view_reference(_VIEW_REFERENCE, prefix, Kind.BURSTS)
    return _object("search", f"{prefix}-table", _base_attributes(title, search) | layout, [view])


def _selector(prefix: str) -> Json:
    """OpenSearch Dashboards has no control group, so there the selector is a panel."""
    options = {
        "type": "terms",
        "multiselect": True,
        "dynamicOptions": True,
        "size": 1000,
        "order": "desc",
    }
    control = {"id": "topic", "label": "Topic", "type": "list", "fieldName": "topic", "parent": ""}
    control_reference = "control_0_index_pattern"
    params = {
        "controls": [control | {"options": options, "indexPatternRefName": control_reference}],
        "updateFiltersOnChange": True,
        "useTimeFilter": False,
        "pinFilters": False,
    }
    panel = _visualization(f"{prefix}-selector", "Topic", "input_control_vis", params)
    return panel | {"references": [_view_reference(control_reference, prefix, Kind.ACTIVATION)]}


def _control_group() -> Json:
    choice = {"id": "topic", "fieldName": "topic", "title": "Topic", "enhancements": {}}
    control = {"type": "optionsListControl", "order": 0, "grow": True, "width": "large"}
    ignored = {"ignoreFilters": False, "ignoreQuery": False, "ignoreValidations": True}
    return {
        "chainingSystem": "HIERARCHICAL",
        "controlStyle": "oneLine",
        "ignoreParentSettingsJSON": json_text(ignored),
        "panelsJSON": json_text({"topic": control | {"explicitInput": choice}}),
    }


def _dashboard_object(dashboard: Dashboard, rows: Sequence[tuple[Json, int]]) -> Json:
    placed, references, y = [], [], 0
    for number, (item, height) in enumerate(rows):
        key, name = str(number + 1), f"panel_{number}"
        panel = {
            "version": "2.8.0" if dashboard.opensearch else "8.9.0",
            "gridData": {"x": 0, "y": y, "w": _GRID_WIDTH, "h": height, "i": key},
            "panelIndex": key,
            "embeddableConfig": {},
            "panelRefName": name,
        }
        placed.append(panel if dashboard.opensearch else panel | {"type": item["type"]})
        full_name = name if dashboard.opensearch else f"{key}:{name}"
        references.append({"name": full_name, "type": item["type"], "id": item["id"]})
        y += height
    attributes = _base_attributes(f"Bursts ({dashboard.prefix})") | {
        "panelsJSON": json_text(placed),
        "optionsJSON": json_text({"useMargins": True, "hidePanelTitles": False}),
        "timeRestore": True,
        "timeFrom": dashboard.time_range[0],
        "timeTo": dashboard.time_range[1],
    }
    if not dashboard.opensearch:
        attributes["controlGroupInput"] = _control_group()
        name = "controlGroup_topic:optionsListDataView"
        references.append(_view_reference(name, dashboard.prefix, "topics"))
    return _object("dashboard", dashboard.id, attributes, references)
