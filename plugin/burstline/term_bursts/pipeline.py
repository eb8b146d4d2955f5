"""Counts every term, tests them all, and lists those with the strongest bursts."""

from collections.abc import Sequence
from dataclasses import replace

from msgspec import structs

from burstline.detection.evidence import document_of
from burstline.detection.no_hits import why_no_hits
from burstline.detection.opening import open_stream
from burstline.detection.stream import Stream
from burstline.discovery.term_table import check_text
from burstline.discovery.texts import TextParser
from burstline.domain.commands import TermOptions
from burstline.domain.options import Scope, Search
from burstline.engines.base import Engine
from burstline.model.arrays import Floats
from burstline.model.grid import granularity_of
from burstline.model.measures import rounded
from burstline.model.significance import FEWEST_HITS
from burstline.query.filters import as_spelt
from burstline.query.parse import EVERYTHING
from burstline.term_bursts.checking import TermChecker
from burstline.term_bursts.counts import TermCounts
from burstline.term_bursts.indexed_words import IndexedWords
from burstline.term_bursts.ranking import strongest_first
from burstline.term_bursts.read_terms import ReadTerms, are_few_and_long, is_unspaced
from burstline.term_bursts.records import TermBurst, TermBursts
from burstline.term_bursts.rows import TermRow, first_rows
from burstline.term_bursts.settings import DEFAULTS, TermSettings
from burstline.term_bursts.significance import screen_terms
from burstline.term_bursts.stop_words import StopList
from burstline.term_bursts.values import count_values
from burstline_indexer.core.times import from_ms

_SAMPLED = (
    "Terms were counted in a sample of the documents, so rare ones may be missing. "
    "Narrow the search with --from, --to or --filter to see them."
)


def find_terms(
    engine: Engine,
    scope: Scope,
    options: TermOptions,
    stop_words: Sequence[str] = (),
    settings: TermSettings = DEFAULTS,
) -> TermBursts:
    if options.alpha == 1:  # With no test, a rare term costs the others nothing.
        settings = replace(settings, fewest_documents=FEWEST_HITS)
    # A search with no query needs no text field, and nor do the values of a field.
    with open_stream(engine, scope if options.field is None else Search(**vars(scope))) as stream:
        if options.field is not None:
            labels = stream.snapshot.labels
            field = as_spelt(options.field, labels.fields())
            labels.check(field, "field")
            options = replace(options, field=field)
        nothing = _without_terms(stream, options)
        if not stream.size:
            return _noting(nothing, *why_no_hits(stream, EVERYTHING))
        parser = TextParser(stream)
        if (counts := _counted(stream, options, parser, settings)) is None:
            return _noting(nothing, f"None of these documents has a value in {options.field}.")
        table = counts.table
        ratios, p_values = screen_terms(table, settings.least_lift, stream.settings)
        passed = p_values <= options.alpha
        largest_p = options.alpha * passed.sum() / max(len(passed), 1)
        checker = TermChecker(parser, StopList(stop_words, parser.analyzer), largest_p, settings)
        ranked = strongest_first(stream, counts, ratios * passed, checker, settings)
        rows = first_rows(ranked, options.top + 1, table.bucket_sizes, settings)
    return structs.replace(
        _noting(nothing, *[_SAMPLED] * table.sampled),
        unit=table.unit,
        terms_tried=len(p_values),
        more=len(rows) > options.top,
        bursts=tuple(_burst(row, p_values) for row in rows[: options.top]),
    )


def _counted(
    stream: Stream, options: TermOptions, parser: TextParser, settings: TermSettings
) -> TermCounts | None:
    if options.field is not None:
        return count_values(stream, options.field, settings)
    check_text(stream)
    by_passage = are_few_and_long(stream, settings)
    if options.phrases or by_passage or is_unspaced(stream):
        return ReadTerms(stream, settings, phrases=options.phrases, by_passage=by_passage)
    return IndexedWords(stream, parser, settings.fewest_documents)


def _burst(row: TermRow, p_values: Floats) -> TermBurst:
    number, period, span, _ = row.term.placed
    return TermBurst(
        term=row.term.spelling.text,
        start=from_ms(span.start_ms),
        end=from_ms(span.end_ms - 1),
        strength=rounded(row.term.strength),
        hits=period.hits,
        expected=rounded(period.hits / period.lift),
        lift=rounded(period.lift),
        p_value=rounded(p_values[number]),
        related=tuple(row.related),
        headline=next((document_of(best, 1).title for best in row.term.spelling.documents), ""),
    )


def _without_terms(stream: Stream, options: TermOptions) -> TermBursts:
    return TermBursts(
        **stream.result_fields(),
        documents=stream.size,
        kind="value" if options.field is not None else "phrase" if options.phrases else "word",
        field=options.field,
        alpha=options.alpha,
        notes=stream.notes,
        resolution=granularity_of(stream.outermost_ms).resolution,
    )


def _noting(found: TermBursts, *notes: str) -> TermBursts:
    return structs.replace(found, notes=(*notes, *found.notes))
