"""Short ways to write the parts of a Vega spec, and Vega's rendering of one.

Outside text goes into a spec only as data. Expressions hold our own words and numbers.
"""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from markupsafe import Markup

Spec = dict[str, Any]


def epoch_ms(time: datetime) -> int:
    return round(time.timestamp() * 1000)


def expr(expression: str) -> Spec:
    return {"signal": expression}


def field(name: str, scale: str = "") -> Spec:
    return {"field": name, "scale": scale} if scale else {"field": name}


def fields(*names: str) -> Spec:
    """Channels that each take the field of their own name."""
    return {name: field(name) for name in names}


def signals(**updates: str) -> list[Spec]:
    return [{"name": name, "update": update} for name, update in updates.items()]


def constants(**values: object) -> list[Spec]:
    return [{"name": name, "value": value} for name, value in values.items()]


def encode(**channels: object) -> Spec:
    """Anything but a dictionary is a constant."""
    rules = {name: it if isinstance(it, dict) else {"value": it} for name, it in channels.items()}
    return {"update": rules}


def mark(kind: str, role: str, data: str = "", /, **channels: object) -> Spec:
    """In the SVG, its items are in a group of the class `role-ROLE`."""
    source = {"from": {"data": data}} if data else {}
    plain = {"style": kind, "aria": False, "interactive": False}
    return {"type": kind, "role": role, **source, **plain, "encode": encode(**channels)}


def dataset(name: str, rows: Iterable[object], where: str = "") -> Spec:
    kept = {"transform": [{"type": "filter", "expr": where}]} if where else {}
    return {"name": name, "values": list(rows), **kept}


def by_width(choices: Sequence[tuple[float, float]]) -> str:
    """Each choice is the width that it needs and a value. The first that fits wins, or the last."""
    tests = (f"width >= {needed_px:.0f} ? {value} : " for needed_px, value in choices[:-1])
    return f"{''.join(tests)}{choices[-1][1]}"


def joined(*parts: Spec) -> Spec:
    """Parts of a spec that hold only lists, such as `data` and `marks`, as one."""
    whole: Spec = {}
    for part in parts:
        for name, items in part.items():
            whole.setdefault(name, []).extend(items)
    return whole


def rendered(spec: Spec) -> Markup:
    import vl_convert

    return Markup(vl_convert.vega_to_svg(spec, allowed_base_urls=[]))
