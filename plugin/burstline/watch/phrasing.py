"""An alert in words for people: where first, then how much, then what."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from burstline.domain.filters import filters_text
from burstline.domain.results import BurstKind, Status
from burstline.watch.ledger import Alert, AlertEvent, AlertPart, Folding, Reason
from burstline.watch.markup import Markup, as_text
from burstline_indexer.core.text import counted, first_of, printable, shortened

# For a burst and for a drop.
_TITLES = {
    AlertEvent.BEGAN: ("Burst began", "Fell"),
    AlertEvent.ESCALATED: ("Burst escalated", "Fell further"),
    AlertEvent.ENDED: ("Burst ended", "Is back"),
    AlertEvent.BEGAN_AND_ENDED: ("Burst began and ended", "Fell and is back"),
    AlertEvent.WITHDRAWN: ("Burst withdrawn", "Drop withdrawn"),
    AlertEvent.REMINDER: ("Burst goes on", "Still low"),
}
_SILENCE_TITLES = {
    AlertEvent.BEGAN: "Went quiet",
    AlertEvent.ESCALATED: "Went quiet",
    AlertEvent.BEGAN_AND_ENDED: "Went quiet and is back",
    AlertEvent.REMINDER: "Still quiet",
}
_REASONS = {
    Reason.STRONGER: (
        "This is far stronger than the last alert.",
        "This is far deeper than the last alert.",
    ),
    Reason.RELAPSE: (
        "It had long been far weaker, and is as strong again as at the last alert.",
        "It had come back, and has fallen again.",
    ),
    Reason.NEW_CAUSE: ("Its first cause is not that of earlier alerts.",) * 2,
    Reason.LASTING: ("It has not come back. After so long this counts as usual.",) * 2,
}
_NEW_WORDS = "Its latest hits have words that those of earlier alerts did not."
_LONGEST_SUBJECT = 80
_NAMES_PER_HEADLINE = 8


@dataclass(frozen=True)
class Phrasing:
    alert: Alert
    markup: Markup
    headlines: int  # How many patterns or documents are listed.
    longest: int  # Of each outside text.

    def title(self) -> str:
        alert, burst = self.alert, self.alert.burst
        what = _TITLES[alert.event][self._is_drop]
        if self._is_drop and not burst.hits:
            what = _SILENCE_TITLES.get(alert.event, what)
        if alert.reason is Reason.LASTING:
            what = "No longer reported"
        rank = f"[{alert.severity.upper()}] " if alert.severity else ""
        topic, subject = self._outside(burst.topic), self._subject()
        if not subject:
            return f"{rank}{what}: {topic}"
        return f"{rank}{what}: {self._outside(shortened(subject, _LONGEST_SUBJECT))} ({topic})"

    def lines(self) -> Iterator[str]:
        alert, burst = self.alert, self.alert.burst
        if alert.event is AlertEvent.WITHDRAWN:
            yield f"Later documents show that this was no {burst.kind}. It had:"
        if alert.folding:
            yield from self._folding(alert.folding)
        if self._is_several:
            yield f"The strongest is {self._outside(str(burst.group or burst.title))}:"
        for cause in burst.causes[: 2 if self.headlines > 1 and not self._is_several else 1]:
            yield self._outside(burst.cause_text(cause, together=True))
        yield self._figures()
        if burst.caveat:
            yield f"{self._outside(burst.caveat)}."
        has_new_words = alert.reason is Reason.NEW_CAUSE and not burst.causes
        if alert.reason:
            yield _NEW_WORDS if has_new_words else _REASONS[alert.reason][self._is_drop]
        for pattern in burst.patterns[: self.headlines]:
            mark = " (new)" if pattern.new else ""
            count = f"{pattern.hits:,} ×" if pattern.hits else "Missing:"
            yield f"• {count} {self._outside(pattern.template)}{mark}"
        yield from self._search()
        if burst.terms and (has_new_words or not burst.patterns):
            yield f"Terms: {self._outside(', '.join(burst.terms))}"
        if not burst.patterns:
            yield from (f"• {self._outside(it.title)}" for it in burst.documents[: self.headlines])

    @property
    def _is_drop(self) -> bool:
        return self.alert.burst.kind is BurstKind.DROP

    @property
    def _is_several(self) -> bool:
        return self.alert.folding is not None and len(self.alert.folding.parts) > 1

    def _subject(self) -> str:
        alert, burst = self.alert, self.alert.burst
        if alert.folding and self._is_several:
            more = " more" if alert.folding.earlier and not alert.reason else ""
            things = f"values of {burst.group.field}" if burst.group else "stories"
            return f"{len(alert.folding.parts):,}{more} {things}"
        if alert.is_story:
            return burst.title
        return str(burst.group or (burst.causes[0].leading if burst.causes else ""))

    def _folding(self, folding: Folding) -> Iterator[str]:
        if self._is_several and self.alert.is_story:
            yield from map(self._story_line, folding.parts[: self.headlines + 2])
            if (rest := len(folding.parts) - self.headlines - 2) > 0:
                yield f"• and {rest:,} more"
        elif self._is_several:
            yield f"{self._names([part.value for part in folding.parts])}."
        if folding.earlier:
            yield f"Announced earlier in the same storm: {folding.earlier:,}."
        if folding.left_out:
            yield f"Others that stood out, past the limit on analyses: {len(folding.left_out):,}."
        if folding.remaining:
            yield f"Not yet over: {self._names(folding.remaining)}."

    def _story_line(self, part: AlertPart) -> str:
        return f"• {self._outside(part.headline)}"

    def _figures(self) -> str:
        burst = self.alert.burst
        start, end = burst.time_text(burst.start), burst.time_text(burst.end)
        when = f"since {start}" if burst.status is Status.ONGOING else f"from {start} to {end}"
        hits = counted(burst.hits, "strong hit" if burst.min_relevance else "hit")
        expected = f"{burst.expected:,.1f}" if burst.expected >= 1 else f"{burst.expected:.2g}"
        size = f"lift {burst.lift:,.1f}, "
        if self._is_drop:
            hits, size = (hits, f"{burst.lift:.0%} of usual, ") if burst.hits else ("No hits", "")
        return f"{hits} {when}, where {expected} were expected: {size}p-value {burst.p_value:.1g}."

    def _search(self) -> Iterator[str]:
        burst, filters = self.alert.burst, self.alert.filters
        # A template says more than the query that was made from it.
        has_query = burst.query.strip() and not (self.alert.is_story and burst.patterns and filters)
        where = f" in {self._outside(burst.index)}"
        if has_query or not filters:
            yield f"Query: {self._outside(burst.query) or 'all documents'}{where}"
        if filters:
            yield f"Filter: {self._outside(filters_text(filters))}{'' if has_query else where}"

    def _names(self, names: Sequence[str]) -> str:
        most = max(self.headlines * _NAMES_PER_HEADLINE, 3)
        shown = [self._outside(shortened(name, _LONGEST_SUBJECT)) for name in names[:most]]
        return first_of([*shown, *names[most:]], most)

    def _outside(self, text: str) -> str:
        """For all text that comes from documents or from the watch file."""
        return as_text(printable(shortened(text, self.longest + 1)), self.markup)
