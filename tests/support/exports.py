"""The same made-up posts, in the forms that chat, social, log and scholarly exports give them."""

import json
from datetime import UTC, datetime, timedelta, timezone
from typing import NamedTuple

WORDS = "harbour council bridge market storm school river clinic budget ferry garden".split()  # noqa: SIM905
LONG_AGO, DOWNLOADED = datetime(2012, 5, 5, 10, tzinfo=UTC), datetime(2025, 6, 1, 12, tzinfo=UTC)
BIO = "Gardener and cyclist who writes about the town, its river and the people who live beside it"


class Post(NamedTuple):
    n: int
    time: datetime
    text: str

    @property
    def iso(self):
        return iso(self.time)

    @property
    def later(self):
        return iso(self.time + timedelta(hours=5, seconds=self.n))

    @property
    def joined(self):
        return LONG_AGO + timedelta(days=self.n, seconds=self.n)

    @property
    def s(self):
        return int(self.time.timestamp())

    @property
    def local(self):
        return f"{self.time.astimezone(timezone(timedelta(hours=5.5))):%Y-%m-%dT%H:%M:%S}"

    @property
    def cut(self):
        return f"{self.text[:30]}… https://t.co/{self.n:010}"


def iso(time):
    return f"{time:%Y-%m-%dT%H:%M:%S}.000Z"


def make_posts(count):
    start = datetime(2024, 3, 1, 6, 41, 33, tzinfo=UTC)
    return [
        Post(
            n,
            start + timedelta(hours=7 * n, seconds=13 * n),
            " ".join([*(WORDS[(n + k * (1 + n % 7)) % 11] for k in range(9)), f"end{n}"]),
        )
        for n in range(count)
    ]


def lines(values):
    return "".join(json.dumps(value) + "\n" for value in values)


def pretty(value):
    return json.dumps(value, indent=1)


