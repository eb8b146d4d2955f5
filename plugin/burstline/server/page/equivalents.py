"""A view as the command that prints it, and as an entry of a watch file."""

import re
import shlex

from burstline.server.page.address import OPTIONS, Address
from burstline.watch.keys import TOPIC_KEYS, quoted
from burstline_indexer.core.json import json_text
from burstline_indexer.core.options import Option, converted

_WINDOW = re.compile(r"now-(\d+[smhdw])")
_SINCE = re.compile(r"now-(\d+)([My])")
_DAYS = {"M": 30, "y": 365}


def command_line(command: str, asked: Address) -> str:
    """It names no cluster and no folder, since a browser is not told where the data is."""
    queries, flags = asked.values("query"), []
    for name, value in asked.without("query").pairs:
        if name in OPTIONS and OPTIONS[name].kind is bool:
            flags += [f"--{name}"] * converted(value, bool)
        else:
            flags += [f"--{name}", value]
    looks_like_flag = any(query.startswith("-") for query in queries)
    words = [*flags, "--", *queries] if looks_like_flag else [*queries, *flags]
    return shlex.join(["burstline", command, *words])


def watch_entries(command: str, asked: Address) -> str:
    """One table for each topic. A watch runs up to the present, so it has no `to`."""
    lines = ["discover = true"] * (command == "discover")
    for name in dict(asked.without("query").pairs):
        if name == "from":
            lines.append(_start(asked.value(name)))
        elif name in TOPIC_KEYS:
            lines.append(f"{name} = {_toml(TOPIC_KEYS[name], asked.values(name))}")
    tables = []
    for query in asked.values("query") or [""]:
        name = query.strip() or ", ".join([asked.value("index"), *asked.values("filter")])
        own = [f"query = {_text(query)}"] * bool(query)
        tables.append("\n".join([f"[topics.{quoted(' '.join(name.split())[:80])}]", *own, *lines]))
    return "\n\n".join(tables) + "\n"


def _start(when: str) -> str:
    if found := _WINDOW.fullmatch(when):
        return f'window = "{found[1]}"'
    if found := _SINCE.fullmatch(when):
        return f'window = "{int(found[1]) * _DAYS[found[2]]}d"'
    return f"from = {_text(when)}"


def _toml(option: Option, values: list[str]) -> str:
    if option.kind in (bool, float):
        return str(option.read(values[-1])).lower()
    return _text(values[0]) if len(values) == 1 else f"[{', '.join(map(_text, values))}]"


def _text(value: str) -> str:
    return json_text(value, ascii_only=False)
