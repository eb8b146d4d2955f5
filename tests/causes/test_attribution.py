"""What explains a burst or a drop, on every engine."""

from datetime import datetime
from random import Random

import pandas
import pytest

import burstline
from burstline.backends.embedded import EmbeddedBackend
from burstline.causes import portions
from burstline.domain.options import Scope
from burstline.domain.results import BurstKind, FieldValue
from burstline.domain.spans import ALL_TIME
from burstline.engines.base import Portion
from burstline.query.parse import EVERYTHING
from burstline_indexer.core.errors import UsageError
from tests.released.test_format_1 import ARTICLES, files, unpacked
from tests.support.fleet import MINUTE, burst_on, incident, line, named, usual_lines
from tests.support.indices import index_rows
from tests.support.streams import DAY, at, detect, load, prose, seconds

ONE_HOST, WHOLE_SERVICE, EVEN, TWO_HOSTS, TWO_OF_A_SERVICE = 1.5, 2.2, 3.8, 4.35, 5.65


def fleet():
    return [
        *usual_lines(),
        *incident(ONE_HOST, 60, "shop", 2, status=502),
        *incident(WHOLE_SERVICE, 90, "cart"),
        *incident(EVEN, 600),
        *incident(TWO_HOSTS, 50, "mail", 1),
        *incident(TWO_HOSTS, 40, "till", 3),
        *incident(TWO_OF_A_SERVICE, 70, "till", 1),
        *incident(TWO_OF_A_SERVICE, 60, "till", 2),
    ]


def rows_in(rows, first, last):
    return [row for row in rows if first <= datetime.fromisoformat(row["@timestamp"]) <= last]


@pytest.fixture(scope="module")
def found(site, loaded_once):
    return detect(site, loaded_once(site, fleet), "")


def test_the_host_leads_the_values_that_mark_the_same_hits(found):
    burst = burst_on(found, ONE_HOST)
    assert named(burst) == [["host=shop-2", "service=shop", "status=502"]]
    inside = rows_in(fleet(), burst.start, burst.end)
    unusual = [row for it in found.bursts for row in rows_in(fleet(), it.start, it.end)]
    usual = [row["host"] for row in fleet() if row not in unusual]
    hits, cause = sum(row["host"] == "shop-2" for row in inside), burst.causes[0]
    assert (cause.hits, burst.hits) == (hits, len(inside))
    shares = hits / len(inside), usual.count("shop-2") / len(usual)
    assert (cause.share, cause.usual_share) == pytest.approx(shares, rel=1e-3)
    assert burst.headline.startswith(f"host=shop-2: {hits} of {len(inside)} hits, usually ")


def test_a_cause_is_as_exact_as_the_data_bears_out(found):
    assert named(burst_on(found, WHOLE_SERVICE)) == [["service=cart"]]
    assert named(burst_on(found, EVEN)) == []
    assert [it[0] for it in named(burst_on(found, TWO_HOSTS))] == ["host=mail-1", "host=till-3"]
    leading = [it[0] for it in named(burst_on(found, TWO_OF_A_SERVICE))]
    assert leading == ["service=till", "host=till-1", "host=till-2"]


def test_a_groups_shares_are_within_the_group(site, loaded_once):
    result = detect(site, loaded_once(site, fleet), "", by="service")
    burst = burst_on(result, ONE_HOST)
    assert (str(burst.group), named(burst)) == ("service=shop", [["host=shop-2", "status=502"]])
    assert burst.causes[0].usual_share == pytest.approx(1 / 3, abs=0.06)
    assert burst_on(result, WHOLE_SERVICE).causes == ()


def test_an_incidents_first_hits_are_compared_with_the_history(site, loaded_once):
    span = {"start": at(ONE_HOST * DAY), "end": at(ONE_HOST * DAY + 3 * MINUTE)}
    burst = detect(site, loaded_once(site, fleet), "", alpha=1, **span).bursts[0]
    assert burst.hits <= 8
    assert named(burst)[0][0] == "host=shop-2"
    assert burst.causes[0].usual_share == pytest.approx(1 / 12, abs=0.03)


def test_very_many_usual_hits_are_sampled(site, loaded_once, found, monkeypatch):
    monkeypatch.setattr(portions, "_MOST_USUAL", 1000)
    monkeypatch.setattr(portions, "_MOST_SEARCHED", 40)
    result = detect(site, loaded_once(site, fleet), "")
    assert list(map(named, result.bursts[:3])) == list(map(named, found.bursts[:3]))
    sampled, exact = (burst_on(it, ONE_HOST).causes[0] for it in (result, found))
    assert sampled.hits == exact.hits
    assert 0 < abs(sampled.usual_share - exact.usual_share) < 0.03


def test_the_fields_can_be_chosen_or_none(site, loaded_once):
    index = loaded_once(site, fleet)
    chosen = detect(site, index, "", explain_fields=["Status"])
    assert named(burst_on(chosen, ONE_HOST)) == [["status=502"]]
    assert not any(it.causes for it in detect(site, index, "", no_explain=True).bursts)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--explain-field", "hots"), "no field 'hots'.\nHint: Give --explain-field one of: host"),
        (("--explain-field", "body"), "The values of 'body' cannot be counted"),
        (("--explain-field", "host", "--no-explain"), "rule each other out"),
    ],
)
def test_a_bad_choice_is_refused_even_with_no_burst(
    site, loaded_once, burstline_cli, options, message
):
    index = loaded_once(site, fleet)
    outcome = burstline_cli("detect", "zebra", "--index", index, *site.args, *options)
    assert (outcome.code, message in outcome.err) == (2, True)


