"""`compare`: several queries on one view of an index."""

from dataclasses import replace
from datetime import datetime

from msgspec import structs

from burstline.app.explain import explained
from burstline.comparison.leads import leads_of
from burstline.comparison.records import ComparedTopic, Comparison
from burstline.detection.fetching import read_hits
from burstline.detection.opening import open_stream
from burstline.detection.pipeline import analyse
from burstline.detection.series import on_buckets, shown_buckets
from burstline.domain.charting import USUAL_CURVE, CompareOptions, CurveOptions
from burstline.domain.options import USUAL_CAUSES, ExplainOptions, ModelOptions, Search
from burstline.engines.base import Engine
from burstline.query.parse import Query


def compare(
    engine: Engine,
    search: Search,
    options: CompareOptions,
    model: ModelOptions,
    curve: CurveOptions = USUAL_CURVE,
    explain: ExplainOptions = USUAL_CAUSES,
    *,
    now: datetime | None = None,
) -> Comparison:
    """Each of the options' queries takes the place of the one in `search`."""
    searches = [replace(search, query=text) for text in options.queries]
    queries = list(map(Query.of, searches))
    strictest = max(searches, key=lambda each: Query.of(each).needs_text)
    history, falls = not model.paper, model.direction.falls
    with open_stream(engine, strictest, now, with_history=history, with_silence=falls) as stream:
        buckets_for = shown_buckets(stream, curve, model.paper)
        analyses = {
            name: explained(analyse(read_hits(stream, query, model), model), explain)
            for name, query in zip(options.names, queries, strict=True)
        }
        buckets = buckets_for(list(analyses.values()))
        topics = tuple(
            ComparedTopic(
                label=name,
                result=structs.replace(on_buckets(analysis, buckets), shows_share=curve.share),
            )
            for name, analysis in analyses.items()
        )
        return Comparison(
            topics=topics,
            leads=leads_of(analyses),
            complete=all(topic.result.complete for topic in topics),
            documents=stream.size,
            overlay=options.overlay,
        )
