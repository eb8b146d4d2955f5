"""Sorts every line of a span into templates, while reading only a few of them.

Lines are read newest first. Once a template proves common, the engine counts its older lines and
leaves them out of what is read next. What remains to be read is the rare lines, so none is missed.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from burstline.domain.outcomes import OUTCOMES
from burstline.domain.spans import Span
from burstline.engines.base import Snapshot
from burstline.engines.lines import LogLine, Sieve
from burstline.patterns.budget import ClauseBudget
from burstline.patterns.catalogue import Catalogue
from burstline.patterns.joining import Words
from burstline.query.parse import Query
from burstline_indexer.core.threads import Pool

_SEEN_OFTEN = 5  # So many lines of a template are read before the engine is asked how common it is.
_LARGEST_PAGE = 16  # Times the first.
# Each line in a page's span is tested against all sieves. With many, a page reaches back only a
# few times as far as the one before.
_MANY_SIEVES, _REACH = 30, 3
_EXTREMES, _PROBES = 20, 6
_SEARCHES_AT_ONCE = 4


@dataclass
class Tally:
    """The lines of one template. No line is in both parts."""

    form: str  # One of them, masked. Unlike a key, it stays the same if more lines are learnt.
    times_ms: list[int] = field(default_factory=list)  # Of those that were read.
    sieved: list[tuple[Sieve, Span]] = field(default_factory=list)  # The engine counts these.
    lines: int = 0


class Census:
    def __init__(
        self,
        snapshot: Snapshot,
        query: Query,
        span: Span,
        most_lines: int | None = None,
        catalogue: Catalogue | None = None,
    ) -> None:
        self.catalogue = Catalogue(snapshot.layout) if catalogue is None else catalogue
        self.unread: Span | None = span  # Left if a limit is reached. Only sieves hold its lines.
        self._source, self._query = snapshot.lines, query
        self._times_ms: defaultdict[str, list[int]] = defaultdict(list)  # By masked form.
        self._sieved: list[tuple[str, Sieve, Span, int]] = []  # With a form, and the count.
        self._judged: set[Words] = set()
        self._budget = ClauseBudget(self._source, len(snapshot.layout.text_fields), query)
        self._read(most_lines or self._source.limits.most_lines)
        self.tallies = self._tallied()

    def counts(self, keys: Sequence[Words], span: Span) -> list[int]:
        """The exact number of each template's lines in a part of the span."""
        asked = []
        counts = [sum(map(span.holds, self.tallies[key].times_ms)) for key in keys]
        for place, key in enumerate(keys):
            parts = self.tallies[key].sieved
            if self.unread and not parts:
                parts = [(self.catalogue.sieve(key), self.unread)]
            asked += [(place, it, part.cut_to(*span)) for it, part in parts if part.overlaps(span)]
        found = self._source.counts(self._query, [each[1:] for each in asked])
        for (place, *_), count in zip(asked, found, strict=True):
            counts[place] += count
        return counts

    def _read(self, most_lines: int) -> None:
        limits, reach_ms = self._source.limits, math.inf
        size, most_forms = limits.first_lines, len(self.catalogue) + limits.most_forms
        while (unread := self.unread) and most_lines > 0:
            window = unread.cut_to(max(unread.end_ms - reach_ms, unread.start_ms), unread.end_ms)
            forms, read_from_ms = self._read_page(window, min(size, most_lines))
            most_lines -= len(forms)
            rest = Span(unread.start_ms, read_from_ms)
            self.unread, sieves = rest if rest.length_ms else None, len(self._sieved)
            if not self.unread or most_lines <= 0 or len(self.catalogue) >= most_forms:
                return
            self._sieve_common(forms, rest)
            may_grow = rest == unread or size < _LARGEST_PAGE * limits.first_lines
            size *= 2 if may_grow and len(self._sieved) == sieves else 1
            if len(self._sieved) > _MANY_SIEVES and rest != unread:
                reach_ms = _REACH * (unread.end_ms - read_from_ms)

    def _read_page(self, span: Span, size: int) -> tuple[list[str], int]:
        """The forms of the latest lines that no sieve holds, and from when on none is left."""
        without = [sieve for _, sieve, _, _ in self._sieved]
        page = self._source.latest(self._query, span, size, without=without)
        forms = self.catalogue.learn(line.text for line in page)
        # A full page may end among the lines of one time, so those are left to the next.
        from_ms = span.start_ms if len(page) < size else min(page[-1].time_ms + 1, span.end_ms)
        for line, form in zip(page, forms, strict=True):
            if line.time_ms >= from_ms:
                self._times_ms[form].append(line.time_ms)
        return forms, from_ms

    def _sieve_common(self, forms: Sequence[str], span: Span) -> None:
        """Hand to the engine those of a page's templates that have too many lines to read."""
        catalogue = self.catalogue
        examples = {catalogue.key_of(form): form for form in forms}
        seen = Counter(map(catalogue.key_of, forms))
        often = (key for key, lines in seen.items() if lines >= _SEEN_OFTEN)
        keys = [key for key in often if key not in self._judged and catalogue.is_searchable(key)]
        self._judged.update(keys)
        sieves = list(map(catalogue.sieve, keys))
        counts = self._source.counts(self._query, [(sieve, span) for sieve in sieves])
        ranked = sorted(zip(counts, keys, sieves, strict=True), reverse=True)
        common = [each for each in ranked if each[0] >= self._fewest_lines()]
        with Pool(_SEARCHES_AT_ONCE) as pool:
            probes = list(pool.map(lambda each: self._probe(each[2], span), common))
        for (count, key, sieve), lines in zip(common, probes, strict=True):
            form = examples[key]
            if count >= self._fewest_lines() and (
                pure := self._pure_sieve(form, span, sieve, lines)
            ):
                if pure != sieve:
                    [count] = self._source.counts(self._query, [(pure, span)])
                self._judged.add(catalogue.key_of(form))
                self._budget.spend(pure)
                self._sieved.append((form, pure, span, count))

    def _fewest_lines(self) -> int:
        """Of a template that is worth a sieve."""
        limits = self._source.limits
        return limits.most_lines // 10 if self._budget.is_scarce() else limits.first_lines

    def _probe(self, sieve: Sieve, span: Span) -> list[LogLine]:
        """A rare line may have all the words of a common one, and more.

        Its length gives it away, or a word such as "failed".
        """
        marks = sorted(OUTCOMES.difference(sieve.words))
        return self._source.extremes(self._query, span, sieve, _EXTREMES, marks)

    def _pure_sieve(
        self, form: str, span: Span, probed: Sieve, lines: list[LogLine]
    ) -> Sieve | None:
        """A sieve for the form's template in which no other is found, given a first probe."""
        catalogue, intruders = self.catalogue, set[str]()
        for _ in range(_PROBES):
            found = {form, *catalogue.learn(line.text for line in lines)}
            intruders |= found
            key = catalogue.key_of(form)
            sieve = catalogue.sieve(key, map(catalogue.key_of, intruders))
            # A template that was sieved before it was joined to this one is counted already.
            own = [it for other, it, _, _ in self._sieved if catalogue.key_of(other) == key]
            names = [next((word for word in it.words if word not in key), "") for it in own]
            sieve = sieve._replace(absent=(*sieve.absent, *names))
            is_affordable = all(names) and self._budget.affords(sieve)
            if not is_affordable or not catalogue.can_sieve(key, by_stems=self._source.by_stems):
                return None
            if sieve.words == probed.words and {key} == set(map(catalogue.key_of, found)):
                return sieve
            probed, lines = sieve, self._probe(sieve, span)
        return None

    def _tallied(self) -> dict[Words, Tally]:
        tallies: dict[Words, Tally] = {}
        for form, times_ms in self._times_ms.items():
            tally = tallies.setdefault(self.catalogue.key_of(form), Tally(form))
            tally.times_ms += times_ms
            tally.lines += len(times_ms)
        for form, sieve, span, count in self._sieved:
            tally = tallies.setdefault(self.catalogue.key_of(form), Tally(form))
            tally.sieved.append((sieve, span))
            tally.lines += count
        return {key: it for key, it in tallies.items() if self.catalogue.is_searchable(key)}
