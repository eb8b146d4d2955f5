"""Tells the files of a folder that are plainly not its records, such as a list of its users."""

import re
from collections.abc import Collection
from pathlib import PurePath

from burstline_indexer.columns.roles import ColumnRoles
from burstline_indexer.columns.sample import Sample
from burstline_indexer.columns.text import wordy_columns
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

# A list of users or channels names each of them once, and may describe it.
_ACCOUNT_KEYS = column_names.names("username screenname handle login displayname realname members")
_NAME_KEYS = _ACCOUNT_KEYS - {"members"} | {"name", "email"}
_SELF_WORDS = column_names.names("name description purpose topic bio about summary status location")
_LIFE_WORDS = column_names.EDIT_WORDS | column_names.names("created creation joined registered")
_PHRASE_LETTERS = 12  # More than a code or a label has.

BY_NAME = "going by its name and its columns"


def has_side_name(file: InputFile) -> bool:
    return "".join(_name_words(file)).removesuffix("s") in _SIDE_NAMES


def has_columns_of(columns: Collection[str], roles: ColumnRoles) -> bool:
    """Whether a table has the time and the text of the records, so that its name is no matter."""
    return roles.time[0] in columns and any(name in columns for name in roles.body or [roles.title])


def possible_texts(sample: Sample) -> frozenset[str] | None:
    """A table's columns of phrases, attachments aside. None if a column is named as its text."""
    own = [name for name in sample.columns if not sample.is_in_list(name)]
    if any(column_names.is_body_name(name) or _is_named_text(name) for name in own):
        return None
    return frozenset(wordy_columns(sample, _PHRASE_LETTERS)).intersection(own)


def lacks_only_text(columns: Collection[str], roles: ColumnRoles, known: frozenset[str]) -> bool:
    """Whether a table with no text has the records' form, like a day of only photos.

    `known` has the columns of the folder's records.
    """
    own = [name for name in columns if "." not in name]
    return (
        roles.time[0] in columns
        and any(map(column_names.is_body_name, roles.body))
        and 2 * len(known.intersection(own)) > len(own)
    )


def suspicion_of(file: InputFile, sample: Sample) -> str | None:
    """Why a file may hold no records. One that has the columns of the records still does."""
    is_one_object = len(sample.rows) == 1 and file.suffix == ".json"
    words = _name_words(file)
    ends_so = bool(words) and words[-1].removesuffix("s") in _SIDE_NAMES and "by" not in words
    has_body = any(map(column_names.is_body_name, sample.columns))
    if has_side_name(file) or (ends_so and not has_body):
        has_records = not is_one_object and _has_messages(sample) and may_have_time(sample)
        return None if has_records else BY_NAME
    if file.suffix == ".js" and not (has_body and may_have_time(sample)):
        return "as it has no dated texts"
    if has_body or any(map(_is_named_text, sample.columns)):
        return None
    if not may_have_time(sample):
        is_plain = is_one_object or not _has_messages(sample)
        return "as it has no dates and no column of text" if is_plain else None
    times = filter(column_names.is_time_name, sample.columns)
    is_directory = _names_each_row(sample) and all(
        not _LIFE_WORDS.isdisjoint(column_names.words_of(name)) for name in times
    )
    has_account = any(column_names.key_of(name) in _ACCOUNT_KEYS for name in sample.columns)
    if is_directory and has_account and not _has_messages(sample):
        return "as it is a list of accounts or channels"
    return None


def _has_messages(sample: Sample) -> bool:
    """Whether the rows have a text of their own, other than a name or a self-description."""
    depth = min((name.count(".") for name in sample.columns), default=0)
    is_directory = _names_each_row(sample)
    wordy = wordy_columns(sample, _PHRASE_LETTERS)
    for name in sample.columns:
        if column_names.is_of_related(name) or sample.is_in_list(name):
            continue
        is_own = column_names.parent_of(name).count(".") <= depth
        if is_own and column_names.is_body_name(name):
            return True
        is_about = column_names.is_title_name(name) or column_names.path_words(name) & _SELF_WORDS
        is_text = name in wordy or (is_own and _is_named_text(name.rpartition(".")[2]))
        if is_text and not (is_directory and (is_about or not is_own)):
            return True
    return False


def _names_each_row(sample: Sample) -> bool:
    return any(
        column_names.key_of(name) in _NAME_KEYS
        and len(set(map(str, values))) >= 0.9 * len(sample.rows)
        for name, values in sample.columns.items()
    )


def _is_named_text(column: str) -> bool:
    is_named = column_names.body_tier(column) is not None or column_names.is_title_name(column)
    return is_named and "." not in column


def _name_words(file: InputFile) -> list[str]:
    """The words before the first dot, without numbers: users for `users_2.json.gz`."""
    words = column_names.words_of(PurePath(file.name).name.partition(".")[0])
    return [word for word in words if not re.fullmatch(r"(v|part)?\d*", word)]
