"""What the Windows registry tells of an image, of its archive, of its collection, and of a live host."""

import calendar
import contextlib
import json
import shutil
import struct
import sys

import pytest
from doubleagent.core.discovery import registry, zones
from doubleagent.core.formats import tzif, windows_zone
from doubleagent.core.fs.root import Root
from hive_kit import hive, log

import support

NT = "Microsoft\\Windows NT\\CurrentVersion"
LXSS = "Software\\Microsoft\\Windows\\CurrentVersion\\Lxss"
CONFIG = "Windows/System32/config"


def yearly(bias, start=(0, 0, 0), end=(0, 0, 0), summer=-60, weekdays=(0, 0)):
    """Each change is a month, a week and an hour."""
    changes = zip((end, start), weekdays[::-1])
    dates = (struct.pack("<8H", 0, month, day, week, hour, 0, 0, 0) for (month, week, hour), day in changes)
    return struct.pack("<3i", bias, 0, summer) + b"".join(dates)


EASTERN = {
    "TimeZoneKeyName": "Eastern Standard Time",
    "Bias": 300,
    "DaylightBias": -60,
    "DaylightStart": struct.pack("<8H", 0, 3, 2, 2, 0, 0, 0, 0),
    "StandardStart": struct.pack("<8H", 0, 11, 1, 2, 0, 0, 0, 0),
}
YEARS = {"2006": yearly(300, (4, 1, 2), (10, 5, 2)), "2007": yearly(300, (3, 2, 2), (11, 1, 2)), "FirstEntry": 2006}


def system(name="DESK-4", zone=EASTERN, **header):
    keys = {
        "Select": {"Current": 2},
        "ControlSet001\\Control\\ComputerName\\ComputerName": {"ComputerName": "FORMER"},
        "ControlSet002\\Control\\ComputerName\\ComputerName": {"ComputerName": name},
        "ControlSet002\\Control\\TimeZoneInformation": zone,
        "ControlSet002\\Control\\Session Manager\\Environment": {"Tools": "%SystemDrive%\\tools"},
        "MountedDevices": {"\\DosDevices\\D:": b"twelve bytes", "\\??\\Volume{1}": b"other volume"},
    }
    return hive(keys, **header)


def prompt(path, text):
    support.write_jsonl(path, [{"session_id": text, "ts": 1790848800, "text": text}])


@pytest.fixture
def image(tmp_path):
    top = tmp_path / "image"
    profiles = {"1001": "C:\\Users\\ann", "1002": "%SystemDrive%\\Staff\\bo", "1003": "E:\\Homes\\cy"}
    software = {f"{NT}\\ProfileList\\S-1-5-21-{key}": {"ProfileImagePath": path} for key, path in profiles.items()}
    software[f"{NT}\\Time Zones\\Eastern Standard Time\\Dynamic DST"] = YEARS
    wsl = {"DistributionName": "Ubuntu", "BasePath": "\\\\?\\D:\\wsl\\one\\"}
    user = {"Environment": {"codex_home": "%TOOLS%\\%USERNAME%"}, f"{LXSS}\\{{1}}": wsl}
    support.write(top / CONFIG / "SYSTEM", bytes(system()))
    support.write(top / CONFIG / "software", bytes(hive(software)))
    support.write(top / "Users/ann/ntuser.dat", bytes(hive(user)))
    prompt(top / "tools/ann/history.jsonl", "moved")
    prompt(top / "Staff/bo/.codex/history.jsonl", "elsewhere")
    return top


def offsets(zone, *days):
    return [zone.offset_at(calendar.timegm((*day, 12, 0, 0))) / 3600 for day in days]


def zone_of(image):
    return tzif.parse(zones.of_image(Root(str(image)), print).rules)


@pytest.mark.parametrize("form", ["folder", "zip", "collection"])
def test_name_zone_profiles_and_moved_homes(image, tmp_path, form):
    if form == "zip":
        image = shutil.make_archive(str(tmp_path / "packed"), "zip", str(image))
    elif form == "collection":
        collected = support.run("collect", "--deep", "-r", image, "-o", tmp_path / "out")
        assert "E:/Homes/cy" in collected.err
        (image,) = (tmp_path / "out").glob("*.tar.gz")
    timeline = support.Timeline(image)
    wanted = [("DESK-4", "ann", "moved"), ("DESK-4", "bo", "elsewhere")]
    assert sorted(timeline.pick("host", "user", "text", turn_type="user")) == wanted
    notes = json.dumps(timeline.inventory["inputs"][0]["notes"])
    assert "time zone Eastern Standard Time" in notes
    assert form == "collection" or "a profile at E:/Homes/cy, on another drive" in notes


def test_a_home_that_was_moved_to_another_drive_is_read_there(tmp_path):
    support.write(tmp_path / "C" / CONFIG / "SYSTEM", bytes(system()))
    support.write(tmp_path / "C/Users/ann/NTUSER.DAT", bytes(hive({"Environment": {"CODEX_HOME": "d:\\ai"}})))
    prompt(tmp_path / "D/ai/history.jsonl", "moved")
    prompt(tmp_path / "C/ai/history.jsonl", "not hers")
    timeline = support.Timeline(tmp_path)
    assert timeline.pick("text", user="ann", turn_type="user") == [("moved",)]
    assert "another drive" not in json.dumps(timeline.inventory)


