"""Random queries with a naive matcher, which shares no code with the parser or the engines."""

import operator
import random
from fnmatch import fnmatchcase
from typing import NamedTuple

from tests.support.made_up import at

FAMILIES = [
    ("flood", "floods", "flooding"),
    ("strike", "strikes", "striking"),
    ("negotiate", "negotiations"),
    ("river", "rivers"),
    ("oil",),
    ("crude",),
    ("iran",),
    ("iranian", "iranians"),
]
WORDS = [word for family in FAMILIES for word in family]
PREFIXES = ["flo", "iran", "negotiat", "stri", "rivers", "zz"]
HOSTS = ["web-1", "web-12", "Web-2", "db 1", "a*b", "c:\\logs"]
STATUSES = [-3, 0, 7, 99, 200, 499, 500, 503, 1000]
_COMPARISONS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}


class Case(NamedTuple):
    text: str
    matches: object  # A function of a document.


def documents():
    chance = random.Random(3)
    for number in range(150):
        document = {
            "id": f"d{number}",
            "@timestamp": at(number / 10).isoformat(),
            "title": " ".join(chance.sample(WORDS, 2)).title() + " today",
            "body": " ".join(chance.choices(WORDS, k=chance.randint(1, 6))) + ".",
            "host": chance.choice(HOSTS),
            "status": chance.choice(STATUSES),
            "tags": chance.sample(["x", "y", "z"], chance.randint(1, 2)),
        }
        document.pop(chance.choice(["host", "status", "tags", "", "", ""]), None)
        yield document


class Queries:
    def __init__(self, seed, *, stemmed, requires_all=False):
        self.chance, self.requires_all = random.Random(seed), requires_all
        self.family = {word: each if stemmed else word for each in FAMILIES for word in each}

    def query(self, depth=3):
        if not depth or self.chance.random() < 0.2:
            return self.chance.choice([self.term, self.term, self.test])()
        return self.chance.choice([self.joined, self.joined, self.side_by_side, self.negated])(
            depth
        )

    def joined(self, depth):
        sign, rule = self.chance.choice([("AND", all), ("OR", any), ("and", all), ("or", any)])
        parts = [self.query(depth - 1) for _ in range(self.chance.randint(2, 3))]
        text = f" {sign} ".join(part.text for part in parts)
        return Case(f"({text})", lambda doc: rule(part.matches(doc) for part in parts))

    def negated(self, depth):
        inner = self.query(depth - 1)
        text = self.chance.choice(["(NOT {})", "(not {})", "(-{})"]).format(inner.text)
        return Case(text, lambda doc: not inner.matches(doc))

    def side_by_side(self, depth):
        terms = [self.term() for _ in range(self.chance.randint(1, 3))]
        tests = [self.test() for _ in range(self.chance.randint(0, 1))]
        excluded = [self.query(depth - 1) for _ in range(self.chance.randint(0, 2))]
        texts = [part.text for part in terms + tests]
        texts += [self.chance.choice(["-", "NOT "]) + part.text for part in excluded]
        self.chance.shuffle(texts)
        rule = all if self.requires_all else any
        return Case(
            f"({' '.join(texts)})",
            lambda doc: (
                rule(part.matches(doc) for part in terms)
                and all(part.matches(doc) for part in tests)
                and not any(part.matches(doc) for part in excluded)
            ),
        )

    def term(self):
        if self.chance.random() < 0.25:
            start = self.chance.choice(PREFIXES)
            return Case(f"{start}*", lambda doc: any(w.startswith(start) for w in _words(doc)))
        words = self.chance.choices(WORDS, k=self.chance.choice([1, 1, 2]))
        wanted = [self.family[word] for word in words]
        text = f'"{" ".join(words)}"' if len(words) > 1 else words[0].title()
        return Case(text, lambda doc: _holds([self.family.get(w) for w in _words(doc)], wanted))

    def test(self):
        pick = self.chance.choice
        match pick(["host", "hosts", "wildcard", "status", "range", "tags", "exists", "title"]):
            case "host":
                host, sign = pick(HOSTS), pick([":", ": ", " != "])
                text = f'host{sign}"{host}"'
                return Case(text, lambda doc: (doc.get("host") == host) != ("!" in sign))
            case "hosts":
                text = 'HOST:(web-1 or "db 1" OR a\\*b)'
                return Case(text, lambda doc: doc.get("host") in ("web-1", "db 1", "a*b"))
            case "wildcard":
                pattern = pick(["web-*", "*1", "*e*-*2", "W*"])
                return Case(
                    f"host:{pattern}", lambda doc: fnmatchcase(doc.get("host", ""), pattern)
                )
            case "status":
                status = pick(STATUSES)
                return Case(f"status:{status}", lambda doc: doc.get("status") == status)
            case "range":
                sign, bound = pick(list(_COMPARISONS)), pick([*STATUSES, 99.5, -0.5])
                text = pick(["status {} {}", "status{}{}", "status:{}{}"]).format(sign, bound)
                passes = _COMPARISONS[sign]
                return Case(text, lambda doc: "status" in doc and passes(doc["status"], bound))
            case "tags":
                return Case(
                    "tags:(x and not y)", lambda doc: {"x", "y"} & set(doc.get("tags", ())) == {"x"}
                )
            case "exists":
                field = pick(["host", "status", "tags"])
                return Case(f"{field}:*", lambda doc: field in doc)
        field, word = pick(["title", "body"]), pick([*WORDS, "iran*", "*ing"])
        return Case(
            f"{field}:{word}", lambda doc: any(fnmatchcase(w, word) for w in _words(doc, [field]))
        )


def _words(document, fields=("title", "body")):
    return " ".join(document[field] for field in fields).lower().replace(".", "").split()


def _holds(words, phrase):
    return any(words[start : start + len(phrase)] == phrase for start in range(len(words)))
