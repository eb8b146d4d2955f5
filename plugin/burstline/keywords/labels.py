"""A query for each label, from the documents that have it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase
from typing import NamedTuple

from burstline.detection.stream import Stream
from burstline.domain.commands import LabelOptions
from burstline.engines.base import Snapshot
from burstline.keywords.across_labels import topics_across_labels
from burstline.keywords.label_texts import LabelTexts
from burstline.keywords.weights import TopicQuery, topic_query, weights_against_index
from burstline_indexer.core.errors import UsageError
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
    times_ms: dict[str, list[int]]  # Of the documents of each.


def label_topics(
    stream: Stream, options: LabelOptions, words: int, most_labels: int
) -> LabelTopics:
    field = _label_field(stream.snapshot, options.label_field)
    texts = LabelTexts(stream, field, most_labels)
    sizes = _within_limits(texts.sizes, options.min_documents or 1, options.max_documents)
    labels = _choose_labels(sizes, options.labels)
    if len(sizes) == 1:  # No other label to differ from, so it is set against the whole index.
        [(label, size)] = sizes.items()
        texts.read(labels)
        text, lexicon = texts.texts[label], texts.lexicon()
        weights = weights_against_index(stream.snapshot, text, lexicon, Counter())
        topics = [topic_query(label, size, weights, words)]
    else:
        # A short text lacks even ordinary words, so many small labels would make those look rare.
        sizeable = {label for label, size in sizes.items() if size >= _SIZEABLE_DOCUMENTS}
        pool = sizeable if len(sizeable) >= _ENOUGH_SIZEABLE_LABELS else set(sizes)
        topics = topics_across_labels(stream, texts, labels, pool, words)
    return LabelTopics(field, topics, {label: texts.times_ms[label] for label in labels})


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


def _within_limits(sizes: Mapping[str, int], least: int, most: int | None) -> dict[str, int]:
    """The labels that have this many documents. The others are left out of the idf too."""
    kept = {label: size for label, size in sizes.items() if least <= size <= (most or size)}
    if not kept:
        raise UsageError(
            f"The labels have {min(sizes.values()):,} to {max(sizes.values()):,} documents, "
            "and none is within the limits.",
            hint="Change `min_documents` or `max_documents`.",
        )
    return kept


def _choose_labels(sizes: Mapping[str, int], wanted: Sequence[str]) -> list[str]:
    """The labels that these names or patterns stand for, largest first. With none, all."""
    known = sorted(sizes, key=lambda label: (-sizes[label], label))
    chosen = set() if wanted else set(known)
    for name in wanted:
        found = [name] if name in sizes else [label for label in known if fnmatchcase(label, name)]
        if not found:
            alike = [label for label in known if name.casefold() in label.casefold()]
            choices = alike or get_close_matches(name, known, 3) or known
            raise UsageError(
                f"There is no label {name!r} among these documents, or not within the limits.",
                hint=f"Give `labels` one of: {listed(choices)}.",
            )
        chosen.update(found)
    return [label for label in known if label in chosen]
