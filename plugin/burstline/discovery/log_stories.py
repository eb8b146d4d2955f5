"""The stories of a log: each is a burst of one message pattern."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from msgspec import structs

from burstline.detection.evidence import with_documents
from burstline.detection.fetching import read_hits
from burstline.detection.pipeline import analyse
from burstline.detection.stream import Stream
from burstline.discovery.records import Findings, Story
from burstline.discovery.suspects import suspected_patterns
from burstline.discovery.words import is_content_word
from burstline.domain.commands import DiscoverOptions
from burstline.domain.options import Copies, ModelOptions, Syntax
from burstline.domain.results import Burst, Pattern, Result
from burstline.model.measures import rounded
from burstline.model.significance import FEWEST_HITS, adjusted
from burstline.patterns.catalogue import Catalogue
from burstline.patterns.census import Census
from burstline.patterns.novelty import Novelty, lead_in
from burstline.patterns.queries import query_text
from burstline.query.parse import EVERYTHING, Query
from burstline_indexer.core.progress import progress
from burstline_indexer.core.threads import Pool
from burstline_indexer.core.times import from_ms

_TESTS_PER_STORY, _SPARE_TESTS = 2, 30  # A limit on work.
_TESTS_AT_ONCE = 4
_LINES_CHECKED, _BURSTS_CHECKED = 50, 3
_NEARLY_ALL = 0.99  # Of a span.
_MOST_TERMS = 8


class _Tested(NamedTuple):
    form: str  # One of its lines, masked.
    result: Result
    bursts: list[Burst]


def log_stories(stream: Stream, options: DiscoverOptions, after_ms: int) -> Findings:
    stream = _from_first_line(stream)
    with progress("Reading lines", None):
        census = Census(stream.snapshot, EVERYTHING, stream.with_history)
    tallies = [it for it in census.tallies.values() if it.lines >= FEWEST_HITS]
    with progress("Screening patterns", None):
        suspects = suspected_patterns(stream, tallies, census.unread, options.alpha, after_ms)
    waiting = [it.form for it in suspects]
    tested = _tested(stream, census, waiting, options, after_ms)
    found = [(each, burst) for each in tested for burst in each.bursts]
    # Each further burst of a pattern is one more test.
    tried = max(len(tallies), len(tested))
    tests_made = tried + sum(len(each.bursts[1:]) for each in tested)
    p_values = np.array([burst.p_value for _, burst in found])
    q_values = adjusted(p_values, tests_made)
    passed = [
        (each, structs.replace(burst, p_value=rounded(q_value)))
        for (each, burst), q_value in zip(found, q_values.tolist(), strict=True)
        if q_value <= options.alpha
    ]
    listed = _ranked(passed)[: options.top]
    novelty = Novelty(stream)
    stories = []
    with progress("Looking for earlier lines", len(listed)) as advance:
        for each, burst in sorted(listed, key=lambda pair: pair[1].start):
            stories.append((_story(stream, each, burst, census.catalogue, novelty), each.result))
            advance(1)
    return Findings(
        sorted(stories, key=lambda pair: -pair[0].score),
        tried=tried,
        p_factor=max(tests_made, 1) / max(len(passed), 1),
        more=bool(waiting) or len(passed) > len(listed),
        notes=_notes(stream, census),
    )


def _from_first_line(stream: Stream) -> Stream:
    """The time before a young index began was not quiet: beside it, every pattern would burst."""
    recorded = stream.span.cut_to(stream.outermost_ms[0], stream.span.end_ms)
    is_young = not stream.history and recorded.length_ms < _NEARLY_ALL * stream.span.length_ms
    return replace(stream, span=recorded) if is_young else stream


def _ranked(found: list[tuple[_Tested, Burst]]) -> list[tuple[_Tested, Burst]]:
    """A pattern's k-th burst scores 1 / k², or a chatty one would take every place."""
    seen: Counter[str] = Counter()
    ranked = []
    for tested, burst in sorted(found, key=lambda pair: -pair[1].score):
        seen[tested.form] += 1
        score = rounded(burst.score / seen[tested.form] ** 2)
        ranked.append((tested, structs.replace(burst, score=score)))
    return sorted(ranked, key=lambda pair: (-pair[1].score, pair[1].start))


