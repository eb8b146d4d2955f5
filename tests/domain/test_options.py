"""Each option is declared once, and means the same in every interface."""

import inspect
import pydoc
from datetime import date

import pytest
import typer

import burstline
from burstline import cli
from burstline.app import detect as app
from burstline.demo.news import generate_rows
from burstline.domain.options import ModelOptions, Search
from burstline.watch.config import load_config
from burstline.watch.keys import TOPIC_KEYS
from burstline_indexer.core.options import declared
from burstline_indexer.load import load_rows

OPTIONS = [*declared(Search), *declared(ModelOptions)]
COMMANDS = typer.main.get_command(cli.app).commands
# By field: what a person types, and the same in Python.
VALUES = {
    "match": ("all", "all"),
    "filters": ("labels=harbour-strike", {"labels": "harbour-strike"}),
    "start": ("2025-03-10", date(2025, 3, 10)),
    "timezone": ("Asia/Tokyo", "Asia/Tokyo"),
    "method": ("kleinberg", "kleinberg"),
    "baseline": ("rhythm", "rhythm"),
    "beta": ("1.5", 1.5),
    "gamma": ("0", 0),
    "delta": ("inf", float("inf")),
    "copies": ("all", "all"),
    "alpha": ("0.5", 0.5),
    "fetch": ("buckets", "buckets"),
}


@pytest.mark.parametrize("each", OPTIONS, ids=lambda each: each.field)
def test_an_option_is_a_flag_a_watch_key_and_a_keyword(each):
    flags = {flag for parameter in COMMANDS["detect"].params for flag in parameter.opts}
    assert (each.key if each.positional else f"--{each.key}") in flags
    assert (each.key in TOPIC_KEYS) == (each.field != "end")
    assert each.field in inspect.signature(burstline.detect).parameters


@pytest.mark.parametrize("name", VALUES)
def test_the_three_interfaces_read_a_value_alike(name, embedded, news, burstline_cli, tmp_path):
    typed, value = VALUES[name]
    key, index = next(each.key for each in OPTIONS if each.field == name), news(embedded)
    command = ("detect", "harbour strike", "--index", index, "--format=json", *embedded.args)
    printed = burstline_cli(*command, f"--{key}", typed).json()
    assert printed != burstline_cli(*command).json()
    assert (
        burstline.detect(embedded.target, index, "harbour strike", **{name: value}).to_dict()
        == printed
    )
    file = tmp_path / "watch.toml"
    file.write_text(f'[topics.a]\nindex = "{index}"\nquery = "harbour strike"\n{key} = "{typed}"')
    [topic] = load_config(file).topics
    assert app.detect(embedded.backend, topic.search, topic.model).to_dict() == printed


def test_each_interface_names_an_option_in_its_own_way(embedded, news, burstline_cli, tmp_path):
    index, file = news(embedded), tmp_path / "watch.toml"
    with pytest.raises(burstline.BurstlineError) as caught:
        burstline.detect(embedded.target, index, time_field="when")
    assert caught.value.hint == "Give `time_field` one of: @timestamp."
    outcome = burstline_cli("detect", "--index", index, "--time-field=when", *embedded.args)
    assert "Hint: Give --time-field one of: @timestamp." in outcome.err
    file.write_text(f'[topics.a]\nindex = "{index}"\ntime-field = "when"')
    log = burstline_cli("watch", file, "--dry-run", *embedded.args).err
    assert '"hint": "Give time-field one of: @timestamp."' in log


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"beta": 1}, "`beta`: It cannot be 1.0."),
        ({"beta": "fast"}, "`beta`: It must be a number."),
        ({"method": "best"}, "`method`: It must be one of corrected, kleinberg, weighted."),
        ({"text_fields": [1]}, "`text_fields`: It must be text or a list of texts."),
        ({"start": "soon"}, "`start`: 'soon' is not a date or a time."),
    ],
)
def test_a_wrong_value_in_python_names_its_option(tmp_path, options, message):
    with pytest.raises(burstline.BurstlineError) as caught:
        burstline.detect(tmp_path, "news", **options)
    assert str(caught.value) == message


def test_an_unknown_keyword_is_refused_and_help_lists_the_known(tmp_path):
    with pytest.raises(TypeError, match="no option betta"):
        burstline.detect(tmp_path, "news", betta=2)
    assert "beta: The ratio between the rates" in pydoc.render_doc(burstline.detect)


def test_progress_goes_to_the_callback_and_nothing_is_printed(embedded, capsys):
    steps, index = [], embedded.new_name()
    load_rows(embedded.target, index, generate_rows()[:500], progress=steps.append)
    assert (steps[-1].label, steps[-1].is_finished) == (f"Loading {index}", True)
    hits = burstline.detect(embedded.target, index, "council", progress=steps.append).hits
    assert steps[-1] == ("Reading hits", hits, hits, True)
    assert hits > 0
    assert capsys.readouterr() == ("", "")
