"""The dashboard's four Vega charts. Each has lanes on the time picker's axis."""

from burstline.domain.times import UNIT_S
from burstline.kibana import queries
from burstline.kibana.queries import MOST_BURSTS, derived, flatten, formulas
from burstline_indexer.core.json import Json

# Mid tones, which read on Kibana's light and dark themes alike.
_BLUE, _ORANGE, _GREY, _GREEN, _TEXT = "#3f7fdb", "#e8710a", "#98a2b3", "#12a36f", "#7a8494"
_VIOLET = "#8f6bd9"
MOST_PLACES = 15
_TITLE_PX = 16
_LEFT = "scale('x', max(datum.start, from))"
_RIGHT = "scale('x', min(datum.end, to))"
_UNLESS_EMPTY = "length(domain('lane')) ? '' : 'No saved results in this time range.'"
_FILTERED_OUT = "A filter hides the curves. They have a topic, but no status, lift or terms."
_LANE = "scale('lane', datum.topic)"
_FLOOR = f"{_LANE} + bandwidth('lane')"
_ROOM = f"max(1, bandwidth('lane') - {_TITLE_PX})"
_GROUP_BY_TOPIC = {"type": "aggregate", "groupby": ["topic"]}


def _printable(field: str) -> str:
    """Control characters would break an SVG, and the bidirectional ones reorder the label."""
    return rf"replace(datum.{field}, regexp('[\\x00-\\x1f\\x7f-\\x9f\\u2028-\\u202e]', 'g'), '?')"


def _unless_drop(colour: str) -> str:
    return f"datum.is_drop ? '{_VIOLET}' : {colour}"


def _when(field: str) -> str:
    return (
        f"(datum.dated ? utcFormat(datum.{field}, '%Y-%m-%d') "
        f": timeFormat(datum.{field}, '%Y-%m-%d %H:%M:%S'))"
    )


_NAME = _printable("topic")
_BURST_TIP = (
    f"{{Topic: datum.topic, From: {_when('start')}, To: {_when('end')}, "
    "Kind: datum.is_drop ? 'drop' : 'burst', "
    "Status: datum._source.status, Hits: format(datum._source.hits, ','), "
    "Lift: format(datum._source.lift, ',.1f') + '×', Headline: datum._source.headline}"
)
_BUCKET_TIP = (
    f"{{Topic: datum.topic, From: {_when('start')}, Activation: format(datum.activation, '.0f'), "
    "Hits: format(datum.hits, ',.1~f'), Expected: format(datum.expected, ',.1~f')}"
)


def _mark(kind: str, name: str, data: str, fixed: Json, **computed: str) -> Json:
    """A Vega mark. `fixed` properties are constants, and `computed` ones are expressions."""
    update = {key: {"value": value} for key, value in fixed.items()}
    update |= {key: {"signal": text} for key, text in computed.items()}
    mark = {"type": kind, "name": name, "encode": {"update": update}}
    source = {"from": {"data": data}} if data else {}
    return mark | {"interactive": "tooltip" in computed} | source


def _spec(data: list[Json], marks: list[Json], lanes: Json, notice: str, set_time: str) -> Json:
    sources = [item["name"] for item in data if item["name"] in ("bursts", "topics")]
    dated = " || ".join(f"indexof(pluck(data('{name}'), 'dated'), true) >= 0" for name in sources)
    margin = "((datum.end - datum.start) / 10 + 1000)"
    zoom = f"{set_time}(floor(datum.start - {margin}), ceil(datum.end + {margin}))"
    # Plain dates are held as UTC. With any on screen, the axis reads UTC too.
    ends = ", ".join(f"{end} + dated * 60000 * timezoneoffset({end})" for end in ("from", "to"))
    top_right = {"align": "right", "y": -4, "fill": _TEXT}
    return {
        "$schema": "https://vega.github.io/schema/vega/v5.json",
        "padding": 8,
        "data": data,
        "signals": [
            {"name": "from", "update": "data('picker')[0].from"},
            {"name": "to", "update": "data('picker')[0].to"},
            {"name": "dated", "update": dated},
            {"name": "zoom", "on": [{"events": "@bands:click", "update": zoom}]},
        ],
        "scales": [
            _scale("x", "linear", {"signal": "[from, to]"}, "width") | {"zero": False},
            _scale("clock", "time", {"signal": f"[{ends}]"}, "width"),
            {"name": "lane", "type": "band", "paddingInner": 0.08} | lanes,
        ],
        "axes": [
            {
                "scale": "clock",
                "orient": "bottom",
                "grid": True,
                "gridOpacity": 0.4,
                "tickCount": {"signal": "max(2, ceil(width / 110))"},
                "labelOverlap": True,
                "labelFlush": True,
                "format": {
                    "hours": "%H:%M",
                    "minutes": "%H:%M",
                    "date": "%-d %b",
                    "week": "%-d %b",
                    "month": "%b %Y",
                },
                "title": {"signal": "dated ? 'UTC' : ''"},
            }
        ],
        "marks": [*marks, _mark("text", "notice", "", top_right, x="width", text=notice)],
    }


