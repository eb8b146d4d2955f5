"""A query from example documents and texts."""

from collections import Counter
from collections.abc import Collection, Iterable

from burstline.domain.options import check_utf8
from burstline.engines.base import Snapshot
from burstline.keywords.joined import JoinedText, Lexicon
from burstline.keywords.numbering import TokenNumbers
from burstline.keywords.weights import TopicQuery, topic_query, weights_against_index
from burstline.query.parse import EVERYTHING
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.text import listed


def topic_of_examples(
    snapshot: Snapshot, ids: Collection[str], texts: Iterable[str], size: int
) -> TopicQuery:
    """One query from documents of the index and further texts, with idf from the index."""
    ids = list(dict.fromkeys(ids))
    check_utf8("An id", ids)
    found = snapshot.documents(EVERYTHING, ids) if ids else []
    if missing := set(ids) - {document.id for document in found}:
        raise UsageError(
            f"The index has no document with the id {listed(missing)}.",
            hint="Give `ids` an id as the JSON of `burstline detect` shows it.",
        )
    analyzer = snapshot.layout.analyzer
    indexed = [analyzer.words(f"{document.title}\n{document.text}") for document in found]
    examples = [*indexed, *map(analyzer.words, texts)]
    numbers, joined = TokenNumbers(analyzer.chunk_words), JoinedText()
    for words in examples:
        joined.add(numbers.of_tokens(words))
    own = Counter(stem for words in indexed for stem in dict(words))
    weights = weights_against_index(snapshot, joined, Lexicon(numbers.tokens), own)
    topic = topic_query("examples", len(examples), weights, size)
    if not topic.keywords:
        raise UsageError(
            "The examples share no telling word with other documents of the index.",
            hint="Give longer examples, in the language of the index.",
        )
    return topic
