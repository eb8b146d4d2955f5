"""A template as a query that a person can read, and paste into `detect`."""

from itertools import accumulate, pairwise

from burstline.domain.results import MASK
from burstline.patterns.catalogue import MOST_ABSENT, Catalogue
from burstline.patterns.joining import Words
from burstline.patterns.masking import words_of
from burstline.query.tree import And, Filter, Node, Not, Or, Phrase, Word
from burstline.query.writing import written

_KEYWORD_PHRASE_WORDS = 6  # There a phrase takes a regular expression, which must stay small.


def query_text(catalogue: Catalogue, key: Words) -> str:
    """In the search syntax: its phrases, and none of the words that mark a longer template."""
    layout, phrases = catalogue.layout, _phrases(catalogue, key)
    stems = layout.analyzer.joined_stems
    rivals = [
        other
        for other in catalogue.rivals(key)
        if all(stems(" ".join(phrase)) in stems(" ".join(other)) for phrase in phrases)
    ]
    absent = catalogue.absent(key, rivals)[:MOST_ABSENT]
    nodes: list[Node]
    if layout.stemmed and any(catalogue.stems(it) == catalogue.stems(key) for it in rivals):
        # Stems tell neither "starting" from "started", nor "not ready" from "ready".

        def as_written(text: str) -> Node:
            return Or(tuple(Filter(field, (text,)) for field in layout.text_fields))

        nodes = [as_written(" ".join(phrase)) for phrase in phrases]
        nodes += [Not(as_written(word)) for word in absent]
    else:
        phrases = [_trimmed(it, catalogue) for it in phrases] if layout.stemmed else phrases
        nodes = [Phrase(" ".join(phrase)) for phrase in phrases if phrase]
        nodes += [Not(Word(word)) for word in absent]
    return written(And(tuple(dict.fromkeys(nodes))))


def _phrases(catalogue: Catalogue, key: Words) -> list[Words]:
    """The runs of words that no mask parts in any of its spellings."""
    spellings = catalogue.spellings(key)
    runs = ([len(words_of(piece)) for piece in form.split(MASK)] for form in spellings)
    cuts = {0, *(cut for lengths in runs for cut in accumulate(lengths))}
    if catalogue.layout.unsplit:
        steps = (range(*ends, _KEYWORD_PHRASE_WORDS) for ends in pairwise(sorted(cuts)))
        cuts = cuts.union(*steps)
    words = words_of(catalogue.template(key))
    return [words[start:end] for start, end in pairwise(sorted(cuts))]


def _trimmed(phrase: Words, catalogue: Catalogue) -> Words:
    """A stop word at its end would need more of the index than its stems."""
    places = [at for at, word in enumerate(phrase) if catalogue.stems((word,))]
    return phrase[places[0] : places[-1] + 1] if places else ()
