"""What a field tells, going by its name: where something happened, or what."""

import re
from enum import IntEnum
from functools import lru_cache

from burstline.domain.results import FieldValue
from burstline_indexer.storage.schema import TITLE
from burstline_indexer.text.column_names import words_of


class Role(IntEnum):
    """From the most exact answer to "where?" to none."""

    MACHINE = 0
    PART = 1  # Of a system: a service, a zone, a source.
    SUBJECT = 2
    UNKNOWN = 3
    STATE = 4


_NAMES = {
    Role.MACHINE: "host hostname node nodename pod podname server instance machine computer "
    "container vm worker device broker replica",
    Role.PART: "service svc servicename app appname application component module program process "
    "logger source dataset namespace cluster zone az region datacenter dc rack site deployment "
    "shard partition queue database db upstream backend unit system subsystem tenant env "
    f"environment agent publisher publication outlet {TITLE}",
    Role.SUBJECT: "label tag topic keyword section category desk country city place",
    Role.STATE: "level loglevel levelname severity priority status statuscode code state outcome "
    "result error errno exception reason type kind action method verb event operation version "
    "response path route endpoint url uri os port",
}
_ROLES = {word: role for role, words in _NAMES.items() for word in words.split()}
_MACHINE_NAME = re.compile(r"[a-z][a-z_-]+[a-z][-_]?\d{1,4}[a-z]?(?:\.[a-z][\w-]*)*|[a-z]{2}-\d+")
_STATE = re.compile(
    r"[\d.]+|true|false|trace|debug|info|notice|warn|warning|err|error|severe|crit|critical|fatal|"
    r"ok|success|fail|failed|failure",
    re.IGNORECASE,
)


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def name_words(field: str) -> list[str]:
    """`k8s.podName` has k8s, pod and name, and `APIKey2` has api and key."""
    spaced = re.sub(r"\.|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[A-Za-z]{3})\d+\b", " ", field)
    return words_of(spaced)


@lru_cache(maxsize=4096)
def role_of(field: str) -> Role:
    """The last word that tells decides: `host.name` is a machine, and `host.os.name` is not."""
    for word in reversed(name_words(field.removesuffix(".keyword"))):
        if (role := _ROLES.get(word, _ROLES.get(word.removesuffix("s")))) is not None:
            return role
    return Role.UNKNOWN


def role_in(held: FieldValue) -> Role:
    """Where the field's name says nothing, the value may: web-03 is a machine, and 503 a state."""
    if (role := role_of(held.field)) is not Role.UNKNOWN:
        return role
    if _STATE.fullmatch(held.value):
        return Role.STATE
    return Role.MACHINE if _MACHINE_NAME.fullmatch(held.value) else role
