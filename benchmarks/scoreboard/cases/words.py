"""A query finds what its words find, and a burst of only some of them says so."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from benchmarks.scoreboard import nyt
from benchmarks.scoreboard.board import Board
from benchmarks.scoreboard.cases.common import finds
from benchmarks.scoreboard.made_up import STORIES
from benchmarks.scoreboard.rows import Row, bursts_text, check
from benchmarks.scoreboard.scoring import best_burst, finding, ms_of
from burstline.evaluation.events import is_found, read_events

TITLE = "No word vetoes a burst"
INVENTED = (
    *("chicago floods", "tokyo earthquake", "paris train crash", "london bombings"),
    *("california wildfires", "miami typhoon", "berlin explosion", "sydney helicopter crash"),
    *("boston floods", "colorado earthquake", "canada airport shootings", "mexico meteor"),
)
_DISASTERS = "crisislex_t26"


def rows(board: Board) -> Iterator[Row]:
    query = "timeout refused deadlock"
    bursts = board.detect("ops", query).bursts
    yield finds(f'"{query}" finds the outage', bursts, board.corpora.incidents["outage"])
    yield finds(f'"{query}" finds the deadlock', bursts, board.corpora.incidents["tiny"])
    bursts = board.detect("stories", "harbor harbour").bursts
    for word in ("harbor", "harbour"):
        yield finds(f'"harbor harbour" finds the burst of "{word}"', bursts, STORIES[word][0])
    yield _typo(board, "ops", "deadlock", "dedlock")
    yield _typo(board, nyt.INDEX, "irma", "hurricnae")
    yield from _part_of_query(board)
    yield _common_word(board)
    yield _invented(board)
    yield _disasters(board)


def _common_word(board: Board) -> Row:
    """Nearly every story ends with the agency's name, so the hits become most of the index."""
    events = read_events(board.corpora.shared / "data/events-reuters.json").events

    def found(ending: str) -> int:
        results = board.answers("reuters21578", [event.query + ending for event in events])
        pairs = zip(events, results.values(), strict=True)
        return sum(is_found(it, b.start, b.end) for it, result in pairs for b in result.bursts[:1])

    plain, added = found(""), found(" reuter")
    measured = f"{added} found, and {plain} without it"
    return check("a word of most documents costs at most one event", added >= plain - 1, measured)


def _typo(board: Board, index: str, word: str, typo: str) -> Row:
    alone = best_burst(board.detect(index, word))
    found = finding(board.detect(index, f"{word} {typo}").bursts, alone.span) if alone else []
    missing = found[0].missing_words if found else ()
    name = f'"{word} {typo}" finds "{word}", lacking the typo'
    return check(name, missing == (typo,), f"{bursts_text(found[:1])}, missing {list(missing)}")


def _part_of_query(board: Board) -> Iterator[Row]:
    """The burst of "ferry" alone is by far the larger."""
    bursts = board.detect("stories", "ferry strike").bursts
    whole, part = (finding(bursts, STORIES[text][0])[:1] for text in ("ferry strike", "ferry"))
    places = [bursts.index(burst) + 1 for burst in whole + part]
    yield check(
        '"ferry strike": the whole query ranks before a part',
        len(places) == 2 and places[0] < places[1],
        f"whole: {len(whole)}, part: {len(part)}, at places {places}",
    )
    missing = [burst.missing_words for burst in whole + part]
    yield check('  only the part lacks "strike"', missing == [(), ("strike",)], str(missing))
    headline = remark = part[0].headline if part else ""
    for document in part[0].documents if part else ():  # A stray line may hold the word too.
        remark = remark.replace(document.title, "")
    yield check('  its headline names "strike"', "strike" in remark, repr(headline))


def _invented(board: Board) -> Row:
    claimed = [
        f"{query}: {bursts_text(whole)}"
        for query, result in board.answers(_DISASTERS, INVENTED).items()
        if (whole := [burst for burst in result.bursts if not burst.missing_words])
    ]
    name = "invented disasters have no burst of the whole query"
    return check(name, not claimed, f"{len(claimed)} of {len(INVENTED)} have one", claimed)


def _disasters(board: Board) -> Row:
    """One row alone holds any of a disaster's labelled tweets, and it holds half or more."""
    labelled = defaultdict(list)
    for record in board.corpora.records(_DISASTERS):
        for label in record["labels"]:
            labelled[label].append(ms_of(record["time"]))
    tweets_ms = {
        event["title"].replace("Philipinnes", "Philippines"): labelled[event["name"]]
        for event in board.corpora.read_json(f"{_DISASTERS}_events.json")
    }
    wrong = []
    for query, result in board.answers(_DISASTERS, tweets_ms).items():
        shares = [np.mean(list(map(b.span.holds, tweets_ms[query]))) for b in result.bursts]
        held = [share for share in shares if share]
        if len(held) != 1 or held[0] < 0.5:
            wrong.append(f"{query}: rows hold [{', '.join(f'{share:.0%}' for share in held)}]")
    measured = f"{len(tweets_ms) - len(wrong)} of {len(tweets_ms)}"
    return check("each real disaster is one row", not wrong, measured, wrong)
