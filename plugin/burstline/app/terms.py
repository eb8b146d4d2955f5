"""`terms`: the words, phrases or field values with the strongest bursts."""

import logging
from contextlib import ExitStack

from burstline.backends.base import Backend
from burstline.domain.commands import TermOptions
from burstline.domain.options import Scope, check_utf8
from burstline.term_bursts.pipeline import find_terms
from burstline.term_bursts.records import TermBursts
from burstline.term_bursts.stop_words import parse_stop_words
from burstline_indexer.core.errors import UsageError
from burstline_indexer.readers.files import find_files
from burstline_indexer.readers.text import read_text

_MOST_STOP_LIST_CHARS = 2_000_000

_log = logging.getLogger(__name__)


def terms(backend: Backend, scope: Scope, options: TermOptions) -> TermBursts:
    if options.phrases and options.field is not None:
        raise UsageError(
            "A field's values are taken whole, and not cut into phrases.",
            hint="Give `field` or `phrases`. For the phrases of another field, give `text_fields`.",
        )
    check_utf8("The field or a stop word", [options.field, *options.stop_words])
    stop_words = list(options.stop_words)
    with ExitStack() as cleanup:
        files, skipped = find_files(options.stop_word_files, cleanup)
        for reason in skipped:
            _log.info("Skipped: %s", reason)
        for file in files:
            stop_words += parse_stop_words(read_text(file, _MOST_STOP_LIST_CHARS, options.encoding))
    return find_terms(backend, scope, options, stop_words)
