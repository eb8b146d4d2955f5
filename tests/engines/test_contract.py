"""What every engine promises."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from burstline.domain.limits import Limits
from burstline.domain.options import Match, Search
from burstline.domain.spans import ALL_TIME, Span
from burstline.engines.base import Slice
from burstline.query.parse import EVERYTHING, Query
from burstline_indexer.core.errors import MissingIndexError, UsageError
from burstline_indexer.core.times import to_ms
from burstline_indexer.load import load_rows
from tests.support.streams import HOUR, at, load, prose

RANDOM = np.random.default_rng(7)
TIMES = np.concatenate([RANDOM.integers(-50 * HOUR, 50 * HOUR, 600), np.full(150, 7 * HOUR)])
TEXTS = [
    prose(RANDOM, *["floods"] * (n % 3), *["river"] * (n % 5 == 0), length=1 + n % 11)
    for n in range(len(TIMES))
]
TIMES_MS = np.array([to_ms(at(time)) for time in TIMES])
FLOODS = np.array(["floods" in text for text in TEXTS])
TAGS = {n: ["wet", "cold"][: 1 + n % 3] for n in range(0, len(TIMES), 7)}
FLOOD = Query("Flooding")
WHOLE = Span(int(TIMES_MS.min()), int(TIMES_MS.max()) + 1)
# They meet at the time that 150 documents share.
EARLY, LATE = Span(WHOLE.start_ms, to_ms(at(7 * HOUR))), Span(to_ms(at(7 * HOUR)), WHOLE.end_ms)
ODD_PAGES = (("page", "1"),)


@pytest.fixture(scope="module")
def index(site):
    columns = (
        {"desk": f"desk {n % 4}", "page": n % 2} | ({"tags": TAGS[n]} if n in TAGS else {})
        for n in range(len(TIMES))
    )
    return load(site, zip(TIMES, TEXTS, columns, strict=True))


@pytest.fixture
def opened(site, index):
    def open_snapshot(limits=None, **search):
        backend = replace(site.backend, limits=limits or Limits())
        return backend.open(Search(**{"index": index, **search}))

    return open_snapshot


def all_hits(snapshot, query=FLOOD, span=WHOLE):
    return snapshot.hits(query, span, snapshot.count(query, span))


@pytest.mark.parametrize("page", [40, 10_000])
def test_every_match_comes_once_in_time_order_even_where_ties_fill_pages(opened, page):
    with opened(Limits(page_size=page, window_hits=page)) as snapshot:
        assert all_hits(snapshot).times_ms.tolist() == sorted(TIMES_MS[FLOODS])
        listed = [hit.id for hit in snapshot.listing(FLOOD, WHOLE)]
        counts = snapshot.histogram(FLOOD, [WHOLE], 3_600_000).counts
    assert sorted(listed) == sorted(f"d{n}" for n in np.flatnonzero(FLOODS))
    assert counts.tolist() == list(np.unique(TIMES_MS[FLOODS] // 3_600_000, return_counts=True)[1])


def test_scores_are_bm25_up_to_a_factor(opened):
    lengths = np.array([len(text.split()) for text in TEXTS])
    counts = np.array([text.count("floods") for text in TEXTS])
    expected = counts / (counts + 1.2 * (0.25 + 0.75 * lengths / lengths.mean()))
    with opened() as snapshot:
        scores = {int(hit.id[1:]): hit.score for hit in snapshot.listing(FLOOD, WHOLE)}
    found = np.array(list(scores.values()))
    assert found / found.max() == pytest.approx(expected[list(scores)] / expected.max(), rel=1e-5)


def test_filters_and_spans_narrow_the_hits_and_leave_their_scores(opened):
    span = Span(to_ms(at(7 * HOUR)), to_ms(at(20 * HOUR)))
    with opened() as snapshot:
        every = {hit.id: hit.score for hit in snapshot.listing(FLOOD, WHOLE)}
    with opened(filters=(("desk", "desk 1"), ("DESK", "desk 2"), ("page", "1"))) as snapshot:
        some = {hit.id: hit.score for hit in snapshot.listing(FLOOD, span)}
    kept = FLOODS & (span[0] <= TIMES_MS) & (span[1] > TIMES_MS) & (np.arange(len(TIMES)) % 4 == 1)
    assert some == pytest.approx({f"d{n}": every[f"d{n}"] for n in np.flatnonzero(kept)})


def test_a_histogram_can_count_only_the_better_hits(opened):
    spans = [Span(to_ms(at(-9 * HOUR)), to_ms(at(0))), Span(to_ms(at(7 * HOUR)), WHOLE.end_ms)]
    with opened() as snapshot:
        times_ms, scores = all_hits(snapshot)
        threshold = np.unique(scores)[5:7].mean()
        starts_ms, counts, _ = snapshot.histogram(FLOOD, spans, 3_600_000, threshold)
    inside = np.any([(start <= times_ms) & (times_ms < end) for start, end in spans], axis=0)
    expected = Counter(times_ms[inside & (scores >= threshold)] // 3_600_000 * 3_600_000)
    assert dict(zip(starts_ms, counts, strict=True)) == expected


def test_the_best_come_best_first_and_then_oldest_first(opened):
    query = Query("the river floods")
    with opened() as snapshot:
        times_ms, scores = all_hits(snapshot, query)
        best = snapshot.best_hits(query, [WHOLE], 30)
        documents = snapshot.best_documents(query, [WHOLE], 200)
        words = snapshot.words(query)
    assert best.times_ms.tolist() == times_ms[np.lexsort((times_ms, -scores))][:30].tolist()
    assert [item.score for item in documents[:30]] == pytest.approx(best.scores)
    assert [word.text for word in words] == ["river", "floods"]
    assert [word.share for word in words] == pytest.approx([1 / 5, 2 / 3])
    for item in documents:
        assert item.text == TEXTS[int(item.id[1:])]
        assert item.words == {n for n, word in enumerate(words) if word.text in item.text}


def test_counts_and_ends(opened):
    with opened() as snapshot:
        assert snapshot.count(EVERYTHING, ALL_TIME) == 750
        assert snapshot.count(Query("river floods", Match.ALL), WHOLE) == 100
        assert snapshot.outermost_times(ALL_TIME)[[0, -1]].tolist() == [WHOLE[0], WHOLE[1] - 1]
        assert not len(snapshot.outermost_times(Span(0, 1000)))
        assert set(all_hits(snapshot, EVERYTHING).scores) == {1}


def test_a_plain_query_is_only_text(site):
    texts = [
        "o'brien spoke",
        "c++ compilers",
        "c minor",
        "rock and roll",
        "東京都の五輪",
        "京都の輪",
    ]
    index = load(site, enumerate(texts))
    cases = {
        "O’Brien": {"d0"},
        "c++": {"d1"},
        "rock AND minor": {"d2", "d3"},
        'title:"spoke" -roll (*': {"d0", "d3"},
        "五輪": {"d4"},
        "東京都": {"d4"},
    }
    with site.backend.open(Search(index=index)) as snapshot:
        for text, ids in cases.items():
            assert {hit.id for hit in snapshot.listing(Query(text), ALL_TIME)} == ids, text


def test_a_snapshot_does_not_see_later_documents(site):
    index = load(site, [(0, "flood")])
    with site.backend.open(Search(index=index)) as snapshot:
        load_rows(site.target, index, [{"id": "x", "time": at(5), "body": "flood"}])
        assert snapshot.count(FLOOD, ALL_TIME) == 1


def test_times_before_1970(site):
    index = load(site, [("1790-01-08", "flood"), ("1969-12-31", "flood"), ("1970-01-02", "calm")])
    with site.backend.open(Search(index=index)) as snapshot:
        starts_ms = snapshot.histogram(FLOOD, [Span(-(10**13), 10**13)], 86_400_000).starts_ms
    assert starts_ms.tolist() == [-5_679_590_400_000, -86_400_000]


@pytest.mark.parametrize(
    ("search", "cause"),
    [
        ({"filters": (("dsk", "x"),)}, "no field 'dsk'"),
        ({"time_field": "when"}, "no field 'when'"),
        ({"text_fields": ("story",)}, "story"),
    ],
)
def test_an_unknown_field_is_refused(opened, search, cause):
    with pytest.raises(UsageError, match=cause), opened(**search):
        pass


@pytest.mark.parametrize("name", ["bltest-absent", "bltest-absent-*", "../x", "a b"])
def test_a_missing_index_is_named(opened, name):
    with pytest.raises(MissingIndexError, match=r"no index"), opened(index=name):
        pass


def test_document_frequencies_ignore_the_filters(opened):
    with opened(filters=(("page", "0"),)) as snapshot:
        counts, total = snapshot.document_frequencies(["flood", "river", "absent"])
    assert (counts.tolist(), total) == ([500, 150, 0], 750)


def odd_ones_in(span):
    """The numbers of the documents that pass `ODD_PAGES`."""
    return [n for n in range(1, len(TIMES), 2) if span.start_ms <= TIMES_MS[n] < span.end_ms]


def test_documents_by_id_must_match_the_query(opened):
    with opened() as snapshot:
        found = snapshot.documents(FLOOD, [*(f"d{n}" for n in range(40)), "absent"])
        assert snapshot.documents(FLOOD, []) == []
    assert sorted((hit.id, hit.time_ms, hit.text) for hit in found) == sorted(
        (f"d{n}", TIMES_MS[n], TEXTS[n]) for n in range(40) if FLOODS[n]
    )


def test_documents_by_id_must_pass_the_filters(opened):
    with opened(filters=ODD_PAGES) as snapshot:
        found = snapshot.documents(EVERYTHING, [f"d{n}" for n in range(40)])
    assert sorted(hit.id for hit in found) == sorted(f"d{n}" for n in range(1, 40, 2))


def test_each_slice_counts_the_documents_that_hold_each_stem(opened):
    slices = [Slice(span, len(odd_ones_in(span))) for span in (EARLY, LATE)]
    with opened(filters=ODD_PAGES) as snapshot:
        counted = list(snapshot.terms.count_terms(slices))
    for (span, documents), found in zip(slices, counted, strict=True):
        stems = (set(TEXTS[n].replace("floods", "flood").split()) for n in odd_ones_in(span))
        assert found == (documents, dict(Counter(stem for held in stems for stem in held)))


def test_a_terms_documents_come_best_first_from_inside_the_span_and_the_filters(opened):
    with opened(filters=ODD_PAGES) as snapshot:
        every, few = (snapshot.terms.documents_with("river", LATE, most) for most in (500, 3))
        assert snapshot.terms.documents_with("absent", LATE, 3) == []
    expected = {f"d{n}": TEXTS[n] for n in odd_ones_in(LATE) if "river" in TEXTS[n]}
    assert {hit.id: hit.text for hit in every} == expected
    # Each holds the word once, so the shortest is the best.
    lengths = sorted(len(text.split()) for text in expected.values())
    assert [len(hit.text.split()) for hit in every] == lengths
    assert [len(hit.text.split()) for hit in few] == lengths[:3]


def test_the_fields_for_labels_are_the_other_columns(opened):
    with opened() as snapshot:
        assert sorted(snapshot.labels.fields()) == ["desk", "id", "page", "tags"]
        snapshot.labels.check("tags", "label_field")
        with pytest.raises(UsageError, match="no field 'tgas'") as refusal:
            snapshot.labels.check("tgas", "label_field")
    assert "`label_field` one of: tags" in refusal.value.hint


def test_labels_are_counted_and_found_by_stem_inside_the_span_and_the_filters(opened):
    tagged = [n for n in odd_ones_in(LATE) if n in TAGS]
    with opened(filters=ODD_PAGES) as snapshot:
        documents, with_stem = snapshot.labels.cells_by_stem("tags", LATE)
        assert documents == Counter(tag for n in tagged for tag in set(TAGS[n]))
        assert {*with_stem("river")} == {
            it for n in tagged if "river" in TEXTS[n] for it in TAGS[n]
        }
        assert with_stem("absent") == []
        for tag, size in documents.items():
            count, found = snapshot.labels.documents("tags", LATE, [tag])
            assert (count, [tag in it.labels for it in found]) == (size, [True] * size)


@pytest.mark.parametrize("page", [4, 1000])
def test_labelled_documents_come_once_from_inside_the_span_and_the_filters(opened, page):
    with opened(Limits(documents_page_size=page), filters=ODD_PAGES) as snapshot:
        count, documents = snapshot.labels.documents("tags", LATE)
        found = Counter((item.time_ms, item.labels, item.text.strip()) for item in documents)
    tagged = [n for n in odd_ones_in(LATE) if n in TAGS]
    assert found == Counter((TIMES_MS[n], frozenset(TAGS[n]), TEXTS[n]) for n in tagged)
    assert count == len(tagged) > 4
