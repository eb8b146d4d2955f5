"""A query tree for an index of stems."""

from burstline.query.tree import Node, Phrase, Prefix, Stems, Term, Word, rewritten
from burstline_indexer.text.analyzer import Analyzer


def stemmed(tree: Node, analyzer: Analyzer) -> Node | None:
    """Stop words and punctuation drop out, which may leave nothing."""

    def analysed(node: Node) -> list[Node]:
        match node:
            case Word(text):
                return [Stems(phrase, text) for phrase in analyzer.query_terms(text)]
            case Phrase(text):
                words = [word for word in text.split() if any(map(str.isalnum, word))]
                # Without its stop word, "not found" would be "found", so it stays as written.
                if not all(map(analyzer.stems, words[:1] + words[-1:])):
                    return [node]
                return [Stems(tuple(analyzer.stems(text)), text)] if words else []
            case Prefix(text):
                # No stemmer shortens a word that ends in a digit, so this only folds its letters.
                *before, last = analyzer.stems(f"{text}0")
                if last == "0":  # The prefix ends where a word does, as in covid-* and 東京*.
                    return analysed(Phrase(text))
                return [Prefix(text, "" if before else last[:-1])]
        return [node]

    return rewritten(tree, analysed)


def sign_of(term: Term, analyzer: Analyzer) -> str | None:
    """What stands among a text's stems, with a space around each, if the text holds the term."""
    if isinstance(term, Prefix):
        return f" {term.stem}" if term.stem else None
    stems = term.stems if isinstance(term, Stems) else analyzer.stems(term.text)
    return f" {' '.join(stems)} "
