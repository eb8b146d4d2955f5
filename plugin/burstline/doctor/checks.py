"""The checks of `burstline doctor`, in the order in which a set-up can fail."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from burstline.backends.base import Backend
from burstline.backends.cluster import ClusterBackend
from burstline.detection.no_hits import why_no_hits
from burstline.detection.opening import open_stream
from burstline.doctor.cluster import check_access, check_privileges, check_version
from burstline.doctor.findings import Finding, Verdict, failed, ok
from burstline.doctor.topics import check_topic_keys
from burstline.domain.options import Search
from burstline.domain.spans import ALL_TIME
from burstline.query.parse import Query
from burstline.store.records import Outcome
from burstline.store.store import Store
from burstline.watch.keys import as_keys
from burstline.watch.settings import Config, Topic
from burstline.watch.targets import targets_by_topic
from burstline_indexer.connection import ServerError
from burstline_indexer.core.errors import BurstlineError


def diagnose(config: Config, search: Search | None, *, test_alerts: bool) -> Iterator[Finding]:
    """Check the file's topics, if there are any, and `search`."""
    searches = [*(topic.search for topic in config.topics), *filter(None, [search])]
    try:
        with config.location.open() as backend:
            if isinstance(backend, ClusterBackend):
                yield from check_access(backend.connection, config.location.access, config.prefix)
                yield check_version(backend.connection)
                indices = sorted({each.index for each in searches})
                yield from check_privileges(backend.connection, indices, config)
            else:
                yield _check_folder(Path(backend.address))
            for topic in config.topics:
                yield from _check_topic(backend, topic)
            if search:
                yield from _check_search(backend, f"Index {search.index}", search)
            yield _check_results(backend.store(config.prefix))
    except BurstlineError as error:
        yield failed("Connection", error)
    yield from _check_targets(config.topics, test_alerts)


def _check_folder(folder: Path) -> Finding:
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK):
        return ok("Engine", f"No cluster is named, so the embedded engine works in {folder}.")
    message = f"{nearest} is not a folder that can be written to."
    return Finding(Verdict.FAILED, "Engine", message, "Give another `data_dir`.")


def _check_topic(backend: Backend, topic: Topic) -> Iterator[Finding]:
    check = f"Topic {topic.name}"
    findings = list(_check_search(backend, check, topic.search))
    if all(finding.verdict is not Verdict.FAILED for finding in findings):
        findings += check_topic_keys(backend, check, topic, datetime.now(UTC))
    for finding in findings:
        yield replace(finding, message=as_keys(finding.message), hint=as_keys(finding.hint))


def _check_search(backend: Backend, check: str, search: Search) -> Iterator[Finding]:
    try:
        query = Query.of(search)
        with open_stream(backend, search) as stream:
            count = stream.snapshot.count(query, ALL_TIME)
            causes = () if count else why_no_hits(stream, query)
            layout = stream.snapshot.layout
    except BurstlineError as error:
        yield failed(check, error)
        return
    text = f", the text in {', '.join(layout.text_fields)}" if layout.text_fields else ""
    message = f"Matching documents: {count:,}. The time is in {layout.time_field}{text}."
    if count:
        yield ok(check, message)
    else:
        yield Finding(Verdict.WARNING, check, message, " ".join(causes))
    if not layout.text_fields and not search.query:
        hint = "To search it for words, name the field with `text_fields`."
        yield Finding(Verdict.WARNING, check, "No text field stands out.", hint)
    for note in layout.notes:
        yield Finding(Verdict.WARNING, check, note)


def _check_results(store: Store) -> Finding:
    try:
        runs = store.latest_runs()
    except BurstlineError as error:
        if isinstance(error, ServerError) and error.status == 403:
            # Someone who only runs `detect` has no need to see them.
            hint = "For `report`, grant `read` on the result indices."
            return Finding(Verdict.WARNING, "Results", "They may not be read.", hint)
        return failed("Results", error)
    if not runs:
        return ok("Results", "None are saved yet.")
    message = f"Saved topics: {len(runs):,}."
    if troubled := sum(run.outcome is not Outcome.OK for run in runs):
        message += f" Failed or incomplete in their last run: {troubled:,}."
        return Finding(Verdict.WARNING, "Results", message, "`burstline report` says why.")
    return ok("Results", message)


def _check_targets(topics: Sequence[Topic], send: bool) -> Iterator[Finding]:
    try:
        found = targets_by_topic(topics)
    except BurstlineError as error:
        yield failed("Alerts", error)
        return
    for target in {target.url: target for group in found.values() for target in group}.values():
        try:
            if send:
                target.send_test()
            yield ok(
                "Alerts", f"{target.label} {'took a test alert' if send else 'is well formed'}."
            )
        except BurstlineError as error:
            yield Finding(Verdict.FAILED, "Alerts", str(error), "Check the URL and its service.")
