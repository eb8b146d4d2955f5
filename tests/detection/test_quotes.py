"""The sentence that is quoted from a document, and the words marked in it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from burstline.detection.quotes import MOST_QUOTE_CHARS, Quoter, asked_words
from burstline.domain.options import Syntax
from burstline.engines.base import Hit, IndexLayout
from burstline.query.parse import Query
from burstline_indexer.text.analyzer import shared_analyzer
from tests.support import field_reports
from tests.support.streams import detect, load

WIRE = """Officials of
Texaco Inc. and Pennzoil Corp. met Mr. Baker of the U.S. Treasury
at 10 a.m. Monday to settle a 10.53 billion dlr claim, they said.
    Oil prices fell sharply on the news, and the dollar closed
lower in New York
    Gold was steady in London, where trading was thin all day.
 Reuter\x03"""
LOG = """2024-03-01 10:00:00 INFO Started. Listening on port 80
2024-03-01 10:00:01 ERROR org.apache.Pool timeout on 192.0.2.1:5432
2024-03-01 10:00:02 INFO Retrying"""


def quote_of(query, text, title="", language="english", syntax=Syntax.PLAIN, shares=None):
    analyzer = shared_analyzer(language)
    layout = IndexLayout("@timestamp", ("title", "body"), analyzer, stemmed=True)
    words, hit = asked_words(Query(query, syntax=syntax), layout), Hit("1", 0, 1.0, title, text)
    return Quoter(words, analyzer, shares or {}, [hit]).quote(hit)


def bracketed(text, marks):
    for start, end in reversed(marks):
        text = f"{text[:start]}[{text[start:end]}]{text[end:]}"
    return text


def shown(*arguments, **options):
    return bracketed(*quote_of(*arguments, **options))


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("negotiat* zur* -oil", "Crude oils were not found in the [negotiations] in [Zürich]."),
        ('"crude oil" desk:found', "[Crude oils] were not found in the negotiations in Zürich."),
        (
            'body:crude AND "not found"',
            "[Crude] oils were not [found] in the negotiations in Zürich.",
        ),
    ],
)
def test_only_what_a_search_asks_for_in_the_text_is_marked(query, expected):
    text = "Nothing here. Crude oils were not found in the negotiations in Zürich."
    assert shown(query, text, syntax=Syntax.SEARCH) == expected


@pytest.mark.parametrize(
    ("query", "text", "expected"),
    [
        (
            "u.s. pennzoil",
            WIRE,
            "Officials of Texaco Inc. and [Pennzoil] Corp. met Mr. Baker of the [U.S.] Treasury "
            "at 10 a.m. Monday to settle a 10.53 billion dlr claim, they said.",
        ),
        (
            "price",
            WIRE,
            "Oil [prices] fell sharply on the news, and the dollar closed lower in New York",
        ),
        ("oil", "He left for the U.S. The oil stayed. It burnt.", "The [oil] stayed."),
        ("timeout", LOG, "2024-03-01 10:00:01 ERROR org.apache.Pool [timeout] on 192.0.2.1:5432"),
        ("pool", "failed\n\tat a.Pool.get(A:1)\n\tat b.Main.run(B:2)", "at a.[Pool].get(A:1)"),
        ("地震", "雨だ。「地震ですか？」と聞いた。はい。", "「[地震]ですか？」と聞いた。"),
        ("東京都 iphone", "京都へ。東京都でiPhoneを買う！", "[東京都]で[iPhone]を買う！"),
        ("ガス", "ｶﾞｽ 漏れ", "[ｶﾞｽ] 漏れ"),
        ("covid-19", "Covid took 19 days. COVID 19 spreads.", "[COVID 19] spreads."),
        ("o'brien c++", "O’Brien’s C++ beats C.", "[O’Brien’s] [C++] beats C."),
        ("zurich", "😀 Straße in ZÜRICH.", "😀 Straße in [ZÜRICH]."),
        ("strike", "<h1>News</h1><p>A <b>strike</b>, at A&amp;P</p>", "A [strike], at A&P"),
        ("strike", "dock<b>strike</b>", "dock [strike]"),
        ("error", "\x1b[31mERROR\x1b[0m: bell\x07", "[ERROR]: bell\\x07"),
        ("flood", "Nothing of the kind.", ""),
        ("", "Every document is a hit.", ""),
        ("the who", "", ""),
        ("the", "The only word is a stop word.", ""),
    ],
)
def test_the_matching_sentence_is_quoted_with_its_words_marked(query, text, expected):
    assert shown(query, text) == expected


def test_inflected_forms_are_marked_in_the_indexs_language():
    text = "Es regnet. Am 3. Mai brannten z. B. die Häuser."
    assert shown("haus", text, language="german") == "Am 3. Mai brannten z. B. die [Häuser]."


def test_more_words_win_and_then_rarer_ones():
    text = "Oil was cheap all year. Texaco went to court today."
    shares = {"oil": 0.2, "texaco": 0.01}
    assert shown("oil texaco", text, shares=shares) == "[Texaco] went to court today."
    assert shown("oil texaco", f"{text} Texaco has oil.", shares=shares) == "[Texaco] has [oil]."


def test_the_title_is_quoted_only_if_it_matches_better():
    title, text = "Harbour strike enters second week", "Dockers went on strike last Monday."
    assert shown("strike", text, title) == "Dockers went on [strike] last Monday."
    assert shown("harbour strike", text, title) == "[Harbour] [strike] enters second week"


def test_a_sentence_is_found_at_the_end_of_a_long_document():
    text = "Nothing happened in the country this year. " * 20_000 + "Then the war came."
    assert shown("war", text) == "Then the [war] came."


@pytest.mark.parametrize("filler", ["and so on ", "あいうえお"])
def test_a_long_sentence_is_cut_around_the_most_words(filler):
    quote = shown("oil gulf", f"oil {filler * 99} the gulf has oil {filler * 99}")
    assert (quote[0], quote[-1]) == ("…", "…")
    assert "the [gulf] has [oil]" in quote


@pytest.mark.parametrize(
    ("syntax", "query"),
    [
        (Syntax.LUCENE, 'body:"crude oil" AND NOT prices AND desk:rose'),
        (
            Syntax.DSL,
            '{"bool": {"must": {"match_phrase": {"body": "crude oil"}},'
            '"must_not": {"match": {"body": "prices"}}, "filter": {"term": {"desk": "rose"}}}}',
        ),
    ],
)
def test_a_servers_query_marks_what_it_asks_of_the_text(syntax, query):
    assert shown(query, "Crude oil prices rose.", syntax=syntax) == "[Crude oil] prices rose."


PIECES = ["oil", "Oils", "地震", "U.S.", ". ", "。", " ", "\n", "\n\n", "x" * 140, "é", "<b>", "?"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=30).map(" ".join))
def test_any_quote_is_bounded_and_marks_only_the_querys_words(text):
    quote, marks = quote_of("oil 地震", text)
    stems = shared_analyzer().stems
    assert len(quote) <= MOST_QUOTE_CHARS
    assert bool(marks) == bool({"oil", "地震"} & set(stems(text)))
    assert all({"oil", "地震"} & set(stems(quote[start:end])) for start, end in marks)
    assert [edge for mark in marks for edge in mark] == sorted({e for m in marks for e in m})


def test_a_bursts_documents_are_quoted_on_every_engine(site):
    text = "Report {}. The river flooded the town. Nobody was hurt."
    times = field_reports.WEAK_THEN_STRONG
    index = load(site, [(time, text.format(n)) for n, time in enumerate(times)])
    best = detect(site, index, "floods").bursts[0].documents[0]
    assert bracketed(best.quote, best.marks) == "The river [flooded] the town."
