"""The offset that a zone's letters, such as EST or MESZ, stand for at a local time."""

import functools
import re
from collections import Counter, defaultdict
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from burstline_indexer.dates.locales import LANGUAGES, locales, without_marks

# The zones of RFC 2822, and other common ones, which need no locale data.
_ZONE_HOURS = {
    "UT": 0, "UTC": 0, "GMT": 0, "Z": 0, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7,
    "MDT": -6, "PST": -8, "PDT": -7, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3,
    "MSK": 3, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12,
    "NZDT": 13,
}  # fmt: skip
# The locale data gives these one meaning, but other countries use them too.
_SHARED = {"ACT", "ACST", "ADT", "AMT", "AMST", "AST", "BST", "ECT", "GST", "IST"}
_Meaning = tuple[str, str]  # A CLDR metazone, and "standard", "daylight" or "generic".


def zone_of(letters: str, local: datetime, home: tzinfo) -> tzinfo:
    """`home` settles letters with several meanings, such as IST. Raises ValueError."""
    name = letters.upper()
    for fold in (0, 1):
        if (at_home := local.replace(tzinfo=home, fold=fold)).tzname() == name:
            return timezone(at_home.utcoffset() or timedelta())
    if name in _ZONE_HOURS:
        return timezone(timedelta(hours=_ZONE_HOURS[name]))
    # "sec" and "HR" are likelier words than zones.
    is_word = letters.isascii() and (
        letters != name or (len(name) < 3 and name not in ("ET", "PT"))
    )
    meanings = _meanings().get(name, set())
    if len(meanings) == 1 and name not in _SHARED and not is_word:
        return _zone_on(*next(iter(meanings)), local.date())
    raise ValueError(f"the zone {letters!r} is only read where `timezone` is a place that uses it")


@functools.cache
def _meanings() -> dict[str, set[_Meaning]]:
    meanings: dict[str, set[_Meaning]] = defaultdict(set)
    # Only Chuvash lists МСК.
    for locale in (each for language in (*LANGUAGES, "cv") for each in locales(language)):
        for metazone, names in locale.meta_zones.items():
            short = dict(names.get("short", {}))
            # The CLDR has no French letters for Paris time. They are the initials: HEC, HNEC.
            if locale.language == "fr" and metazone == "Europe_Central":
                short = {kind: _initials(name) for kind, name in names["long"].items()}
            for kind, name in short.items():
                if metazone in _zones():
                    meanings[without_marks(name).upper()].add((metazone, kind))
    # A zone with no summer time may have the same letters for its generic and its standard time.
    return {
        name: found - {(metazone, "generic") for metazone, kind in found if kind == "standard"}
        for name, found in meanings.items()
    }


def _initials(name: str) -> str:
    return "".join(word[0] for word in re.findall(r"\w{3,}", name))


@functools.cache
def _zones() -> dict[str, list[ZoneInfo]]:
    from babel.core import get_global

    zones, known = defaultdict(list), available_timezones()
    for name, metazone in sorted(get_global("meta_zones").items()):
        if name in known:
            zones[metazone].append(ZoneInfo(name))
    return dict(zones)


@functools.lru_cache(maxsize=4096)
def _zone_on(metazone: str, kind: str, day: date) -> tzinfo:
    """A metazone is a group of places that keep one time. If they differ, most of them decide."""
    zones = _zones()[metazone]
    noons = [datetime.combine(day, time(12), zone) for zone in zones]
    if kind == "generic":
        usual = Counter(noon.utcoffset() for noon in noons).most_common(1)[0][0]
        return next(
            zone for zone, noon in zip(zones, noons, strict=True) if noon.utcoffset() == usual
        )
    offsets = Counter(
        (each.utcoffset() or timedelta()) - (each.dst() or timedelta()) for each in noons
    )
    return timezone(offsets.most_common(1)[0][0] + timedelta(hours=kind == "daylight"))
