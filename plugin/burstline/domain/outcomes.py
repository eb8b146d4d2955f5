"""Words that tell how something went. Two lines that differ in one are two messages."""

_LISTED = """
abort aborted accept accepted active alert alive allow allowed available bad blocked broken busy
cancelled canceled closed complete completed connected corrupt corrupted crash crashed created
critical dead deadlock debug degraded deleted denied deny disabled disconnected done down drop
dropped emergency empty enabled err error errors exceeded exhausted expired fail failed failing
failure false fatal fault finished forbidden found full granted healthy idle illegal inactive
incorrect info invalid killed locked lost malformed missing never no none not notice null off
offline ok on online open overflow panic ready refused reject rejected required reset revoked
running severe slow stale start started stop stopped stuck succeeded success successful timeout too
true unable unauthorized unavailable unhealthy unknown unreachable up valid warn warning wrong
"""
OUTCOMES = frozenset(_LISTED.split())


def is_outcome(word: str) -> bool:
    word = word.lower().strip(".,;:!")
    return word in OUTCOMES or word.endswith(("exception", "error"))
