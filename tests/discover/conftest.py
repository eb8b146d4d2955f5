import pytest

from burstline.demo.news import generate_rows
from burstline_indexer.load import LoadOptions, load_rows
from tests.report.browser import browser, open_page

__all__ = ["browser", "open_page"]


@pytest.fixture(scope="session")
def load():
    def load_into(site, rows, index=None, **options):
        index = index or site.new_name()
        load_rows(site.backend, index, rows, LoadOptions(**options))
        return index

    return load_into


@pytest.fixture(scope="session")
def news(load):
    """`news(site)` loads the demo's stream once, and gives its index's name."""
    loaded = {}

    def index_on(site):
        if site.engine not in loaded:
            loaded[site.engine] = load(site, generate_rows())
        return loaded[site.engine]

    return index_on


@pytest.fixture
def discover(burstline_cli):
    def run(site, index, *options):
        arguments = ("--index", index, "--format", "json", *site.args, *options)
        return burstline_cli("discover", *arguments).json()

    return run
