"""The storage interface under a store: JSON documents by kind, topic and key."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from enum import StrEnum
from typing import Any, Protocol

from burstline_indexer.core.errors import BurstlineError
from burstline_indexer.core.json import Json

FORMAT_VERSION = 1

Version = Any  # Opaque. It differs after every write of a key.
TimeBound = datetime | None  # Inclusive. None leaves that side open.


class Kind(StrEnum):
    BURSTS = "bursts"
    ACTIVATION = "activation"
    RUNS = "runs"
    ALERTS = "alerts"

    @property
    def time_field(self) -> str:
        return "end" if self in (Kind.BURSTS, Kind.ACTIVATION) else "@timestamp"


class NewerFormatError(BurstlineError):
    def __init__(self, name: str, version: int) -> None:
        super().__init__(
            f"{name} has format {version}, and this release reads format {FORMAT_VERSION}.",
            hint="Upgrade burstline, or give another `prefix`.",
        )


class Tables(Protocol):
    """Kinds that were never written read as empty. Safe to share between threads."""

    def check(self) -> None:
        """Refuse storage that is not burstline's, or that a later release wrote."""

    def prepare(self, kinds: Sequence[Kind]) -> None:
        """Check, then create what is missing."""

    def read(
        self, kind: Kind, topic: str | None, since: TimeBound = None, until: TimeBound = None
    ) -> dict[str, Json]:
        """Every document of the topic, or of all topics, with its time field within the bounds."""

    def latest_runs(self, topic: str | None, *, saved_only: bool) -> list[Json]:
        """The run with the highest number of each topic."""

    def write(self, kind: Kind, upserts: Mapping[str, Json], deletes: Sequence[str]) -> None:
        """Upsert, and only then delete. Readers see all of it once this returns."""

    def get(self, kind: Kind, key: str) -> tuple[Json, Version] | None:
        """One document and its version, read in real time."""

    def get_many(self, kind: Kind, keys: Sequence[str]) -> dict[str, Json]:
        """Those of these documents that exist, read in real time."""

    def create(self, kind: Kind, documents: Mapping[str, Json]) -> set[str]:
        """Write those whose key is free, and give their keys."""

    def swap(
        self,
        kind: Kind,
        key: str,
        expected: Version | None,
        document: Json | None,
        *,
        at_once: bool = False,
    ) -> Version | None:
        """Compare and swap: write, or delete with None, if the version matches (None: absent).

        Gives the new version, or None if it did not match. `get` sees it at once, and with
        `at_once` so does a search.
        """
