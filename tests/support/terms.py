"""Streams with planted terms, and a way to list their terms."""

from random import Random

from burstline.app.terms import terms
from burstline.demo.news import generate_rows
from burstline.domain.commands import TermOptions
from burstline.domain.options import Scope

KEYWORDS = "Author Keywords"
# Each with its first and last year.
PLANTED_KEYWORDS = {
    "Grid Computing": (2004, 2008),
    "Big Data": (2013, 2016),
    "COVID-19": (2020, 2021),
    "Large Language Models": (2023, 2023),
}


def listed(site, index, scope=None, **options):
    return terms(site.backend, Scope(index=index, **(scope or {})), TermOptions(**options))


def every_term(found):
    return {term for burst in found.bursts for term in (burst.term, *burst.related)}


def years(found):
    return {burst.term: (burst.start.year, burst.end.year) for burst in found.bursts}


def papers(as_list=False, padding=0):
    """About 1,100 papers, more each year. Their keywords are spelt as carelessly as real ones."""
    random, rows = Random(1), []
    usual = [f"subject {number}" for number in range(300)]
    weights = [1 / (rank + 3) for rank in range(300)]
    for year in range(2000, 2024):
        for _ in range(round(15 * 1.09 ** (year - 2000))):
            keywords = sorted(set(random.choices(usual, weights, k=4))) + ["x" * padding] * bool(
                padding
            )
            for keyword, (first, last) in PLANTED_KEYWORDS.items():
                if random.random() < (0.25 if first <= year <= last else 0.002):
                    careless = (keyword.lower(), f" {keyword.replace(' ', '  ')}")
                    keywords.append(random.choice((keyword, keyword, keyword, *careless)))
            cell = keywords if as_list else "; ".join(keywords)
            rows.append({"time": f"{year}-01-01", "title": f"Paper {len(rows)}", KEYWORDS: cell})
    return rows


def addresses():
    """Sixty yearly speeches. All mention a drought, six dwell on it, and one on a comet."""
    random, words = Random(2), " ".join(row["body"] for row in generate_rows()[:300]).split()
    rows = []
    for year in range(1900, 1960):
        text = random.choices(words, k=12_000 if year == 1910 else 2500)
        text += ["drought"] * (25 if 1931 <= year <= 1936 else 1)
        text += ["comet"] * (200 if year == 1910 else year % 7 == 0)
        random.shuffle(text)
        rows.append({"time": f"{year}-12-03", "body": " ".join(text)})
    return rows
