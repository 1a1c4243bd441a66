"""The examined host's time zone. This machine's zone database may explain a name, but its own zone is never used."""

import base64
import importlib.util
import os
import re
import sys
from typing import Any, Callable, Dict, Iterator, NamedTuple, Optional

from ..errors import Fatal
from ..formats import tzif, windows_zone
from ..formats.text import decode
from ..formats.tzif import Zone
from ..fs.root import Root
from ..real_files import reason
from . import registry, systems

_DATABASES = ("/usr/share/zoneinfo", "/usr/lib/zoneinfo", "/usr/share/lib/zoneinfo", "/var/db/timezone/zoneinfo")
_ETC = ("/etc", "/private/etc")
_NAME = re.compile(r"[A-Za-z][\w+-]{0,30}(?:/[\w+-]{1,30}){0,3}", re.ASCII)
_OFFSET = re.compile(r"(?:UTC|GMT)?([+\u2212-])([0-9]{1,2}?)(?::?([0-5][0-9]))?", re.IGNORECASE)
_UTC_NAMES = ("utc", "z", "gmt", "zulu", "uct", "universal", "etc/utc", "etc/gmt", "etc/uct", "etc/universal")
_OWN_ZONE = ("localtime", "posixrules")  # in a zone database, these are the settings of the machine that holds it
_MOST_BYTES = 1 << 20
_REMEDY = "give --timezone"


class Setting(NamedTuple):
    """What a host records of its zone. Either part may be empty."""

    name: str
    rules: bytes  # a TZif file
    source: str


def from_option(text: str, root: Optional[Root] = None) -> Zone:
    """The zone that --timezone gives: an offset east of UTC, or a name, by the image's rules if it has them."""
    text = text.strip()
    offset = _OFFSET.fullmatch(text)
    if offset and int(offset.group(2)) <= 14:
        seconds = int(offset.group(2)) * 3600 + int(offset.group(3) or 0) * 60
        return tzif.fixed(text, seconds if offset.group(1) == "+" else -seconds)
    zone = named(text, root)
    if zone:
        return zone
    if not any(os.path.isdir(folder) for folder in _own_databases()):
        raise Fatal(f"--timezone {text}: this machine has no zone database; give an offset such as +05:30")
    raise Fatal(f"--timezone {text}: unknown time zone; give a name such as Europe/Berlin, or an offset such as +05:30")


def named(name: str, root: Optional[Root] = None) -> Optional[Zone]:
    if name.lower() in _UTC_NAMES:
        return tzif.fixed(name, 0)
    for rules in _rules_of(name, root):
        try:
            return tzif.parse(rules, name)
        except ValueError:
            continue
    return None


def describe(root: Root) -> Optional[Dict[str, str]]:
    """`timezone` of collection.json: the zone's `name`, and its TZif file in base64 as `tzif`."""
    setting = of_image(root, lambda _: None)
    if setting is None:
        return None
    rules = setting.rules or next(_rules_of(setting.name, root), b"")
    in_force = {"posix": windows_rule(_windows_values(root))} if systems.drive_of(root) else {}
    return {"name": setting.name, **in_force, "tzif": base64.b64encode(rules).decode("ascii")}


def of_image(root: Root, note: Callable[[str], None]) -> Optional[Setting]:
    """`etc/localtime`, which is what programs obey, or else `etc/timezone`, or else the registry."""
    for etc in filter(None, map(root.directory, _ETC)):
        folder = root.host_path(etc)
        link = root.link_text(root.child(etc, "localtime")) or ""
        linked_name = re.sub(r"^.*zoneinfo[^/]*/(?:posix/|right/)?", "", link) if "zoneinfo" in link else ""
        rules = _read(root, f"{folder}/localtime", note)
        if rules and not _is_sound(rules):
            note(f"WARNING {folder}/localtime is not a usable zone file")
            rules = b""
        if rules or linked_name:
            return Setting(linked_name, rules, "etc/localtime")
        lines = (line.partition("#")[0].strip() for line in decode(_read(root, f"{folder}/timezone", note)).split("\n"))
        name = next(filter(None, lines), "")
        if name:
            return Setting(name[:100], b"", "etc/timezone")
    return _of_windows(root)


