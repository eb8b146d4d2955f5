"""Text with bad bytes, and text that was encoded twice."""

import pytest

from burstline_indexer.readers import mojibake
from burstline_indexer.readers import text as text_module
from burstline_indexer.readers.encodings import find_bad_bytes, guess_encoding


def table(*texts):
    return "date,text\n" + "".join(f"2024-03-01 10:{n:02},{text}\n" for n, text in enumerate(texts))


def hits(load, burstline_cli, word):
    where = ["--index", load.name, *load.site.args]
    return burstline_cli("detect", word, *where, "--format", "json").json()["hits"]


def test_one_cut_character_costs_only_itself(load_anywhere, shared, burstline_cli):
    summary = load_anywhere(shared("cases/files/cut_byte.csv"))
    assert (summary["indexed"], hits(load_anywhere, burstline_cli, "grève")) == (300, 20)
    assert "1 bad character, starting with byte \\xc3 on line 152" in summary["inputs"][0]["format"]


@pytest.mark.parametrize("options", [[], ["--encoding", "utf-8"]])
@pytest.mark.parametrize("text", ["Grève à Paris", "Забастовка в порту", "港でストライキ"])
@pytest.mark.parametrize("bad", [b"\xe2\x80\n", b"\xe9\n", b"\x92\n", b"\xf0\x9f"])
def test_a_bad_byte_in_utf8_is_replaced_and_named(load, write, text, bad, options):
    outcome = load.run(write(table(text).encode() + b"2024-03-02,Cut " + bad), *options)
    assert load.stored.values("body") == [text, "Cut \ufffd"]
    assert f"byte \\x{bad[0]:x} on line 3" in " ".join((outcome.out + outcome.err).split())


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp932", "ロンドン五輪が開幕し、日本の選手団が入場しました。"),
        ("gb18030", "港口罢工进入第三天，许多船只仍在等待"),
        ("cp949", "항구 파업이 사흘째 이어지고 있습니다"),
    ],
)
def test_a_cut_character_in_an_east_asian_encoding(load, write, encoding, text):
    content = table(*[text] * 20).encode(encoding)
    load(write(content + b"2024-03-02,Cut " + text.encode(encoding)[:1] + b"\n2024-03-03,End\n"))
    assert load.stored.values("body") == [*[text] * 20, "Cut \ufffd", "End"]


def test_a_bad_byte_past_the_head_is_named_and_the_hint_works(load, write, monkeypatch):
    monkeypatch.setattr(text_module, "HEAD_BYTES", 2**18)
    file = write(table(*["Grève " * 2000] * 30).encode() + b"2024-03-02,Cut \xc3\n")
    assert "byte \\xc3 on line 32" in load.refusal(file)
    assert load(file, "--encoding", "utf-8")["indexed"] == 31


@pytest.mark.parametrize("first_column", ["id", "kind"])
def test_rows_that_were_stored_in_a_wrong_encoding_are_replaced(load, write, first_column):
    rows = f"{first_column},date,text\na,2024-03-01,Grève à Paris\nb,2024-03-02,Météo ".encode()
    file = write(rows + b"\xc3\n")
    load(file, "--encoding", guess_encoding(file.read_bytes())[1])
    assert load(file)["added"] == 0
    assert load.stored.values("body") == ["Grève à Paris", "Météo \ufffd"]


def test_a_bad_byte_leaves_the_ids_of_other_rows_alone(load, write):
    load(write(table("Grève à Paris")))
    assert load(write(table("Grève à Paris").encode() + b"2024-03-02,Cut \xc3\n"))["unchanged"] == 1


def test_the_place_is_found_wherever_blocks_end():
    content = "é\n\ufffd\né".encode() + b"\xe2\x80 \xff"
    for cut in range(1, len(content)):
        bad = find_bad_bytes([content[:cut], content[cut:], b""], "utf-8")
        assert (bad.count, bad.first) == (2, "byte \\xe2 on line 3")