def _scale(name: str, kind: str, domain: Json, extent: str) -> Json:
    return {"name": name, "type": kind, "domain": domain, "range": extent}


def _bands(data: str, fixed: Json, **computed: str) -> Json:
    """A rectangle per burst, at least three pixels wide so that it can be seen and clicked."""
    return _mark(
        "rect",
        "bands",
        data,
        {"cursor": "zoom-in"} | fixed,
        x=f"min({_LEFT}, width - 3)",
        x2=f"min(width, max({_RIGHT}, {_LEFT} + 3))",
        tooltip=_BURST_TIP,
        **computed,
    ) | {"sort": {"field": ["datum.start", "datum.end"], "order": ["ascending", "descending"]}}


def timeline_spec(prefix: str, set_time: str) -> Json:
    notice = (
        f"length(data('bursts')) >= {MOST_BURSTS} ? 'The {MOST_BURSTS} strongest bursts.' : "
        f"{_UNLESS_EMPTY}"
    )
    return _lanes_spec(prefix, set_time, "topic", "Topic", [], notice)


def places_spec(prefix: str, set_time: str) -> Json:
    """A lane for each host, service or other value, as far as they fit, the strongest first."""
    chosen: list[Json] = [
        {"type": "filter", "expr": "datum.place"},
        {"type": "window", "ops": ["distinct"], "fields": ["place"], "as": ["seen"]},
        {"type": "joinaggregate", "groupby": ["place"], "ops": ["min"], "fields": ["seen"]},
        {"type": "filter", "expr": f"datum.min_seen <= {MOST_PLACES}"},
    ]
    notice = (
        f"length(domain('lane')) >= {MOST_PLACES} ? 'The {MOST_PLACES} strongest.' : "
        "length(domain('lane')) ? '' : 'No burst in this time range has a group or a cause.'"
    )
    return _lanes_spec(prefix, set_time, "place", "Where", chosen, notice)


def _lanes_spec(
    prefix: str, set_time: str, field: str, label: str, chosen: list[Json], notice: str
) -> Json:
    """A lane for each value of a field, with the bursts that the `chosen` transforms leave."""
    index, middle = f"{prefix}-bursts", f"scale('lane', datum.{field}) + bandwidth('lane') / 2"
    data = [
        queries.picker_data(index),
        queries.burst_data(index),
        derived("shown", "bursts", *chosen),
        derived("lanes", "shown", {"type": "aggregate", "groupby": [field]}),
    ]
    names = _mark(
        "text",
        "names",
        "lanes",
        {"x": -8, "align": "right", "baseline": "middle", "limit": 200, "fill": _TEXT},
        y=middle,
        text=_printable(field),
        fontSize="clamp(bandwidth('lane'), 1, 12)",
        tooltip=f"{{{label}: datum.{field}}}",
    )
    bands = _bands(
        "shown",
        {"cornerRadius": 2, "fillOpacity": 0.75},
        yc=middle,
        height="clamp(bandwidth('lane') * 0.8, 1, 18)",
        fill=_unless_drop(f"datum._source.status == 'ongoing' ? '{_ORANGE}' : '{_BLUE}'"),
    )
    lanes = {"domain": {"data": "shown", "field": field}, "range": "height"}
    return _spec(data, [names, bands], lanes, notice, set_time)


