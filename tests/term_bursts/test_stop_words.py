import pytest

from burstline.term_bursts.stop_words import parse_stop_words
from tests.support.indices import index_rows
from tests.support.planted import routine_rows, with_ending
from tests.support.terms import KEYWORDS, PLANTED_KEYWORDS, every_term, listed, papers

SAVED = '# Our own list\r\nDOCKER, Floods  # both stories\r\n\r\n"Comets";café\r\n'
GONE = {"dockers", "flood", "comet"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_is_read_however_it_was_saved(embedded, news, tmp_path, encoding):
    (file := tmp_path / "stop.txt").write_bytes(SAVED.encode(encoding))
    assert every_term(listed(embedded, news(embedded))) >= GONE
    found = listed(embedded, news(embedded), stop_word_files=(str(file),))
    assert found.bursts
    assert GONE.isdisjoint(every_term(found))


@pytest.mark.parametrize(
    ("text", "entries"),
    [
        ("a\rb\nc\td", ["a", "b", "c", "d"]),
        ("c#, f# # languages\n#war\n// old", ["c#", "f#"]),
        ("i | subject\n | a comment\nme", ["i", "me"]),
        ('"Smith, J.", new york', ["Smith, J.", "new york"]),
        ('"unclosed\nnext', ["unclosed", "next"]),
        ("地震、津波", ["地震", "津波"]),
        ("", []),
    ],
)
def test_entries_and_comments(text, entries):
    assert parse_stop_words(text) == entries


def ships():
    rows = with_ending(routine_rows()[:1500], 300, 340, lambda row: "The Golden Hind sailed.")
    return with_ending(rows, 900, 940, lambda row: "A zeppelin moored.")


@pytest.mark.parametrize(
    ("entry", "phrases", "left"),
    [
        ("golden hinds", False, {"sailed", "zeppelin", "moored"}),
        ("zeppelin races", False, {"golden", "hind", "sailed", "zeppelin", "moored"}),
        ("golden hind sail zeppelin abacus", False, {"moored"}),
        ("Golden Hind", True, {"zeppelin moored"}),
        ("mooring", True, {"golden hind sailed"}),
    ],
)
def test_what_an_entry_takes_out(embedded, loaded_once, entry, phrases, left):
    found = listed(embedded, loaded_once(embedded, ships), phrases=phrases, stop_words=(entry,))
    assert every_term(found) == left


def test_only_a_whole_value_is_taken_out(embedded):
    entries = ("large language model", "covid-19", "data")
    found = listed(embedded, index_rows(embedded, papers()), field=KEYWORDS, stop_words=entries)
    assert every_term(found) == set(PLANTED_KEYWORDS) - {"Large Language Models", "COVID-19"}
