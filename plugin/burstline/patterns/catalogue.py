"""The templates of the lines seen so far, and the sieves that tell each from the others."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache

from burstline.domain.results import MASK
from burstline.engines.base import IndexLayout
from burstline.engines.lines import Sieve
from burstline.patterns.joining import Joiner, Words
from burstline.patterns.masking import masked, shown, words_of

MOST_ABSENT = 40
_MOST_SPELLINGS = 4
_USUAL_SHARE = 0.1  # Of the lines of a template's commonest spelling.


class Catalogue:
    """A template is known by its key: its words in order and in lower case."""

    def __init__(self, layout: IndexLayout) -> None:
        self.layout = layout
        self.stems = cache(lambda words: frozenset(layout.analyzer.stems(" ".join(words))))
        self._joiner = Joiner()
        self._forms: Counter[str] = Counter()
        self._keys: dict[str, Words] = {}
        self._spellings: dict[Words, Counter[str]] = {}
        self._joined: set[Words] = set()

    def __len__(self) -> int:
        """How many distinct lines it holds, once they are masked."""
        return len(self._joiner)

    def learn(self, lines: Iterable[str]) -> list[str]:
        """Gives each line's masked form. Any key may change with that, as lines are joined."""
        forms = list(map(masked, lines))
        self._forms.update(forms)
        if len(self._forms) > len(self._keys):
            self._joiner.learn(forms)
            self._spellings = defaultdict(Counter)
            for form, lines_seen in self._forms.items():
                general = self._joiner.general(form)
                self._keys[form] = key = _key(general)
                self._spellings[key][general] += lines_seen
                self._joined.update([key] * (general != form))
        return forms

    def key_of(self, form: str) -> Words:
        return self._keys[form]

    def key_of_line(self, line: str, like: Words) -> Words:
        """Without learning it. A line with yet another name still fits the template `like`."""
        form = masked(line)
        spellings = self.spellings(like) if like in self._joined else ()
        regexps = (r"\S+".join(map(re.escape, each.split(MASK))) for each in spellings)
        return like if any(re.fullmatch(each, form) for each in regexps) else _key(form)

    def spellings(self, key: Words) -> list[str]:
        """Commonest first. They differ in letter case, punctuation and masks."""
        return sorted(self._spellings[key], key=lambda form: (-self._spellings[key][form], form))

    def template(self, key: Words) -> str:
        """Not simply its commonest spelling, which would change from run to run in a near tie."""
        counts = self._spellings[key]
        least = _USUAL_SHARE * max(counts.values())
        usual = [shown(form) for form, count in counts.items() if count >= least]
        return max(usual, key=lambda template: (template.count(MASK), template))

    def is_searchable(self, key: Words) -> bool:
        return bool(self.stems(key))

    def sieve(self, key: Words, intruders: Iterable[Words] = ()) -> Sieve:
        """It leaves out the templates that have all of this one's words and more, and these."""
        absent = self.absent(key, {*self.rivals(key), *intruders})[:MOST_ABSENT]
        forms = tuple(self.spellings(key)[:_MOST_SPELLINGS])
        return Sieve(tuple(dict.fromkeys(key)), absent, forms)

    def can_sieve(self, key: Words, *, by_stems: bool) -> bool:
        """Whether its sieve holds no other template. None tells "up to down" from "down to up"."""
        rivals, stems = self.rivals(key), self.stems(key)
        if not stems or len(self.absent(key, rivals)) > MOST_ABSENT:
            return False
        if by_stems:
            return all(self.stems(other) != stems for other in rivals)
        return all(set(other) != set(key) for other in rivals)

    def rivals(self, key: Words) -> list[Words]:
        """The other templates that a search for this one's words may find too."""
        stems = self.stems(key)
        return [other for other in self._spellings if other != key and stems <= self.stems(other)]

    def absent(self, key: Words, others: Iterable[Words]) -> Words:
        """A word of each of the others that this template lacks, if possible with another stem."""
        absent: list[str] = []
        for other in sorted(others):
            extra = [word for word in other if word not in key]
            if extra and set(extra).isdisjoint(absent):
                absent.append(min(extra, key=lambda word: self.stems((word,)) <= self.stems(key)))
        return tuple(absent)


def _key(form: str) -> Words:
    return tuple(map(str.lower, words_of(form)))
