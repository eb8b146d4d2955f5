"""The one place where `--set` becomes the detector's options and settings."""

from collections.abc import Sequence
from dataclasses import asdict

from burstline.domain.options import ModelOptions
from burstline.model.settings import DEFAULTS, Settings
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.options import declared, read_options


def parsed(changes: Sequence[str]) -> tuple[ModelOptions, Settings]:
    """From NAME=VALUE texts. The last for a name wins."""
    defaults = asdict(DEFAULTS)
    known = [*(each.field for each in declared(ModelOptions)), *defaults]
    given = {}
    for change in changes:
        name, equals, value = change.partition("=")
        if not equals or name not in known:
            hint = f"Write NAME=VALUE, with one of {', '.join(known)}."
            raise UsageError(f"{change!r} sets nothing.", hint=hint)
        given[name] = value
    try:
        values = {name: type(defaults[name])(given.pop(name)) for name in defaults.keys() & given}
    except ValueError as error:
        raise UsageError(f"A setting's value is wrong: {error}.", hint="Give a number.") from error
    settings = Settings(**values)
    return ModelOptions(**read_options(declared(ModelOptions), given)), settings
