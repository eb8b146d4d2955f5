"""A query for each label, from the documents that have it."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase
from typing import NamedTuple

from burstline.detection.stream import Stream
from burstline.domain.commands import LabelOptions
from burstline.engines.base import PartialReadError, Snapshot
from burstline.keywords.weights import JoinedText, TopicQuery, topic_query, weights_against_index
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.progress import progress
from burstline_indexer.core.text import listed

_SIZEABLE_DOCUMENTS = 30
_ENOUGH_SIZEABLE_LABELS = 10
# The first group that the index has any of decides.
_USUAL_NAMES = (
    ("label", "labels"),
    ("topic", "topics", "category", "categories", "class", "tag", "tags", "section"),
)


class LabelTopics(NamedTuple):
    field: str
    topics: list[TopicQuery]  # Largest first.
    texts: dict[str, JoinedText]


def label_topics(
    stream: Stream, options: LabelOptions, words: int, most_labels: int
) -> LabelTopics:
    field = _label_field(stream.snapshot, options.label_field)
    every = _read_labels(stream, field, most_labels)
    texts = _within_limits(every, options.min_documents or 1, options.max_documents)
    labels = _choose_labels(texts, options.labels)
    return LabelTopics(field, _topics_of_labels(stream.snapshot, texts, labels, words), texts)


def _label_field(snapshot: Snapshot, chosen: str | None) -> str:
    """Check the field that was named, or find the one with a usual name."""
    if chosen is not None:
        snapshot.labels.check(chosen, "label_field")
        return chosen
    known = snapshot.labels.fields()
    for names in _USUAL_NAMES:
        found = [field for field in known if field.rpartition(".")[2].lower() in names]
        if len(found) == 1:
            return found[0]
        if found:
            raise UsageError(
                "The index has several fields that may hold labels.",
                hint=f"Give `label_field` one of: {listed(found)}.",
            )
    hint = "Load documents that have a column of labels."
    if known:
        hint = f"Give `label_field` one of: {listed(known)}."
    raise UsageError("The index has no field that is named like labels.", hint=hint)


def _read_labels(stream: Stream, label_field: str, most_labels: int) -> dict[str, JoinedText]:
    """Every label's text, from one pass over the labelled documents."""
    analyzer = stream.snapshot.layout.analyzer
    texts: defaultdict[str, JoinedText] = defaultdict(JoinedText)
    count, documents = stream.snapshot.labels.documents(label_field, stream.span)
    came = 0
    with progress("Reading labelled documents", count) as advance:
        for time_ms, labels, text in documents:
            came += 1
            advance(1)
            words = analyzer.words(text) if labels else []
            for label in labels:
                texts[label].spellings.update(words)
                texts[label].times_ms.append(time_ms)
            if len(texts) > most_labels:
                raise UsageError(
                    f"The field {label_field!r} has over {most_labels:,} different values.",
                    hint="Give `label_field` a field that groups documents by topic.",
                )
    if came != count:
        raise PartialReadError(f"{count:,} documents have a label and {came:,} came")
    if not texts:
        raise UsageError(
            f"No document has a label in {label_field!r}.",
            hint="Check `label_field`, `filters`, `start` and `end`.",
        )
    return dict(texts)


def _within_limits(
    texts: Mapping[str, JoinedText], least: int, most: int | None
) -> dict[str, JoinedText]:
    """The labels that have this many documents. The others are left out of the idf too."""
    sizes = {label: len(text.times_ms) for label, text in texts.items()}
    kept = {label: texts[label] for label, size in sizes.items() if least <= size <= (most or size)}
    if not kept:
        raise UsageError(
            f"The labels have {min(sizes.values()):,} to {max(sizes.values()):,} documents, "
            "and none is within the limits.",
            hint="Change `min_documents` or `max_documents`.",
        )
    return kept


def _choose_labels(texts: Mapping[str, JoinedText], wanted: Sequence[str]) -> list[str]:
    """The labels that these names or patterns stand for, largest first. With none, all."""
    chosen = set() if wanted else set(texts)
    for name in wanted:
        found = [name] if name in texts else [label for label in texts if fnmatchcase(label, name)]
        if not found:
            alike = [label for label in texts if name.casefold() in label.casefold()]
            choices = alike or get_close_matches(name, texts, 3) or texts
            raise UsageError(
                f"There is no label {name!r} among these documents, or not within the limits.",
                hint=f"Give `labels` one of: {listed(choices)}.",
            )
        chosen.update(found)
    return sorted(chosen, key=lambda label: (-len(texts[label].times_ms), label))


def _topics_of_labels(
    snapshot: Snapshot, texts: Mapping[str, JoinedText], labels: Iterable[str], size: int
) -> list[TopicQuery]:
    """The paper's queries: idf is taken across the labels, whichever of them are asked for."""
    if len(texts) == 1:  # No other label to differ from, so it is set against the whole index.
        [(label, text)] = texts.items()
        weights = weights_against_index(snapshot, text, Counter())
        return [topic_query(label, len(text.times_ms), weights, size)]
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
        topics.append(topic_query(label, len(texts[label].times_ms), weights, size))
    return topics
