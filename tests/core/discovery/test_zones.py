"""Time zones: the TZif reader against the C library and zoneinfo, and where an input's zone comes from."""

import base64
import calendar
import datetime
import io
import os
import pickle
import random
import struct
import sys
import time
from pathlib import Path

import pytest
from doubleagent.core.discovery import zones
from doubleagent.core.errors import Fatal
from doubleagent.core.formats import tzif
from doubleagent.core.fs.root import Root
from input_kit import HISTORY, Link, collection, contents, make, make_tree, row, said

import support

DATABASE = Path(sys.prefix if support.WINDOWS else "/usr", "share/zoneinfo")  # conda's Python brings one
NAMES = [
    "Europe/Berlin",
    "Europe/Dublin",
    "America/New_York",
    "America/Nuuk",
    "America/Santiago",
    "Asia/Kolkata",
    "Asia/Jerusalem",
]
NAMES += ["Australia/Lord_Howe", "Africa/Casablanca", "Pacific/Apia", "Antarctica/Troll"]
NOON = calendar.timegm((2026, 7, 1, 12, 0, 0))
PLUS_THREE = tzif.from_rule("XXX-3")


def rules_of(name):
    if not (DATABASE / name).exists():
        support.unavailable("no zone database is installed")
    return (DATABASE / name).read_bytes()


@pytest.fixture
def set_own_zone(monkeypatch):
    apply = getattr(time, "tzset", lambda: None)  # Windows has none
    yield lambda value: (monkeypatch.setenv("TZ", value), apply())
    monkeypatch.undo()
    apply()


def days(first, last):
    return range(calendar.timegm((first, 1, 1, 0, 0, 0)), calendar.timegm((last, 1, 1, 0, 0, 0)), 86400)


def moments(zone):
    """Every half hour around each change, in years of the table and years of the footer."""
    changed = [
        day for day in (*days(2010, 2013), *days(2095, 2097)) if zone.offset_at(day) != zone.offset_at(day + 86400)
    ]
    return [NOON, -(10**9), *(day + half * 1800 for day in changed for half in range(-48, 96))]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.posix("a C library that reads zone files")
def test_offsets_match_the_c_library(name, set_own_zone):
    zone = tzif.parse(rules_of(name))
    set_own_zone(name)
    times = [*moments(zone), *days(2095, 2097)[::9]]
    assert [zone.offset_at(utc) for utc in times] == [time.localtime(utc).tm_gmtoff for utc in times]


@pytest.mark.parametrize("name", NAMES)
def test_wall_clock_times_match_zoneinfo(name):
    zoneinfo = pytest.importorskip("zoneinfo")  # from Python 3.9
    zone, reference = tzif.parse(rules_of(name)), zoneinfo.ZoneInfo.from_file(io.BytesIO(rules_of(name)))
    start = datetime.datetime(1970, 1, 1, tzinfo=reference)
    for local in moments(zone):
        assert zone.to_utc(local) == (start + datetime.timedelta(seconds=local)).timestamp()


@pytest.mark.parametrize(
    "rule",
    [
        "EST5EDT,M3.2.0,M11.1.0",
        "<+0330>-3:30<+0430>,J79/24,J263/24",
        "AAA3BBB,59/-1,300/26",
        "AAA-10BBB,M10.5.6,M2.5.0/3",
    ],
)
@pytest.mark.posix("a C library that reads POSIX zone rules")
def test_posix_rules_match_the_c_library(rule, set_own_zone):
    zone = tzif.parse(tzif.from_rule(rule))
    set_own_zone(rule)
    times = [*moments(zone)[2:], *days(2027, 2029)]  # glibc applies no rule before 1970
    assert [zone.offset_at(utc) for utc in times] == [time.localtime(utc).tm_gmtoff for utc in times]


def test_a_time_that_happened_twice_or_never():
    zone = pickle.loads(pickle.dumps(tzif.parse(tzif.from_rule("CET-1CEST,M3.5.0,M10.5.0/3"))))
    twice, never = calendar.timegm((2026, 10, 25, 2, 30, 0)), calendar.timegm((2026, 3, 29, 2, 30, 0))
    assert (twice - zone.to_utc(twice), never - zone.to_utc(never)) == (7200, 3600)


def test_summer_time_all_year():
    zone = tzif.parse(tzif.from_rule("EST5EDT,0/0,J365/25"))
    assert {zone.offset_at(day + 5 * 3600) for day in days(2027, 2030)} == {-4 * 3600}


def test_a_version_1_file():
    data = struct.pack(">4s16x6IiBiBBiBBx", b"TZif", 0, 0, 0, 1, 2, 1, 1000, 1, 60, 0, 0, 120, 0, 0)
    assert [tzif.parse(data).offset_at(utc) for utc in (999, 1000)] == [60, 120]


def test_fuzz():
    chance, original = random.Random(1), rules_of("America/Nuuk")
    accepted = 0
    for _ in range(1500):
        data = bytearray(original[: chance.choice((len(original), len(original), chance.randrange(1, len(original))))])
        for _ in range(chance.randint(1, 3)):
            at = chance.choice((chance.randrange(len(data)), -chance.randint(1, min(40, len(data)))))
            data[at] = chance.choice(b"\0\xff\x7f019,./-MJ")
        try:
            zone = tzif.parse(bytes(data))
        except ValueError:
            continue
        accepted += 1
        assert all(abs(zone.to_utc(local) - local) < 26 * 3600 for local in (-1e15, 0, NOON, 5e9, 1e15))
    assert 100 < accepted < 1400


