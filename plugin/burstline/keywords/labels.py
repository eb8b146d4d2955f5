"""A topic's query, made of the words of highest tf-idf in its labelled or example documents."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from fnmatch import fnmatchcase

import msgspec

from burstline.detection.stream import Stream
from burstline.engines.base import EVERYTHING, MAX_QUERY_WORDS, Query, Snapshot
from burstline.engines.cluster.mapping import listed
from burstline.engines.labels import labelled_documents
from burstline_indexer.core.errors import UsageError
from burstline_indexer.text.stopwords import is_common

PAPER_WORDS = 10
MAX_LABELS = 10_000
_SIZEABLE_DOCUMENTS = 30
_ENOUGH_SIZEABLE_LABELS = 10
_CANDIDATES = 2000  # The most frequent words of the examples. The index is asked about each.


class Keyword(msgspec.Struct, frozen=True):
    word: str
    weight: float  # tf-idf, with tf the raw count.


class TopicQuery(msgspec.Struct, frozen=True, kw_only=True):
    label: str
    documents: int
    query: str
    keywords: tuple[Keyword, ...]


@dataclass
class JoinedText:
    """A topic's documents as one text: how often each stem occurs, in each of its spellings."""

    spellings: Counter[tuple[str, str]] = field(default_factory=Counter)
    times_ms: list[int] = field(default_factory=list)  # Of its labelled documents.

    def stems(self) -> dict[str, tuple[str, int]]:
        """Each telling stem with its commonest spelling and its count."""
        stems: dict[str, tuple[str, int]] = {}
        for (stem, word), count in sorted(self.spellings.items(), key=lambda it: (-it[1], it[0])):
            commonest, so_far = stems.get(stem, (word, 0))
            stems[stem] = commonest, so_far + count
        return {
            stem: (word, count)
            for stem, (word, count) in stems.items()
            if not is_common(word) and not any(map(str.isdigit, stem))
        }


def read_labels(stream: Stream, label_field: str) -> dict[str, JoinedText]:
    """Every label's text, from one pass over the labelled documents."""
    analyzer = stream.snapshot.layout.analyzer
    texts: defaultdict[str, JoinedText] = defaultdict(JoinedText)
    for document in labelled_documents(stream.snapshot, label_field, stream.span):
        words = analyzer.words(document.text)
        for label in document.labels:
            texts[label].spellings.update(words)
            texts[label].times_ms.append(document.time_ms)
        if len(texts) > MAX_LABELS:
            raise UsageError(
                f"The field {label_field!r} has over {MAX_LABELS:,} different values.",
                hint="Give --label-field a field that groups documents by topic.",
            )
    if not texts:
        raise UsageError(
            f"No document has a label in {label_field!r}.",
            hint="Check --label-field, --filter, --from and --to.",
        )
    return dict(texts)


def within_limits(
    texts: Mapping[str, JoinedText], least: int, most: int | None
) -> dict[str, JoinedText]:
    """The labels that have this many documents. The others are no topics, for idf either."""
    sizes = {label: len(text.times_ms) for label, text in texts.items()}
    kept = {label: texts[label] for label, size in sizes.items() if least <= size <= (most or size)}
    if not kept:
        raise UsageError(
            f"The labels have {min(sizes.values()):,} to {max(sizes.values()):,} documents, "
            "and none is within the limits.",
            hint="Change --min-documents or --max-documents.",
        )
    return kept


def choose_labels(texts: Mapping[str, JoinedText], wanted: Sequence[str]) -> list[str]:
    """The labels that these names or patterns stand for, largest first. With none, all."""
    chosen = set() if wanted else set(texts)
    for name in wanted:
        found = [name] if name in texts else [label for label in texts if fnmatchcase(label, name)]
        if not found:
            alike = [label for label in texts if name.casefold() in label.casefold()]
            choices = alike or get_close_matches(name, texts, 3) or texts
            raise UsageError(
                f"There is no label {name!r} among these documents, or not within the limits.",
                hint=f"Give --label one of: {listed(choices)}.",
            )
        chosen.update(found)
    return sorted(chosen, key=lambda label: (-len(texts[label].times_ms), label))


