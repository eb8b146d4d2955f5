"""Single values that JSON exports write as a list or an object: text in pieces, dates in parts."""

from collections.abc import Callable
from typing import Any

from burstline_indexer.text import column_names

_Fields = dict[str, Any]
_Decoder = Callable[[str, Any], _Fields | None]

_TEXT_KEYS = column_names.BODY | column_names.TITLE | {"description", "caption", "runs", "parts"}
_PIECE_KEYS = ("text", "plain_text", "content")
_INVERTED = "_inverted_index"
_BUFFER = "Buffer"  # Node.js writes bytes as {"type": "Buffer", "data": [104, 105]}.


def may_be_encoded(name: str, value: Any) -> bool:
    """A quick test by name, as it is made for every list and object of every row."""
    if isinstance(value, dict):
        return name.endswith(_INVERTED) or value.get("type") == _BUFFER
    return bool(value) and name.rpartition(".")[2].lower() in _LIST_DECODERS


def decoded(name: str, value: Any) -> _Fields | None:
    """The fields that a value stands for; None if it is an ordinary list or object after all."""
    if isinstance(value, dict) and value.get("type") == _BUFFER:
        return _from_pieces(name, value["data"]) if isinstance(value.get("data"), list) else None
    if isinstance(value, dict):
        return _from_positions(name, value)
    return _LIST_DECODERS[name.rpartition(".")[2].lower()](name, value)


def is_replaced(column: str, name: str, plain: _Fields) -> bool:
    """Whether a column of the value `name` adds nothing to `plain`, unlike a piece's link."""
    is_text = column in (name, f"{name}.data") or column.rpartition(".")[2] in _PIECE_KEYS
    return name not in plain or is_text


def _from_pieces(name: str, pieces: Any) -> _Fields | None:
    if all(isinstance(piece, str) for piece in pieces):
        return None
    text = _joined(pieces)
    return None if text is None else {name: text}


def _joined(pieces: Any) -> str | None:
    if all(type(piece) is int and 0 <= piece < 256 for piece in pieces):
        # A program may log any bytes, and a bad one should not cost the line.
        line = bytes(pieces).decode(errors="replace")
        return line if any(map(str.isalpha, line)) else None
    if any(isinstance(piece, dict) and _is_dated(piece) for piece in pieces):
        return None  # These are records, such as a story's updates.
    texts = [text for piece in pieces if (text := _text_of_piece(piece)) is not None]
    if not texts:
        return None
    # The pieces of a sentence bring their own spaces, and may part a word. Paragraphs do neither.
    is_sentence = any(text != text.strip(" ") for text in texts) or (
        {str, dict} <= set(map(type, pieces))
    )
    return ("" if is_sentence else "\n").join(texts)


def _text_of_piece(piece: Any) -> str | None:
    if isinstance(piece, dict):
        inner = (piece[key] for key in _PIECE_KEYS if isinstance(piece.get(key), (str, list)))
        piece = next(inner, None)
    if isinstance(piece, list):
        return _joined(piece)
    return piece if isinstance(piece, str) else None


def _is_dated(piece: _Fields) -> bool:
    return any(column_names.is_time_name(str(key)) for key in piece)


def _from_date_parts(name: str, dates: Any) -> _Fields | None:
    """A date of CSL JSON: [[2024, 3, 1]], which may lack its day or month."""
    parts = dates[0]
    if not isinstance(parts, list) or not all(str(part).isdecimal() for part in parts):
        return None
    return {name: "-".join(str(part).zfill(2) for part in parts[:3])}


def _from_attributes(name: str, pairs: Any) -> _Fields | None:
    """OpenTelemetry's [{"key": "host.name", "value": {"stringValue": "web-1"}}]."""
    fields = {}
    for pair in pairs:
        if (
            not isinstance(pair, dict)
            or "key" not in pair
            or not isinstance(pair.get("value"), dict)
        ):
            return None
        fields[f"{name}.{pair['key']}"] = next(iter(pair["value"].values()), None)
    return fields


def _from_positions(name: str, positions: _Fields) -> _Fields | None:
    """A text given as the positions of each word, as OpenAlex gives an abstract."""
    if not all(isinstance(each, list) for each in positions.values()):
        return None
    words = {at: word for word, each in positions.items() for at in each if isinstance(at, int)}
    return {name.removesuffix(_INVERTED): " ".join(str(words[at]) for at in sorted(words))}


_LIST_DECODERS: dict[str, _Decoder] = {
    **dict.fromkeys(_TEXT_KEYS, _from_pieces),
    "date-parts": _from_date_parts,
    "attributes": _from_attributes,
}


def from_pairs(value: Any) -> _Fields | None:
    """A record that is written as [{"field": "@message", "value": "disk full"}, ...]."""
    if not isinstance(value, list) or not value:
        return None
    if all(isinstance(pair, dict) and pair.keys() == {"field", "value"} for pair in value):
        return {str(pair["field"]): pair["value"] for pair in value}
    return None
