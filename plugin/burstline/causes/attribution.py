"""Finds the field values that explain each burst. All bursts share each round of counting."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TypeVar

from msgspec import structs

from burstline.causes.contrast import LEAST_EXPLAINED, Contrast
from burstline.causes.fields import can_be_shown, named_fields, safe_fields, safe_values
from burstline.causes.grouping import explanations, preference
from burstline.causes.portions import FEWEST_USUAL, Portions, Question, portions_of
from burstline.detection.stream import Stream
from burstline.domain.options import ExplainOptions
from burstline.domain.results import Burst, BurstKind, Cause, FieldValue
from burstline.engines.base import Held, Portion, ValueSample, ValueSource
from burstline.model.measures import rounded
from burstline.model.significance import FEWEST_HITS
from burstline.query.filters import as_spelt
from burstline_indexer.core.errors import BurstlineError

MOST_CAUSES = 3
_MOST_TOGETHER = 4
_VALUES_PER_FIELD = 10
_MOST_SUSPECTS = 8  # Of a burst. Every pair of them is counted.
_SPREADS = 2  # Standard deviations by which a sample may have missed a value's share.

_Burst = TypeVar("_Burst", bound=Burst)


def with_causes(
    questions: Sequence[Question[_Burst]], stream: Stream, options: ExplainOptions
) -> tuple[list[_Burst], tuple[str, ...]]:
    """The bursts and, if the engine failed to count, a note that says so."""
    named, bursts = named_fields(stream, options), [it.burst for it in questions]
    # A drop to nothing lacks every value alike.
    asked = [it for it in questions if it.burst.hits and _has_changed(it.burst)]
    try:
        found = {} if options.no_explain or not asked else _causes(asked, stream, named)
    except BurstlineError as error:  # The bursts themselves are whole, and may be urgent.
        return bursts, (f"No causes are given, as they could not be counted. {error}",)
    return [structs.replace(it, causes=found.get(it.id, ())) for it in bursts], ()


def _has_changed(burst: Burst) -> bool:
    return burst.lift < 1 if burst.kind is BurstKind.DROP else burst.lift > 1


class _Counts:
    """What the engine has counted, so that nothing is asked for twice."""

    def __init__(self, source: ValueSource) -> None:
        self._source = source
        self._known: dict[tuple[Portion, Held], int] = {}

    def fetch(self, wanted: Iterable[tuple[Portion, Held]]) -> None:
        asked: dict[Portion, dict[Held, None]] = {}
        for portion, values in wanted:
            for held in ((), tuple(sorted(values))):
                if (portion, held) not in self._known:
                    asked.setdefault(portion, {})[held] = None
        for portion, counts in self._source.count({p: list(it) for p, it in asked.items()}).items():
            self._known |= zip(((portion, held) for held in asked[portion]), counts, strict=True)

    def of(self, portion: Portion, *values: FieldValue) -> tuple[int, int]:
        """The hits that hold the values, and all."""
        return self._known[portion, tuple(sorted(set(values)))], self._known[portion, ()]


@dataclass
class _Inquiry:
    """The search for one burst's causes. Each round leaves fewer suspects."""

    burst: Burst
    portions: Portions
    sample: ValueSample
    counts: _Counts
    suspects: list[FieldValue]

    def first_counts(self) -> Iterator[tuple[Portion, Held]]:
        for held in self.suspects:
            yield self.portions.usual, (held,)
            if self.burst.kind is BurstKind.DROP:
                yield self.portions.inside, (held,)

    def narrow(self) -> None:
        guesses = {it: guess for it in self.suspects if (guess := self._at_best(it)).is_large}
        likeliest = sorted(guesses, key=lambda it: (-guesses[it].evidence, it))
        places = sorted(guesses, key=lambda it: preference(it, guesses[it]))
        ranked = [*likeliest[: _MOST_SUSPECTS // 2], *places]
        self.suspects = list(dict.fromkeys(ranked))[:_MOST_SUSPECTS]

    def last_counts(self) -> Iterator[tuple[Portion, Held]]:
        inside, usual, recent, _ = self.portions
        for held in self.suspects:
            yield from ((portion, (held,)) for portion in (inside, recent) if portion)
        for pair in combinations(self.suspects, 2):
            yield from ((portion, pair) for portion in (inside, usual))

    def causes(self, fields: int) -> tuple[Cause, ...]:
        large = [it for it in self.suspects if self._of(it).is_large and self._is_new(it)]
        clear = [it for it in large if self._of(it).is_significant(fields)]
        # Among all lines a host may be lost in the noise, and yet hold every one of the errors.
        proven = [
            it
            for it in large
            if it in clear
            or any(self._of(it, by).within(self._of(by)).is_significant(fields) for by in clear)
        ]
        return tuple(
            Cause(
                field=leading.field,
                value=leading.value,
                # The engine also counts the near copies that the burst's hits leave out.
                hits=round(self._of(leading).share * self.burst.hits),
                share=rounded(self._of(leading).share),
                usual_share=rounded(self._of(leading).usual_share),
                together=together[:_MOST_TOGETHER],
            )
            for leading, together in explanations(proven, self._of, fields)[:MOST_CAUSES]
        )

    def _of(self, *values: FieldValue, against: Portion | None = None) -> Contrast:
        inside = self.counts.of(self.portions.inside, *values)
        usual = self.counts.of(against or self.portions.usual, *values)
        return Contrast(*inside, *usual, self.burst.lift)

    def _at_best(self, held: FieldValue) -> Contrast:
        if self.burst.kind is BurstKind.DROP:
            return self._of(held)
        usual = self.counts.of(self.portions.usual, held)
        return Contrast(*_upper_count(self.burst, self.sample, held), *usual, self.burst.lift)

    def _is_new(self, held: FieldValue) -> bool:
        """Last week's release is on all hits now, though on few of the month's."""
        if not self.portions.recent:
            return True
        recent = self._of(held, against=self.portions.recent)
        is_large = recent.has_moved and recent.explained >= LEAST_EXPLAINED / 2
        return is_large or recent.usual_total < FEWEST_USUAL


def _causes(
    questions: Sequence[Question[Burst]], stream: Stream, named: Sequence[str]
) -> dict[str, tuple[Cause, ...]]:
    source = stream.snapshot.values
    fields = named or safe_fields(stream, questions)
    if not fields:
        return {}
    pairs = zip(questions, portions_of(stream, questions), strict=True)
    cases = [(question, portions) for question, portions in pairs if portions]
    samples = source.commonest([it.searched for _, it in cases], fields, _VALUES_PER_FIELD)
    counts, inquiries = _Counts(source), []
    for (question, portions), sample in zip(cases, samples, strict=True):
        suspects = _suspects(question, portions, sample if named else safe_values(sample), fields)
        inquiries.append(_Inquiry(question.burst, portions, sample, counts, suspects))
    counts.fetch(wanted for it in inquiries for wanted in it.first_counts())
    for inquiry in inquiries:
        inquiry.narrow()
    counts.fetch(wanted for it in inquiries for wanted in it.last_counts())
    return {it.burst.id: it.causes(len(fields)) for it in inquiries}


def _suspects(
    question: Question[Burst], portions: Portions, sample: ValueSample, fields: Sequence[str]
) -> list[FieldValue]:
    """The values that are frequent enough to explain much, whatever their usual share."""
    burst = question.burst
    given = [burst.group.field] if burst.group else []
    if portions.usual.query != question.query:  # Other documents differ in what it asks for.
        given += [as_spelt(it.field, fields) for it in question.query.conditions if it.field]
    least_share = LEAST_EXPLAINED * (1 - min(burst.lift, 1 / burst.lift))

    def is_frequent(held: FieldValue) -> bool:
        hits, total = _upper_count(burst, sample, held)
        return sample.counts[held] >= FEWEST_HITS and hits >= least_share * total

    return [
        it for it in sample.counts if it.field not in given and can_be_shown(it) and is_frequent(it)
    ]


def _upper_count(burst: Burst, sample: ValueSample, held: FieldValue) -> tuple[float, int]:
    """The most hits that the sample could have had with this value, and its size."""
    hits, total = sample.counts[held], sample.documents
    spread = math.sqrt(hits * max(1 - hits / total, 0)) if total < burst.hits else 0
    return min(hits + _SPREADS * spread, total), total
