"""Feeds lines to ElastAlert 2's own rule classes, a minute at a time, as its main loop does.

It runs in an environment of its own, since ElastAlert pins an older client of Elasticsearch.
Standard input has {"rules": [...], "lines": [[seconds, host, service, level], ...]}, and standard
output gets [seconds, key, rule type] for each alert.
"""

import json
import sys
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from typing import Any

from elastalert.ruletypes import FlatlineRule, SpikeRule

_REALERT = timedelta(hours=1)


def alerts_of(rule: dict[str, Any], lines: list[list[Any]]) -> list[tuple[float, str, str]]:
    by_minute = defaultdict(list)
    for seconds, host, service, level in lines:
        if service in rule["services"] and level in rule["levels"]:
            time = datetime.fromtimestamp(seconds, UTC)
            by_minute[seconds // 60].append({"@timestamp": time, "host": host, "service": service})
    settings = rule | {
        "timeframe": timedelta(minutes=rule["timeframe"]),
        "timestamp_field": "@timestamp",
    }
    watcher = {"spike": SpikeRule, "flatline": FlatlineRule}[rule["type"]](settings)
    alerts, silenced_until = [], {}
    for minute in range(int(lines[0][0] // 60), int(lines[-1][0] // 60) + 1):
        now = datetime.fromtimestamp(60 * (minute + 1), UTC)
        if minute in by_minute:
            watcher.add_data(by_minute[minute])
        watcher.garbage_collect(now)
        for match in watcher.matches:
            key = match.get("key") or match[rule["query_key"]]
            if now >= silenced_until.get(key, now):
                alerts.append((now.timestamp(), key, rule["type"]))
                silenced_until[key] = now + _REALERT
        watcher.matches.clear()
    return alerts


if __name__ == "__main__":
    given = json.load(sys.stdin)
    json.dump([it for rule in given["rules"] for it in alerts_of(rule, given["lines"])], sys.stdout)
