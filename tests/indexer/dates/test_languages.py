"""Month names, weekdays and zones of other languages."""

from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest
from babel.dates import format_date, format_datetime
from hypothesis import given, settings
from hypothesis import strategies as st

from burstline_indexer.dates.columns import is_spelt_date
from burstline_indexer.dates.languages import decide_languages, month_evidence
from burstline_indexer.dates.locales import LANGUAGES
from burstline_indexer.dates.values import DateStyle, instant_of

BERLIN = DateStyle(ZoneInfo("Europe/Berlin"), may_guess=False)
TOKYO = DateStyle(ZoneInfo("Asia/Tokyo"), may_guess=False)


def table(*times):
    return "date\ttext\n" + "".join(f"{time}\tstory {n}\n" for n, time in enumerate(times))


def days(load):
    return [time[:10] for time in load.stored.values("@timestamp")]


@pytest.mark.parametrize("language", ["da", "de", "fr"])
def test_a_year_of_month_names(load_anywhere, shared, language):
    load_anywhere(shared(f"cases/files/months_{language}.csv"))
    assert days(load_anywhere) == [
        f"2023-{month:02}-{day:02}" for month in range(1, 13) for day in (3, 14, 25)
    ]


@pytest.mark.parametrize(
    "value",
    [
        "Dienstag, 5. März 2024, 15:10 Uhr",
        "Di., 05. Mrz. 24 15.10",
        "am 5. Marz 2024 um 15:10:00",
        "5. März 2024, 3:10 nachmittags",
        "Dienstag, 5.3.2024 15:10 Uhr",
        "Di  5 Mär 15:10:00 CET 2024",
        "tirsdag den 5. marts 2024 kl. 15.10",
        "5. mar. 2024 15.10.00",
        "tisdag 5:e mars 2024 kl 15:10",
        "mardi 5 mars 2024 à 15h10",
        "Le 5 mars 2024 à 15 h 10",
        "mar. 5 mars 2024 15:10",
        "mars 05, 2024 à 15:10",
        "15:10, le 5 mars 2024",
        "martes, 5 de marzo de 2024, 3:10 p. m.",
        "05/03/2024 15:10 hs.",
        "5 DE MARZO DE 2024 15:10",
        "mar, 5 mar 2024 a las 15:10 horas",
        "5 de marzo del 2024, 3:10 de la tarde",
        "terça-feira, 5 de março de 2024 às 15:10",
        "martedì 5 marzo 2024 alle ore 15:10",
        "dinsdag 5 mrt. 2024 om 15:10 uur",
        "tiistaina 5. maaliskuuta 2024 klo 15.10",
        "wtorek, 5 marca 2024 r., 15:10",
        "5. března 2024 v 15:10",
        "2024. március 5., kedd 15:10",
        "вторник, 5 марта 2024 г., 15:10",
        "5 марта 2024 года в 15:10",
        "5 березня 2024 р. о 15:10",
        "5 Μαρτίου 2024, 3:10 μ.μ.",
        "5 Mart 2024 Salı 15:10",
        "5 במרץ 2024, 15:10",
        "٥ مارس ٢٠٢٤ ١٥:١٠",
        "5 मार्च 2024, 15:10",
        "15:10 Thứ Ba, ngày 5 tháng 03 năm 2024",
        "2024年3月5日 火曜日 15:10",
        "2024年3月5日星期二 15点10分",
        "2024년 3월 5일 화요일 오후 3:10",
        "2024-03-05 kl. 15:10",
    ],
)
def test_one_local_time_in_many_languages(value):
    style = DateStyle(BERLIN.zone, "day-first", may_guess=False)
    assert instant_of(value, style).isoformat() == "2024-03-05T14:10:00+00:00"


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("22. Januar 2024 10:10 MEZ", "2024-01-22T09:10"),
        ("22.07.2024 10:10 Uhr MESZ", "2024-07-22T08:10"),
        ("22.07.2024 10:10 (MESZ)", "2024-07-22T08:10"),
        ("22.01.2024 kl. 10.10 CET", "2024-01-22T09:10"),
        ("22. siječnja 2024. u 10:10 CET", "2024-01-22T09:10"),
        ("22 Jul 2024 10:10 OESZ", "2024-07-22T07:10"),
        ("22 janvier 2024 10:10 HEC", "2024-01-22T09:10"),
        ("22 juillet 2024 10:10 HEC", "2024-07-22T08:10"),
        ("22 juil. 2024 10 h 10 HAEC", "2024-07-22T08:10"),
        ("22 janvier 2024 10:10 HNE", "2024-01-22T15:10"),
        ("22. 7. 2024 10:10 SELČ", "2024-07-22T08:10"),
        ("22 июля 2024, 10:10 мск", "2024-07-22T07:10"),
        ("22 июля 2012, 10:10 МСК", "2012-07-22T06:10"),
        ("22 Juli 2024 10.10 WIB", "2024-07-22T03:10"),
        ("22 juillet 2024 10:10 UTC+2", "2024-07-22T08:10"),
        ("22. Juli 2024, 10 Uhr MESZ", "2024-07-22T08:00"),
        ("1er août 2024", "2024-08-01T00:00"),
        ("mar 5 ago 2025", "2025-08-05T00:00"),
        ("3. Jänner 2024", "2024-01-03T00:00"),
        ("févr. 2024", "2024-02-01T00:00"),
    ],
)
def test_zones_and_dates_alone(value, expected):
    assert instant_of(value, TOKYO).isoformat() == f"{expected}:00+00:00"


