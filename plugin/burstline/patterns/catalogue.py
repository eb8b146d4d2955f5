"""The templates of the lines seen so far, and the searches that tell each from the others."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache

from burstline.engines.base import IndexLayout
from burstline.engines.lines import Sieve
from burstline.patterns.joining import Joiner, Words
from burstline.patterns.masking import CUT, MASK, masked, shown, words_of
from burstline.query.tree import And, Filter, Node, Not, Or, Phrase, Word
from burstline.query.writing import written

_MOST_ABSENT = 40
_PHRASE_WORDS = 6  # In a keyword a phrase takes a regular expression, which must stay small.


class Catalogue:
    """A template is known by its key: its words in order and in lower case."""

    def __init__(self, layout: IndexLayout) -> None:
        self._layout = layout
        self._joiner = Joiner()
        self._forms: Counter[str] = Counter()
        self._keys: dict[str, Words] = {}
        self._spellings: dict[Words, str] = {}
        self._terms = cache(lambda key: frozenset(layout.analyzer.stems(" ".join(key))))

    def __len__(self) -> int:
        """How many distinct lines it holds, once they are masked."""
        return len(self._joiner)

    def learn(self, lines: Iterable[str]) -> list[str]:
        """Gives each line's masked form. Any key may change with that, as lines are joined."""
        forms = list(map(masked, lines))
        is_known = all(form in self._forms for form in forms)
        self._forms.update(forms)
        if is_known:
            return forms
        self._joiner.learn(forms)
        spellings: defaultdict[Words, Counter[str]] = defaultdict(Counter)
        for form, lines_seen in self._forms.items():
            general = self._joiner.general(form)
            self._keys[form] = key = tuple(map(str.lower, words_of(general)))
            spellings[key][general] += lines_seen
        self._spellings = {
            key: max(sorted(it), key=it.__getitem__) for key, it in spellings.items()
        }
        return forms

    def key_of(self, form: str) -> Words:
        return self._keys[form]

    def key_of_line(self, line: str, like: Words) -> Words:
        """Without learning it. It has the key `like` if it fits that template, with any name."""
        form, spelling = masked(line), self._spellings[like]
        is_joined = any(
            len(words_of(it)) > len(like) for it in self._forms if self._keys[it] == like
        )
        if is_joined and re.fullmatch(r"\S+".join(map(re.escape, spelling.split(MASK))), form):
            return like
        return tuple(map(str.lower, words_of(form)))

    def template(self, key: Words) -> str:
        return shown(self._spellings[key])

    def is_searchable(self, key: Words) -> bool:
        return bool(self._terms(key))

    def sieve(self, key: Words, intruders: Iterable[Words] = ()) -> Sieve:
        """It leaves out the templates that have all of this one's words and more, and these."""
        form, absent = self._spellings[key], self.absent(key, {*self._rivals(key), *intruders})
        pieces = tuple(form.removesuffix(CUT).split(MASK))
        return Sieve(tuple(dict.fromkeys(key)), absent[:_MOST_ABSENT], pieces, form.endswith(CUT))

    def can_sieve(self, key: Words, *, by_stems: bool) -> bool:
        """Whether its sieve holds no other template. None tells "up to down" from "down to up"."""
        rivals, terms = self._rivals(key), self._terms(key)
        if not terms or len(self.absent(key, rivals)) > _MOST_ABSENT:
            return False
        if by_stems:
            return all(self._terms(other) != terms for other in rivals)
        return all(set(other) != set(key) for other in rivals)

    def query(self, key: Words) -> str:
        """In the search syntax: the template's phrases, and no word that only a longer one has."""
        runs = (words_of(piece) for piece in self._spellings[key].split(MASK))
        phrases = [
            run[at : at + _PHRASE_WORDS] for run in runs for at in range(0, len(run), _PHRASE_WORDS)
        ]
        rivals = [other for other in self._rivals(key) if self._holds_all(other, phrases)]
        stems = self._layout.analyzer.stems
        absent = self.absent(key, rivals)[:_MOST_ABSENT]
        nodes: list[Node]
        if self._layout.stemmed and any(self._terms(it) == self._terms(key) for it in rivals):
            nodes = [self._as_written(" ".join(phrase)) for phrase in phrases]
            nodes += [Not(self._as_written(word)) for word in absent]
        else:
            # With a stop word at its end, a phrase would need more than an index's stems.
            phrases = [self._trimmed(it) if self._layout.stemmed else it for it in phrases]
            nodes = [Phrase(" ".join(phrase)) for phrase in phrases if phrase]
            nodes += [Not(Word(word)) for word in absent if stems(word)]
            nodes += [Not(Phrase(word)) for word in absent if not stems(word)]
        return written(And(tuple(dict.fromkeys(nodes))))

    def _rivals(self, key: Words) -> list[Words]:
        """The other templates that a search for this one's words may find too."""
        terms = self._terms(key)
        return [other for other in self._spellings if other != key and terms <= self._terms(other)]

    def absent(self, key: Words, others: Iterable[Words]) -> Words:
        """A word of each of the others that this template lacks, if possible with another stem."""
        absent: list[str] = []
        for other in sorted(others):
            extra = [word for word in other if word not in key]
            if extra and set(extra).isdisjoint(absent):
                absent.append(min(extra, key=lambda word: self._terms((word,)) <= self._terms(key)))
        return tuple(absent)

    def _holds_all(self, key: Words, phrases: Iterable[Words]) -> bool:
        stems = self._layout.analyzer.joined_stems
        return all(stems(" ".join(phrase)) in stems(" ".join(key)) for phrase in phrases)

    def _trimmed(self, phrase: Words) -> Words:
        places = [at for at, word in enumerate(phrase) if self._terms((word,))]
        return phrase[places[0] : places[-1] + 1] if places else ()

    def _as_written(self, text: str) -> Node:
        return Or(tuple(Filter(field, (text,)) for field in self._layout.text_fields))
