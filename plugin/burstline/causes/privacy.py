"""Tells fields and values that must not reach a chat room: secrets, people and unique ids."""

import ipaddress
import re
from collections.abc import Collection

from burstline.causes.roles import Role, name_words, role_of, word_set

# Found anywhere in a name, as in apikey or x_sessionid.
_SENSITIVE_PARTS = re.compile(
    "passw|passphrase|passcode|secret|token|session|cookie|credential|authoriz|authoris|bearer|"
    "apikey|accesskey|privatekey|signature|fingerprint|user|email|phone|mobile|address|customer|"
    "firstname|lastname|fullname|surname|nickname|givenname|familyname|displayname|realname|"
    "screenname|byline|birth|passport|creditcard|cardn|cardholder|clientip|remoteaddr|forwarded|"
    "referer|referrer|querystring|commandline|cmdline|postcode|postalcode|zipcode|latitude|"
    "deviceid|longitude|benutzer|usuario|utilisateur|contrasena|kennwort|motdepasse|telefon|adresse"
)
_SENSITIVE_WORDS = word_set(
    "pass pwd pw pin otp totp key auth jwt csrf xsrf nonce salt hash sig sid sess cert license "
    "usr uid login account acct principal identity mail tel fax msisdn imei imsi ssn dob addr "
    "street zip postal geo lat lon lng mac card cc pan cvv cvc iban client remote peer caller "
    "author autor auteur creator owner assignee reporter sender recipient receiver from to by "
    "person people employee patient member subscriber visitor player actor operator contact buyer "
    "who handle gender sex age religion ethnicity salary diagnosis header query qs param arg argv"
)
_ADDRESS_WORDS = word_set("ip ipv4 ipv6")
_ID_WORDS = word_set("id uuid guid ulid oid trace span transaction txn correlation")
_ID_ENDING = re.compile("(?:request|req|trace|span|order|correlation|message|msg|doc|uu|gu)id$")
_CODE_WORDS = word_set("event rule error job")  # Their ids name a kind, and recur.

_SENSITIVE_VALUE = re.compile(
    r"[^\s@]@[^\s@]+\.[a-z]{2}"  # An e-mail address, or a password in a URL.
    r"|^@\w+$|^\w+\\\w+$"  # A handle, or DOMAIN\name.
    r"|\?[^\s=]*=|://[^/\s]*@"
    r"|(?:pass|pwd|secret|token|key|auth|session|sid|user)\w*\s*(?:=|:(?!\d{1,5}$))\s*\S"
    r"|^(?:user|usr|customer|cust|member)[-_]?\d+$"
    r"|^(?:bearer|basic|digest) \S+$|\beyJ[\w-]{8}|-----BEGIN|^\$\w{1,8}\$"
    r"|\b(?:[spr]k|gh[pousr]|glpat|xox[a-z])[-_][\w-]{8}|\b(?-i:A[KS]IA[A-Z0-9]{12})"
    r"|/(?:home|users?)/[^/]"
    r"|^\+\d[\d ().-]{6,}$|^\(?\d{2,4}[) .-]+\d{2,4}[ .-]\d{3,4}$"  # A telephone, or the like.
    r"|(?:\d[ -]?){13}|\b(?:[0-9a-f]{2}[:-]){5}[0-9a-f]{2}\b"  # A card, or a network adapter.
    r"|^\d+ [\w .]+ (?:st|street|rd|road|ave|avenue|lane|drive|way|blvd)\b",
    re.IGNORECASE,
)
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{20}", re.IGNORECASE)
_RANDOM = re.compile(r"\d{7}|(?=[a-f]*\d)[0-9a-f]{10}", re.IGNORECASE)
_RUN = re.compile(r"[A-Za-z0-9+=]{12,}")
_CHANGE = re.compile(r"[a-z](?=[A-Z0-9])|[0-9](?=[A-Za-z])|[A-Z](?=[0-9])")
_IPV4 = re.compile(r"(?<![\d.])(?:\d{1,3}\.){3}\d{1,3}(?![\d.])")
_FULL_NAME = re.compile(
    r"[^\W\d_]+(?:[-'’][^\W\d_]+)*\.?(?:,? [^\W\d_]+(?:[-'’][^\W\d_]+)*\.?){1,2}"
)
_LOGIN = re.compile(r"[a-z]+\.[a-z]+")
_LONGEST_CHECKED = 300  # Anything may hide in a longer value.
_SOME, _MOST = 0.1, 0.8


def has_sensitive_name(field: str) -> bool:
    words, role = name_words(field), role_of(field)
    stems = {*words, *(word.removesuffix("s") for word in words)}
    if words == ["name"] or _SENSITIVE_PARTS.search("".join(words)) or stems & _SENSITIVE_WORDS:
        return True
    if stems & _ADDRESS_WORDS:
        return role is not Role.MACHINE
    if stems & _ID_WORDS or _ID_ENDING.search("".join(words)):
        return role not in (Role.MACHINE, Role.PART) and not stems & _CODE_WORDS
    return False


def has_sensitive_values(field: str, values: Collection[str]) -> bool:
    """Under an innocent name. Where some values give it away, the others are no safer."""
    if sum(is_sensitive(field, value) for value in values) > _SOME * len(values):
        return True
    names = sum(map(_is_like_a_person, values))
    return role_of(field) is Role.UNKNOWN and names > _MOST * len(values)


def is_sensitive(field: str, value: str) -> bool:
    if len(value) > _LONGEST_CHECKED:
        return True
    is_machine = role_of(field) is Role.MACHINE
    if addresses := _addresses_in(value):
        return not is_machine or any(each.is_global for each in addresses)
    if _SENSITIVE_VALUE.search(value) or _UUID.search(value):
        return True
    # The names of pods and cloud machines are partly random.
    return not is_machine and (bool(_RANDOM.search(value)) or _holds_a_token(value))


def _addresses_in(value: str) -> list[ipaddress.IPv4Address | ipaddress.IPv6Address]:
    found = []
    for text in (value.strip("[]"), *_IPV4.findall(value)):
        try:
            found.append(ipaddress.ip_address(text))
        except ValueError:
            continue
    return found


def _holds_a_token(value: str) -> bool:
    """A run of characters that changes between cases and digits more often than words do."""
    return any(len(_CHANGE.findall(run)) >= len(run) / 4 for run in _RUN.findall(value))


def _is_like_a_person(value: str) -> bool:
    is_name = _FULL_NAME.fullmatch(value) and value[0].isupper() and not value.isupper()
    return bool((is_name and value.split()[-1][0].isupper()) or _LOGIN.fullmatch(value))
