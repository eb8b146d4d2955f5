import pytest

from tests.keywords.corpora import labelled_news, load


@pytest.fixture(scope="session")
def labelled_index(tmp_path_factory):
    """`labelled_index(site)` loads the labelled news once, and gives its index's name."""
    loaded = {}

    def index_on(site):
        if site.engine not in loaded:
            loaded[site.engine] = load(site, labelled_news(), tmp_path_factory.mktemp("news"))
        return loaded[site.engine]

    return index_on
