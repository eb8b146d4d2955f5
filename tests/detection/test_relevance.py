"""Good hits among weak ones, copies, the whole query, and the evidence shown."""

import numpy as np
import pytest

from tests.support.streams import DAY, HOUR, detect, load, office_hours, periods, prose, seconds

STORY = 20 * DAY + 9 * HOUR


def wire(random):
    """Two months of news in which many stories mention a harbour or a strike."""
    words = [(), (), (), ("harbour",), ("strike",)]
    return [
        (time, prose(random, *words[random.integers(5)], length=random.integers(20, 60)))
        for time in office_hours(random, 4000, 60)
    ]


@pytest.fixture(scope="module")
def small_story(site):
    random = np.random.default_rng(1)
    story = [
        (STORY + number * 2400, prose(random, "harbour strike dockers picketing the harbour"))
        for number in range(10)
    ]
    return load(site, wire(random) + story)


@pytest.mark.parametrize("fetch", ["hits", "buckets"])
@pytest.mark.parametrize("method", ["corrected", "weighted"])
def test_ten_good_hits_show_among_thousands_of_weak_ones(site, small_story, method, fetch):
    result = detect(site, small_story, "harbour strike", model={"method": method, "fetch": fetch})
    assert result.hits > 1500
    assert periods(result) == [pytest.approx((STORY, STORY + 9 * 2400), abs=2 * HOUR)]
    assert (result.parameters.method, result.parameters.fetch) == (method, fetch)


def test_kleinbergs_model_misses_them(site, small_story):
    result = detect(site, small_story, "harbour strike", model={"method": "kleinberg"})
    assert result.bursts == ()
    assert result.to_dict()["parameters"]["delta"] == "inf"


def test_a_burst_is_explained_in_readable_words(site, small_story):
    result = detect(site, small_story, "harbour strike")
    (burst,) = result.bursts
    assert set(burst.terms[:2]) == {"dockers", "picketing"}
    assert [document.relevance for document in burst.documents] == pytest.approx([1] * 5)
    assert burst.lift == pytest.approx(burst.hits / burst.expected, rel=1e-3)
    peak = max(result.activation, key=lambda point: point.activation)
    assert 50 < peak.activation <= 100
    assert abs(seconds(peak.time) - STORY) < 12 * HOUR
    assert result == detect(site, small_story, "harbour strike")


def test_match_all_keeps_only_documents_with_every_word(site, small_story):
    assert detect(site, small_story, "the harbour strike", match="all").hits == 10


def test_alpha_one_ranks_candidates_without_a_test(site, small_story):
    bursts = detect(site, small_story, "strike", model={"alpha": 1}).bursts
    scores = [burst.score for burst in bursts]
    assert len(bursts) >= 3
    assert scores == sorted(scores, reverse=True)
    assert bursts[-1].p_value > 0.05


@pytest.mark.parametrize("fetch", ["hits", "buckets"])
@pytest.mark.parametrize(("copies", "length"), [(25, 10), (25, 150), (400, 10)])
def test_a_story_sent_again_and_again_counts_once(embedded, copies, length, fetch):
    random = np.random.default_rng(2)
    text = prose(random, "harbour", length=length)
    resent = [(STORY + number * 20, f"{text} update {number}") for number in range(copies)]
    index = load(embedded, wire(random) + resent)
    once = detect(embedded, index, "harbour", model={"fetch": fetch})
    assert (once.parameters.copies, once.bursts) == ("once", ())
    (burst,) = detect(embedded, index, "harbour", model={"copies": "all", "fetch": fetch}).bursts
    assert sum(document.title[:40] == text[:40] for document in burst.documents) <= 1
    assert burst.hits >= copies


def test_a_short_storm_of_ordinary_hits_shows_though_the_best_hits_lie_elsewhere(embedded):
    random = np.random.default_rng(4)
    times = [*random.integers(60 * DAY, size=500), *STORY + random.integers(3 * HOUR, size=18)]
    hits = [(time, prose(random, "harbour", length=random.integers(10, 60))) for time in times]
    result = detect(embedded, load(embedded, hits), "harbour")
    assert periods(result) == [pytest.approx((STORY, STORY + 3 * HOUR), abs=2 * HOUR)]


def test_a_burst_of_one_word_says_what_it_lacks_and_ranks_after_the_whole_query(site):
    random = np.random.default_rng(3)
    floods = [(STORY + number * 600, prose(random, "floods valley")) for number in range(200)]
    later = STORY + 20 * DAY
    both = [(later + number * 3600, prose(random, "floods harbour")) for number in range(7)]
    index = load(site, wire(random) + floods + both)
    whole, part = detect(site, index, "harbour floods").bursts
    assert (seconds(whole.start), seconds(part.start)) == pytest.approx((later, STORY), abs=HOUR)
    assert (whole.missing_words, part.missing_words) == ((), ("harbour",))
    assert whole.score > part.score
    assert whole.headline == whole.documents[0].title
    assert part.headline == f"Without “harbour”: {part.documents[0].title}"
    assert detect(site, index, "atlantis valley floods").bursts[0].missing_words == ("atlantis",)
    assert detect(site, index, "valley floods").bursts[0].missing_words == ()


def test_a_word_counts_even_if_the_best_documents_all_lack_it(embedded):
    random = np.random.default_rng(5)
    texts = [prose(random, "valley crecida inundacion") for _ in range(90)]
    texts += [prose(random, "valley floods") for _ in range(40)]
    times = STORY + random.integers(DAY, size=len(texts))
    index = load(embedded, [*wire(random), *zip(times, texts, strict=True)])
    (burst,) = detect(embedded, index, "valley crecida inundacion floods").bursts
    assert burst.missing_words == ()


def test_how_often_long_documents_use_a_word_counts_even_if_all_hold_it(embedded):
    random = np.random.default_rng(6)
    uses = [40 if 50 <= day < 56 else random.integers(1, 6) for day in range(120)]
    texts = [prose(random, *["harbour"] * count, length=2000) for count in uses]
    result = detect(
        embedded, load(embedded, zip(range(0, 120 * DAY, DAY), texts, strict=True)), "harbour"
    )
    assert result.parameters.relevance == "cosine"
    assert periods(result) == [pytest.approx((50 * DAY, 56 * DAY), abs=DAY)]
