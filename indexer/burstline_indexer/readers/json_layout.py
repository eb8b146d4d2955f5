"""Tells from a JSON file's outline which objects are its records, and which only hold them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.text import first_of
from burstline_indexer.readers.json_outline import ANY_KEY, Branch
from burstline_indexer.readers.json_traits import KeyPath, Place
from burstline_indexer.readers.options import LoadOptions
from burstline_indexer.text import column_names

# Under these keys an envelope holds its records. Under others, a record may hold its details.
_RECORD_LISTS = column_names.names(
    "data results items records rows entries hits docs documents articles posts tweets statuses "
    "messages chatmessages events logevents logs logrecords children edges nodes"
)
_DETAIL_LISTS = column_names.names("comments replies answers reviews notes updates revisions")
_ANSWER_KEYS = frozenset(("message", "msg"))  # An API's answer has one, and is still no article.
_PAGE_RECORDS = 10
_SLIGHT = 0.01  # What an object of a side table, or one with no text, counts for beside a record.
_LISTED = 5


class Replies(NamedTuple):
    path: KeyPath  # From a record to its list of replies.
    prefix: str  # What a reply's fields lack of the names that a record gives them.


@dataclass(frozen=True)
class RecordLayout:
    root: Branch
    paths: frozenset[KeyPath]  # Where the records are. () is the top level.
    left_out: tuple[str, ...] = ()  # Other lists with times and texts.
    replies: Replies | None = None

    @property
    def is_flat(self) -> bool:
        return () in self.paths

    def describe(self) -> str:
        names = sorted(repr(".".join(path)) for path in self.paths if path)
        text = f", records under {first_of(names, _LISTED)}" if names else ""
        if self.replies:
            text += f", with their {'.'.join(self.replies.path)!r}"
        if self.left_out:
            text += f" (not those under {first_of(list(map(repr, self.left_out)), _LISTED)})"
        return text


def find_layout(name: str, root: Branch, options: LoadOptions) -> RecordLayout:
    top = Place((), root, options.time_field)
    if options.records and options.records != _empty_list_in(top):
        return RecordLayout(root, frozenset([_named_path(name, top, options.records)]))
    places = _innermost(top)
    best = max(places, key=_weight)
    if (best is top or not best.is_dated) and (key := _empty_list_in(top)):
        return RecordLayout(root, frozenset([(key,)]))
    if _is_overruled(top, best, options):
        return RecordLayout(root, frozenset([()]))
    chosen = [place for place in places if place is best or _is_alike(place, best)]
    paths = frozenset(place.path for place in chosen)
    replies = _replies_of(best)
    others = [place for place in places if place.path not in paths]
    others += [] if replies else [each for each in _lists_in(best) if each.bodies]
    left_out = tuple(place.name for place in others if place.has_text and place.is_dated)
    return RecordLayout(root, paths, left_out, replies)


def has_flat_records(root: Branch, options: LoadOptions, *, if_dated: bool) -> bool:
    """Whether the top-level objects seen so far are records, so that no more need be seen."""
    if options.records:
        return options.records == "."
    top = Place((), root, options.time_field)
    return _innermost(top)[0] is top and (top.is_dated or not if_dated)


def _lists_in(place: Place) -> Iterator[Place]:
    """The nearest places inside it that hold several objects, in a list or under their ids."""
    children = place.branch.children
    is_keyed = ANY_KEY in children and children[ANY_KEY].most_together > 1
    for key, branch in children.items():
        inner = Place((*place.path, key), branch, place.time_field)
        if branch.objects and (branch.is_list or is_keyed):
            yield inner
        elif branch.objects:
            yield from _lists_in(inner)


def _innermost(place: Place) -> list[Place]:
    """The place itself, or what it holds if it is an envelope."""
    inside = [each for nearest in _lists_in(place) for each in _innermost(nearest)]
    if any(_is_envelope(place, inner) for inner in inside):
        return inside
    if place.path and not place.is_dated and any(inner.is_dated for inner in inside):
        return [replace(place, has_time_inside=True)]
    return [place]


def _is_envelope(outer: Place, inner: Place) -> bool:
    """Whether `outer` only holds records. An article holds lists too, of authors or comments."""
    if not inner.is_dated:
        return outer.is_whole_file and not outer.is_dated
    steps = inner.path[len(outer.path) :]
    key = column_names.key_of(steps[-1])
    bodies = [name for name in outer.bodies if not column_names.is_of_related(name)]
    near = [name for name in bodies if ".".join(steps).startswith(column_names.parent_of(name))]
    if outer.is_whole_file:
        is_article = any(column_names.key_of(name) not in _ANSWER_KEYS for name in near)
        return not (outer.is_dated and (is_article or (bodies and inner.is_side_table)))
    # A list that never has a second item is only a way to nest fields.
    has_several = inner.branch.objects > outer.branch.objects or inner.branch.most_together > 1
    if not outer.is_dated:
        if (near and not inner.bodies) or (outer.named_texts and not inner.has_text):
            return False
        return has_several or (key in _RECORD_LISTS if outer.path else not outer.branch.is_list)
    if inner.is_side_table or not has_several:
        return False
    # A page may have a message about itself, but then it holds many records.
    if inner.named_texts and inner.branch.objects >= _PAGE_RECORDS * outer.branch.objects:
        texts = {column_names.key_of(name) for name in outer.named_texts}
        is_text = outer.has_text and key in _DETAIL_LISTS
        if not (texts or is_text) or (texts <= _ANSWER_KEYS and key in _RECORD_LISTS):
            return True
    # A chat may show its last message beside the list of them all.
    if near or (bodies and not key.endswith("messages")):
        return False
    if not outer.has_own_time:
        return inner.has_text or not outer.named_texts
    if key in _RECORD_LISTS:
        return bool(inner.bodies or (inner.named_texts and not outer.named_texts))
    return bool(inner.bodies) and not outer.has_text


def _empty_list_in(top: Place) -> str | None:
    """The key that would hold the records, if the file is an envelope with none."""
    has_own_text = any("." not in name for name in top.named_texts)
    if not top.is_whole_file or top.bodies or (top.has_own_time and has_own_text):
        return None
    return next(
        (
            key
            for key, child in top.branch.children.items()
            if child.is_list and not child.objects and key not in top.branch.examples
            if column_names.key_of(key) in _RECORD_LISTS
        ),
        None,
    )


def _weight(place: Place) -> tuple[bool, float]:
    if not place.path:
        return True, 1
    faults = place.is_side_table + (not place.has_text)
    return place.is_dated, place.branch.objects * _SLIGHT**faults


def _is_overruled(top: Place, best: Place, options: LoadOptions) -> bool:
    """Whether an option names a column as the top-level objects have it, and not as `best` does."""
    if best is top or top.is_whole_file:
        return False
    named = filter(None, [options.time_field, options.title_field, *options.text_fields])
    return any(
        not best.has_column(column)
        and (top.has_column(column) or column.startswith(f"{best.name}."))
        for column in named
    )


def _is_alike(place: Place, best: Place) -> bool:
    """Whether it holds more of the same records, as another chat or channel does."""
    return (
        bool(place.times & best.times)
        and place.is_side_table <= best.is_side_table
        and (place.path[-1] == best.path[-1] or bool(place.named_texts & best.named_texts))
    )


def _replies_of(place: Place) -> Replies | None:
    """Where the records hold replies that have the same form as they do."""
    for inner in _lists_in(place):
        steps = inner.path[len(place.path) :]
        if "replies" in steps and inner.is_dated:
            for own in sorted(place.bodies):
                for theirs in sorted(inner.bodies):
                    prefix = own.removesuffix(theirs)
                    times = {prefix + name for name in inner.times}
                    if f".{own}".endswith(f".{theirs}") and times & place.times:
                        return Replies(steps, prefix)
    return None


def _named_path(name: str, top: Place, wanted: str) -> KeyPath:
    def all_in(place: Place) -> list[Place]:
        return [place, *(each for inner in _lists_in(place) for each in all_in(inner))]

    paths = {place.name: place.path for place in all_in(top)}
    if wanted not in paths:
        raise NoSuchListError(
            f"{name} has no list of objects under {wanted!r}.",
            hint=f"It has {first_of(list(map(repr, paths)), 30)}, where '.' is the top level.",
        )
    return paths[wanted]


class NoSuchListError(UsageError):
    """A JSON file lacks the list that `records` names."""
