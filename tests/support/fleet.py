"""A week of errors from four services of three hosts each, into which tests put incidents."""

from random import Random

from tests.support.streams import DAY, at

SERVICES = ("cart", "mail", "shop", "till")
MINUTE = 60


def line(random, second, service=None, host=None, **fields):
    """Its host is any of its service's, unless a number is given."""
    service = service or random.choice(SERVICES)
    return {
        "@timestamp": at(second).isoformat(timespec="milliseconds"),
        "message": f"request {random.randrange(10**6)} failed",
        "service": service,
        "host": f"{service}-{host or random.randint(1, 3)}",
        "status": random.choice((500, 502, 503, 504)),
    } | fields


def usual_lines(count=2000, seed=0):
    random = Random(seed)
    return [line(random, random.uniform(0, 7 * DAY)) for _ in range(count)]


def incident(day, count, service=None, host=None, *, minutes=20, **fields):
    random = Random(f"{day} {service} {host}")
    seconds = (day * DAY + random.uniform(0, minutes * MINUTE) for _ in range(count))
    return [line(random, second, service, host, **fields) for second in seconds]


def burst_on(result, day):
    """The one that holds the first minutes of that day's incident."""
    moment = at(day * DAY + 10 * MINUTE)
    [burst] = [it for it in result.bursts if it.start <= moment <= it.end and not it.parent]
    return burst


def named(burst):
    """Each cause's values, the leading one first."""
    return [[str(it.leading), *sorted(map(str, it.together))] for it in burst.causes]
