"""The documents of a burst or any other period, best first and a page at a time."""

from typing import Any

import msgspec

from burstline.detection.evidence import quoted_documents
from burstline.detection.fetching import read_hits
from burstline.detection.hit_set import HitSet
from burstline.detection.opening import open_stream
from burstline.detection.series import part_of
from burstline.domain.charting import MOST_LISTED, PageOptions
from burstline.domain.json import plain
from burstline.domain.options import ModelOptions, Search
from burstline.domain.results import Document
from burstline.domain.spans import Span
from burstline.domain.times import Resolution
from burstline.engines.base import Engine, Hit
from burstline.keywords.examples import topic_of_examples
from burstline.model.buckets import BucketedHits
from burstline.model.relevance import relevance_of
from burstline.query.parse import Query
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.times import zone_named

_USUAL_MODEL = ModelOptions()
_TELLING = 3


class DocumentPage(msgspec.Struct, frozen=True, kw_only=True):
    total: int  # The hits on all pages, with any copies that a burst counts once.
    page: int  # This page's number, from 1.
    pages: int  # How many pages can be asked for.
    complete: bool
    documents: tuple[Document, ...]  # Best first.
    resolution: Resolution
    timezone: str

    def to_dict(self) -> dict[str, Any]:
        answer: dict[str, Any] = plain(
            self, self.resolution.display_zone(zone_named(self.timezone))
        )
        return answer


def documents(
    engine: Engine, search: Search, options: PageOptions, model: ModelOptions = _USUAL_MODEL
) -> DocumentPage:
    """With the search and the model of a `detect`, each relevance is the one that it gave."""
    if search.by:
        raise UsageError(
            "Documents are not listed by groups.", hint="Choose one group with `filters`."
        )
    with open_stream(engine, search, with_history=not model.paper) as stream:
        period = part_of(stream, options.during, "during") if options.during else stream.span
        hit_set = read_hits(stream, Query.of(search), model)
        total = _count(hit_set, period, options.min_relevance)
        listed, first = min(total, MOST_LISTED), (options.page - 1) * options.per_page
        hits = _ranked(hit_set, period, first, min(first + options.per_page, listed))
        return DocumentPage(
            total=total,
            page=options.page,
            pages=-(-listed // options.per_page),
            complete=stream.snapshot.layout.complete,
            documents=quoted_documents(hits, hit_set) if hits else (),
            resolution=hit_set.hits.granularity.resolution,
            timezone=search.timezone,
        )


def telling_words(engine: Engine, search: Search, document_id: str) -> list[str]:
    """The few words that best set one document apart, other than those that the query has."""
    with open_stream(engine, search) as stream:
        snapshot, asked = stream.snapshot, Query.of(search).wanted_text
        example = topic_of_examples(snapshot, [document_id], (), _TELLING + len(asked.split()))
        stems = snapshot.layout.analyzer.stems
        words = [it.word for it in example.keywords if not {*stems(it.word)} & {*stems(asked)}]
        return words[:_TELLING]


def _count(hit_set: HitSet, period: Span, min_relevance: float) -> int:
    hits = hit_set.hits
    if isinstance(hits, BucketedHits):
        least = min_relevance * hits.top_score
        counted = hit_set.stream.snapshot.histogram(
            hit_set.query, [period], period.length_ms, least
        )
        return int(counted.counts.sum())
    first, beyond = hits.exact.times_ms.searchsorted(period)
    relevance = relevance_of(hits.exact.scores[first:beyond], hits.top_score)
    return int((relevance >= min_relevance).sum())


def _ranked(hit_set: HitSet, period: Span, first: int, beyond: int) -> list[Hit]:
    """Not a slice of one list: hits that tie are sorted by id only after the engine cut them."""
    if first >= beyond:
        return []
    earlier = {hit.identity for hit in hit_set.best_in([period], first)} if first else ()
    return [hit for hit in hit_set.best_in([period], beyond) if hit.identity not in earlier]
