"""The labels of a field, and the joined text of each as far as its documents have been read."""

from collections import defaultdict
from collections.abc import Collection
from itertools import islice

from burstline.detection.stream import Stream
from burstline.engines.base import PartialReadError, label_set
from burstline.keywords.joined import JoinedText, Lexicon
from burstline.keywords.numbering import TokenNumbers
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.progress import progress

_BATCH_DOCUMENTS = 200


class LabelTexts:
    """Where the engine cannot count labels by word, every labelled document is read at once."""

    def __init__(self, stream: Stream, field: str, most_labels: int) -> None:
        self._source, self._span = stream.snapshot.labels, stream.span
        self.field, self._most_labels = field, most_labels
        self._numbers = TokenNumbers(stream.snapshot.layout.analyzer.chunk_words)
        self._read_labels: set[str] = set()
        self.is_all_read = False
        self.texts: defaultdict[str, JoinedText] = defaultdict(JoinedText)
        self.times_ms: defaultdict[str, list[int]] = defaultdict(list)
        self.cells: defaultdict[str, list[str]] = defaultdict(list)  # They may differ in spaces.
        self.counted = self._source.cells_by_stem(field, stream.span)
        if self.counted:
            self.sizes = self._sizes(self.counted.documents, stream.volume.width_ms)
        else:
            self.read(None)
            self.sizes = {label: len(times_ms) for label, times_ms in self.times_ms.items()}
        if not self.sizes:
            raise UsageError(
                f"No document has a label in {field!r}.",
                hint="Check `label_field`, `filters`, `start` and `end`.",
            )

    def lexicon(self) -> Lexicon:
        return Lexicon(self._numbers.tokens)

    def read(self, labels: Collection[str] | None) -> None:
        """The documents of these labels, or of all. Each adds to the text of every label it has."""
        if self.is_all_read:
            return
        cells = None if labels is None else [it for label in labels for it in self.cells[label]]
        count, documents = self._source.documents(self.field, self._span, cells)
        came, unread = 0, iter(documents)
        with progress("Reading labelled documents", count) as advance:
            while batch := list(islice(unread, _BATCH_DOCUMENTS)):
                for time_ms, own, text in batch:
                    if own and self._read_labels.isdisjoint(own):
                        packed = self._numbers.of_text(text)
                        for label in own:
                            self.texts[label].add(packed)
                            self.times_ms[label].append(time_ms)
                self._check_number(self.times_ms)
                came += len(batch)
                advance(len(batch))
        if came != count:
            raise PartialReadError(f"{count:,} documents have a label and {came:,} came")
        self._read_labels.update(labels or ())
        self.is_all_read = labels is None

    def _sizes(self, documents: dict[str, int], width_ms: int) -> dict[str, int]:
        for cell in sorted(documents):
            for label in label_set([cell]):
                self.cells[label].append(cell)
        self._check_number(self.cells)
        return {
            label: documents[cells[0]]
            if len(cells) == 1
            else int(self._source.histogram(self.field, cells, self._span, width_ms).counts.sum())
            for label, cells in self.cells.items()
        }

    def _check_number(self, labels: Collection[str]) -> None:
        if len(labels) > self._most_labels:
            raise UsageError(
                f"The field {self.field!r} has over {self._most_labels:,} different values.",
                hint="Give `label_field` a field that groups documents by topic.",
            )
