"""Real corpora and other files whose terms keep them out of the repository."""

import gzip
import json

import pytest

from tests.support.sites import ROOT, unavailable

SHARED = ROOT.parent / "shared"


def shared_file(name):
    path = SHARED / name
    if not path.is_file():
        unavailable(f"no {name} in the folder 'shared' beside this checkout")
    return path


def rows_of(name):
    with gzip.open(shared_file(f"data/{name}.jsonl.gz")) as lines:
        return [json.loads(line) for line in lines]


@pytest.fixture(scope="session")
def shared():
    """`shared("data/sotu.jsonl.gz")` gives a file's path. A missing one skips, or fails in CI."""
    return shared_file


@pytest.fixture(scope="session")
def corpus(loaded_once):
    """`corpus(site, "reuters21578")` loads a shared corpus once, and gives its index's name."""

    def index_on(site, name):
        language = "japanese" if name.endswith("_ja") else None
        return loaded_once(site, rows_of, name, language=language)

    return index_on
