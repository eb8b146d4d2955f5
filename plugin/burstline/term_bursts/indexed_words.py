"""Words as the engine counts them. Documents are read only to spell those that burst."""

from dataclasses import replace

from burstline.detection.stream import Stream
from burstline.discovery.settings import DEFAULTS as STORIES
from burstline.discovery.term_table import tabulated
from burstline.discovery.texts import TextParser, own_key, usual_form
from burstline.discovery.words import can_name_a_story
from burstline.domain.spans import Span
from burstline.query.parse import Query
from burstline.term_bursts.counts import Spelling, Timeline, Uses, UseTable


class IndexedWords:
    def __init__(self, stream: Stream, parser: TextParser, fewest_documents: int) -> None:
        self._stream, self._parser = stream, parser
        self._layout, self._source = stream.snapshot.layout, stream.snapshot.terms
        timeline = Timeline(stream.volume, stream.span)
        self._terms, before, sizes = tabulated(
            self._source.count_terms(timeline.slices),
            len(timeline.slices),
            fewest_documents,
            lambda term: can_name_a_story(term, self._layout),
        )
        self.table = replace(
            UseTable.of_engine(timeline, before, sizes), text_sizes=before.sum(axis=0, dtype=float)
        )

    def over_time(self, row: int, strongest: Span) -> Uses | None:
        # A stem cannot be searched for, but any word that has it can.
        if not (spelt := self.spelling(row, strongest, documents=1)):
            return None
        stream, query = self._stream, Query(spelt.text)
        histogram = stream.snapshot.histogram(query, [stream.span], stream.volume.width_ms)
        return self.table.timeline.uses(histogram)

    def spelling(
        self, row: int, span: Span, documents: int = STORIES.documents_read
    ) -> Spelling | None:
        term, layout = self._terms[row], self._layout
        found = self._source.documents_with(term, span, documents)
        texts = list(map(self._parser.read, found))
        if (key := own_key(term, texts, layout)) is None:
            return None
        # Someone else's index may hold java.io.ioexception whole, and each form of a word apart.
        # A part that the texts lack was masked in them.
        parts = [part for part, _ in layout.analyzer.words(term)]
        is_verbatim = any(
            {*parts} <= {*text.keys} if len(parts) > 1 else text.forms.get(key) == term
            for text in texts
        )
        text = term if is_verbatim and not layout.stemmed else usual_form(key, texts)
        return Spelling(text, found, are_best=True)