def of_collection(value: Any) -> Optional[Setting]:
    """`timezone` of collection.json: a name, or `name` with rules as `tzif` (base64) or `posix` (a `TZ` string)."""
    fields = value if isinstance(value, dict) else {"name": value}
    name, encoded, posix = (v if isinstance(v, str) else "" for v in map(fields.get, ("name", "tzif", "posix")))
    try:
        rules = base64.b64decode(encoded)
    except ValueError:
        rules = b""
    if not _is_sound(rules):
        rules = tzif.from_rule(posix) if posix and not named(name) else b""
    return Setting(name, rules, "collection.json") if name or rules else None


def choose(
    option: str, setting: Optional[Setting], root: Optional[Root], note: Callable[[str], None]
) -> Optional[Zone]:
    """The zone to use, with a note that says which and why."""
    if option:
        zone = from_option(option, root)
        note(f"time zone {zone.name}, from --timezone")
        return zone
    if setting is None:
        return None
    found = tzif.parse(setting.rules, setting.name) if _is_sound(setting.rules) else named(setting.name, root)
    if found:
        note(f"time zone {found.name or 'without a name'}, from {setting.source}")
    else:
        note(f"WARNING time zone {setting.name} from {setting.source} is not known here; {_REMEDY}")
    return found


def _is_sound(rules: bytes) -> bool:
    try:
        return bool(tzif.parse(rules))
    except ValueError:
        return False


def _read(root: Root, host_path: str, note: Callable[[str], None]) -> bytes:
    try:
        return root.fs.read(root.locate(host_path), _MOST_BYTES)
    except PermissionError as error:
        note(f"WARNING {host_path} unreadable: {reason(error)}")
    except OSError:
        pass
    return b""


def _rules_of(name: str, root: Optional[Root]) -> Iterator[bytes]:
    """The zone files of a name: the image's, then this machine's."""
    if not _NAME.fullmatch(name) or name.rpartition("/")[2].lower() in _OWN_ZONE:
        return
    if root:
        yield from filter(None, (_read(root, f"{folder}/{name}", lambda _: None) for folder in _DATABASES))
    for folder in _own_databases():
        try:
            with open(_any_case(folder, name), "rb") as file:
                yield file.read(_MOST_BYTES)
        except OSError:
            continue


def _own_databases() -> Iterator[str]:
    yield from _DATABASES
    yield os.path.join(sys.prefix, "share", "zoneinfo")
    package = importlib.util.find_spec("tzdata")  # where Windows keeps one, if anywhere
    if package and package.origin:
        yield os.path.join(os.path.dirname(package.origin), "zoneinfo")


def _any_case(folder: str, name: str) -> str:
    for part in name.split("/"):
        folder = os.path.join(
            folder, next((other for other in os.listdir(folder) if other.lower() == part.lower()), part)
        )
    return folder


def _of_windows(root: Root) -> Optional[Setting]:
    """The rules of each year where the registry has them, else those in force. Only a name if they make no sense."""
    values = _windows_values(root)
    name = values.text("TimeZoneKeyName") or values.text("StandardName")
    if not values:
        return None
    years = registry.machine(root, registry.SOFTWARE, rf"{registry.WINDOWS_NT}\Time Zones\{name}\Dynamic DST").values
    try:
        rules = windows_zone.rules(values, years)
    except ValueError:
        rules = b""
    return Setting(name[:100], rules, "the registry") if name or rules else None


def _windows_values(root: Root) -> registry.Values:
    return registry.machine(root, registry.SYSTEM, r"CurrentControlSet\Control\TimeZoneInformation").values


def windows_rule(values: Dict[str, Any]) -> str:
    """The values of Windows' `TimeZoneInformation` key as a POSIX `TZ` string. Empty if they make no sense."""
    try:
        return windows_zone.rule_in_force({name.upper(): value for name, value in values.items()})
    except ValueError:
        return ""
