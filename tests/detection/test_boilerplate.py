from random import Random

import pytest

from burstline.detection.terms import Vocabulary
from burstline.engines.base import Hit
from burstline_indexer.text.analyzer import Analyzer
from tests.support.indices import index_rows
from tests.support.planted import routine_rows, with_ending
from tests.support.terms import every_term, listed

NEWS = {"volcano", "erupted"}
FORMS = {
    "signature": "{}\n Quillfeather\n",
    "byline": "By Odalys Brandvold\n{}",
    "dateline": "ZANZIBAR (Quillfeather) - {}",
    "credit": "{} (Compiled by {name} Brandvold; proofread by {name})",
    "copyright": "{} © 2024 Quillfeather Syndication. Entitlements reserved.",
    "menu": "Frontpage | Horoscopes | Newsletters\n{}",
    "repost": "MT @quillfeather: {}",
    "address": "{} https://quillfeather.example/gallery/{name}?utm_source=feed",
    "e-mail": "{} odalys.brandvold@quillfeather.org",
}


def with_boilerplate(form):
    def body(row):
        name = "".join(Random(row["id"]).sample("bcdfghjklm", 6))
        return FORMS[form].format(row["body"], name=name)

    rows = with_ending(routine_rows()[:1200], 600, 640, lambda row: "A volcano erupted.")
    rows[600:640] = [row | {"body": body(row)} for row in rows[600:640]]
    return rows


@pytest.mark.parametrize("form", FORMS)
def test_no_command_names_a_burst_by_its_boilerplate(embedded, burstline_cli, discover, form):
    index = index_rows(embedded, with_boilerplate(form))
    answer = burstline_cli(
        "detect", "volcano", "--index", index, "--format", "json", *embedded.args
    )
    terms = answer.json()["bursts"][0]["terms"]
    assert "erupted" in terms
    assert [term for term in terms if term in FORMS[form].lower()] == []
    assert [set(story["terms"]) for story in discover(embedded, index)["bursts"]] == [NEWS]
    assert every_term(listed(embedded, index)) == NEWS


def hits(texts):
    return [Hit(str(number), number, 1.0, "", text) for number, text in enumerate(texts)]


def test_a_sentence_is_boilerplate_if_other_times_have_it_too():
    bodies = [row["body"] for row in routine_rows()[:40]]
    inside = hits(f"{body} Subscribe now." for body in bodies[:10])
    vocabulary = Vocabulary(Analyzer())
    assert "subscrib" not in vocabulary.boilerplate(inside, hits(bodies[10:]))
    others = hits(f"{body} Subscribe now." for body in bodies[10:13])
    assert "subscrib" in vocabulary.boilerplate(inside, others)


@pytest.mark.parametrize(
    ("form", "key"),
    [
        ("Gateway timeout: {}", "gateway"),
        ("{}\n#sandy", "sandi"),
        ("Volcano: {} The volcano smoked.", "volcano"),
    ],
)
def test_a_message_a_hashtag_and_a_word_of_the_text_are_none(form, key):
    documents = hits(form.format(row["body"]) for row in routine_rows()[:10])
    assert key not in Vocabulary(Analyzer()).boilerplate(documents, [])
