"""Does for a Vega panel what Kibana does: fills in the placeholders and asks the real server."""

import json
from functools import cache

import vl_convert

from burstline.kibana.objects import Dashboard, saved_objects

WIDTH, HEIGHT = 1100, 360
CLAUSES = {f"%dashboard_context-{name}_clause%": name for name in ("must", "must_not", "filter")}
# Like Kibana, it interprets expressions (`ast`). Warnings go to the console and fail the test.
DRAW = """async (spec) => {
  window.zooms = [];
  const expressionFunctions = {kibanaSetTimeFilter: (...ends) => { zooms.push(ends); }};
  const options = {renderer: "svg", actions: false, ast: true, logLevel: 2, expressionFunctions};
  delete spec.$schema;  // This bundle would warn that it is newer than version 5.
  window.view = (await vegaEmbed("#panel", spec, {mode: "vega", ...options})).view;
}"""
ITEMS = """(name) => {
  const found = [];
  const walk = (mark) => mark.items.forEach((item) => {
    if (mark.name === name) {
      const {x, x2, y, y2, height, text, tooltip, fill} = item;
      found.push({x, x2, y, y2: y2 ?? y + height, text, tooltip, fill, topic: item.datum?.topic});
    }
    item.items?.forEach(walk);
  });
  walk(view.scenegraph().root);
  return found;
}"""


def ms(time):
    return round(time.timestamp() * 1000)


def specs(prefix="burstline", **options):
    objects = saved_objects(Dashboard(prefix=prefix, **options))
    states = {o["id"]: json.loads(o["attributes"].get("visState", "{}")) for o in objects}
    return {
        key.split("-")[-2]: json.loads(state["params"]["spec"])
        for key, state in states.items()
        if state.get("type") == "vega"
    }


def filled(part, bounds, context):
    if isinstance(part, list):
        return [
            new
            for item in part
            for new in (
                context.get(CLAUSES[item], [])
                if isinstance(item, str) and item in CLAUSES
                else [filled(item, bounds, context)]
            )
        ]
    if not isinstance(part, dict):
        return part
    if "interval" in part:
        part = dict(part)
        width_ms = (bounds["max"] - bounds["min"]) // part.pop("interval")["%autointerval%"]
        return part | {"fixed_interval": f"{max(1, width_ms)}ms"}
    if "%timefilter%" in part:
        return bounds[part["%timefilter%"]]
    return {key: filled(value, bounds, context) for key, value in part.items()}


def answered(site, spec, start, end, value=None, field="topic"):
    bounds = {"min": ms(start), "max": ms(end)}
    context = {"filter": [{"match_phrase": {field: value}}]} if value else {}
    for data in spec["data"]:
        if url := data.pop("url", None):
            body = url["body"]
            for part in body.keys() & {"query", "aggs"}:
                body[part] = filled(body[part], bounds, context)
            data["values"] = site.connection.request("POST", f"/{url['index']}/_search", body)
    fit = {"type": "fit", "contains": "padding"}
    return spec | {"width": WIDTH, "height": HEIGHT, "autosize": fit}


@cache
def host_html():
    return (
        f"<meta charset=utf-8><div id=panel></div><script>{vl_convert.javascript_bundle()}</script>"
    )


class Panel:
    def __init__(self, page, spec):
        self.page = page
        page.evaluate(DRAW, spec)
        self.width = page.evaluate("view.signal('width')")

    def items(self, mark):
        return self.page.evaluate(ITEMS, mark)

    def axis_labels(self):
        """Each label with its distance from the left."""
        return self.page.evaluate(
            """Object.fromEntries([...document.querySelectorAll('.role-axis-label text')]
                 .map((node) => [node.textContent, node.__data__.x]))"""
        )
