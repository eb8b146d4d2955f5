"""The embedded load's baseline: `python plain_tantivy.py FILE FOLDER`, with tantivy's defaults.

It imports nothing of burstline's, so that its time and memory are its own.
"""

import gzip
import json
import sys

import tantivy

_TOKENIZERS = {"id": "raw", "time": "raw", "title": "en_stem", "body": "en_stem", "labels": "raw"}


def load(file: str, folder: str) -> int:
    """Index a file of JSON Lines, and say how many documents can then be searched."""
    fields = tantivy.SchemaBuilder()
    for name, tokenizer in _TOKENIZERS.items():
        fields.add_text_field(name, stored=True, tokenizer_name=tokenizer)
    index = tantivy.Index(fields.build(), folder)
    writer = index.writer()
    with (gzip.open if file.endswith(".gz") else open)(file, "rt", encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            cells = {name: row[name] for name in _TOKENIZERS if row.get(name)}
            writer.add_document(tantivy.Document(**cells))
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    return index.searcher().num_docs


if __name__ == "__main__":
    print(load(*sys.argv[1:]))
