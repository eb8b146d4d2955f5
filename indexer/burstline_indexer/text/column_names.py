"""What people call their time, text and id columns."""

import functools
import re
import unicodedata


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Whole names, in lower case and without accents, spaces or punctuation.
TIME = names(
    "time date datetime timestamp ts day datum zeit zeitstempel fecha data dato tarih дата "
    "日付 日時 日期 时间 時間 날짜 일시"
)
YEAR = names("year yr jahr annee ano anno jaar год 年 年份 연도")
CLOCK = names("time hour clock zeit uhrzeit heure hora ora tijd время 時刻 時間 时间 시간")
# On an index that burstline did not make, only these fields are searched by default.
_PLAIN_TITLE, _PLAIN_BODY = names("title headline"), names("body text content message msg")
SUMMARY = names("abstract description summary")
TITLE_FIELDS, BODY_FIELDS = _PLAIN_TITLE | {"subject"}, _PLAIN_BODY | SUMMARY
TITLE = _PLAIN_TITLE | names(
    "heading titel titre titulo titolo titular uberschrift заголовок タイトル 見出し 標題 标题 제목"
)
BODY = _PLAIN_BODY | names(
    "fulltext article tweet news story selftext texte texto testo "
    "tekst inhalt nachricht contenu contenido текст 本文 内容 正文 본문 내용"
)
LESSER_BODY = SUMMARY | names(
    "snippet excerpt comment review post transcript speech log line subject"
)
EVENT_NAME = "eventname"  # A title of last resort, which stays a column for filters too.
OTHER_BODY = names("contents bodytext articlebody textpayload textoriginal textdisplay")
ID = (
    "id", "idstr", "uuid", "guid", "articleid", "docid", "documentid", "tweetid", "postid",
    "messageid", "storyid", "recordid", "eid",
)  # fmt: skip

# Single words within a name.
TIME_WORDS = TIME | names(
    "created published posted sent updated modified issued pubdate epoch utc unix unixtime at when"
)
BOOKKEEPING_WORDS = names(
    "retrieved accessed access scraped scrape crawled crawl fetched downloaded exported export "
    "ingested ingest imported indexed loaded collected added birth download retrieval ingestion "
    "fetch harvested deposited boot boottime monotonic uptime"
)
EDIT_WORDS = names(
    "updated update modified edited edit changed revised closed merged resolved deleted pushed "
    "last latest end ended expires due completed finished committer"
)
# A record may describe these beside itself, each with a time or a text of its own.
RELATED_WORDS = names(
    "author user account owner profile sender creator actor member channel session thread parent "
    "reply replies quote quoted retweet retweeted referenced reference license includes committer"
)
_MARKUP_WORDS = names("display rendered html formatted")
_KNOWN = TIME_WORDS.union(YEAR, TITLE, BODY, LESSER_BODY, ID)

# What lies under these keys is the record's own.
OWN_PARENTS = ("meta.", "metadata.", "dates.", "headline.")

# Keys that only say how the value under a name is written, as in `content.rendered`.
_WRAPPERS = re.compile(
    r"(?:\.(?:stringValue|simpleText|rendered|value|runs|parts|\$date|\$numberLong|_?seconds"
    r"|date-parts|date-time)){1,3}$"
)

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


@functools.lru_cache(maxsize=4096)
def unwrapped(column: str) -> str:
    """`body.stringValue` is the body, and `created.$date` the time of creation."""
    return _WRAPPERS.sub("", column)


def path_words(column: str) -> frozenset[str]:
    """The words in every part of a dotted name."""
    return frozenset(words_of(column.replace(".", " ")))


def parent_of(column: str) -> str:
    """The object that holds a column, with its dot: `meta.` for `meta.date`, and "" for `date`."""
    return "".join(unwrapped(column).rpartition(".")[:2])


def is_of_related(column: str) -> bool:
    """Whether a column lies in an object such as the record's author, or the post it quotes."""
    return not RELATED_WORDS.isdisjoint(path_words(parent_of(column)))


@functools.lru_cache(maxsize=4096)
def body_tier(column: str) -> int | None:
    """How strongly a name suggests the body: 0 is the strongest, and None not at all."""
    key, words = key_of(unwrapped(column)), words_of(unwrapped(column))
    if key in BODY:
        return 0
    if key in OTHER_BODY or words[-1:] in (["text"], ["body"], ["content"], ["message"]):
        return None if words[-2:-1] in (["flair"], ["alt"], ["severity"]) else 1
    if key in ("abstract", "abstractnote"):
        return 2
    return 3 if key.removesuffix("s") in LESSER_BODY else None


def is_body_name(column: str) -> bool:
    key = key_of(unwrapped(column))
    return key in BODY or key in OTHER_BODY


def is_markup_name(column: str) -> bool:
    return not _MARKUP_WORDS.isdisjoint(words_of(column))


def is_title_name(column: str) -> bool:
    return key_of(unwrapped(column)) in TITLE


def is_time_name(column: str) -> bool:
    """Whether a name of up to three words suggests a time. Longer text is not a column name."""
    words = words_of(column[:100])
    return len(words) <= 3 and (
        key_of(column[:100]) in TIME or not (TIME_WORDS | YEAR).isdisjoint(words)
    )


def is_known(column: str) -> bool:
    return key_of(column) in _KNOWN