def topics_of_labels(
    snapshot: Snapshot, texts: Mapping[str, JoinedText], labels: Iterable[str], size: int
) -> list[TopicQuery]:
    """The paper's queries: idf is taken across the labels, whichever of them are asked for."""
    if len(texts) == 1:  # No other label to differ from, so it is set against the whole index.
        [(label, text)] = texts.items()
        return [_topic(label, len(text.times_ms), _against_index(snapshot, text, Counter()), size)]
    # A short text lacks even ordinary words, so many small labels would make those look rare.
    sizeable = {label for label in texts if len(texts[label].times_ms) >= _SIZEABLE_DOCUMENTS}
    pool = sizeable if len(sizeable) >= _ENOUGH_SIZEABLE_LABELS else set(texts)
    holders = Counter(stem for label in pool for stem in {s for s, _ in texts[label].spellings})
    topics = []
    for label in labels:
        itself = label not in pool
        weights = {
            word: count * math.log((len(pool) + itself) / (holders[stem] + itself))
            for stem, (word, count) in texts[label].stems().items()
        }
        topics.append(_topic(label, len(texts[label].times_ms), weights, size))
    return topics


def topic_of_examples(
    snapshot: Snapshot, ids: Collection[str], texts: Iterable[str], size: int
) -> TopicQuery:
    """One query from documents of the index and further texts, with idf from the index."""
    ids = list(dict.fromkeys(ids))
    found = snapshot.documents(EVERYTHING, ids) if ids else []
    if missing := set(ids) - {document.id for document in found}:
        raise UsageError(
            f"The index has no document with the id {listed(missing)}.",
            hint="Give --id an id as `burstline detect --format json` shows it.",
        )
    analyzer = snapshot.layout.analyzer
    indexed = [analyzer.words(f"{document.title}\n{document.text}") for document in found]
    examples = [*indexed, *map(analyzer.words, texts)]
    joined = JoinedText(Counter(word for words in examples for word in words))
    own = Counter(stem for words in indexed for stem in dict(words))
    topic = _topic("examples", len(examples), _against_index(snapshot, joined, own), size)
    if not topic.keywords:
        raise UsageError(
            "The examples share no telling word with other documents of the index.",
            hint="Give longer examples, in the language of the index.",
        )
    return topic


def _against_index(snapshot: Snapshot, text: JoinedText, own: Counter[str]) -> dict[str, float]:
    """A word that no document holds beyond the `own` ones would find nothing new."""
    frequent = sorted(text.stems().items(), key=lambda item: -item[1][1])[:_CANDIDATES]
    shares = _shares(snapshot, [word for _, (word, _) in frequent])
    _, total = snapshot.document_frequencies([stem for stem, _ in frequent[:1]])
    return {
        word: -count * math.log(shares[word])
        for stem, (word, count) in frequent
        if round(shares.get(word, 0) * total) > own[stem]
    }


def _shares(snapshot: Snapshot, words: Sequence[str]) -> dict[str, float]:
    """Asked as queries, so that a foreign index counts by its own analyzer."""
    batches = (words[at : at + MAX_QUERY_WORDS] for at in range(0, len(words), MAX_QUERY_WORDS))
    return dict(word for batch in batches for word in snapshot.words(Query(" ".join(batch))))


def _topic(label: str, documents: int, weights: Mapping[str, float], size: int) -> TopicQuery:
    best = sorted(weights, key=lambda word: (-weights[word], word))[:size]
    keywords = tuple(Keyword(word, round(weights[word], 3)) for word in best if weights[word] > 0)
    query = " ".join(keyword.word for keyword in keywords)
    return TopicQuery(label=label, documents=documents, query=query, keywords=keywords)
