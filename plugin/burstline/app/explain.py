"""Adds to each burst what lies behind it: its causes and, in a log, its patterns."""

from msgspec import structs

from burstline.causes.attribution import with_causes
from burstline.causes.portions import Question
from burstline.detection.pipeline import Analysis
from burstline.domain.options import ExplainOptions
from burstline.patterns.evidence import with_patterns


def explained(analysis: Analysis, options: ExplainOptions) -> Analysis:
    result, stream, query = analysis.result, analysis.hit_set.stream, analysis.hit_set.query
    questions = [Question(it, query, result) for it in with_patterns(result.bursts, stream, query)]
    bursts, notes = with_causes(questions, stream, options)
    result = structs.replace(result, bursts=tuple(bursts), notes=(*result.notes, *notes))
    return analysis._replace(result=result)
