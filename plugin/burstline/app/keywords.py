"""`keywords`: queries from labelled or example documents."""

import logging
from contextlib import ExitStack

from burstline.backends.base import Backend
from burstline.detection.opening import open_stream
from burstline.domain.commands import KeywordOptions
from burstline.domain.options import Scope
from burstline.keywords.examples import topic_of_examples
from burstline.keywords.labels import label_topics
from burstline.keywords.weights import Keywords
from burstline_indexer.core.errors import UsageError
from burstline_indexer.readers.files import find_files
from burstline_indexer.readers.text import read_text

MAX_EXAMPLE_CHARS = 10_000_000

_log = logging.getLogger(__name__)


def keywords(backend: Backend, scope: Scope, options: KeywordOptions) -> Keywords:
    from_examples = bool(options.ids or options.files)
    if from_examples and options.names_labels:
        raise UsageError(
            "Both labels and examples were given.",
            hint="Give `labels` and `label_field`, or `ids` and `files`.",
        )
    if from_examples and (scope.filters or scope.start or scope.end):
        raise UsageError(
            "Examples are weighed against the whole index.",
            hint="Leave out `filters`, `start` and `end`.",
        )
    with ExitStack() as cleanup:
        files, skipped = find_files(options.files, cleanup)
        for reason in skipped:
            _log.info("Skipped: %s", reason)
        texts = [read_text(file, MAX_EXAMPLE_CHARS, options.encoding) for file in files]
    with open_stream(backend, scope) as stream:
        if from_examples:
            field, topics = (
                None,
                [topic_of_examples(stream.snapshot, options.ids, texts, options.top)],
            )
        else:
            field, topics, _ = label_topics(
                stream, options, options.top, backend.limits.most_labels
            )
    complete = stream.snapshot.layout.complete
    return Keywords(
        index=scope.index, label_field=field, complete=complete, topics=topics, notes=stream.notes
    )
