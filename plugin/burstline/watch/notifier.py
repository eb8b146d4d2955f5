"""One alert URL as an Apprise service, set up so that an alert arrives as it was meant."""

import logging
import re
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlsplit

import apprise
from apprise.conversion import convert_between
from apprise.plugins import url_to_dict

from burstline.watch.ledger import AlertEvent, Severity
from burstline.watch.markup import Markup
from burstline.watch.message import Message
from burstline_indexer.core.errors import UsageError

if TYPE_CHECKING:
    from apprise.plugins.base import NotifyBase

# Apprise's own 4 s would send an alert again and again to a receiver that is merely slow.
ANSWER_TIMEOUT_S = 30.0

_TYPES = {
    AlertEvent.BEGAN: apprise.NotifyType.WARNING,
    AlertEvent.BEGAN_AND_ENDED: apprise.NotifyType.WARNING,
    AlertEvent.ESCALATED: apprise.NotifyType.FAILURE,
    AlertEvent.ENDED: apprise.NotifyType.SUCCESS,
    AlertEvent.WITHDRAWN: apprise.NotifyType.SUCCESS,
    AlertEvent.REMINDER: apprise.NotifyType.WARNING,
}
_SEVERITY_TYPES = {
    Severity.INFO: apprise.NotifyType.INFO,
    Severity.WARNING: apprise.NotifyType.WARNING,
    Severity.ERROR: apprise.NotifyType.FAILURE,
    Severity.CRITICAL: apprise.NotifyType.FAILURE,
}
_PRIORITIES = {
    Severity.INFO: "P5",
    Severity.WARNING: "P3",
    Severity.ERROR: "P2",
    Severity.CRITICAL: "P1",
}
# Services are named here as Apprise's classes are, less "Notify".
_WEBHOOKS = ("JSON", "XML", "Form")
_VERBATIM = (*_WEBHOOKS, "Email")  # They carry text as it is, or escape it themselves.
_MARKDOWN_IN_TEXT = ("Discord", "Guilded", "Fluxer", "Mattermost", "Revolt", "Zulip")
# Services that keep incidents, and the option by which each knows the one to close.
_INCIDENT_KEYS = {
    **dict.fromkeys(("PagerDuty", "FireHydrant", "GoAlert", "ILert", "IncidentIO"), "dedup"),
    **dict.fromkeys(("Squadcast", "OpsiMate"), "dedup"),
    **dict.fromkeys(("Opsgenie", "Jira"), "alias"),
    **{"PagerTree": "thirdparty", "SIGNL4": "external_id", "Splunk": "entity_id"},
}
_TEAMS_CHARS = 20_000  # Apprise allows 1,000, which a link alone can pass.

# Its warnings quote URLs, and with no handler Python would print them.
apprise.logger.propagate = False
apprise.logger.addHandler(logging.NullHandler())


class NotDeliveredError(Exception):
    def __init__(self, status: int | None) -> None:
        self.status = status  # None if no answer came.


