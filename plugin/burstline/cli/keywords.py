"""`burstline keywords`."""

from contextlib import ExitStack
from dataclasses import replace
from typing import Annotated, Any

import typer

from burstline.cli.shared import LocationOpts, SearchOpts
from burstline.domain.options import Search
from burstline.report.render.csv import Format
from burstline_indexer.core.errors import Exit, UsageError
from burstline_indexer.core.progress import warn

MAX_EXAMPLE_CHARS = 10_000_000


def topic_option(flag: str, help_text: str, metavar: str, **limits: Any) -> Any:
    return typer.Option(flag, help=help_text, metavar=metavar, rich_help_panel="Topics", **limits)


LabelFieldOpt = Annotated[
    str | None, topic_option("--label-field", "Holds the labels. Default: found by name.", "FIELD")
]
LabelsOpt = Annotated[
    list[str] | None,
    topic_option("--label", "A label or a pattern like 'topics:*'. Repeatable.", "LABEL"),
]
MinDocumentsOpt = Annotated[
    int, topic_option("--min-documents", "Leave smaller labels out.", "N", min=1)
]
MaxDocumentsOpt = Annotated[
    int | None, topic_option("--max-documents", "Leave larger labels out.", "N", min=1)
]


def for_words(search: Search) -> Search:
    """With no query an engine may settle on no text field, and these commands need one."""
    return replace(search, query="words")


def keywords(
    *,
    search: SearchOpts,
    label_field: LabelFieldOpt = None,
    labels: LabelsOpt = None,
    min_documents: MinDocumentsOpt = 1,
    max_documents: MaxDocumentsOpt = None,
    ids: Annotated[
        list[str] | None, topic_option("--id", "An example in the index. Repeatable.", "ID")
    ] = None,
    files: Annotated[
        list[str] | None,
        topic_option("--file", "An example as a text file; - is stdin. Repeatable.", "FILE"),
    ] = None,
    encoding: Annotated[
        str | None, topic_option("--encoding", "Of the files. Default: detected.", "NAME")
    ] = None,
    top: Annotated[int, topic_option("--top", "Words per query.", "N", min=1, max=200)] = 10,
    output_format: Annotated[
        Format, typer.Option("--format", help="What to print.", rich_help_panel="Output")
    ] = Format.TABLE,
    location: LocationOpts,
) -> None:
    """Build a topic's query from labelled or example documents."""
    from burstline.detection.stream import open_stream
    from burstline.engines import labels as label_fields
    from burstline.engines import open_engine
    from burstline.keywords.labels import (
        choose_labels,
        read_labels,
        topic_of_examples,
        topics_of_labels,
        within_limits,
    )
    from burstline.report.views.keywords import print_topics

    if (ids or files) and (labels or label_field or max_documents or min_documents > 1):
        raise UsageError(
            "Both labels and examples were given.",
            hint="Give --label and --label-field, or --id and --file.",
        )
    if (ids or files) and (search.filters or search.start or search.end):
        raise UsageError(
            "Examples are weighed against the whole index.",
            hint="Leave out --filter, --from and --to.",
        )
    examples = _texts(files or [], encoding)
    with location.open() as backend, open_stream(open_engine(backend), for_words(search)) as stream:
        snapshot = stream.snapshot
        if ids or files:
            field, topics = None, [topic_of_examples(snapshot, ids or [], examples, top)]
        else:
            field = label_fields.label_field(snapshot, label_field)
            texts = within_limits(read_labels(stream, field), min_documents, max_documents)
            topics = topics_of_labels(snapshot, texts, choose_labels(texts, labels or []), top)
    complete = snapshot.layout.complete
    print_topics(topics, search.index, field, stream.notes, output_format, complete=complete)
    raise typer.Exit(Exit.DONE if complete else Exit.INCOMPLETE)


def _texts(paths: list[str], encoding: str | None) -> list[str]:
    from burstline_indexer.readers.files import find_files
    from burstline_indexer.readers.text import TextFile, detect_encoding

    texts = []
    with ExitStack() as cleanup:
        files, skipped = find_files(paths, cleanup)
        for reason in skipped:
            warn(f"Skipped: {reason}")
        for file in files:
            with TextFile(file, detect_encoding(file, encoding)).open() as stream:
                texts.append(stream.read(MAX_EXAMPLE_CHARS + 1))
            if len(texts[-1]) > MAX_EXAMPLE_CHARS:
                raise UsageError(
                    f"{file.name} is past the limit of {MAX_EXAMPLE_CHARS:,} characters.",
                    hint="Give --file one document about the topic.",
                )
    return texts
