"""Adds to each burst what lies behind it: its causes and, in a log, its patterns."""

from msgspec import structs

from burstline.causes.attribution import with_causes
from burstline.detection.pipeline import Analysis
from burstline.domain.options import ExplainOptions
from burstline.patterns.evidence import with_patterns


def explained(analysis: Analysis, options: ExplainOptions) -> Analysis:
    result, stream, query = analysis.result, analysis.hit_set.stream, analysis.hit_set.query
    bursts = with_causes(with_patterns(result.bursts, stream, query), stream, query, options)
    return analysis._replace(result=structs.replace(result, bursts=tuple(bursts)))
