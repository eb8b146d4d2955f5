import subprocess
import sys

import pytest
import Stemmer
from hypothesis import given
from hypothesis import strategies as st

from burstline_indexer.core.errors import UsageError
from burstline_indexer.text.analyzer import BREAK, Analyzer
from burstline_indexer.text.languages import LANGUAGES

ENGLISH = Analyzer()


def finds(query, text, analyzer=ENGLISH):
    stems = " ".join(["", *analyzer.stems(text), ""])
    terms = analyzer.query_terms(query)
    return bool(terms) and all(f" {' '.join(phrase)} " in stems for phrase in terms)


def test_words_are_stemmed_and_stop_words_removed():
    text = "The dockers are striking in (U.S.) ports, AT&T says: 3.5% of C++ jobs!"
    assert ENGLISH.joined_stems(text) == "docker strike u.s port at&t say 3.5 c++ job"


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("o'brien", "said O’Brien’s aide"),
        ("O`Brien", "O'BRIEN"),
        ("texaco", "<Texaco Inc>"),
        ("texaco", "Texaco's"),
        ("flood", "#Floods"),
        ("#flood", "flooding"),
        ("cafe", "Café"),
        ("café", "cafe\u0301s"),
        ("strasse", "Straße"),
        ("abc", "ＡＢＣ"),
        ("c++", "in C++."),
        ("covid-19", "COVID 19"),
        ("refused", "connection_refused"),
        ("error", "\x1b[31mERROR\x1b[0m"),
        ("r&d", "R&amp;D"),
        ("cooperation", "co\xadoperation"),
        ("五輪", "ロンドン五輪が開幕"),
        ("雨", "大雨です"),
        ("雨", "雨"),
        ("オリンピック", "ｵﾘﾝﾋﾟｯｸ開催"),
        ("iphone", "新型iPhoneを発売"),
        ("Tシャツ", "白いTシャツを"),
        ("地震", "四川发生地震。"),
        ("지진", "포항에서 지진이 났다"),
        ("น้ำท่วม", "เกิดน้ำท่วมหนัก"),
    ],
)
def test_a_query_finds_its_word_however_it_is_written(query, text):
    assert finds(query, text)


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("c++", "vitamin C"),
        ("u.s.", "tell us"),
        ("covid-19", "19 had covid"),
        ("オリンピック", "オリンパスのトピック"),
        ("五輪", "五、輪"),
        ("東京都", "東京、京都"),
        ("href", '<a href="x">link</a>'),
        ("AND", "this AND that"),
    ],
)
def test_a_query_does_not_find_its_neighbours(query, text):
    assert not finds(query, text)


@pytest.mark.parametrize(
    ("language", "query", "text", "stop_word"),
    [
        ("french", "election", "L’élection", "les"),
        ("fr", "manifester", "manifestées", "de"),
        ("German", "haus", "Häusern", "und"),
        ("spanish", "elección", "elecciones", "la"),
        ("russian", "выборы", "выборах", "и"),
        ("turkish", "ırmak", "IRMAK'ta", ""),
        ("greek", "σεισμός", "ΣΕΙΣΜΟΥ", ""),
        ("hindi", "लड़का", "लड़के", ""),
        ("arabic", "كتاب", "الكِتَاب", ""),
        ("japanese", "phones", "phoneの", "the"),
    ],
)
def test_each_language_has_its_own_stems_and_stop_words(language, query, text, stop_word):
    analyzer = Analyzer(language)
    assert finds(query, text, analyzer)
    assert analyzer.stems(stop_word) == []


def test_every_snowball_language_is_offered():
    assert set(Stemmer.algorithms()) - set(LANGUAGES) == {"porter", "dutch_porter"}
    assert all(Analyzer(language).stems("2024") == ["2024"] for language in LANGUAGES)


def test_an_unknown_language_lists_the_known_ones():
    with pytest.raises(UsageError) as refusal:
        Analyzer("klingon")
    assert "japanese" in refusal.value.hint


def test_words_are_readable():
    assert ENGLISH.words("The Company's cafés") == [("compani", "company"), ("cafe", "cafés")]
    assert [word for _, word in ENGLISH.words("ロンドン五輪が開幕した")] == [
        "ロンドン",
        "五輪",
        "開幕",
    ]


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("japanese", "東北地方太平洋沖地震の被災地で", "東北地方 太平洋沖地震 被災地"),
        ("japanese", "日本赤十字社が新機能を発表した", "日本赤十字社 新機能 発表"),
        ("japanese", "11日発売の取り組みを見た", "11 発売 取り組み"),
        ("japanese", "澤穂希はマンチェスターユナイテッドへ", "澤穂希 マンチェスターユナイテッド"),
        ("english", "緊急地震速報が鳴った", "緊急 地震 速報"),
        ("chinese", "四川省汶川县发生了强烈地震的消息", "四川省 汶川县 发生 强烈 地震 消息"),
        ("english", "น้ำท่วมกรุงเทพมหานคร", "น้ำ ท่วม กรุงเทพมหานคร"),
        ("korean", "서울에서 지진이", "서울 지진"),
    ],
)
def test_text_without_spaces_gives_whole_words_that_find_it(language, text, words):
    assert [word for _, word in Analyzer(language).words(text)] == words.split()
    assert all(finds(word, text) for word in words.split())


def test_tokens_keep_stop_words_and_mark_punctuation():
    assert ENGLISH.tokens("League of Nations, anti-war") == [
        *(("leagu", "league"), ("", "of"), ("nation", "nations")),
        *(BREAK, ("anti", "anti"), ("war", "war")),
    ]


def test_the_dictionaries_load_only_for_text_that_needs_them():
    script = (
        "import sys; from burstline_indexer.text.analyzer import Analyzer; a = Analyzer();"
        "a.words('café'); a.stems('地震'); print('icu4py' in sys.modules);"
        "a.words('地震'); print('icu4py' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert done.stdout.split() == [b"False", b"True"]


@given(st.text("abSs1 .,'#+&-_(é東京のー한\xa0", max_size=20) | st.text(max_size=20))
def test_any_text_is_found_by_itself(text):
    assert finds(text, text) == bool(ENGLISH.stems(text))