def quiet_times():
    def is_kept(row):
        day = seconds(datetime.fromisoformat(row["@timestamp"])) / DAY
        return not (5.5 <= day < 5.7 or (3.5 <= day < 3.8 and row["service"] == "mail"))

    random = Random(1)
    more = (line(random, random.uniform(0, 7 * DAY), "mail") for _ in range(3000))
    return list(filter(is_kept, [*usual_lines(), *more]))


def test_a_drops_cause_is_what_is_missing_and_a_full_stop_has_none(site, loaded_once):
    result = detect(site, loaded_once(site, quiet_times), "", direction="down")
    silence, stop = burst_on(result, 3.6), burst_on(result, 5.6)
    assert (silence.kind, named(silence), stop.causes) == (BurstKind.DROP, [["service=mail"]], ())
    assert silence.causes[0].share < 0.05
    assert silence.causes[0].usual_share == pytest.approx(0.7, abs=0.03)


def strong_among_weak():
    """Hits of all the words come from one desk, in a burst that weak ones would water down."""
    import numpy as np

    random = np.random.default_rng(0)
    times = random.uniform(0, 30 * DAY, 1500)
    documents = [
        (time, prose(random, "dam" if n % 2 else "rain"), {"desk": f"desk {'abcd'[n // 2 % 4]}"})
        for n, time in enumerate(times)
    ]
    for time in random.uniform(10 * DAY, 12 * DAY, 14):
        documents.append((time, prose(random, "dam", "breach", "valley"), {"desk": "desk a"}))
    return documents


@pytest.mark.parametrize("relevance", ["bm25", "cosine"])
def test_only_the_hits_that_a_burst_counts_are_explained(site, relevance):
    result = detect(site, load(site, strong_among_weak()), "dam breach valley", relevance=relevance)
    burst, [cause] = result.bursts[0], result.bursts[0].causes
    assert burst.min_relevance > 0
    assert (str(cause.leading), cause.hits, cause.share) == ("desk=desk a", burst.hits, 1)
    assert cause.usual_share == pytest.approx(0.25, abs=0.03)
    assert burst.headline.endswith(burst.documents[0].title)


def test_near_copies_never_make_a_cause_larger_than_its_burst(embedded):
    documents = strong_among_weak()
    copies = [(time + 60 * n, *rest) for time, *rest in documents[-14:] for n in (1, 2)]
    burst = detect(embedded, load(embedded, documents + copies), "dam breach valley").bursts[0]
    assert burst.causes[0].hits == burst.hits < 20


def test_words_seen_nowhere_else_are_compared_with_all_documents(embedded):
    rows = [*usual_lines(), *incident(2, 6, "till", 2, minutes=4, message="deadlock found")]
    index = index_rows(embedded, rows)
    [burst] = detect(embedded, index, "deadlock").bursts
    assert named(burst)[0][:2] == ["host=till-2", "service=till"]
    assert burst.causes[0].usual_share == pytest.approx(1 / 12, abs=0.02)
    [burst] = detect(embedded, index, "deadlock AND host:till-2").bursts
    assert named(burst) == [["service=till"]]  # The query's own field is no news.


def test_a_release_is_a_cause_only_when_it_is_new(embedded):
    rows = [*usual_lines(), *incident(5, 80), *incident(6.5, 80)]
    rows = [row | {"build": "new" if row["@timestamp"] >= "2024-01-06" else "old"} for row in rows]
    result = detect(embedded, index_rows(embedded, rows), "")
    assert (named(burst_on(result, 5)), named(burst_on(result, 6.5))) == ([["build=new"]], [])


def test_a_host_is_found_through_its_errors_among_all_lines(embedded):
    random = Random(3)
    levels = random.choices(["INFO", "ERROR"], [98, 2], k=6000)
    rows = [row | {"level": level} for row, level in zip(usual_lines(6000), levels, strict=True)]
    rows += incident(3, 16, "till", 2, level="ERROR") + incident(3, 30, level="INFO")
    burst = burst_on(detect(embedded, index_rows(embedded, rows), ""), 3)
    assert named(burst)[0][0] == "host=till-2"


def test_a_frames_columns_need_no_usual_names():
    frame = pandas.DataFrame(fleet()).rename(columns={"host": "kiste", "status": "antwort"})
    burst = burst_on(burstline.detect(frame, ""), ONE_HOST)
    assert named(burst) == [["kiste=shop-2", "antwort=502", "service=shop"]]


def test_a_title_is_a_cause_where_it_is_a_label(site, loaded_once):
    rows = [{"title": row.pop("host").replace("-", "_"), **row} for row in fleet()]
    assert (
        named(burst_on(detect(site, index_rows(site, rows), ""), ONE_HOST))[0][0] == "title=shop_2"
    )
    with pytest.raises(UsageError, match="'title' cannot be counted: it is free text"):
        detect(site, loaded_once(site, fleet), "", explain_fields=["title"])


def test_an_index_of_format_1_is_counted_and_not_rewritten(tmp_path):
    store, failed = unpacked(tmp_path), FieldValue("status", "503")
    before, portion = files(store), Portion(EVERYTHING, (ALL_TIME,))
    with EmbeddedBackend(store).open(Scope(index="news-a")) as snapshot:
        fields = snapshot.values.fields_in([portion])
        assert failed in snapshot.values.commonest([portion], fields, 10)[0].counts
        counts = snapshot.values.count({portion: [(), (failed,)]})[portion]
    assert counts == [len(ARTICLES), sum(it["status"] == 503 for it in ARTICLES.values())]
    assert files(store) == before
