"""Several topics on one time axis: as lines over lanes of their bursts, or a panel each."""

from collections.abc import Sequence
from dataclasses import replace

from burstline.comparison.records import ComparedTopic
from burstline.report.charts import TOPIC_COLOURS, Band, Chart, Lane, Panel, Series
from burstline.report.views import summary
from burstline.report.views.curves import (
    as_analysed,
    over_buckets,
    per_bucket,
    result_bands,
    shown_panel,
)
from burstline_indexer.core.text import shortened

_NAME_CHARS = 60


def overlaid_chart(topics: Sequence[ComparedTopic]) -> Chart:
    panels = [shown_panel(topic.result, ()) for topic in topics]
    lines = [
        Series(shortened(topic.label, _NAME_CHARS), panel.series[0].values, "trend", colour)
        for topic, panel, colour in zip(topics, panels, TOPIC_COLOURS, strict=False)
    ]
    lanes = [
        Lane(_title(topic), _bands(topic), colour=line.colour)
        for topic, line in zip(topics, lines, strict=True)
    ]
    axis_title = panels[0].axis_title or panels[0].series[0].name
    panel = replace(panels[0], series=lines, height_px=240, axis_title=axis_title)
    first = topics[0].result
    return replace(as_analysed(over_buckets(first, [panel]), first), lanes=lanes)


def separate_chart(topics: Sequence[ComparedTopic]) -> Chart:
    def panel(topic: ComparedTopic) -> Panel:
        own = shown_panel(topic.result, _bands(topic))
        unit = "% of documents" if own.in_percent else "Hits"
        axis_title = f"{unit} {per_bucket(topic.result.bucket_s)}"
        return replace(own, title=_title(topic), axis_title=axis_title, height_px=100)

    first = topics[0].result
    chart = as_analysed(over_buckets(first, list(map(panel, topics))), first)
    return replace(chart, text_panels=len(topics), repeats_labels=True)


def _title(topic: ComparedTopic) -> str:
    result = topic.result
    lacks = summary.sought(result) if result.hits else "hits"
    return shortened(topic.label, _NAME_CHARS) + ("" if result.bursts else f" (no {lacks})")


def _bands(topic: ComparedTopic) -> list[Band]:
    return [band for band in result_bands(topic.result) if band.kind != "candidate"]
