"""`burstline doctor`"""

from pathlib import Path
from typing import Annotated

import typer

from burstline.cli.shared import LocationOpts
from burstline.cli.watch import FilePrefixOpt
from burstline.domain.options import Search
from burstline_indexer.core.errors import Exit, UsageError
from burstline_indexer.core.progress import printable


def doctor(
    location: LocationOpts,
    file: Annotated[Path | None, typer.Argument(help="A watch file to check as well.")] = None,
    index: Annotated[str | None, typer.Option(help="An index to check as well.")] = None,
    time_field: Annotated[str | None, typer.Option(help="The time field of --index.")] = None,
    text_field: Annotated[list[str] | None, typer.Option(help="A text field of --index.")] = None,
    test_alerts: Annotated[
        bool, typer.Option("--test-alerts", help="Send a test to each of the file's targets.")
    ] = False,
    prefix: FilePrefixOpt = None,
) -> None:
    """Check the connection, versions, privileges and mappings, and say how to mend them."""
    from burstline.doctor.checks import diagnose
    from burstline.doctor.findings import Verdict
    from burstline.store import check_prefix
    from burstline.watch.config import Config, load_config

    if test_alerts and not file:
        raise UsageError("--test-alerts needs a watch file.", hint="Name the file too.")
    if file:
        config = load_config(file, location, prefix)
    else:
        config = Config(topics=(), location=location, prefix=prefix or Config.prefix)
    check_prefix(config.prefix)
    search = None
    if index:
        search = Search(index=index, time_field=time_field, text_fields=tuple(text_field or ()))
    code = Exit.DONE
    for finding in diagnose(config, search, test_alerts=test_alerts):
        print(printable(f"{finding.verdict:8}{finding.check}: {finding.message}"), flush=True)
        if finding.hint:
            print(printable(f"{'':8}Hint: {finding.hint}"))
        if finding.verdict is Verdict.FAILED:
            code = Exit.FAILED
    raise typer.Exit(code)