def in_threes(items):
    size = -(-len(items) // 3)
    return [items[at : at + size] for at in range(0, len(items), size)]


def telegram_message(p):
    pieces = [p.text[:3], {"type": "bold", "text": p.text[3:12]}, p.text[12:]]
    text = [p.text, pieces, [{"type": "italic", "text": p.text}]][p.n % 3]
    edit = {"edited": p.local, "edited_unixtime": str(p.s + 90)} if p.n % 4 else {}
    return {
        "id": p.n % 20, "type": "message", "date": p.local, "date_unixtime": str(p.s), **edit,
        "from": "A", "text": text, "text_entities": [{"type": "plain", "text": p.text}],
        "reactions": [{"count": 2, "recent": [{"from": "B", "date": p.later}] * 2}],
    }  # fmt: skip


def telegram_account(posts):
    chats = [
        {"name": f"chat {n}", "id": n, "messages": list(map(telegram_message, part))}
        for n, part in enumerate(in_threes(posts))
    ]
    contacts = [{"first_name": "B", "date": "2019-01-01T10:00:00"}] * 500
    empty = [{"name": "quiet", "id": 9, "messages": []}] * 30
    return pretty(
        {
            "about": BIO,
            "contacts": {"about": BIO, "list": contacts},
            "chats": {"about": BIO, "list": empty + chats[:2]},
            "left_chats": {"list": chats[2:]},
        }
    )


def tweet_v1(p):
    def spelt(time):
        return f"{time:%a %b %d %H:%M:%S +0000 %Y}"

    user = {"id": 7, "description": BIO, "created_at": spelt(p.joined)}
    tweet = {"created_at": spelt(p.time), "id": p.n, "id_str": str(p.n), "user": user}
    quoted = {"created_at": spelt(LONG_AGO), "text": BIO, "extended_tweet": {"full_text": BIO * 2}}
    return tweet | [
        {"text": p.text, "quoted_status": quoted, "timestamp_ms": f"{p.s}000"},
        {"text": p.cut, "truncated": True, "extended_tweet": {"full_text": p.text}},
        {"text": p.cut, "full_text": p.text},
    ][p.n % 3]  # fmt: skip


def tweet_v2(p):
    text = {"text": p.cut, "note_tweet": {"text": p.text}} if p.n % 5 == 4 else {"text": p.text}
    controls = {"editable_until": p.later}
    return {"id": str(10**18 + p.n), "created_at": p.iso, **text, "edit_controls": controls}


def twitter_page(posts):
    users = [{"id": "7", "created_at": iso(LONG_AGO), "description": BIO}] * 90
    tweets = [{"id": "5", "created_at": iso(LONG_AGO), "text": BIO}] * 2 * len(posts)
    page = {"includes": {"users": users, "tweets": tweets}} if posts else {}
    page |= {"data": list(map(tweet_v2, posts))} if posts else {}
    return page | {"meta": {"count": len(posts)}, "__twarc": {"retrieved_at": iso(DOWNLOADED)}}


def mastodon_status(p):
    account = {"created_at": iso(p.joined), "note": BIO, "fields": [{"name": "a", "value": "b"}]}
    status = {"id": str(p.n), "created_at": p.iso, "edited_at": p.later, "account": account}
    card = {"card": {"title": "A linked page", "description": BIO}} if p.n % 3 == 0 else {}
    boost = {"content": "", "reblog": {"created_at": iso(LONG_AGO), "content": p.text}}
    return status | card | ({"content": p.text} if p.n % 4 else boost)


def activity(p):
    note = {"published": p.iso, "content": p.text, "contentMap": {"en": p.text}, "summary": None}
    return {"id": f"s/{p.n}", "type": "Create", "published": p.iso, "object": note}


def bluesky_item(p):
    author = {"handle": "a.example", "createdAt": iso(p.joined), "labels": []}
    post = {"author": author, "record": {"createdAt": p.iso, "text": p.text}, "indexedAt": p.later}
    link = {"embed": {"external": {"title": "A linked page", "description": BIO}}}
    parent = {"record": {"createdAt": iso(LONG_AGO), "text": BIO}}
    return {"post": post | (link if p.n % 3 == 0 else {}), "reply": {"parent": parent}}


def listing(children):
    return {"kind": "Listing", "data": {"after": None, "children": children}}


def reddit_comment(p, replies=()):
    times = {"created": p.s + 28_800.0, "created_utc": float(p.s), "edited": p.n % 2 and p.s + 60}
    awards = [{"description": BIO, "start_date": 1_500_000_000}] * 2
    data = {"id": f"c{p.n}", "body": p.text, **times, "all_awardings": awards}
    return {"kind": "t1", "data": data | {"replies": listing(list(replies)) if replies else ""}}


def reddit_thread(posts):
    trees = [
        reddit_comment(a, [reddit_comment(b, [reddit_comment(c)])])
        for a, b, c in zip(*in_threes(posts), strict=True)
    ]
    return json.dumps([listing(trees[:1]), listing(trees[1:])])


def discord_message(p):
    embeds = [{"title": "A linked page", "timestamp": iso(LONG_AGO), "description": BIO}]
    return {
        "id": str(p.n), "timestamp": p.iso, "timestampEdited": p.later, "content": p.text,
        "author": {"name": "A", "roles": [{"name": "member"}] * 3}, "embeds": embeds,
    }  # fmt: skip


def slack_message(p):
    blocks = [{"type": "rich_text", "elements": [{"elements": [{"text": p.text}]}]}]
    thread = {"thread_ts": "1700000000.000100", "edited": {"ts": f"{p.s + 9}.000000"}}
    return {"type": "message", "user": "U1", "text": p.text, "ts": f"{p.s}.000100", **thread,
            "blocks": blocks, "replies": [{"user": "U2", "ts": "1709999999.1"}] * 2}  # fmt: skip


def matrix_event(p):
    content = {"body": p.text, "formatted_body": f"<p>{p.text}</p>", "msgtype": "m.text"}
    return {"content": content, "origin_server_ts": p.s * 1000, "unsigned": {"age": 10**10 + p.n}}


def matrix_sync(posts):
    state = [{"content": {"membership": "join"}, "origin_server_ts": 1_600_000_000_000}] * 99
    rooms = {
        f"!room{'abc'[n]}:example.org": {
            "state": {"events": state},
            "timeline": {"events": list(map(matrix_event, part))},
        }
        for n, part in enumerate(in_threes(posts))
    }
    return json.dumps({"next_batch": "s1", "rooms": {"join": rooms}})


def youtube_threads(posts):
    def comment(p):
        texts = {"textDisplay": p.text.replace(" ", "<br>", 1), "textOriginal": p.text}
        return {"id": f"c{p.n}", "snippet": {**texts, "publishedAt": p.iso, "updatedAt": p.later}}

    items = [
        {
            "id": f"c{a.n}",
            "snippet": {"topLevelComment": comment(a)},
            "replies": {"comments": [comment(b), comment(c)]},
        }
        for a, b, c in zip(*in_threes(posts), strict=True)
    ]
    return lines({"pageInfo": {"totalResults": 9}, "items": part} for part in in_threes(items))


def search_answer(posts):
    hits = [{"_id": str(p.n), "_source": {"@timestamp": p.iso, "message": p.text}} for p in posts]
    buckets = [{"key_as_string": iso(LONG_AGO), "doc_count": 1}] * 500
    return {"took": 3, "hits": {"hits": hits}, "aggregations": {"days": {"buckets": buckets}}}


def gcp_entry(p):
    payload = {"textPayload": p.text} if p.n % 3 else {"jsonPayload": {"message": p.text}}
    return {"insertId": f"i{p.n}", **payload, "timestamp": p.iso, "receiveTimestamp": p.later}


def otel_batch(posts):
    def attributes(**values):
        return [{"key": f"{k}.name", "value": {"stringValue": v}} for k, v in values.items()]

    records = [
        {
            "timeUnixNano": f"{p.s}000000000", "observedTimeUnixNano": f"{p.s + 40}000000000",
            "severityText": "Information", "body": {"stringValue": p.text},
            "attributes": attributes(thread="main"),
        }
        for p in posts
    ]  # fmt: skip
    resource = {"attributes": attributes(service="checkout", host="web-1")}
    return {"resourceLogs": [{"resource": resource, "scopeLogs": [{"logRecords": records}]}]}


def journal_entry(p):
    source = {"_SOURCE_REALTIME_TIMESTAMP": f"{p.s - 2}000000"} if p.n % 9 else {}
    return {
        "__CURSOR": f"s=1;i={p.n}", "__REALTIME_TIMESTAMP": f"{p.s}000000", **source,
        "__MONOTONIC_TIMESTAMP": str(5 * 10**9 + p.n * 10**9), "_SYSTEMD_UNIT": "shop.service",
        "_HOSTNAME": f"web-{p.n % 2}", "PRIORITY": "63"[p.n % 3 == 0],
        "SYSLOG_TIMESTAMP": "Mar  1 06:41:33 ",
        **({"SYSLOG_IDENTIFIER": "shop"} if p.n else {}), "_CMDLINE": BIO,
        "MESSAGE": p.text if p.n % 2 else list(p.text.encode()),
    }  # fmt: skip


def github_issue(p):
    labels = [{"name": "bug", "description": BIO}] * 2
    milestone = {"title": "Next", "description": BIO, "created_at": iso(LONG_AGO)}
    return {
        "id": p.n,
        "title": "An issue",
        "body": p.text,
        "created_at": p.iso,
        "labels": labels,
        "updated_at": p.later,
        "closed_at": iso(DOWNLOADED),
        "milestone": milestone,
    }


def github_commit(p):
    people = {"author": {"date": p.iso}, "committer": {"date": p.later}}
    return {"sha": f"{p.n:040}", "commit": {**people, "message": p.text}, "parents": [{"sha": "a"}]}


def crossref_work(p):
    def stamp(time):
        parts = [[time.year, time.month, time.day]]
        return {"date-parts": parts, "date-time": iso(time), "timestamp": time.timestamp() * 1000}

    day = {"date-parts": stamp(p.time)["date-parts"]}
    references = [{"unstructured": BIO, "year": "1999", "article-title": "An older work"}] * 9
    return {
        "indexed": stamp(DOWNLOADED), "created": stamp(p.joined), "deposited": stamp(DOWNLOADED),
        "issued": day, "published": day, "published-print": {"date-parts": [[2025, 1]]},
        "license": [{"start": stamp(LONG_AGO)}], "title": ["A work"], "abstract": p.text,
        "container-title": ["A journal"], "reference": references,
    }  # fmt: skip


def openalex_work(p):
    positions = {}
    for at, word in enumerate(p.text.split()):
        positions.setdefault(word, []).append(at)
    return {
        "id": f"W{p.n}", "title": "A work", "publication_year": 2024, "updated_date": p.later,
        "publication_date": p.iso[:10], "created_date": iso(p.joined)[:10],
        "abstract_inverted_index": positions, "counts_by_year": [{"year": 2024, "cited": 1}] * 3,
    }  # fmt: skip


def plain(p):
    return {"time": p.iso, "text": p.text}


def each(record, posts):
    return list(map(record, posts))


FORMS = {
    "telegram chat": lambda ps: pretty({"name": "chat", "messages": each(telegram_message, ps)}),
    "telegram account": telegram_account,
    "twitter v1 lines": lambda ps: lines(each(tweet_v1, ps)),
    "twitter v1 search": lambda ps: lines({"statuses": each(tweet_v1, x)} for x in in_threes(ps)),
    "twitter v2 pages": lambda ps: lines(map(twitter_page, [[], *in_threes(ps), []])),
    "twitter v2 page": lambda ps: pretty(twitter_page(ps)),
    "twitter v2 array of pages": lambda ps: pretty(each(twitter_page, in_threes(ps))),
    "twitter v2 stream": lambda ps: lines(twitter_page([p]) | {"data": tweet_v2(p)} for p in ps),
    "twitter archive": lambda ps: (
        "window.YTD.tweets.part0 = "
        + pretty([{"tweet": {"created_at": p.iso, "full_text": p.text}} for p in ps])
    ),
    "mastodon statuses": lambda ps: "".join(
        json.dumps(each(mastodon_status, x)) for x in in_threes(ps)
    ),
    "mastodon outbox": lambda ps: json.dumps(
        {"@context": ["a", {"b": "c"}], "orderedItems": each(activity, ps)}
    ),
    "bluesky feed": lambda ps: lines({"feed": each(bluesky_item, x)} for x in in_threes(ps)),
    "bluesky stream": lambda ps: lines(
        {"time_us": p.s * 10**6, "commit": {"record": {"text": p.text}}} for p in ps
    ),
    "reddit listings": lambda ps: lines(listing(each(reddit_comment, x)) for x in in_threes(ps)),
    "reddit thread": reddit_thread,
    "reddit dump": lambda ps: lines(
        {
            "author_created_utc": p.joined.timestamp(),
            "created_utc": str(p.s),
            "body": p.text,
            "retrieved_on": 1_750_000_000,
            "author_flair_text": "Local",
        }
        for p in ps
    ),
    "discord": lambda ps: pretty(
        {
            "channel": {"name": "general", "topic": BIO},
            "exportedAt": iso(DOWNLOADED),
            "messages": each(discord_message, ps),
        }
    ),
    "discord package": lambda ps: pretty([{"Timestamp": p.iso, "Contents": p.text} for p in ps]),
    "slack pages": lambda ps: lines({"messages": each(slack_message, x)} for x in in_threes(ps)),
    "messenger": lambda ps: pretty(
        {
            "participants": [{"name": "A"}] * 99,
            "messages": [{"timestamp_ms": p.s * 1000, "content": p.text} for p in ps],
            "title": "chat",
        }
    ),
    "matrix export": lambda ps: pretty(
        {"topic": BIO, "export_date": "01/06/2025", "messages": each(matrix_event, ps)}
    ),
    "matrix sync": matrix_sync,
    "youtube threads": youtube_threads,
    "youtube video": lambda ps: json.dumps(
        {
            "title": "A film",
            "description": BIO,
            "timestamp": 1_600_000_000,
            "formats": [{"width": 9}] * 99,
            "comments": [{"text": p.text, "timestamp": p.s} for p in ps],
        }
    ),
    "youtube chat": lambda ps: lines(
        {"timestampUsec": f"{p.s}000000", "message": {"runs": [{"text": p.text}, {"emoji": {}}]}}
        for p in ps
    ),
    "search answers": lambda ps: pretty({"responses": each(search_answer, in_threes(ps))}),
    "cloudwatch": lambda ps: pretty(
        {
            "events": [
                {"timestamp": p.s * 1000, "message": p.text, "ingestionTime": p.s * 1000 + 9000}
                for p in ps
            ]
        }
    ),
    "cloudwatch insights": lambda ps: pretty(
        {
            "results": [
                [{"field": "@timestamp", "value": p.iso}, {"field": "@message", "value": p.text}]
                for p in ps
            ]
        }
    ),
    "gcp": lambda ps: pretty(each(gcp_entry, ps)),
    "docker": lambda ps: lines(
        {"log": p.text + "\n", "stream": "stdout", "time": p.iso} for p in ps
    ),
    "opentelemetry": lambda ps: lines(map(otel_batch, in_threes(ps))),
    "opentelemetry, one a batch": lambda ps: lines(otel_batch([p]) for p in ps),
    "journald": lambda ps: lines(each(journal_entry, ps)),
    "journald, indented": lambda ps: "\n".join(pretty(journal_entry(p)) for p in ps),
    "github issues": lambda ps: pretty({"total_count": 9, "items": each(github_issue, ps)}),
    "github commits": lambda ps: pretty(each(github_commit, ps)),
    "graphql": lambda ps: lines(
        {"data": {"issues": {"edges": [{"node": github_issue(p)} for p in x]}}}
        for x in in_threes(ps)
    ),
    "wordpress": lambda ps: pretty(
        [
            {
                "date": p.local,
                "date_gmt": p.iso[:19],
                "modified_gmt": p.later[:19],
                "content": {"rendered": p.text},
                "excerpt": {"rendered": p.cut},
            }
            for p in ps
        ]
    ),
    "mongodb": lambda ps: lines(
        {"createdAt": {"$date": {"$numberLong": str(p.s * 1000)}}, "text": p.text} for p in ps
    ),
    "crossref": lambda ps: json.dumps(
        {"status": "ok", "message": {"items": each(crossref_work, ps)}}
    ),
    "openalex": lambda ps: lines({"results": each(openalex_work, x)} for x in in_threes(ps)),
    "openalex lines": lambda ps: lines(each(openalex_work, ps)),
    "dated pages": lambda ps: lines(
        {"timestamp": iso(DOWNLOADED), "message": "OK", "data": each(plain, x)}
        for x in in_threes(ps)
    ),
    "pages with a message": lambda ps: lines(
        {"time": iso(DOWNLOADED), "message": "Found some", "results": each(plain, x)}
        for x in in_threes(ps)
    ),
    "dated channels": lambda ps: pretty(
        [
            {"created": iso(LONG_AGO), "purpose": BIO, "history": each(plain, x)}
            for x in in_threes(ps)
        ]
    ),
    "collected posts": lambda ps: lines(
        {"timestamp": iso(DOWNLOADED), "post": {"created_at": p.iso, "text": p.text}} for p in ps
    ),
    "previews": lambda ps: lines(
        plain(p) | ({"text": p.cut, "body": p.text} if p.n % 2 else {}) for p in ps
    ),
    "telegram bot": lambda ps: lines(
        {"message": {"chat": {"title": "A chat"}, "date": p.s, "text": p.text}} for p in ps
    ),
    "day first and epoch in csv": lambda ps: (
        "Date,Time,Unix time,Message\n"
        + "".join(
            f"{p.local[8:10]}/{p.local[5:7]}/2024,{p.local[11:]},{p.s},{p.text}\n" for p in ps
        )
    ),
    "conversations": lambda ps: pretty(
        [
            {"title": "A talk", "created_at": iso(LONG_AGO), "messages": each(plain, x)}
            for x in in_threes(ps)
        ]
    ),
    "channels by name": lambda ps: pretty(
        {
            name: each(plain, x)
            for name, x in zip(("news", "help", "C024"), in_threes(ps), strict=True)
        }
    ),
    "records by id": lambda ps: pretty(
        {"first": plain(ps[0])} | {str(p.n): plain(p) for p in ps[1:]}
    ),
    "local and utc in csv": lambda ps: (
        "time,time_utc,text\n" + "".join(f"{p.local},{p.iso[:19]},{p.text}\n" for p in ps)
    ),
    "day, clock and epoch in csv": lambda ps: (
        "date,time,created_at,text\n"
        + "".join(f"{p.local[:10]},{p.local[11:16]},{p.s}000,{p.text}\n" for p in ps)
    ),
    "cut and full in csv": lambda ps: (
        "created_at,user_created_at,text,full_text\n"
        + "".join(
            f"{p.iso},{iso(p.joined)},{p.cut},{p.text}\n"
            if p.n % 2
            else f"{p.iso},{p.later},{p.text},\n"
            for p in ps
        )
    ),
}
DATED_BY_DAY = ("crossref", "openalex", "openalex lines")
