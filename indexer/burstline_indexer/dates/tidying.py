"""Rewrites the marks that programs and scripts put in a date as the few that are parsed."""

import re
import unicodedata

MAX_DATE_CHARS = 80
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"(?<![\d+-])(\d+:[\d:]+) \(([A-Z]{3,5}|(?:GMT|UTC)[+-][\d:]+)\)$", r"\1 \2"),  # Its zone
        (r"\((\d\d?:[\d:]+)\)$", r"\1"),  # A time of day
        (r"^'| ?\([^()]*\)|\[[\w/]+\]$", ""),  # Excel's text mark, a weekday or a zone's name
        (r" @ ", " "),  # Kibana
        (r"(?<=/\d{4}):", " "),  # Web server logs
        (r"(?:GMT|UTC) ?(?=[+-]\d)", ""),  # dateutil would read GMT+1 as an hour behind
        (r"^(\d{4}) ?[年년]$", r"\1"),
        (r"(?<=\d) ?[月월]$", ""),
        (r"(?<=\d) ?[年月년월] ?", "-"),
        (r"(?<=\d) ?[日일]", " "),
        (r"(\d+)[時时시] ?(\d+)[分분] ?(\d+)[秒초]", r"\1:\2:\3"),
        (r"(\d+)[時时시] ?(\d+)[分분]", r"\1:\2"),
        (r"(?:午前|上午|오전) ?([\d:]+)", r"\1 AM"),
        (r"(?:午後|下午|오후) ?([\d:]+)", r"\1 PM"),
    ]
]


def tidied(text: str) -> str:
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    if not text.isdecimal():
        for pattern, replacement in _RESPELLINGS:
            text = pattern.sub(replacement, text)
    return text