@pytest.mark.parametrize(
    "text, hours", [("+05:30", 5.5), ("-0800", -8), ("+2", 2), ("UTC+10", 10), ("utc", 0), ("asia/kolkata", 5.5)]
)
def test_the_option(text, hours):
    rules_of("Asia/Kolkata")
    assert NOON - zones.from_option(text).to_utc(NOON) == hours * 3600


@pytest.mark.parametrize(
    "text", ["Mars/Olympus", "localtime", "../../../etc/localtime", "/etc/localtime", "+25:00", "Europe"]
)
def test_an_unknown_zone_is_a_clear_error(text):
    with pytest.raises(Fatal, match=r"^--timezone .*\+05:30"):
        zones.from_option(text)


def hours_of(path, **options):
    evidence = contents(path, **options)[1]
    return evidence.zone and (NOON - evidence.zone.to_utc(NOON)) / 3600, evidence.notes


@pytest.mark.parametrize("kind", ["directory", "tar"])
@pytest.mark.parametrize(
    "files, hours",
    [
        ({}, None),
        ({"etc/localtime": PLUS_THREE, "etc/timezone": "Asia/Kolkata"}, 3),
        (
            {
                "etc/localtime": Link("../usr/share/zoneinfo/Asia/Kolkata"),
                "usr/share/zoneinfo/Asia/Kolkata": PLUS_THREE,
            },
            3,
        ),
        ({"opt/a/b/c/rules": PLUS_THREE, "etc/localtime": Link("/opt/a/b/c/rules")}, 3),
        ({"etc/localtime": Link("/usr/share/zoneinfo/Asia/Kolkata")}, 5.5),
        ({"private/etc/localtime": Link("/var/db/timezone/zoneinfo/Europe/Berlin")}, 2),
        ({"etc/timezone": "\ufeff# by hand\r\nEurope/Berlin\r\n"}, 2),
        ({"etc/localtime": "junk", "etc/timezone": "Europe/Berlin"}, 2),
        ({"etc/localtime": Link("/etc/localtime")}, None),
        ({"etc/localtime": Link("/usr/share/zoneinfo/localtime")}, None),
        ({"etc/timezone": "Mars/Olympus"}, None),
    ],
)
def test_the_zone_of_an_image_is_never_this_machines(tmp_path, set_own_zone, kind, files, hours):
    rules_of("Europe/Berlin")
    set_own_zone("XXX+11")
    found, notes = hours_of(make(kind, tmp_path, {HISTORY: "", **files}))
    assert found == hours
    assert said(notes, "time zone", ", from etc/") == (hours is not None)


def test_a_link_to_a_zone_file_outside_is_not_followed(tmp_path):
    outside = support.write(tmp_path / "outside", PLUS_THREE)
    assert hours_of(make_tree(tmp_path / "image", {HISTORY: "", "etc/localtime": Link(str(outside))}))[0] is None


def test_the_option_beats_the_evidence(tmp_path):
    top = make_tree(tmp_path, {HISTORY: "", "etc/localtime": PLUS_THREE})
    assert hours_of(top, timezone="-01:00") == (-1, ["time zone -01:00, from --timezone"])


@pytest.mark.parametrize(
    "stored, hours",
    [
        ({"name": "Europe/Berlin", "tzif": base64.b64encode(PLUS_THREE).decode()}, 3),
        ({"name": "Europe/Berlin", "tzif": "!"}, 2),
        ({"name": "Some Standard Time", "posix": "STD5DST,M3.2.0,M11.1.0"}, -4),
        ("Europe/Berlin", 2),
        ("Some Standard Time", None),
    ],
)
def test_the_zone_of_a_collection(tmp_path, stored, hours):
    rules_of("Europe/Berlin")
    found, notes = hours_of(make_tree(tmp_path, collection([row("/" + HISTORY)], timezone=stored)))
    assert found == hours
    assert said(notes, "from collection.json", "WARNING" if hours is None else "time zone")


def test_what_collect_stores(tmp_path):
    files = {"etc/localtime": Link("/usr/share/zoneinfo/Own/Zone"), "usr/share/zoneinfo/Own/Zone": PLUS_THREE}
    assert zones.describe(Root(os.fspath(make_tree(tmp_path, {})))) is None
    stored = zones.describe(Root(os.fspath(make_tree(tmp_path, files))))
    assert (stored["name"], base64.b64decode(stored["tzif"])) == ("Own/Zone", PLUS_THREE)


def test_the_windows_registry_as_a_rule():
    values = {"Bias": 2**32 - 60, "StandardBias": 0, "DaylightBias": 2**32 - 60}
    assert zones.windows_rule(values) == "STD-1:00"
    values.update(
        DaylightStart=struct.pack("<8H", 0, 3, 5, 2, 0, 0, 0, 0),
        StandardStart=struct.pack("<8H", 0, 10, 5, 3, 0, 0, 0, 0),
    )
    assert tzif.parse_rule(zones.windows_rule(values)) == tzif.parse_rule("CET-1CEST,M3.5.0,M10.5.0/3")
