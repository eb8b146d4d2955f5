"""Where alerts go. A target's URL is a secret, and reaches no message, log or stored result."""

import functools
import hashlib
import os
import re
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from burstline.watch.ledger import Alert, AlertEvent, Severity
from burstline.watch.message import Message, compose
from burstline.watch.settings import AlertSource, Topic
from burstline_indexer.core.errors import BurstlineError, UsageError
from burstline_indexer.core.options import naming

if TYPE_CHECKING:
    from burstline.watch.notifier import Notifier

_TEST = Message(
    "Test from burstline", "`burstline doctor` sent this to try the target.", {"event": "test"}
)


class DeliveryError(BurstlineError):
    def __init__(self, label: str, status: int | None) -> None:
        cause = f"it answered {status}" if status else "it is out of reach or refused"
        super().__init__(
            f"{label} did not take the alert: {cause}.",
            hint="Check the URL and its service. `burstline doctor` tries it with `test_alerts`.",
        )
        # The target is up, and may well take another alert.
        self.is_refusal = status is not None and 400 <= status < 500 and status not in (408, 429)
        # It objects to this alert itself, and not to the address or its key.
        self.is_final = status in (400, 413, 414, 415, 422)


@dataclass(frozen=True)
class AlertTarget:
    label: str  # Its key in the watch file and its kind of service.
    url: str = field(repr=False)

    @property
    def key(self) -> str:
        return _digest(self.url)

    def send_alert(self, alert: Alert, kibana_url: str | None) -> None:
        """Each rise opens an incident of its own, so that it pages though the last is in hand."""
        notifier = _notifier(self.url)
        message = compose(alert, kibana_url, notifier.markup, notifier.fits)
        resolves = notifier.keeps_incidents and alert.event.closes
        for incident in alert.closes if resolves else (alert.repeats or alert.id,):
            self._send(notifier, message, alert.event, incident, alert.severity)

    def send_test(self) -> None:
        notifier, incident = _notifier(self.url), f"test-{uuid.uuid4().hex}"
        for event in (
            (AlertEvent.BEGAN, AlertEvent.ENDED)
            if notifier.keeps_incidents
            else (AlertEvent.BEGAN,)
        ):
            self._send(notifier, _TEST, event, incident)

    def _send(
        self,
        notifier: "Notifier",
        message: Message,
        event: AlertEvent,
        incident: str,
        severity: Severity | None = None,
    ) -> None:
        from burstline.watch.notifier import NotDeliveredError

        try:
            notifier.send(message, event, f"burstline-{incident}", severity)
        except NotDeliveredError as error:
            raise DeliveryError(self.label, error.status) from None


def targets_by_topic(topics: Sequence[Topic]) -> dict[str, list[AlertTarget]]:
    """Read and check every alert URL. Nothing is sent."""
    read = functools.cache(_targets)
    found = {}
    for topic in topics:
        by_url = {target.url: target for source in topic.alert_sources for target in read(source)}
        found[topic.name] = list(by_url.values())
    return found


def _targets(source: AlertSource) -> list[AlertTarget]:
    with naming(source.key):
        urls = [_expanded(url) for url in source.urls] + _lines(source)
    targets = []
    for number, url in enumerate(urls, start=1):
        key = f"{source.key}[{number}]"
        with naming(key):
            targets.append(AlertTarget(f"{key} ({_notifier(url).name})", url))
    return targets


def _expanded(url: str) -> str:
    def value(found: re.Match[str]) -> str:
        if text := os.environ.get(found[1], "").strip():
            return text
        raise UsageError(
            f"The environment variable {found[1]} is not set.", hint="Set it, or use alert-file."
        )

    return re.sub(r"\$\{(\w+)\}", value, url).strip()


def _lines(source: AlertSource) -> list[str]:
    if source.file is None:
        return []
    try:
        lines = [line.strip() for line in source.file.read_text("utf-8-sig").splitlines()]
        cause = "It holds none"
    except (OSError, ValueError) as error:
        lines, cause = [], getattr(error, "strerror", "It is not UTF-8")
    if urls := [line for line in lines if line and not line.startswith("#")]:
        return urls
    # The path is not repeated: it may be the secret itself, under the wrong key.
    raise UsageError(
        f"No URL can be read from the file: {cause}.",
        hint="Give the path of a UTF-8 file with one URL a line. A URL itself goes under `alert`.",
    )


def _notifier(url: str) -> "Notifier":
    from burstline.watch.notifier import Notifier

    return Notifier(url)


@functools.cache
def _digest(url: str) -> str:
    """Slow on purpose: it is stored, and the URL may hold a password that could be guessed."""
    secret = url.encode(errors="surrogateescape")
    return hashlib.scrypt(secret, salt=b"burstline", n=2**14, r=8, p=1, dklen=8).hex()
