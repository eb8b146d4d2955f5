"""A burst's headline says where, and then what."""

from datetime import UTC, datetime

import msgspec
import pytest

from burstline.domain.results import (
    Burst,
    BurstKind,
    Cause,
    Document,
    FieldValue,
    Pattern,
    Status,
    share_text,
)

NOON = datetime(2025, 3, 3, 12, tzinfo=UTC)
GATEWAY = FieldValue("service.name", "gateway")
HOST = Cause(
    field="host.name", value="gw-2", hits=60, share=0.97, usual_share=0.08, together=(GATEWAY,)
)
SILENT = Cause(field="service.name", value="auth", hits=0, share=0, usual_share=0.15)
TIMEOUT = Pattern(template="Call <*> timed out", hits=40)
DROP = {"kind": BurstKind.DROP, "expected": 1204.6}


def burst(**changes) -> Burst:
    document = Document(id="1", time=NOON, title="Dam bursts", relevance=1)
    usual = {"hits": 62, "expected": 2.0, "lift": 31.0, "documents": (document,)}
    times = {"start": NOON, "end": NOON, "peak": NOON, "status": Status.ENDED}
    return Burst(id="a", level=1, score=9.0, p_value=0.001, **times, **usual | changes)


@pytest.mark.parametrize(
    ("changes", "headline"),
    [
        ({}, "Dam bursts"),
        ({"patterns": (TIMEOUT,)}, "Call <*> timed out"),
        ({"group": GATEWAY}, "service.name=gateway: Dam bursts"),
        ({"causes": (HOST,)}, "host.name=gw-2: 60 of 62 hits, usually 8%. Dam bursts"),
        (
            {"causes": (HOST,), "missing_words": ("weir",)},
            "host.name=gw-2: 60 of 62 hits, usually 8%. Without “weir”: Dam bursts",
        ),
        (
            {"causes": (HOST,), "group": GATEWAY, "patterns": (TIMEOUT,)},
            "host.name=gw-2 in service.name=gateway: 60 of 62 hits, usually 8%. Call <*> timed out",
        ),
        (DROP, "62 hits, usually 1,205"),
        (DROP | {"hits": 0, "group": GATEWAY}, "service.name=gateway: 0 hits, usually 1,205"),
        (DROP | {"causes": (SILENT,)}, "service.name=auth: 0 of 62 hits, usually 15%"),
    ],
)
def test_the_headline_leads_with_the_cause_and_survives_storing(changes, headline):
    assert burst(**changes).headline == headline
    stored = msgspec.json.encode(burst(**changes))
    assert msgspec.json.decode(stored, type=Burst).headline == headline


def test_a_cause_can_name_the_values_that_come_with_it():
    text = "host.name=gw-2: 60 of 62 hits, usually 8% (with service.name=gateway)"
    assert burst().cause_text(HOST, together=True) == text


def test_a_share_is_never_rounded_to_none_or_all():
    shares = 0, 0.0001, 0.084, 0.999, 1
    assert list(map(share_text, shares)) == ["0%", "<1%", "8%", ">99%", "100%"]