def activation_spec(prefix: str, set_time: str) -> Json:
    shapes = [_steps("activation", "area", {"fill": _BLUE, "fillOpacity": 0.65})]
    return _curve_spec(prefix, set_time, "100", _NAME, shapes)


def hits_spec(prefix: str, set_time: str) -> Json:
    shapes = [
        _steps("hits", "area", {"fill": _GREY}),
        _steps("expected", "line", {"stroke": _GREEN, "strokeWidth": 1.25}),
    ]
    per = "".join(
        f"datum.width_s >= {size * 0.99} ? format(datum.width_s / {size}, '.2~r') + "
        f"(datum.width_s > {size * 1.05} ? ' {unit}s' : ' {unit}') : "
        for unit, size in UNIT_S.items()
    )
    title = (
        f"{_NAME} + (datum.width_s ? '  (top: ' + format(datum.top, ',.3~r') + ' in ' + "
        f"({per} datum.width_s + ' s') + ')' : '')"
    )
    return _curve_spec(prefix, set_time, "max(datum.hits, datum.expected, 1)", title, shapes)


def _steps(field: str, kind: str, style: Json) -> Json:
    """A step curve with four points per bucket. An area drops to zero between, so gaps show."""
    value = f"datum.{field} / datum.top" + (" * (datum.corner % 3 > 0)" if kind == "area" else "")
    floor = {"y2": _FLOOR} if kind == "area" else {}
    x = f"datum.corner < 2 ? {_LEFT} : {_RIGHT}"
    return _mark(kind, field, "curve", style, x=x, y=f"{_FLOOR} - {_ROOM} * {value}", **floor)


def _curve_spec(prefix: str, set_time: str, top: str, title: str, shapes: list[Json]) -> Json:
    bursts = f"{prefix}-bursts"
    curves, topics, buckets = queries.curve_data(f"{prefix}-activation")
    by_topic = {"groupby": ["topic"], "ops": ["max"], "fields": ["peak"], "as": ["top"]}
    buckets["transform"] += [*formulas(peak=top), {"type": "joinaggregate"} | by_topic]
    left_out = "data('curves')[0].sum_other_doc_count > 0"
    has_lane = f"!({left_out}) || indata('topics', 'topic', datum.topic)"
    corners = [*formulas(corners="[0, 1, 2, 3]"), flatten("corners", "corner")]
    sizes = {"ops": ["max", "max"], "fields": ["top", "width_s"], "as": ["top", "width_s"]}
    data = [
        *(queries.picker_data(bursts), queries.burst_data(bursts), curves, topics, buckets),
        queries.unfiltered_data(f"{prefix}-activation"),
        derived("shown", "bursts", {"type": "filter", "expr": has_lane}),
        derived("corners", "buckets", *corners),
        derived("lanes", ["buckets", "shown"], _GROUP_BY_TOPIC | sizes),
    ]
    box = {"y": f"{_FLOOR} - {_ROOM}", "y2": _FLOOR}
    label = {"baseline": "top", "fontSize": 12, "fontWeight": "bold", "fill": _TEXT}
    hairline, clear = {"stroke": _GREY, "strokeWidth": 0.5}, {"fill": "transparent"}
    highlight, colour = {"fillOpacity": 0.25, "strokeWidth": 1.25}, _unless_drop(f"'{_ORANGE}'")
    marks = [
        _mark("rule", "floors", "lanes", hairline, x2="width", x="0", y=_FLOOR),
        _mark("rect", "hover", "buckets", clear, x=_LEFT, x2=_RIGHT, tooltip=_BUCKET_TIP, **box),
        {
            "type": "group",
            "interactive": False,
            "from": {"facet": {"name": "curve", "data": "corners", "groupby": "topic"}},
            "marks": shapes,
        },
        _bands("shown", highlight, fill=colour, stroke=colour, **box),
        _mark("text", "names", "lanes", label, y=f"{_LANE} + 1", text=title, limit="width"),
    ]
    lanes = {"domain": {"data": "lanes", "field": "topic", "sort": True}, "range": "height"}
    notice = (
        f"!length(data('topics')) && length(data('unfiltered')) ? '{_FILTERED_OUT}' : "
        f"{left_out} ? 'The most active topics. Choose others in the selector.' : "
        f"{_UNLESS_EMPTY}"
    )
    return _spec(data, marks, lanes, notice, set_time)
