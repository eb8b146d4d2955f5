"""Keeps outside text inert, and links whole, in the services that alerts go to."""

import re
from enum import Enum, auto

from burstline.domain.results import MASK


class Markup(Enum):
    """What a service would make of signs in the text."""

    NONE = auto()
    MENTIONS = auto()
    MARKDOWN = auto()  # As in Discord, which finds a bare link by itself.
    STRICT_MARKDOWN = auto()  # A link needs its brackets, and a new line an empty one.


def as_text(text: str, markup: Markup) -> str:
    if markup is Markup.NONE:
        return text
    # Two of a template's stars would make the words between them bold, and Slack has no escape.
    text = text.replace(MASK, "<\N{ASTERISK OPERATOR}>")
    # In chat services `<!channel>`, `@everyone` and `[a](b)` act even in plain text.
    text = text.replace("<", "‹").replace(">", "›")
    text = re.sub(r"@|\](?=\()", "\\g<0>\N{ZERO WIDTH SPACE}", text)
    if markup is Markup.MENTIONS:
        return text
    # An underscore inside a word, as in request_id, is no markup.
    return re.sub(r"[\\*~`|\[\]]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)


def link_line(link: str, markup: Markup) -> str:
    if markup is Markup.NONE:
        return link
    # A chat would end the link at one of these, or take it for emphasis.
    link = re.sub(r"[()*'!~]|(?<![?&])_", lambda found: f"%{ord(found[0]):02X}", link)
    return f"[Open in Discover]({link})" if markup is Markup.STRICT_MARKDOWN else link
