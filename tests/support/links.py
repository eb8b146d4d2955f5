"""Links to Discover, decoded and run as Kibana would."""

from urllib.parse import parse_qsl

import prison

from burstline.query.discover_link import discover_link


def decoded(result):
    link = discover_link(result, result.bursts[0])
    assert link.startswith("discover#/?")
    assert link.isascii()
    assert not set(link) & set('<>" \\')
    state = dict(parse_qsl(link.removeprefix("discover#/?"), strict_parsing=True))
    return prison.loads(state["_g"]), prison.loads(state["_a"])


def found_by_link(server, index, result):
    """The ids that Discover would list, apart from its time picker."""
    state = decoded(result)[1]
    text = state["query"]["query"]
    clauses = [pill["query"] for pill in state["filters"] if not pill["meta"]["disabled"]]
    clauses += [{"query_string": {"query": text}}] if text else []
    request = {"query": {"bool": {"filter": clauses}}, "size": 10_000, "_source": False}
    answer = server.connection.request("POST", f"/{index}/_search", request)
    return {hit["_id"] for hit in answer["hits"]["hits"]}
