"""A burst's documents as a reader would quote them."""

from burstline.domain.results import MASK, Burst, Document
from burstline.report.document import Citation
from burstline.report.passages import marked, web_link
from burstline_indexer.core.text import shortened

_TITLE_CHARS = 300


def examples(burst: Burst) -> list[Document]:
    """In a log, a line of the first pattern goes first. The best is often merely the earliest."""
    words = {word for it in burst.patterns[:1] for word in it.template.split() if MASK not in word}
    return sorted(burst.documents, key=lambda it: not words <= set(it.title.split()))


def citation(document: Document, time: str) -> Citation:
    """Where the quote only repeats the headline, the headline takes its marks."""
    title, link = shortened(document.title, _TITLE_CHARS), web_link(document.url)
    quote = marked(document.quote, document.marks)
    words = str(quote).strip("… ")
    if not words:
        return Citation(time, marked(title, link=link))
    # A document with no title goes by the opening of its text, which may end inside the quote.
    if title.endswith("…") and len(words) >= len(title) - 1 and words.startswith(title[:-1]):
        return Citation(time, marked(document.quote, document.marks, link))
    if (at := title.find(words)) < 0:
        return Citation(time, marked(title, link=link), quote)
    at -= str(quote).index(words)
    marks = []
    for text, is_marked in quote.pieces:
        marks += [(at, at + len(text))] * is_marked
        at += len(text)
    return Citation(time, marked(title, marks, link))
