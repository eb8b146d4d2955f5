"""What people call their time, text and id columns."""

import functools
import re
import unicodedata


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Whole names, in lower case and without accents, spaces or punctuation.
TIME = _names(
    "time date datetime timestamp ts day datum zeit zeitstempel fecha data dato tarih дата "
    "日付 日時 日期 时间 時間 날짜 일시"
)
YEAR = _names("year yr jahr annee ano anno jaar год 年 年份 연도")
CLOCK = _names("time hour clock zeit uhrzeit heure hora ora tijd время 時刻 時間 时间 시간")
# On an index that burstline did not make, only these fields are searched by default.
_PLAIN_TITLE, _PLAIN_BODY = _names("title headline"), _names("body text content message msg")
_SUMMARY = _names("abstract description summary")
TITLE_FIELDS, BODY_FIELDS = _PLAIN_TITLE | {"subject"}, _PLAIN_BODY | _SUMMARY
TITLE = _PLAIN_TITLE | _names(
    "heading titel titre titulo titolo titular uberschrift заголовок タイトル 見出し 標題 标题 제목"
)
BODY = _PLAIN_BODY | _names(
    "fulltext article tweet news story selftext texte texto testo "
    "tekst inhalt nachricht contenu contenido текст 本文 内容 正文 본문 내용"
)
LESSER_BODY = _SUMMARY | _names(
    "snippet excerpt comment review post transcript speech log line subject"
)
ID = (
    "id", "idstr", "uuid", "guid", "articleid", "docid", "documentid", "tweetid", "postid",
    "messageid", "storyid", "recordid", "eid",
)  # fmt: skip

# Single words within a name.
TIME_WORDS = TIME | _names(
    "created published posted sent updated modified issued pubdate epoch utc unix unixtime at when"
)
BOOKKEEPING_WORDS = _names(
    "retrieved accessed access scraped scrape crawled crawl fetched downloaded exported export "
    "ingested ingest imported indexed loaded collected added birth"
)
_KNOWN = TIME_WORDS.union(YEAR, TITLE, BODY, LESSER_BODY, ID)

# Web of Science names its columns with tags, of which ID and DA are not what they seem.
WEB_OF_SCIENCE = {"time": "PY", "title": "TI", "body": "AB", "id": "UT"}


def words_of(column: str) -> list[str]:
    """The words in the last part of a dotted name: `meta.publishedAt` has published and at."""
    leaf = column.rstrip(".").rpartition(".")[2]
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", leaf)
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", spaced))
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFC", bare).casefold())


@functools.lru_cache(maxsize=4096)
def key_of(column: str) -> str:
    """A name in the form that the lists above use: `meta.publishedAt` gives publishedat."""
    return "".join(words_of(column))


def is_time_name(column: str) -> bool:
    """Whether a name of up to three words suggests a time. Longer text is not a column name."""
    words = words_of(column[:100])
    return len(words) <= 3 and (
        key_of(column[:100]) in TIME or not (TIME_WORDS | YEAR).isdisjoint(words)
    )


def is_known(column: str) -> bool:
    return key_of(column) in _KNOWN
