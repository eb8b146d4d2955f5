import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from burstline_indexer.text import batch_stemmer
from burstline_indexer.text.analyzer import Analyzer
from burstline_indexer.text.batch_stemmer import BatchStemmer

PIECES = [
    *map(chr, range(128)),
    *"      ..,,’“é東京ｵ\u0301\u0307\u0338\xa0\xad™Ⅻ½\ud83d",
    *("the", "Floods", "FLOODS", "Irmak", "U.S.", "AT&T", "c++", "3.5", "l'eau", "наводнениями"),
    *("&amp;", "&Prime;", "&prime;", "&NBSP;", "&nbsp;", "&#39;", "<b>", "</p>", "\x1b[31m", "%b"),
    *("a" * 23, "a" * 24),
]
TEXTS = st.lists(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), max_size=6)


@pytest.mark.parametrize("language", ["english", "turkish", "french"])
@pytest.mark.parametrize("slot_bits", [2, 12])
def test_a_batch_has_the_stems_of_its_texts_whatever_came_before(language, slot_bits, monkeypatch):
    monkeypatch.setattr(batch_stemmer, "_SLOT_BITS", slot_bits)
    analyzer = Analyzer(language)
    stemmer = BatchStemmer(analyzer)

    @settings(max_examples=60, derandomize=True, deadline=None)
    @given(TEXTS)
    def check(texts):
        assert stemmer.joined_stems(texts) == list(map(analyzer.joined_stems, texts))

    check()


@pytest.mark.parametrize(
    ("language", "first", "second"),
    [
        ("turkish", "okullarI", "okullari"),
        ("english", "a&Prime;b", "a&prime;b"),
        ("english", "a" * 24 + "." * 9 + "b", "a" * 24 + "." * 9 + "c"),
        ("english", "a" + "." * 23, "a" + "." * 23 + "b"),
    ],
)
def test_chunks_that_look_alike_keep_their_own_stems(language, first, second):
    stemmer = BatchStemmer(Analyzer(language))
    assert stemmer.joined_stems([first]) != stemmer.joined_stems([second])
