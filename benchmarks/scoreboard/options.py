"""The one place where `--set` becomes the detector's options."""

from collections.abc import Sequence

from burstline.domain.options import ModelOptions
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.options import declared, read_options


def model_options(settings: Sequence[str]) -> ModelOptions:
    """From NAME=VALUE texts. The last for a name wins."""
    known = [each.field for each in declared(ModelOptions)]
    given = {}
    for setting in settings:
        name, equals, value = setting.partition("=")
        if not equals or name not in known:
            hint = f"Write NAME=VALUE, with one of {', '.join(known)}."
            raise UsageError(f"{setting!r} sets no option.", hint=hint)
        given[name] = value
    return ModelOptions(**read_options(declared(ModelOptions), given))