@pytest.mark.parametrize(
    "value",
    [
        "3 jui 2024",
        "3-5 mars 2024",
        "3 mars",
        "30 février 2024",
        "avant le 3 mars 2024",
        "mars ou avril 2024",
        "3 mars 2024 10:10 XYZ",
        "3 mars 2024 10:10 BST",
        "3 mars 2024 10:10:05 sec",
        "3 listopada 2024",
        "24. szept. 05.",
        "令和6年7月22日",
        "5 มีนาคม 2567",
        "Budget 2024",
    ],
)
def test_what_is_not_one_certain_date_is_refused(value):
    with pytest.raises(ValueError, match=r"\w"):
        instant_of(value, TOKYO)


@pytest.mark.parametrize("text", ["Order 12 of 2023", "Retry 3 of 10", "May 2024 sale", "Top 10"])
def test_other_text_with_numbers_is_no_date(text):
    assert not is_spelt_date(text)


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_column_in_any_language_is_read_back(language):
    times = [datetime(2024, month, month + 13, 15, 10, tzinfo=UTC) for month in range(1, 13)]
    written = {format_datetime(time, "medium", locale=language): time for time in times}
    for form in ("full", "long", "d MMM y", "d LLLL y")[
        : 2 if language in ("ja", "ko", "zh") else 4
    ]:
        written |= {
            format_date(time, form, language): time.replace(hour=0, minute=0) for time in times
        }
    evidence = month_evidence("column", enumerate(written))
    style = DateStyle(languages=decide_languages(evidence, {}, None), may_guess=False)
    assert {text: instant_of(text, style) for text in written} == written


@pytest.mark.parametrize(
    ("others", "month"),
    [
        (["3 grudnia 2025"], 11),
        (["3. prosinca 2025."], 10),
        (["3 grudnia 2025", "3 December 2025", "3 décembre 2025"], 11),
    ],
)
def test_a_late_date_tells_the_language_of_the_whole_column(load, write, others, month):
    load(write(table(*["3 listopada 2024"] * 1100, *others)))
    assert days(load) == [f"2024-{month}-03"] * 1100 + ["2025-12-03"] * len(others)


@pytest.mark.parametrize("others", [[], ["3 grudnia 2025", "3. prosinca 2025."]])
def test_a_name_with_two_meanings_stops_the_load_until_the_language_is_given(load, write, others):
    file = write(table("3 listopada 2024", *others))
    message = load.refusal(file)
    assert "month 10 in hr and month 11 in pl" in message
    assert "--date-format pl" in message
    assert load(file, "--date-format", "hr")["first"].startswith("2024-10-03")


def test_a_file_borrows_the_language_of_its_siblings(load, write):
    write(table("3 lip 2024"), "days/a.tsv")
    load(write(table("3 grudnia 2024"), "days/b.tsv").parent)
    assert days(load) == ["2024-07-03", "2024-12-03"]


def test_a_name_with_two_meanings_after_many_iso_dates_is_not_guessed(load, write):
    assert load(write(table(*["2024-01-01"] * 1100, "3 listopada 2024")), code=3)["rejected"] == 1


@pytest.mark.parametrize(
    ("pattern", "values"),
    [
        ("%d %B %Y", ["3 février 2024", "4 February 2024"]),
        ("%d. %b %y", ["03. Feb 24", "04. févr. 24"]),
        ("%y%b%d", ["24fév03", "24fév04"]),
        (
            "%A, %d de %B de %Y",
            ["sábado, 3 de fevereiro de 2024", "segunda-feira, 4 de fev. de 2024"],
        ),
        ("%a %d.%m.%Y à %H:%M %Z", ["sam. 03.02.2024 à 10:00 HEC", "lun. 05.02.2024 à 00:30 HEC"]),
        ("Stand: %d. %B %Y", ["Stand: 3. Februar 2024", "Stand: 4. Febr. 2024"]),
    ],
)
def test_a_pattern_takes_names_in_any_language(load, write, pattern, values):
    load(write(table(*values)), "--date-format", pattern)
    assert days(load) == ["2024-02-03", "2024-02-04"]


def test_a_pattern_does_not_guess_a_name_with_two_meanings(load, write):
    assert "month 10" in load.refusal(write(table("3 lis 2024")), "--date-format", "%d %b %Y")


def test_a_column_of_month_names_completes_a_year(load, write):
    load(write("year,month,day,text\n2024,März,5,One story\n2024,Mai,13,Another story\n"))
    assert days(load) == [str(date(2024, 3, 5)), str(date(2024, 5, 13))]


PIECES = [
    *"0129 -/.:+,()h年月²٣\u0301", "2024", "0000", "9999", "31", "10:10", "+99", "mars", "lis",
    "mar", "tháng", "de", "Uhr", "MESZ", "HEC", "МСК", "p. m.", "nachts", "1er", "\\", "<",
]  # fmt: skip


@settings(max_examples=600, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(PIECES), max_size=9),
    st.sampled_from(["", " "]),
    st.sampled_from([None, "day-first", "%a %d %B %Y %H:%M %Z"]),
)
def test_any_text_gives_an_instant_or_a_value_error(parts, space, date_format):
    try:
        instant = instant_of(space.join(parts), DateStyle(BERLIN.zone, date_format))
    except ValueError:
        return
    assert instant.tzinfo is UTC
