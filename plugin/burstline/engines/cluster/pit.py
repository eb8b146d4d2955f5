"""Searches on one point in time, each checked for missing shards and time-outs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import msgspec

from burstline.domain.limits import Limits
from burstline.engines.base import PartialReadError
from burstline.engines.cluster.responses import HitsResponse, SearchResponse, SortedHit, TimedHit
from burstline.query.dsl import in_indices
from burstline_indexer.connection import Connection, ServerError, path_of
from burstline_indexer.core.cancellation import cancelled_by
from burstline_indexer.core.errors import BurstlineError, UsageError

SOURCE_IS_OFF = "_source is disabled"
TIEBREAK = "_shard_doc"  # As the last sort key, it gives every hit a place of its own.

_KEEP_ALIVE = "5m"
_LONGEST_PATH = 3500  # A server takes a request line of 4 KB.
_CHECKED_PARTS = (
    "_shards.total,_shards.successful,_clusters.skipped,_clusters.failed,timed_out,pit_id,error"
)
_MISSING_SHARDS = {"no_shard_available_action_exception", "search_phase_execution_exception"}


_A = TypeVar("_A", bound=SearchResponse)
_Hit = TypeVar("_Hit", bound=TimedHit | SortedHit)


class PointInTime:
    def __init__(
        self,
        connection: Connection,
        limits: Limits,
        pit_id: str,
        missing_shards: int,
        skipped: Sequence[str],
    ) -> None:
        self.connection = connection
        self.limits = limits
        self.id = pit_id
        self.missing_shards = missing_shards
        self.page_size = limits.page_size  # Shrinks to fit an index's `max_result_window`.
        self.missing_clusters: int | None = None  # As the first answer tells.
        self._skipped = skipped
        self._has_tiebreak = True  # Until OpenSearch before 3.3 says otherwise.

    def pages(
        self,
        query: dict[str, Any],
        sort: list[Any],
        kind: type[_Hit],
        limit: int | None = None,
        *,
        scored: bool = True,
        **fetching: Any,
    ) -> Iterator[list[_Hit]]:
        """The hits, page by page. They hold only their sort keys, and what `fetching` asks for."""
        # Five times as fast as `_source: false`.
        is_light = fetching.keys() <= {"docvalue_fields"}
        body = {"query": query, "sort": sort, **fetching}
        body |= {"stored_fields": "_none_"} if is_light else {}
        parts = "hits.hits.sort,hits.hits.fields" if is_light else "hits.hits"
        shape: type[HitsResponse[_Hit]] = HitsResponse[kind]  # type: ignore[valid-type]  # Read at run time.
        repeated = 0  # Hits at the start of the next page that this one has had.
        usual_size = self.page_size if is_light else self.limits.documents_page_size
        while limit != 0:
            size = min(self.page_size, limit or usual_size)
            size = min(size + repeated, self.page_size)
            if not self._has_tiebreak:
                body["sort"] = ["_doc" if key == TIEBREAK else key for key in sort]
            try:
                page = self.search({**body, "size": size}, shape, parts, scored=scored).hits.hits
            except ServerError as error:
                if _lacks_tiebreak(error) and TIEBREAK in body["sort"]:
                    self._has_tiebreak = False
                elif is_over_a_limit(error) and size > 1:
                    self.page_size = size // 2
                else:
                    raise
                continue
            yield page[repeated:]
            if len(page) < size:
                return
            limit = limit and limit - size + repeated
            after = body["search_after"] = list(msgspec.to_builtins(page[-1].sort))
            if body["sort"] != sort:
                # `_doc` numbers each shard's hits alone, so another shard may have the very same
                # keys. The next page starts at those keys again, and ties keep their order.
                repeated = sum(hit.sort == page[-1].sort for hit in page)
                after[-1] -= 1
                if repeated == self.page_size:
                    raise PartialReadError("max_result_window is below the number of shards")

    def search(self, body: dict[str, Any], shape: type[_A], parts: str, *, scored: bool) -> _A:
        """Ask for only the `parts` of the answer that `shape` reads."""
        params = {
            "search_type": "dfs_query_then_fetch" if scored else "query_then_fetch",
            "allow_partial_search_results": "true" if self.missing_shards else "false",
            "filter_path": f"{_CHECKED_PARTS},{parts}",
        }
        if self._skipped:  # Opening may not have been able to leave them out.
            others = {"must": body["query"], "must_not": in_indices(self._skipped)}
            body = body | {"query": {"bool": others}}
        pit = {"id": self.id, "keep_alive": _KEEP_ALIVE}
        body = {"track_total_hits": False, **body, "pit": pit}
        try:
            raw = self.connection.request_bytes("POST", "/_search", body, params)
            answer = msgspec.json.decode(raw, type=shape)
        except msgspec.DecodeError as error:
            raise PartialReadError(f"an answer was damaged ({error})") from error
        except ServerError as error:
            if "search_context_missing_exception" in error.kinds:
                raise PartialReadError("the point in time expired or its node left") from error
            if error.status == 400 and not (is_over_a_limit(error) or _lacks_tiebreak(error)):
                raise UsageError(
                    f"The cluster refused the search: {error.reason}",
                    hint="Without `_source`, only `burstline detect` works."
                    if SOURCE_IS_OFF in error.reason
                    else "Check the query, its `syntax` and the values of `filters`.",
                ) from error
            raise
        if answer.timed_out:
            raise PartialReadError("a search timed out")
        # With a shard missing OpenSearch reports no failure, so compare these two.
        lost = answer.shards.total - answer.shards.successful
        if lost > (0 if self.connection.is_opensearch else self.missing_shards):
            raise PartialReadError(f"{lost} of {answer.shards.total} shards did not answer")
        missing_clusters = answer.clusters.skipped + answer.clusters.failed
        if self.missing_clusters is None:
            self.missing_clusters = missing_clusters
        if missing_clusters != self.missing_clusters:
            raise PartialReadError("a remote cluster answered only some of the searches")
        self.id = answer.pit_id or self.id
        return answer


def is_over_a_limit(error: ServerError) -> bool:
    return "too_many_buckets_exception" in error.kinds or "max_result_window" in error.reason


def _lacks_tiebreak(error: ServerError) -> bool:
    return f"No mapping found for [{TIEBREAK}]" in error.reason


@contextmanager
def point_in_time(
    connection: Connection,
    limits: Limits,
    index: str,
    concrete: Sequence[str],
    skipped: Sequence[str],
) -> Iterator[PointInTime]:
    """Open on whichever shards are there, but for the `skipped` indices; count those that are not.

    `concrete` is what `index` stands for, if it can be opened by those names: an alias cannot, as
    it may have a filter.
    """
    opensearch = connection.is_opensearch
    endpoint = ("_search", "point_in_time") if opensearch else ("_pit",)
    id_key = "pit_id" if opensearch else "id"
    narrowing = None
    if skipped and not opensearch:
        narrowing = {"index_filter": {"bool": {"must_not": in_indices(skipped)}}}
    elif skipped and concrete:
        names = ",".join(sorted(set(concrete).difference(skipped)))
        index = names if 0 < len(path_of(names)) <= _LONGEST_PATH else index

    path, params = path_of(index, *endpoint), {"keep_alive": _KEEP_ALIVE}
    try:
        answer = connection.request("POST", path, narrowing, params, expect=id_key)
    except ServerError as error:
        if opensearch or not error.kinds & _MISSING_SHARDS:
            raise
        params["allow_partial_search_results"] = "true"
        answer = connection.request("POST", path, narrowing, params, expect=id_key)
    shards = answer.get("_shards", {"total": 0, "successful": 0})
    missing = shards["total"] - shards["successful"]
    pit = PointInTime(connection, limits, answer[id_key], missing, skipped)
    try:
        yield pit
    finally:
        # If closing fails, the server drops it after the keep-alive.
        with suppress(BurstlineError), cancelled_by(None):
            body = {"pit_id": [pit.id]} if opensearch else {"id": pit.id}
            connection.request("DELETE", "/" + "/".join(endpoint), body)
