"""Repairs text that was encoded twice: UTF-8 read as a code page, as in "Ã¼" for "ü"."""

import re
from collections.abc import Iterable
from typing import Any

# How Latin-1 and cp1252 show the bytes that continue a UTF-8 character.
_NEXT = "[\x80-\xbf" + bytes(range(0x80, 0xA0)).decode("cp1252", "ignore") + "]"
# A first byte and what follows it, or the commonest signs of Mac Roman, cp1250 and cp1251. The last
# byte may have been stripped from a cell as white space. ftfy, which is slow, judges what is found.
_SUSPECT = re.compile(
    f"[Â-ô√‚ĂĹРС](?:(?<=[Â-ß]){_NEXT}|(?<=[Â-Ñ])(?: |$)|(?<=[à-ô]){_NEXT}(?:{_NEXT}|$)"
    "|(?<=[√ĂĹ])[^\x00-\x7f]|(?<=‚)Ä|(?<=[РС])[^\x00-\x7fА-яЁё][РС])"
)


def may_be_garbled(cells: Iterable[Any]) -> bool:
    for cell in cells:
        if type(cell) is str:
            if not cell.isascii() and _SUSPECT.search(cell):
                return True
        elif type(cell) is list and may_be_garbled(cell):
            return True
    return False


def repaired(value: Any) -> Any:
    """The record, list or text, with each name and text as it was first written."""
    if isinstance(value, dict):
        return {repaired(name): repaired(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return list(map(repaired, value))
    if not may_be_garbled([value]):
        return value
    import ftfy

    # Repairing a part of a text would spoil a quoted “AMANHÃ”, so it takes a sure sign.
    return ftfy.fix_encoding(value, decode_inconsistent_utf8="â€" in value)