def test_english_with_garbled_punctuation_is_not_taken_for_thai(load, shared):
    summary = load(shared("data/exports/excel_resaved_tweets.csv"))
    assert "Windows-1252" in summary["inputs"][0]["format"]
    assert not any("\u0e00" <= char <= "\u0e7f" for char in "".join(load.stored.values("body")))


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp874", "น้ำท่วมหนักในกรุงเทพมหานคร ประชาชนใช้iPhoneถ่ายภาพ"),
        ("cp1251", "В порту началась забастовка и суда стоят на рейде"),
        ("cp1253", "Η απεργία στο λιμάνι συνεχίζεται για τρίτη ημέρα"),
        ("cp1250", "Stávka v přístavu pokračuje již třetím dnem a lodě čekají"),
        ("gb18030", "港口罢工进入第三天，许多船只仍在等待"),
    ],
)
def test_a_code_page_among_english_rows_is_still_found(load, write, encoding, text):
    load(write(table(text, *["An ordinary story in English"] * 20).encode(encoding)))
    assert load.stored.values("body")[0] == text


TEXTS = ["Überflutung", "Et voilà", "Bis bald 😅", "В городах", "日本の港", "It’s “fine” – €5"]


def garbled(text, code_page):
    """Bytes that cp1252 lacks come out as in Latin-1, as browsers show them."""
    return "".join(bytes([each]).decode(code_page, "ignore") or chr(each) for each in text.encode())


def test_a_messenger_export(load_anywhere, shared, burstline_cli):
    summary = load_anywhere(shared("cases/files/messenger.json"))
    assert (summary["indexed"], summary["repaired"]) == (260, 20)
    assert hits(load_anywhere, burstline_cli, "Überflutung") == 20


@pytest.mark.parametrize("code_page", ["latin-1", "cp1252"])
def test_text_encoded_twice_is_repaired_in_every_cell(load, write, code_page):
    records = [
        {"time": 1_700_000_000 + n, "text": twice, "by": {"names": [twice]}}
        for n, twice in enumerate(garbled(text, code_page) for text in TEXTS)
    ]
    assert "6 with text that was encoded twice" in load.run(write(records)).out
    assert load.stored.values("body") == TEXTS
    assert load.stored.values("by.names") == [[text] for text in TEXTS]


def test_a_csv_file_that_a_spreadsheet_encoded_twice(load, write):
    load(
        write(
            table(
                "Itâ€™s “fine”",
                "It‚Äôs a caf√©",
                "GrÃ¨ve",
                "MĂĽller und SĂ¶hne",
                "РџСЂРёРІРµС‚ РјРёСЂ",
            )
        )
    )
    assert load.stored.values("body") == [
        "It’s “fine”",
        "It’s a café",
        "Grève",
        "Müller und Söhne",
        "Привет мир",
    ]


def test_clean_text_is_left_as_it_is(load, write):
    clean = [
        *TEXTS,
        "Até “AMANHÃ”",
        "IRMÃ E MÃE",
        "NESCAFÉ®",
        "„Spaß“",
        "CAFÉ\xa0!",
        "√π",
        "ÎNVĂŢĂMÂNT",
        "«СССР»Р",
        "РІС",
        "PÅ",
    ]
    assert load(write(table(*clean)))["repaired"] == 0
    assert load.stored.values("body") == clean


@pytest.mark.parametrize("more", [{}, {"id": "a"}])
def test_a_row_that_was_stored_garbled_is_replaced(load, write, monkeypatch, more):
    file = write([{"date": "2024-03-01", "text": garbled("Et voilà", "latin-1"), **more}])
    with monkeypatch.context() as patch:
        patch.setattr(mojibake, "may_be_garbled", lambda cells: False)
        load(file)
    assert load(file)["replaced"] == 1
    assert load.stored.values("body") == ["Et voilà"]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("utf-8", "Grève à Paris"),
        ("cp1252", "La grève des dockers a été décidée à Fécamp"),
        ("iso2022_jp", "港のストライキが続いている"),
    ],
)
def test_a_long_start_in_ascii_does_not_decide_the_encoding(load, write, encoding, text):
    content = table(*["Dock strike " * 1000] * 30, *[text] * 20).encode(encoding)
    load(write(content))
    assert text.encode(encoding).decode(guess_encoding(content)[0]) in load.stored.values("body")
