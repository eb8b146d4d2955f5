"""The command that shows burstline on generated news or logs."""

from contextlib import suppress
from pathlib import Path

from burstline.backends.location import Location
from burstline.cli.output import Output, Printing, emit, file_option
from burstline.domain.commands import DiscoverOptions, Saving, logs_option
from burstline.domain.filters import parse_filters
from burstline.domain.options import Direction, ModelOptions, Scope, Search
from burstline.report.document import Report
from burstline.report.formats import rendered
from burstline_indexer.core.options import option
from burstline_indexer.core.text import printable


def demo(
    location: Location,
    logs: bool = logs_option(False),
    index: str | None = option(
        None, "The index to load. Default: burstline-demo, or burstline-demo-logs.", "NAME"
    ),
    html: Path = file_option(Path("burstline-demo.html"), "The page to write.", ".html", ".htm"),
) -> None:
    """Generate news or logs with planted events, and find them. Needs no server.

    It refuses an index that holds other documents. With --logs, it also writes a watch file.
    """
    from burstline.demo.loading import demo_index

    index = demo_index(logs) if index is None else index
    advice = (_logs if logs else _news)(location, index, html)
    print("", *map(printable, advice), sep="\n")


def _narrate(text: str) -> None:
    print(rendered(Report(scope=text), "table"), end="\n\n")


def _news(location: Location, index: str, html: Path) -> list[str]:
    from burstline.app.detect import detect
    from burstline.app.discover import discover
    from burstline.demo import tour
    from burstline.demo.loading import load_demo
    from burstline.demo.news import HARBOUR_STRIKE, generate_rows
    from burstline.report.views.detect import detect_report
    from burstline.report.views.discover import discover_report

    rows = generate_rows()
    with location.open() as backend:
        load_demo(backend, index, rows)
        _narrate(tour.introduction(len(rows), index))
        result = detect(backend, Search(index=index, query=HARBOUR_STRIKE.query), ModelOptions())
        emit(detect_report(result), Output(html=html))
        print()
        _narrate(tour.comparison(result))
        _narrate(tour.DISCOVERY)
        discovery = discover(backend, Scope(index=index), DiscoverOptions(), Saving())
        emit(discover_report(discovery), Printing())
    return tour.next_steps(index, location, html)


def _logs(location: Location, index: str, html: Path) -> list[str]:
    from burstline.app.detect import detect
    from burstline.app.discover import discover
    from burstline.demo import log_tour as tour
    from burstline.demo.loading import load_demo, with_ids
    from burstline.demo.log_watch import log_watch_file
    from burstline.demo.logs import generate_logs
    from burstline.report.views.detect import detect_report
    from burstline.report.views.discover import discover_report

    logs = generate_logs()
    rows = with_ids(logs.rows)
    errors = Search(index=index, filters=parse_filters("log.level=ERROR"))
    services = Search(index=index, by="service.name"), ModelOptions(direction=Direction.DOWN)
    messages = Scope(index=index, filters=parse_filters("log.level!=INFO"))
    with location.open() as backend:
        load_demo(backend, index, rows)
        _narrate(tour.introduction(logs, index))
        _narrate(tour.ERRORS)
        emit(detect_report(detect(backend, errors, ModelOptions())), Output(html=html))
        print()
        _narrate(tour.SILENCE)
        emit(detect_report(detect(backend, *services)), Printing())
        print()
        _narrate(tour.MESSAGES)
        emit(discover_report(discover(backend, messages, DiscoverOptions(), Saving())), Printing())
    watch = html.with_name(f"{index}.toml")
    # One that is there already may have been edited.
    with suppress(FileExistsError), watch.open("x", encoding="utf-8") as file:
        file.write(log_watch_file(index))
    return tour.next_steps(logs, index, location, html, watch)