def test_each_year_has_its_own_summer_time(image):
    days = [(2001, 3, 20), (2006, 3, 20), (2006, 4, 3), (2006, 11, 1), (2007, 3, 20), (2007, 11, 1), (2026, 3, 20)]
    assert offsets(zone_of(image), *days) == [-5, -5, -4, -5, -4, -4, -4]
    kept = zones.of_collection(zones.describe(Root(str(image))))
    assert tzif.parse(kept.rules) == zone_of(image)


def test_summer_time_that_was_switched_off(image):
    support.write(image / CONFIG / "SYSTEM", bytes(system(zone={**EASTERN, "DynamicDaylightTimeDisabled": 1})))
    assert offsets(zone_of(image), (2026, 7, 1)) == [-5]


def test_a_southern_zone_that_gave_up_summer_time():
    last = yearly(180, (1, 1, 0), (2, 3, 0), weekdays=(2, 0))  # summer from the year's first moment
    years = {"2018": yearly(180, (11, 1, 0), (2, 3, 0)), "2019": last, "2020": yearly(180)}
    zone = tzif.parse(windows_zone.rules({}, years))
    assert offsets(zone, (2018, 1, 5), (2018, 7, 1), (2019, 1, 5), (2019, 12, 1), (2026, 1, 5)) == [-2, -3, -2, -3, -3]
    new_year = calendar.timegm((2019, 1, 1, 0, 0, 0))
    assert {zone.offset_at(new_year + 1800 * step) for step in range(-12, 12)} == {-7200}


def test_a_zone_that_makes_no_sense_is_not_guessed(image):
    support.write(image / CONFIG / "SYSTEM", bytes(system(zone={"TimeZoneKeyName": "Odd Time", "Bias": 99999})))
    assert "time zone Odd Time from the registry is not known" in support.run("detect", image).out


def test_distributions_and_drive_letters(image):
    root = Root(str(image))
    assert registry.distributions(root, root.locate("/Users/ann")) == [("Ubuntu", "D:/wsl/one", "ext4.vhdx")]
    assert registry.drive_letters(root) == {b"twelve bytes": "D:"}


def test_a_dirty_hive_is_replayed_or_warned_of(image):
    support.write(image / CONFIG / "SYSTEM", bytes(system(begun=6)))
    assert "SYSTEM: its last changes are in logs" in support.run("detect", image).out
    support.write(image / CONFIG / "SYSTEM.LOG2", log(5, system("DESK-5")))
    said = support.run("detect", image).out
    assert "DESK-5" in said and "last changes" not in said


@pytest.mark.parametrize(("keep", "why"), [(0, "not a registry hive"), (4200, "the hive is damaged")])
def test_a_hive_that_cannot_be_read_is_warned_of(image, keep, why):
    path = image / "Users/ann/ntuser.dat"
    support.write(path, path.read_bytes()[:keep])
    assert f"/Users/ann/ntuser.dat: {why}" in support.run("detect", image).out


class Windows:
    """Stands in for `winreg`. Of the two users, only ann is logged on."""

    HKEY_LOCAL_MACHINE, HKEY_USERS, KEY_READ, KEY_WOW64_64KEY = "HKLM", "HKU", 1, 2
    keys = {
        f"HKLM\\SOFTWARE\\{NT}\\ProfileList": {},
        f"HKLM\\SOFTWARE\\{NT}\\ProfileList\\S-1": {"ProfileImagePath": "/Users/ann"},
        f"HKLM\\SOFTWARE\\{NT}\\ProfileList\\S-2": {"ProfileImagePath": "/Staff/bo"},
        "HKU\\S-1": {},
        "HKU\\S-1\\Environment": {"CODEX_HOME": "D:\\live"},
        f"HKU\\S-1\\{LXSS}": {},
        f"HKU\\S-1\\{LXSS}\\{{1}}": {"DistributionName": "Debian", "BasePath": "D:\\two", "VhdFileName": "own.vhdx"},
    }

    @contextlib.contextmanager
    def OpenKey(self, top, path, *_):
        if f"{top}\\{path}" not in self.keys:
            raise FileNotFoundError
        yield f"{top}\\{path}"

    def below(self, key):
        return [path.rpartition("\\")[2] for path in self.keys if path.rpartition("\\")[0] == key]

    def QueryInfoKey(self, key):
        return len(self.below(key)), len(self.keys[key]), 0

    def EnumKey(self, key, index):
        return self.below(key)[index]

    def EnumValue(self, key, index):
        return (*list(self.keys[key].items())[index], 1)


def test_a_live_host_is_asked_for_the_hives_that_it_has_loaded(image, monkeypatch):
    support.write(image / "Staff/bo/NTUSER.DAT", bytes(hive({"Environment": {"CODEX_HOME": "D:\\stored"}})))
    root = Root(str(image))
    monkeypatch.setitem(sys.modules, "winreg", Windows())
    monkeypatch.setattr(registry.systems, "drive_of", lambda _: "C:")
    homes = [root.locate(path) for path in ("/Users/ann", "/Staff/bo")]
    values = [found.value for home in homes for found in registry.variables(root, home, "CODEX_HOME")]
    assert values == ["D:/live", "D:/stored"]
    assert registry.distributions(root, homes[0]) == [("Debian", "D:/two", "own.vhdx")]
