"""Made-up service logs with one incident, which only the rare words of a query tell apart."""

import numpy as np

from tests.support.streams import DAY, HOUR, at

INCIDENT = (9 * DAY, 9 * DAY + HOUR // 4)
QUERY = "database deadlock error"
_USUAL = ("request served", "cache refreshed", "database error on retry", "error from upstream")


def service_logs(days=14, lines=8000):
    random = np.random.default_rng(5)
    usual = [(time, random.choice(_USUAL)) for time in random.uniform(0, days * DAY, lines)]
    incident = [
        (time, "deadlock error found, rolled back") for time in random.uniform(*INCIDENT, 8)
    ]
    return [
        {"@timestamp": at(time).isoformat(timespec="milliseconds"), "message": str(message)}
        for time, message in sorted(usual + incident)
    ]
