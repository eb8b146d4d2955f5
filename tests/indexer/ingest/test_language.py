"""A new index gets the language of its text, and the summary says how that was decided."""

import pytest

from burstline_indexer.load import load_files, load_rows

ENGLISH = [
    "The dockers have been on strike since Monday morning",
    "Several ships are waiting outside the harbour",
    "The union wants higher wages and shorter shifts",
]
GERMAN = [
    "Die Hafenarbeiter streiken seit Montag für höhere Löhne",
    "Mehrere Schiffe warten vor dem Hafen auf ihre Abfertigung",
    "Die Gewerkschaft fordert kürzere Schichten",
]
JAPANESE = ["港の労働者は月曜日からストライキを続けている。", "多くの船が港の外で待っている。"]
CROATIAN = [
    "Lučki radnici štrajkaju od ponedjeljka i traže veće plaće",
    "Nekoliko brodova već danima čeka ispred luke na istovar",
]
UKRAINIAN = ["Докери страйкують від понеділка", "Кілька суден чекають біля порту на розвантаження"]
CODES = [f"E{n} blk_{n} 192.0.2.{n}:80 /var/log/{n}" for n in range(50)]


def rows_of(texts):
    return [{"time": "2024-03-01", "body": text} for text in texts]


@pytest.mark.parametrize(
    ("texts", "language", "source", "said"),
    [
        (ENGLISH, "english", "detected", "(detected)"),
        ([text.upper() for text in GERMAN], "german", "detected", "(detected)"),
        ([f"@user <b>{it}</b> http://example.com/news" for it in GERMAN], "german", "detected", ""),
        (JAPANESE, "japanese", "detected", "(detected)"),
        (CROATIAN, "serbian", "detected", "(detected)"),
        (GERMAN + ENGLISH[:1] * 50, "german", "mixed", "75% german, 25% english"),
        (UKRAINIAN, "english", "unsupported", "'uk', which has no stemmer"),
        (CODES, "english", "unknown", "too little prose"),
        (["Café société"], "english", "unknown", "too little prose"),
    ],
)
def test_the_language_is_told_from_the_text(load, write, texts, language, source, said):
    file = write(rows_of(texts))
    for outcome in (load.run(file, "--dry-run"), load.run(file)):
        line = " ".join(outcome.out.partition("  language")[2].split())
        assert line.startswith(language)
        assert said in line
        assert "--language" in line
    preview = load(file, "--dry-run")
    assert (preview["language"], preview["language_source"]) == (language, source)


def test_the_text_is_stemmed_in_the_detected_language(load, write):
    load(write(rows_of(GERMAN)))
    assert "gewerkschaft fordert kurz schicht" in load.stored.values("stems")


def test_a_language_that_is_given_wins(load, write):
    summary = load(write(rows_of(GERMAN)), "--language", "nl")
    assert (summary["language"], summary["language_source"]) == ("dutch", "given")


def test_an_index_keeps_its_language(load_anywhere, write):
    load_anywhere(write(rows_of(GERMAN)))
    summary = load_anywhere(write(rows_of(ENGLISH), "more"))
    assert (summary["language"], summary["language_source"]) == ("german", "index")


def test_rows_far_into_the_input_and_in_other_files_count(tmp_path, write):
    def numbered(text, count):
        names = ("".join(chr(ord("a") + int(digit)) for digit in str(n)) for n in range(count))
        return rows_of(f"{text} {name}" for name in names)

    opening, rest = numbered(GERMAN[0], 1200), numbered(ENGLISH[0], 4000)
    assert load_rows(tmp_path, "rows", opening + rest).language == "english"
    assert load_files(tmp_path, "files", [write(opening), write(rest, "b")]).language == "english"


@pytest.mark.parametrize(
    ("name", "language"),
    [
        ("crisislex_t26.jsonl.gz", "english"),
        ("ait_santos.jsonl.gz", "english"),
        ("bgl_logs.jsonl.gz", "english"),
        ("nyt_headlines.jsonl.gz", "english"),
        ("livedoor_ja.jsonl.gz", "japanese"),
        ("exports/twitter_archive.csv", "spanish"),
    ],
)
def test_real_files_get_their_language(load, shared, name, language):
    assert load(shared(f"data/{name}"), "--dry-run")["language"] == language
