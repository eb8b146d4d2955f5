import json

import numpy as np

from tests.support.indices import foreign
from tests.support.nodes import private_node, site_of
from tests.support.streams import DAY, HOUR, detect, logged, office_hours, prose

CLUSTER = (
    "cluster.name=pair",
    "cluster.initial_master_nodes=one",
    "discovery.seed_hosts=127.0.0.1:9451",
)


def test_two_nodes_give_the_same_bursts_as_one(elasticsearch):
    random = np.random.default_rng(2)
    words = [(), ("flood",), ("flood", "flood"), ("river",)]
    times = [*office_hours(random, 12_000, 40), *random.integers(9 * DAY, 9 * DAY + HOUR, size=200)]
    documents = [
        logged([time], prose(random, *words[n % 4 if n < 12_000 else 2], length=5 + n % 13))[0]
        for n, time in enumerate(times)
    ]
    with (
        private_node(*CLUSTER, "node.name=one", "transport.port=9451") as one,
        private_node(*CLUSTER, "node.name=two", "transport.port=9452"),
        site_of(one) as pair,
    ):
        pair.connection.request("GET", "/_cluster/health?wait_for_nodes=2")
        spread, single = foreign(pair, documents, shards=4), foreign(elasticsearch, documents)
        shards = json.loads(
            pair.connection.request_bytes("GET", f"/_cat/shards/{spread}?format=json")
        )
        assert {shard["node"] for shard in shards} == {"one", "two"}
        for fetch in ("hits", "buckets"):
            on_two, on_one = (
                detect(site, index, "river flood", syntax="lucene", model={"fetch": fetch})
                for site, index in ((pair, spread), (elasticsearch, single))
            )
            assert on_one.bursts
            assert on_two.activation == on_one.activation
            assert [(b.start, b.end, b.score) for b in on_two.bursts] == [
                (b.start, b.end, b.score) for b in on_one.bursts
            ]
