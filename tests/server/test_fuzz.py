"""Schemathesis asks what the OpenAPI document allows, and what it does not.

Random text alone would stop at the first check, so most requests mix in values that work.
BURSTLINE_TEST_FUZZ_EXAMPLES=1000 makes a long run.
"""

import os
from collections import Counter

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import checks

from burstline.demo.news import generate_rows
from burstline.server.endpoints import ENDPOINTS
from tests.support.serving import serving

EXAMPLES = int(os.environ.get("BURSTLINE_TEST_FUZZ_EXAMPLES", 8))
CHECKS = [
    checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
_FIELDS = ["labels", "title", "body", "@timestamp", "stems", "_id", "_index", "n", "*", "a.b"]
_TIMES = ["2025-03-20", "2025-03-26T10:00", "2025-04", "now-1d", "0001-01-01", "9999-12-31", "1850"]
_QUERIES = ["harbour strike", '"cup final" -rain', "flo* OR comet", "labels:flood*", "n>=5", "the"]
_QUERIES += ["", "港", "(a OR", "-flood", '{"match": {"body": "flood"}}', "@timestamp>2025", "n:x"]
_NUMBERS = ["0", "1", "0.05", "1.0000001", "1.5", "1e-300", "1e-99", "1e99", "inf", "nan"]
PLAUSIBLE = {
    "query": _QUERIES,
    "filter": ["labels=flood*", "labels!=x", "n>3", "n<x", "title=*a*", "@timestamp>x", "_id=1"],
    "timezone": ["Asia/Kathmandu", "America/New_York", "Pacific/Kiritimati", "Asia"],
    "interval": ["1s", "1h", "day", "week", "month", "year", "999999w"],
    "topic": ["a", "harbour strike"],
    "stale-after": ["1s", "26000w"],
    **dict.fromkeys(("top", "page", "per-page"), ("1", "2", "50", "200")),
    **dict.fromkeys(("beta", "gamma", "delta", "alpha", "min-relevance"), _NUMBERS),
    **dict.fromkeys(("from", "to", "since"), _TIMES),
    **dict.fromkeys(("zoom", "during"), tuple(f"{a}..{b}" for a in _TIMES for b in _TIMES)),
    **dict.fromkeys(("by", "field", "time-field", "text-field", "explain-field"), _FIELDS),
}


def few_rows():
    return [row | {"n": number % 9} for number, row in enumerate(generate_rows()[1400:1900])]


@pytest.fixture(scope="module")
def served(site, loaded_once):
    index = loaded_once(site, few_rows)
    with serving(site.backend, indices=(index,), prefix=site.new_name(), allow_dsl=True) as url:
        yield schemathesis.openapi.from_url(f"{url}/api/openapi.json"), index


@st.composite
def plausible(draw, operation, random, index):
    """A request that works, with a few more parameters, each plausible or as it was generated."""
    described = {each["name"]: each["schema"] for each in operation.definition.raw["parameters"]}
    query = {"index": index} if "index" in described else {}
    if "query" in described:
        count = 2 if described["query"]["type"] == "array" else 1
        queries = st.sampled_from(_QUERIES[:5])
        query["query"] = draw(st.lists(queries, min_size=count, max_size=count, unique=True))
    for name in draw(st.lists(st.sampled_from(sorted(described)), max_size=4)) if described else ():
        usual = PLAUSIBLE.get(name) or described[name].get("enum") or ["true"]
        if name != "index":
            query[name] = draw(
                st.sampled_from([*usual, *[random.get(name, usual[0])] * (len(usual) // 3 + 1)])
            )
    return query


@pytest.mark.parametrize("endpoint", ENDPOINTS, ids=lambda it: f"{it.method} {it.path}")
def test_no_request_breaks_the_server_or_its_description(served, endpoint):
    schema, index = served
    operation, statuses = schema[endpoint.path][endpoint.method], Counter()
    modes = list(schemathesis.GenerationMode)[: 2 if endpoint.groups else 1]
    cases = st.one_of([operation.as_strategy(generation_mode=mode) for mode in modes])

    @settings(
        max_examples=EXAMPLES, suppress_health_check=list(HealthCheck), phases=[Phase.generate]
    )
    @given(cases, st.data())
    def ask(case, data):
        random = dict(case.query or {})
        mixed = (data.draw(plausible(operation, random, index)) for _ in range(2))
        for query in (random, *mixed):
            response = operation.Case(query=query).call_and_validate(checks=CHECKS)
            statuses[response.status_code] += 1

    ask()
    print(endpoint.path, dict(statuses))
    assert statuses[200] or endpoint.method == "DELETE" or endpoint.path == "/api/demo"