def _tested(
    stream: Stream, census: Census, waiting: list[str], options: DiscoverOptions, after_ms: int
) -> list[_Tested]:
    """Takes from `waiting`, and adds any pattern that turns up in the burst of another."""
    catalogue, model = census.catalogue, ModelOptions(alpha=options.alpha, copies=Copies.ALL)
    sieved = {tally.form for tally in census.tallies.values() if tally.sieved}
    most, done = _SPARE_TESTS + _TESTS_PER_STORY * options.top, set[str]()
    tested: list[_Tested] = []

    def text_of(form: str) -> str:
        return query_text(catalogue, catalogue.key_of(form))

    def detected(text: str) -> Result:
        hit_set = read_hits(stream, Query(text, syntax=Syntax.SEARCH), model)
        hit_set = replace(hit_set, takes_sample=False)
        # A story's terms are those of its pattern.
        return analyse(hit_set, model, suggest=False, add_evidence=with_documents).result

    # One query may upgrade an index of format 1, which no other may be reading then.
    at_once = 1 if stream.snapshot.lines.by_stems else _TESTS_AT_ONCE
    with progress("Testing patterns", len(waiting[:most])) as advance, Pool(at_once) as pool:
        while batch := waiting[: most - len(tested)]:
            del waiting[: len(batch)]
            forms = {text: form for form in batch if (text := text_of(form)) not in done}
            done.update(forms)
            for (text, form), result in zip(forms.items(), pool.map(detected, forms), strict=True):
                bursts = [it for it in result.bursts if _is_story(it, after_ms)]
                waiting[:0] = _hidden(stream, catalogue, form, bursts) if form in sieved else []
                if text_of(form) == text:
                    tested.append(_Tested(form, result, bursts))
                    advance(1)
                else:
                    waiting.insert(0, form)
    return list({catalogue.key_of(it.form): it for it in tested}.values())


def _is_story(burst: Burst, after_ms: int) -> bool:
    """No flare, and no mere end of a long rise that lies in a narrow span's history."""
    is_raised = burst.hits >= FEWEST_HITS and burst.lift > 1
    return is_raised and not burst.parent and burst.span.end_ms > after_ms


def _hidden(stream: Stream, catalogue: Catalogue, form: str, bursts: list[Burst]) -> list[str]:
    """The other patterns in a common one's bursts. Not every field's scores give them away."""
    sieve, source = catalogue.sieve(catalogue.key_of(form)), stream.snapshot.lines
    forms = catalogue.learn(
        line.text
        for burst in bursts[:_BURSTS_CHECKED]
        for line in source.latest(EVERYTHING, burst.span, _LINES_CHECKED, within=sieve)
    )
    others = {catalogue.key_of(each): each for each in forms}
    return [
        each
        for key, each in others.items()
        if key != catalogue.key_of(form) and catalogue.is_searchable(key)
    ]


def _story(
    stream: Stream, tested: _Tested, burst: Burst, catalogue: Catalogue, novelty: Novelty
) -> Story:
    key, query = catalogue.key_of(tested.form), Query.of(tested.result)
    pattern = Pattern(
        template=catalogue.template(key),
        hits=stream.snapshot.count(query, burst.span) if burst.min_relevance else burst.hits,
        new=novelty.is_new(key, catalogue, lead_in(burst.span, stream).start_ms),
        expected=burst.expected,
    )
    terms = tuple(filter(is_content_word, dict.fromkeys(key)))[:_MOST_TERMS]
    named = structs.replace(burst, terms=terms, patterns=(pattern,))
    return Story(**structs.asdict(named), query=query.text)


def _notes(stream: Stream, census: Census) -> tuple[str, ...]:
    if not census.unread or not census.unread.overlaps(stream.span):
        return ()
    until = from_ms(census.unread.end_ms).astimezone(stream.zone)
    return (
        f"The log has too many kinds of lines to read them all, so rare patterns from before "
        f"{until:%Y-%m-%d %H:%M} may be missing. Narrow the span or the filters to see them.",
    )
