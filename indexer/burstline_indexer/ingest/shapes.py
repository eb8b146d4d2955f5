"""Which cells of a row are its id, its title and its body."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

from burstline_indexer.columns.full_text import fullest, is_full_form
from burstline_indexer.columns.roles import ColumnRoles
from burstline_indexer.columns.text import is_beside
from burstline_indexer.readers.rows import FlatRow, spelling_in, text_of
from burstline_indexer.text import column_names

_SHAPES_REMEMBERED = 256


class RowShape(NamedTuple):
    """The roles of the columns that a row has, as it spells them."""

    id: str | None
    title: str | None
    body: list[str]
    spare: list[str]  # They may hold a fuller form of the body.
    others: list[str]  # All but the time, the title and the body.

    def texts(self, fields: FlatRow) -> tuple[str, str]:
        """The title and the body."""
        body = self.body
        text = text_of(fields[body[0]]) if body else ""
        for column in body[1:]:
            text += "\n\n" + text_of(fields[column])
        if self.spare:
            text = fullest(text, fields, self.spare)
        return text_of(fields[self.title]) if self.title else "", text


def shape_finder(roles: ColumnRoles) -> Callable[[tuple[str, ...]], RowShape]:
    """From a row's column names to its shape. Most rows of a table share a few."""
    return lru_cache(_SHAPES_REMEMBERED)(partial(_shape_of, roles))


def _shape_of(roles: ColumnRoles, names: tuple[str, ...]) -> RowShape:
    fields = dict.fromkeys(names)
    title = roles.title and spelling_in(fields, roles.title)
    body, spare = [], []
    for wanted in roles.body:
        if wanted in roles.stand_ins:
            spare += [wanted] if wanted in fields else []
        elif column := spelling_in(fields, wanted):
            body.append(column)
    # A title or a text may first turn up, by its name, long after the sample.
    if roles.sampled is not None and not roles.sampled.issuperset(fields):
        late = [name for name in fields if name not in roles.sampled and name not in roles.body]
        title = title or next((name for name in late if _is_late_title(name, roles)), None)
        spare += [name for name in late if is_full_form(name)]
        if not body and not spare:
            body = [name for name in late if _is_late_body(name)]
    if spare and not body:
        body = [max(spare, key=lambda name: (column_names.is_body_name(name), -name.count(".")))]
    taken = {roles.time[0], *body, *(["_id"] if roles.id == "_id" else ())}
    if title and column_names.key_of(title) != column_names.EVENT_NAME:
        taken.add(title)
    others = [name for name in names if name not in taken]
    return RowShape(roles.id and spelling_in(fields, roles.id), title, body, spare, others)


def _is_late_title(name: str, roles: ColumnRoles) -> bool:
    return column_names.is_title_name(name) and all(
        is_beside(name, body) for body in roles.body[:1]
    )


def _is_late_body(name: str) -> bool:
    return column_names.is_body_name(name) and not column_names.is_of_related(name)
