"""Each place that was not read counts once, and a host's zone is saved with its changes."""

import pytest
from doubleagent.core.formats import tzif
from doubleagent.core.report import unread
from doubleagent.core.timeline import clock

DAMAGED = {"path": "/a: b.jsonl", "records": 3, "damaged": 1, "unknown": {"novel": 1}}
NO_PARSER = {"user": "bob", "agents": [{"agent": "mute", "parser": False}, {"agent": "shared", "parser": False}]}


@pytest.mark.parametrize(
    "found, places",
    [
        ({"sources": [DAMAGED], "problems": ["/a: b.jsonl: torn", "/a: b.jsonl: odd"]}, [("/a: b.jsonl", 3)]),
        ({"gaps": [{"kind": "disk", "path": "/d", "why": "locked"}], "problems": ["/d: locked"]}, [("/d", 1)]),
        ({"problems": ["no path", "nor here"], "notes": ["WARNING cut", "routine"]}, [("", 1)] * 3),
        ({"kind": "unreadable", "input": "x.zip", "problems": ["x.zip: cut: short"]}, [("x.zip", 1)]),
        ({"homes": [NO_PARSER]}, [("", 1)]),
        ({"homes": [NO_PARSER], "unparsed": [{"path": "/m", "user": "bob", "agent": "mute"}]}, [("/m", 1)]),
    ],
)
def test_places_and_how_many_reasons_each_has(found, places):
    assert [(place["path"], len(place["why"])) for place in unread.places(found)] == places


def test_a_zone_of_the_south_is_saved_with_both_changes():
    offsets = clock.zone_record(tzif.parse(tzif.from_rule("AEST-10AEDT,M10.1.0,M4.1.0/3")))["offsets"]
    assert offsets["2022-01-01T00:00:00.000Z"] == 39600
    assert [each for each in offsets.items() if each[0].startswith("2026")] == [
        ("2026-04-04T16:00:00.000Z", 36000),
        ("2026-10-03T16:00:00.000Z", 39600),
    ]


def test_a_fixed_zone_has_one_offset():
    assert list(clock.zone_record(tzif.fixed("+05:30", 19800))["offsets"].values()) == [19800]
