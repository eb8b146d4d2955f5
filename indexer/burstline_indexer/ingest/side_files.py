"""Tells the files of a folder that are plainly not its records, such as a list of its users."""

import re
from collections.abc import Collection
from pathlib import PurePath

from burstline_indexer.columns.roles import ColumnRoles
from burstline_indexer.columns.sample import Sample
from burstline_indexer.columns.text import has_prose
from burstline_indexer.columns.time import may_have_time
from burstline_indexer.readers.files import InputFile
from burstline_indexer.text import column_names

# In the singular, and without spaces or punctuation.
_SIDE_NAMES = column_names.names(
    "user member participant author contact people account profile actor follower following friend "
    "channel group dm mpim room guild server team workspace emoji sticker like bookmark "
    "setting config configuration preference manifest metadata meta info information index schema "
    "datapackage package integrationlog canvase fileconversation"
)

BY_NAME = "going by its name and its columns"


def has_side_name(file: InputFile) -> bool:
    return file.is_from_folder and "".join(_name_words(file)).removesuffix("s") in _SIDE_NAMES


def has_columns_of(columns: Collection[str], roles: ColumnRoles) -> bool:
    """Whether a table has the time and a text of the records, so that its name does not matter."""
    return roles.time[0] in columns and any(name in columns for name in (roles.title, *roles.body))


def lacks_only_text(columns: Collection[str], roles: ColumnRoles, known: frozenset[str]) -> bool:
    """Whether a table has the records' form but no text, like a day of only photos.

    `known` has the columns of the folder's records.
    """
    own = [name for name in columns if "." not in name]
    return (
        roles.time[0] in columns
        and any(map(column_names.is_body_name, roles.body))
        and not has_columns_of(columns, roles)
        and not any(map(column_names.is_body_name, columns))
        and not any(
            column_names.body_tier(name) or column_names.is_title_name(name) for name in own
        )
        and 2 * len(known.intersection(own)) > len(own)
    )


def has_unnamed_text(sample: Sample) -> bool:
    return not any(map(column_names.is_body_name, sample.columns)) and has_prose(sample)


def suspicion_of(file: InputFile, sample: Sample) -> str | None:
    """Why a file may hold no records. One that has the columns of the records still does."""
    if not file.is_from_folder:
        return None
    own = [name for name in sample.columns if not column_names.is_of_related(name)]
    has_body = any(map(column_names.is_body_name, own))
    has_title = any(column_names.is_title_name(name) and "." not in name for name in own)
    is_one_object = len(sample.rows) == 1 and file.suffix == ".json"
    if has_side_name(file):
        is_dated_text = (has_body or has_title) and may_have_time(sample)
        return None if is_dated_text and not is_one_object else BY_NAME
    if file.suffix == ".js" and not (has_body and may_have_time(sample)):
        return "as it has no dated texts"
    if has_body or has_title:
        return None
    has_text = has_prose(sample) or any(column_names.body_tier(name) for name in own)
    words = _name_words(file)
    if not has_text and words and words[-1].removesuffix("s") in _SIDE_NAMES and "by" not in words:
        return BY_NAME
    if (not has_text or is_one_object) and not may_have_time(sample):
        return "as it has no dates and no column of text"
    return None


def _name_words(file: InputFile) -> list[str]:
    """The words before the first dot, without numbers: users for `users_2.json.gz`."""
    words = column_names.words_of(PurePath(file.name).name.partition(".")[0])
    return [word for word in words if not re.fullmatch(r"(v|part)?\d*", word)]