class Notifier:
    """Whatever the URL itself sets is left as it is."""

    def __init__(self, url: str) -> None:
        self._options = _options_of(url)
        self._service = _service_of(self._options)
        self._kind = type(self._service).__name__.removeprefix("Notify")
        self.name = str(self._service.service_name)

    @property
    def keeps_incidents(self) -> bool:
        return self._kind in _INCIDENT_KEYS

    @property
    def markup(self) -> Markup:
        if self._kind in _VERBATIM:
            return Markup.NONE
        if self._kind in _MARKDOWN_IN_TEXT:
            return Markup.MARKDOWN
        is_markdown = self._body_format == apprise.NotifyFormat.MARKDOWN
        return Markup.STRICT_MARKDOWN if is_markdown else Markup.MENTIONS

    def fits(self, message: Message) -> bool:
        service = self._service
        if self._kind == "Workflows":
            return len(message.body) <= _TEAMS_CHARS
        text = message.body
        if service.title_maxlen <= 0 or service.overflow_amalgamate_title:
            text = f"{message.title}{' ' * service.overflow_max_display_count_width}{text}"
        takes = service.resolve_format(self._body_format)
        sent = service.dialect_convert(convert_between(self._body_format, takes, text), takes)
        return "overflow" in self._options or len(sent) <= service.body_maxlen

    def send(
        self, message: Message, event: AlertEvent, incident: str, severity: Severity | None = None
    ) -> None:
        """Raises NotDeliveredError."""
        defaults: dict[str, Any] = {"rto": ANSWER_TIMEOUT_S}
        if self._kind != "Workflows":
            defaults["overflow"] = "truncate"
        if self._kind in _WEBHOOKS:
            defaults["redirect"] = False  # A redirected POST becomes a GET, with no alert in it.
        if self.keeps_incidents:
            defaults |= {"action": "map", _INCIDENT_KEYS[self._kind]: incident}
            defaults |= {"click": message.fields.get("link")}
        if severity and self._kind == "PagerDuty":
            defaults["severity"] = severity.value
        if severity and self._kind in ("Opsgenie", "Jira"):
            defaults["priority"] = _PRIORITIES[severity]
        given = {name: value for name, value in self._options.items() if value not in (None, "")}
        service: Any = _service_of(self._options | defaults | given)
        if self._kind == "JSON":
            service.payload_extras.update(message.fields)
        if self._kind in ("Opsgenie", "Jira") and event.closes and service.action == "map":
            _close_by_alias(service, self._kind, message.body)
            return
        with apprise.Apprise(service).notify(
            message.body, message.title, self._type(event, severity), body_format=self._body_format
        ) as outcome:
            if not outcome:
                # Apprise's own words may quote the URL, so only a status is taken from them.
                status = re.search(r"error=(\d{3})\b", " ".join(map(str, outcome.logs())))
                raise NotDeliveredError(int(status[1]) if status else None)

    def _type(self, event: AlertEvent, severity: Severity | None) -> apprise.NotifyType:
        # To an incident service, Apprise's "info" is a note on an incident, and opens none.
        if event.closes or not severity or (severity is Severity.INFO and self.keeps_incidents):
            return _TYPES[event]
        return _SEVERITY_TYPES[severity]

    @property
    def _body_format(self) -> apprise.NotifyFormat:
        """Text that Apprise turned into Markdown would have its link escaped too."""
        text, markdown = apprise.NotifyFormat.TEXT, apprise.NotifyFormat.MARKDOWN
        takes_markdown = self._service.resolve_format(text) == markdown
        return markdown if takes_markdown and self._kind not in _VERBATIM else text


def _options_of(url: str) -> dict[str, Any]:
    """A web address that is no known service's is a JSON webhook."""
    options = url_to_dict(url)
    is_plain = options is None and re.match(r"https?://", url, re.IGNORECASE)
    if is_plain:
        options = url_to_dict("json" + url.partition("?")[0][len("http") :])
    if options is None:
        raise _unusable()
    if options["schema"].removesuffix("s") in ("json", "xml", "form"):
        # Apprise drops each parameter that is not one of its own, such as a webhook's key.
        own = {*_service_of(options).template_args, "user", "pass", "password", "port"}
        parts = urlsplit(url)
        kept = [
            pair
            for pair in filter(None, parts.query.split("&"))
            if is_plain or not (pair[0] in "+-:" or pair.partition("=")[0].lower() in own)
        ]
        options["fullpath"] = parts.path + (f"?{'&'.join(kept)}" if kept else "")
    return dict(options)


def _service_of(options: dict[str, Any]) -> "NotifyBase":
    service = apprise.Apprise.instantiate(dict(options))
    if service is None:
        raise _unusable()
    return service


def _unusable() -> UsageError:
    return UsageError(
        "It is not a URL that Apprise can send to.",
        hint="Write a webhook as https://HOST/PATH, Slack as https://hooks.slack.com/services/"
        "..., and e-mail as mailtos://USER:PASSWORD@HOST?to=ADDRESS.",
    )


def _close_by_alias(service: Any, kind: str, note: str) -> None:
    """Apprise closes only what the same process opened, and else reports success unasked."""
    import requests
    from apprise.plugins.jira import JIRA_API_LOOKUP
    from apprise.plugins.opsgenie import OPSGENIE_API_LOOKUP

    base = (JIRA_API_LOOKUP if kind == "Jira" else OPSGENIE_API_LOOKUP)[service.region_name]
    try:
        answer = requests.post(
            f"{base}/{quote(service.alias, safe='')}/close",
            params={"identifierType": "alias"},
            json={"source": "burstline", "note": note},
            headers={"Authorization": f"GenieKey {service.apikey}"},
            verify=service.verify_certificate,
            timeout=service.request_timeout,
        )
    except requests.RequestException:
        raise NotDeliveredError(None) from None
    if answer.status_code >= 300:
        raise NotDeliveredError(answer.status_code)
