"""RIS and BibTeX."""

import pytest

from burstline_indexer.readers.references.latex import without_latex
from burstline_indexer.readers.references.publication import publication_date
from tests.support.loading import counts
from tests.support.references import BIBTEX, RIS


@pytest.mark.parametrize("text", [RIS, BIBTEX], ids=["ris", "bibtex"])
def test_both_formats_give_the_same_papers(load_anywhere, write, text):
    assert counts(load_anywhere(write(text.replace("\n", "\r\n")))) == {"added": 2}
    values = load_anywhere.stored.values
    assert [time[:10] for time in values("@timestamp")] == ["2020-03-15", "2021-07-01"]
    assert values("title") == ["Floods & DNA in the Straße", "Storms"]
    assert values("body") == ["Up by 50% for α rays.", None]
    assert values("authors") == [["Müller, Jörg", "Dvořák, A."], None]
    assert values("keywords") == [["flood", "sea level"], ["flood", "Korea, Republic of"]]
    assert values("journal") == ["Journal of Rivers", None]
    assert len(load_anywhere.stored.documents("keywords", "flood")) == 2
    assert counts(load_anywhere(write(text, "papers/a.bib").parent)) == {"unchanged": 2}


@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        ("@article{b, title = {Open, year = 2020}", "left open"),
        ("@article{b, title = {A} year = 2020}", "not valid BibTeX"),
        ("@article{b, title = {A}, year = {in press}}", "no time"),
        ("@article{b, title = " + "{" * 200 + "}" * 201, "nested"),
        ('@article{b, title = "' + "{}" * 10_000 + '"}', "past the limit"),
        (f"@string{{a = {{{'x' * 6000}}}}} @string{{a = a # a}}", "past the limit"),
    ],
    ids=range(6),
)
def test_a_broken_entry_is_rejected_by_itself(load, write, broken, cause):
    entry = "@book{%s, title = {A}, year = 2020}\n"
    outcome = load.run(write(f"{entry % 'a'}{broken}\n{entry % 'c'}"))
    assert outcome.code == 3
    assert "Rejected 1 row" in outcome.err
    assert "line 2" in outcome.err
    assert cause in outcome.err
    assert sorted(load.stored.values("key")) == ["a", "c"]


def test_macros_cannot_fill_the_memory(load, write):
    copies = "".join(f"@string{{m{number} = a}}\n" for number in range(1200))
    assert "macros are past" in load.refusal(
        write(f"@string{{a = {{{'x' * 9000}}}}}\n{copies}", "a.bib")
    )


def test_ris_may_lack_an_end_between_entries_but_not_be_cut(load, write):
    entry = "TY  - JOUR\nPY  - 2020\nTI  - %s\n"
    text = f"{entry % 'a'}{entry % 'b'}ER  - \n{entry % 'cut'}"
    assert counts(load(write(text), code=3)) == {"added": 2, "rejected": 1}
    assert sorted(load.stored.values("title")) == ["a", "b"]


def test_a_first_abstract_after_the_sample_is_searched(load, write):
    entry = "TY  - JOUR\nPY  - %s\nTI  - Storms\n%sER  - \n"
    load(write(entry % (2020, "") * 1000 + entry % (2021, "AB  - Late\n")))
    assert list(load.stored.documents().values())[-1]["stems"] == "storm late"


def test_a_table_that_quotes_an_entry_stays_a_table(load, write):
    text = 'date,text\n2024-03-01,"Cite:\n@book{a, title = {A}, year = 2020}"\n'
    assert load(write(text))["first"][:10] == "2024-03-01"


@pytest.mark.parametrize(
    ("year", "dates", "expected"),
    [
        ("2020///", [], "2020"),
        ("2020/03/15/Spring", [], "2020-03-15"),
        ("2020", ["2019/12/30"], "2020"),
        ("2020", ["2020/02/31"], "2020-02"),
        ("2020", ["JAN-FEB"], "2020-01"),
        ("2020", ["Summer"], "2020"),
        ("2020", ["03/04/2020"], "2020"),
        ("2020b", ["2020-03", "4 March 2020"], "2020-03-04"),
        ("", ["2020-03-15/2020-03-18"], "2020-03-15"),
        ("n.d.", ["March"], None),
    ],
)
def test_year_month_and_day_become_one_date(year, dates, expected):
    assert publication_date(year, dates) == expected


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"Fran\c{c}ois Mart\'{\i}n Erd\H os {\AA}se \L ukasz", "François Martín Erdős Åse Łukasz"),
        (r"\textit{In vivo} at 5\,\% and $5 to $10", "In vivo at 5 % and $5 to $10"),
        (r"\beta decay in \LaTeX and \frac{1}{2} \unknown{kept}", "β decay in LaTeX and 1/2 kept"),
        ("Fig.~1 has ~5", "Fig. 1 has ~5"),
    ],
)
def test_latex_becomes_text(latex, text):
    assert without_latex(latex) == text
