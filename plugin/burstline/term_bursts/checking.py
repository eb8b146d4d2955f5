"""Reads some documents of a bursting term, to tell whether it is worth listing."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from burstline.detection.duplicates import split_copies
from burstline.discovery.ranking import prose_degree
from burstline.discovery.seeds import p_without_copies
from burstline.discovery.settings import DEFAULTS as STORIES
from burstline.discovery.texts import ParsedText, TextParser
from burstline.discovery.words import naming_test
from burstline.domain.spans import Span
from burstline.engines.base import Hit, Slice
from burstline.query.parse import Query
from burstline.term_bursts.counts import Spelling
from burstline.term_bursts.periods import TermPeriod
from burstline.term_bursts.settings import TermSettings
from burstline.term_bursts.stop_words import StopList


class PlacedTerm(NamedTuple):
    row: int
    period: TermPeriod  # In buckets.
    span: Span
    total: int  # Its hits at all times.


class CheckedTerm(NamedTuple):
    placed: PlacedTerm
    spelling: Spelling
    strength: float  # Less than its period's, if its documents are copies or full of figures.
    keys: tuple[str, ...] = ()  # Of its words. A field's value has none,
    texts: Sequence[ParsedText] = ()  # and no documents.


class TermChecker:
    """`largest_p` is the p-value, not adjusted, that a term must keep to without its copies."""

    def __init__(
        self, parser: TextParser, stop_list: StopList, largest_p: float, settings: TermSettings
    ) -> None:
        self._settings = replace(STORIES, figure_share=settings.figure_share)
        self._stream, self._parser = parser.stream, parser
        self._stop_list, self._largest_p = stop_list, largest_p

    def checked(self, placed: PlacedTerm, spelling: Spelling) -> CheckedTerm | None:
        """None for a stop word, boilerplate, a word of tables, or one that is only copied."""
        parser, strength = self._parser, placed.period.strength
        if not spelling.documents:
            is_unwanted = self._stop_list.has_value(spelling.text)
            return None if is_unwanted else CheckedTerm(placed, spelling, strength)
        keys = tuple(key for key, _ in parser.analyzer.words(spelling.text))
        originals = split_copies(spelling.documents, parser)[0]
        texts = list(map(parser.read, originals))
        if self._stop_list.has_term(keys, texts):
            return None
        can_name = naming_test(originals, placed.span, parser, STORIES)
        ends = (key for key in (*keys[:1], *keys[-1:]) if any(key in it.forms for it in texts))
        if not all(map(can_name, ends)):
            return None
        if not self._stream.is_log:  # There the repeats are the signal, and figures are usual.
            strength *= prose_degree(texts, parser.usual_figures, self._settings)
            strength *= self._original_share(placed, spelling, originals) ** 2  # As for a story.
        return CheckedTerm(placed, spelling, strength, keys, texts) if strength else None

    def _original_share(
        self, placed: PlacedTerm, spelling: Spelling, originals: Sequence[Hit]
    ) -> float:
        """1 unless most of its documents are copies, and 0 if it fails the test without those."""
        period, share = placed.period, len(originals) / len(spelling.documents)
        if 2 * share <= 1 and spelling.are_best and period.hits > len(spelling.documents):
            # The best matches may all be one short post, however many others there are.
            query, part = Query(spelling.text), Slice(placed.span, period.hits)
            if sample := self._stream.snapshot.terms.sample(query, part, STORIES.documents_read):
                share = len(split_copies(sample, self._parser)[0]) / len(sample)
        if 2 * share > 1:
            return 1
        expected = period.hits / period.lift / placed.total
        p = p_without_copies(period.hits, placed.total, expected, share, self._stream.settings)
        return share if p <= self._largest_p else 0
