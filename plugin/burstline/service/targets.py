"""Where alerts go, through Apprise. A target's URL is a secret, and never leaves this module."""

import functools
import hashlib
import logging
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from burstline.config import AlertSource, Topic
from burstline.config.keys import naming
from burstline.service.message import Message, compose, defused
from burstline.service.stories import Alert
from burstline_indexer.errors import BurstlineError, UsageError

if TYPE_CHECKING:
    from apprise.plugins.base import NotifyBase

# These carry text as it is, or escape it themselves.
_VERBATIM = ("JSON", "XML", "Form", "E-Mail")


class DeliveryError(BurstlineError):
    def __init__(self, label: str, cause: str) -> None:
        super().__init__(
            f"{label} did not take the alert: {cause}.",
            hint="Check the URL and its service. `burstline doctor FILE --test-alerts` tries it.",
        )


@dataclass(frozen=True)
class Target:
    label: str  # Its key in the watch file and its kind of service.
    url: str = field(repr=False)

    @property
    def key(self) -> str:
        return _digest(self.url)

    def send_alert(self, alert: Alert, kibana_url: str | None) -> None:
        verbatim = str(_service(self.url).service_name) in _VERBATIM
        self.send(compose(alert, kibana_url, str if verbatim else defused))

    def send(self, message: Message) -> None:
        import apprise

        service = _service(self.url)
        if str(service.service_name) == "JSON":
            vars(service)["payload_extras"].update(message.fields)
        with apprise.Apprise(service).notify(
            message.body, message.title, body_format=apprise.NotifyFormat.TEXT
        ) as outcome:
            if not outcome:
                # Apprise's own words may quote the URL, so only a status is taken from them.
                status = re.search(r"error=(\d{3})\b", " ".join(map(str, outcome.logs())))
                cause = f"it answered {status[1]}" if status else "it is out of reach or refused"
                raise DeliveryError(self.label, cause)


def targets_by_topic(topics: Sequence[Topic]) -> dict[str, list[Target]]:
    """Read and check every alert URL. Nothing is sent."""
    read = functools.cache(_targets)
    found = {}
    for topic in topics:
        by_url = {target.url: target for source in topic.alert_sources for target in read(source)}
        found[topic.name] = list(by_url.values())
    return found


def _targets(source: AlertSource) -> list[Target]:
    with naming(source.key):
        urls = [_expanded(url) for url in source.urls] + _lines(source)
    targets = []
    for number, url in enumerate(urls, start=1):
        key = f"{source.key}[{number}]"
        with naming(key):
            targets.append(Target(f"{key} ({_service(url).service_name})", url))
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
    except (OSError, UnicodeDecodeError):
        lines = []
    if urls := [line for line in lines if line and not line.startswith("#")]:
        return urls
    raise UsageError(
        f"No URL can be read from {source.file}.", hint="Give a UTF-8 file with one URL a line."
    )


def _service(url: str) -> "NotifyBase":
    import apprise

    # Its warnings quote URLs, and with no handler Python would print them.
    apprise.logger.propagate = False
    if not apprise.logger.handlers:
        apprise.logger.addHandler(logging.NullHandler())
    service = apprise.Apprise.instantiate(url)
    if service is None:
        raise UsageError(
            "It is not a URL that Apprise can send to.",
            hint="Write a webhook as jsons://HOST/PATH, Slack as https://hooks.slack.com/services/"
            "..., and e-mail as mailtos://USER:PASSWORD@HOST?to=ADDRESS.",
        )
    return service


@functools.cache
def _digest(url: str) -> str:
    """Slow on purpose: it is stored, and the URL may hold a password that could be guessed."""
    secret = url.encode(errors="surrogateescape")
    return hashlib.scrypt(secret, salt=b"burstline", n=2**14, r=8, p=1, dklen=8).hex()
