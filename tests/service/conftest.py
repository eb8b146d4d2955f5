import pytest

from tests.proxy import Proxy, reply
from tests.service.watching import Watch, load, news


@pytest.fixture(scope="session")
def news_index(tmp_path_factory):
    """`news_index(site)` loads the generated stream once, and gives its index's name."""
    loaded = {}

    def index_on(site):
        if site.engine not in loaded:
            loaded[site.engine] = site.new_name()
            load(news(), loaded[site.engine], tmp_path_factory.mktemp("news"), *site.args)
        return loaded[site.engine]

    return index_on


@pytest.fixture
def watch_on(news_index, tmp_path, burstline_cli):
    with Proxy() as hook:
        hook.on("POST", reply(200, {}))

        def watch(site):
            file = tmp_path / "watch.toml"
            made = Watch(site, news_index(site), site.new_name(), file, hook, burstline_cli)
            made.configure()
            return made

        yield watch


@pytest.fixture
def watch(watch_on, embedded):
    return watch_on(embedded)
