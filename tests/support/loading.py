"""Fixtures that write an input file, load it, and read back what was stored."""

import json
from dataclasses import dataclass
from pathlib import Path

import pytest
import tantivy

from burstline_indexer.storage import embedded_index


@dataclass(frozen=True)
class Stored:
    """One index, read without any of the search code."""

    backend: object
    name: str

    def documents(self, column=None, value=None):
        """By id, oldest first; with a column, only those that a term query finds."""
        if isinstance(self.backend, Path):
            found = self._embedded(column, value)
        else:
            query = {"term": {column: value}} if column else {"match_all": {}}
            answer = json.loads(self._server("_search", {"query": query, "size": 10_000}))
            found = [(hit["_id"], hit["_source"]) for hit in answer["hits"]["hits"]]
        return dict(sorted(found, key=lambda each: (each[1]["@timestamp"], each[0])))

    def values(self, field):
        return [document.get(field) for document in self.documents().values()]

    def count(self):
        if isinstance(self.backend, Path):
            return embedded_index.open_index(self.backend, self.name)[0].searcher().num_docs
        return json.loads(self._server("_count", {}))["count"]

    def _server(self, endpoint, body):
        return self.backend.request_bytes("POST", f"/{self.name}/{endpoint}", body or None)

    def _embedded(self, column, value):
        index, _ = embedded_index.open_index(self.backend, self.name)
        term = embedded_index.column_term(column, value)
        query = tantivy.Query.term_query(index.schema, embedded_index.COLUMNS, term)
        searcher = index.searcher()
        hits = searcher.search(query if column else tantivy.Query.all_query(), 10_000).hits
        found = [searcher.doc(address) for _, address in hits]
        return [(each["id"][0], json.loads(each["source"][0])) for each in found]


def counts(summary):
    kinds = ("added", "unchanged", "replaced", "duplicates", "rejected")
    return {kind: summary[kind] for kind in kinds if summary[kind]}


class Loader:
    """Runs `burstline index` into one new index of one engine."""

    def __init__(self, site, cli):
        self.site = site
        self.name = site.new_name()
        self.stored = Stored(site.target, self.name)
        self.limits = None
        self._cli = cli

    def run(self, *arguments):
        return self._cli(
            "index", "--index", self.name, *self.site.args, *arguments, limits=self.limits
        )

    def __call__(self, *arguments, code=0):
        outcome = self.run(*arguments, "--format", "json")
        assert outcome.code == code, outcome.err
        return json.loads(outcome.out)

    def refusal(self, *arguments, code=2):
        """The message and the hint."""
        outcome = self.run(*arguments)
        assert (outcome.code, outcome.out) == (code, ""), outcome.err
        assert [line[:5] for line in outcome.err.splitlines()] == ["Error", "Hint:"]
        return outcome.err


@pytest.fixture
def write(tmp_path):
    """`write(content, name)` takes bytes, text, or a list of records for JSON Lines."""

    def write_file(content, name="input"):
        if isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture
def load(embedded, burstline_cli):
    """For reading files, which is the same on every engine."""
    return Loader(embedded, burstline_cli)


@pytest.fixture
def load_anywhere(site, burstline_cli):
    return Loader(site, burstline_cli)


@pytest.fixture
def load_on_server(server, burstline_cli):
    return Loader(server, burstline_cli)
