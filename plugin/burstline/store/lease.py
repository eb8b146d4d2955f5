"""One writer per topic, across processes and machines.

A lease is a document that its holder rewrites every few seconds. A rival takes it over after
seeing it unchanged for `lease_expiry_s` on its own clock, so clocks need not agree. The holder also
locks a temporary file, which tells a rival on the same machine at once whether it is alive.
"""

import tempfile
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from burstline.domain.limits import Limits
from burstline.store.records import key_of, lease_key
from burstline.store.tables import Kind, Tables, Version
from burstline_indexer.core.cancellation import cancelled_by, check_cancelled, pause
from burstline_indexer.core.errors import BurstlineError
from burstline_indexer.core.json import Json

_POLL_S = 0.2


class TopicBusyError(BurstlineError):
    def __init__(self, topic: str) -> None:
        super().__init__(
            f"Another run is writing the topic {topic!r}.", hint="Try again when it has finished."
        )


class Lease:
    def __init__(self, tables: Tables, topic: str, limits: Limits) -> None:
        self._limits = limits
        self._tables = tables
        self._topic = topic
        self._key = lease_key(topic)
        self._writing = threading.Lock()
        self._renewed_at = 0.0
        self._version: Version | None = None
        self.holder = uuid.uuid4().hex
        self.latest_runs: list[Json] | None = None  # Once read, as only the holder adds to them.

    @contextmanager
    def held(
        self, patience_s: float, cancelled: Callable[[], bool], *, tidy: bool
    ) -> Iterator["Lease"]:
        """Acquire the lease, renew it in the background, and release it when the block ends."""
        done = threading.Event()
        heartbeat = threading.Thread(target=self._keep_alive, args=(done,), daemon=True)
        file = _lock_file(self.holder)
        with FileLock(file, preserve_lock_file=True):
            try:
                self._acquire(patience_s, cancelled)
                heartbeat.start()
                with cancelled_by(None):  # Writes that have begun are finished.
                    yield self
            finally:
                done.set()
                if heartbeat.is_alive():
                    heartbeat.join()
                # If the cluster is out of reach, the unlocked file tells the next run to go ahead.
                with suppress(BurstlineError, OSError), cancelled_by(None):
                    self._release(tidy=tidy)
                    file.unlink()

    def _acquire(self, patience_s: float, cancelled: Callable[[], bool]) -> None:
        """Wait up to `patience_s` for a live holder, and until expiry for an unresponsive one."""
        began = changed_at = time.monotonic()
        seen = None
        renewed = False
        if not cancelled() and self._write(None):  # Nearly always it is free.
            return
        while not cancelled():
            check_cancelled()
            found = self._tables.get(Kind.RUNS, self._key)
            holder, version = (found[0]["holder"], found[1]) if found else (None, None)
            now = time.monotonic()
            if version != seen:
                renewed = renewed or seen is not None
                seen, changed_at = version, now
            alive = _is_alive(holder) if holder else False
            if alive is False or now - changed_at > self._limits.lease_expiry_s:
                if self._write(version):
                    if holder:
                        with suppress(OSError):
                            _lock_file(holder).unlink()
                    return
            elif (alive or renewed) and now - began >= patience_s:
                break
            else:
                pause(_POLL_S)
        raise TopicBusyError(self._topic)

    def confirm(self) -> None:
        """Call before a write or an alert: a holder that was paused may have been replaced."""
        if time.monotonic() - self._renewed_at > self._limits.lease_renewal_s:
            self.renew()

    def renew(self) -> None:
        with self._writing:
            version = self._own_version()
            if version is None or not self._write(version):
                raise TopicBusyError(self._topic)

    def _keep_alive(self, done: threading.Event) -> None:
        while not done.wait(self._limits.lease_renewal_s):
            with suppress(BurstlineError):  # `confirm` reports it, where it matters.
                self.renew()

    def _release(self, *, tidy: bool) -> None:
        delete = partial(self._tables.swap, Kind.RUNS, self._key, document=None, at_once=tidy)
        # The version is out of date if the answer to a write was lost.
        if not (self._version and delete(self._version)) and (version := self._own_version()):
            delete(version)

    def _own_version(self) -> Version | None:
        found = self._tables.get(Kind.RUNS, self._key)
        return found[1] if found and found[0]["holder"] == self.holder else None

    def _write(self, version: Version | None) -> bool:
        sent_at = time.monotonic()
        written = self._tables.swap(Kind.RUNS, self._key, version, {"holder": self.holder})
        # A write whose answer was lost is sent again, and then conflicts with itself.
        if (written := written or self._own_version()) is None:
            return False
        self._version, self._renewed_at = written, sent_at
        return True


def _lock_file(holder: str) -> Path:
    return Path(tempfile.gettempdir()) / f"burstline-lease-{key_of(holder)}"


def _is_alive(holder: str) -> bool | None:
    """None if the holder is on another machine, or belongs to another user."""
    if not _lock_file(holder).exists():
        return None
    try:
        with FileLock(_lock_file(holder), timeout=0, preserve_lock_file=True):
            return False
    except Timeout:
        return True
    except OSError:
        return None
