"""The detector's answer without the documents and terms, which no experiment reads."""

from burstline.detection.hit_set import HitSet
from burstline.detection.pipeline import analyse
from burstline.domain.options import ModelOptions
from burstline.domain.results import Result


def bare_result(hit_set: HitSet, model: ModelOptions) -> Result:
    return analyse(hit_set, model, suggest=False, add_evidence=lambda burst, *_: burst).result
