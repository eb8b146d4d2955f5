"""TEMPORARY: stand-ins for what the detector does not have yet. No other module tests for them."""

import numpy as np

import burstline
from benchmarks.simulation import documents_of_counts, unsearched
from burstline.app.detect import detect
from burstline.domain.options import ModelOptions, Search
from burstline.domain.results import Burst, Result
from burstline.model.arrays import Ints

HAS_DETECT_COUNTS = hasattr(burstline, "detect_counts")


def detect_counts(times_ms: Ints, counts: Ints, options: ModelOptions) -> Result:
    if not HAS_DETECT_COUNTS:
        documents_ms = documents_of_counts(times_ms, counts)
        # Spread over its row, a count does not read as a pile in one second.
        width_ms = np.diff(times_ms).min()
        documents_ms += np.random.default_rng(0).integers(0, width_ms, len(documents_ms))
        return detect(unsearched(np.sort(documents_ms)), Search(index=""), options)
    defaults = vars(ModelOptions())
    changed = {name: value for name, value in vars(options).items() if value != defaults[name]}
    return burstline.detect_counts(times_ms.astype("datetime64[ms]"), counts, **changed)


def missing_words(burst: Burst) -> tuple[str, ...]:
    return getattr(burst, "missing_words", ())
