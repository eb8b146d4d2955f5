"""The patterns that tell most about each burst of a log."""

import math
from collections.abc import Sequence

from msgspec import structs

from burstline.detection.stream import Stream
from burstline.domain.results import Burst, BurstKind, FieldValue, Pattern
from burstline.domain.spans import Span
from burstline.model.measures import rounded
from burstline.patterns.catalogue import Catalogue
from burstline.patterns.census import Census
from burstline.patterns.joining import Words
from burstline.patterns.novelty import Novelty, lead_in
from burstline.query.parse import Query

_SHOWN, _SHOWN_NEW = 5, 3
_COMMONEST, _MOST_WEIGHED = 20, 100  # Of a burst's templates. A limit on work.
_TELLING = math.log(1000)  # A likelihood ratio that chance seldom gives to any of them.


def with_patterns(bursts: Sequence[Burst], stream: Stream, query: Query) -> list[Burst]:
    if not bursts or not stream.is_log:
        return list(bursts)
    limits = stream.snapshot.lines.limits
    reader = _PatternReader(
        stream, query, max(limits.most_lines // len(bursts), limits.first_lines)
    )
    # In order of time, since what one burst finds to be old is old in every later one.
    found = {id(it): reader.patterns(it) for it in sorted(bursts, key=lambda it: it.start)}
    return [structs.replace(burst, patterns=found[id(burst)]) for burst in bursts]


class _PatternReader:
    """Keeps what the bursts of one result share."""

    def __init__(self, stream: Stream, query: Query, most_lines: int) -> None:
        self._stream, self._query, self._most_lines = stream, query, most_lines
        self._novelty = Novelty(stream)
        # A burst alone may have too few lines to show which words vary.
        self._catalogue = Catalogue(stream.snapshot.layout)
        self._catalogue.learn(hit.line for hit in stream.unmasked_sample)
        self._totals: dict[tuple[FieldValue | None, Words], int] = {}
        self._all: dict[FieldValue | None, int] = {}

    def patterns(self, burst: Burst) -> tuple[Pattern, ...]:
        return self._missing(burst) if burst.kind is BurstKind.DROP else self._raised(burst)

    def _raised(self, burst: Burst) -> tuple[Pattern, ...]:
        snapshot = self._stream.of_group(burst.group).snapshot
        wide = lead_in(burst.span, self._stream).hull(burst.span)
        census = Census(snapshot, self._query, wide, self._most_lines, self._catalogue)
        catalogue, tallies = self._catalogue, census.tallies
        keys = sorted(tallies, key=lambda key: (-tallies[key].lines, key))
        if len(keys) > _MOST_WEIGHED:  # What set the burst off is among the first to appear.
            by_onset = sorted(
                keys[_COMMONEST:], key=lambda it: min(tallies[it].times_ms, default=0)
            )
            keys = [*keys[:_COMMONEST], *by_onset][:_MOST_WEIGHED]
        inside = census.counts(keys, burst.span)
        widely = census.counts(keys, wide) if census.unread else [tallies[it].lines for it in keys]
        totals = self._totals_of(burst.group, keys)
        # A template that the engine cannot find would seem to have no earlier lines.
        findable = [key for key, total in zip(keys, totals, strict=True) if total]
        new = self._novelty.unseen(findable, catalogue, wide.start_ms)
        rate = self._usual_rate(burst, sum(inside))
        patterns = {
            key: Pattern(
                template=catalogue.template(key),
                hits=lines if key in new or lines > 2 * hits else hits,
                new=key in new,
                expected=rounded(rate * max(total - lines, 0)),
            )
            for key, hits, lines, total in zip(keys, inside, widely, totals, strict=True)
        }
        risen = [key for key, it in patterns.items() if it.hits > it.expected]
        risen.sort(key=lambda key: -_surprise(patterns[key]))
        telling = [it for it in risen if it in new or _surprise(patterns[it]) >= _TELLING]
        first = [*risen[:1], *[key for key in telling if key in new][:_SHOWN_NEW]]
        chosen = []
        for key in list(dict.fromkeys([*first, *telling]))[:_SHOWN]:
            is_new = key in new or (
                key in findable and self._novelty.is_new(key, catalogue, wide.start_ms)
            )
            chosen.append(structs.replace(patterns[key], new=is_new))
        return tuple(sorted(chosen, key=lambda it: (it.expected - it.hits, it.template)))

    def _missing(self, drop: Burst) -> tuple[Pattern, ...]:
        """Of the templates of the last lines before a drop, those that it lacks most."""
        snapshot = self._stream.of_group(drop.group).snapshot
        source, catalogue = snapshot.lines, self._catalogue
        before = Span(self._stream.with_history.start_ms, drop.span.start_ms)
        lines = source.latest(self._query, before, source.limits.first_lines)
        seen = map(catalogue.key_of, catalogue.learn(line.text for line in lines))
        keys = list(filter(catalogue.is_searchable, dict.fromkeys(seen)))[:_MOST_WEIGHED]
        inside = source.counts(self._query, [(catalogue.sieve(key), drop.span) for key in keys])
        totals = self._totals_of(drop.group, keys)
        rate = drop.expected / max(self._all_of(drop.group) - drop.hits, 1)
        patterns = [
            Pattern(
                template=catalogue.template(key), hits=hits, expected=rounded(rate * (n - hits))
            )
            for key, hits, n in zip(keys, inside, totals, strict=True)
        ]
        fallen = [it for it in patterns if it.hits < it.expected and _surprise(it) >= _TELLING]
        return tuple(sorted(fallen, key=lambda it: (it.hits - it.expected, it.template))[:_SHOWN])

    def _usual_rate(self, burst: Burst, inside: int) -> float:
        """How many lines the burst's time would usually hold for each line at other times."""
        usual = max(inside - burst.hits, 0) + burst.expected  # It may count only its best hits.
        return usual / max(self._all_of(burst.group) - inside, 1)

    def _all_of(self, group: FieldValue | None) -> int:
        if group not in self._all:
            stream = self._stream.of_group(group)
            self._all[group] = stream.snapshot.count(self._query, stream.with_history)
        return self._all[group]

    def _totals_of(self, group: FieldValue | None, keys: Sequence[Words]) -> list[int]:
        stream = self._stream.of_group(group)
        unknown = [(group, key) for key in keys if (group, key) not in self._totals]
        asked = [(self._catalogue.sieve(key), stream.with_history) for _, key in unknown]
        counts = stream.snapshot.lines.counts(self._query, asked)
        self._totals.update(zip(unknown, counts, strict=True))
        return [self._totals[group, key] for key in keys]


def _surprise(pattern: Pattern) -> float:
    """The log-likelihood ratio of its hits, for a Poisson count. Nothing is quite impossible."""
    hits, expected = pattern.hits, max(pattern.expected, 0.01)
    return (hits * math.log(hits / expected) if hits else 0) - hits + expected
