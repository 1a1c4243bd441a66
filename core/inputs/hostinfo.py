"""The examined host's name and zone, from its own files or from those of the tool that collected it."""

import re
from typing import Callable, Iterable, NamedTuple, Optional, Tuple

from ..discovery import zones
from ..formats import tzif
from ..formats.text import decode
from ..fs.root import Root
from ..real_files import open_evidence
from . import layouts
from .layouts import System

_MOST_BYTES = 1 << 20
_NAME = r"([^\s\"#,\0]{1,255})"
_FIRST_WORD = rf"^[ \t]*{_NAME}"


class Source(NamedTuple):
    path: str
    pattern: str  # its first group is the value


_IN_IMAGE = (
    Source("/etc/hostname", _FIRST_WORD),
    Source("/etc/HOSTNAME", _FIRST_WORD),
    Source("/etc/nodename", _FIRST_WORD),
    Source("/etc/myname", _FIRST_WORD),
    Source("/etc/sysconfig/network", rf'^HOSTNAME="?{_NAME}'),
    Source("/etc/rc.conf", rf'^hostname="?{_NAME}'),
    Source("/Library/Preferences/SystemConfiguration/preferences.plist", r"<key>LocalHostName</key>\s*<string>([^<]+)"),
)
_FROM_COLLECTOR = {
    layouts.UAC: (
        Source("/uac.log", rf"\bHostname: {_NAME}"),
        Source("/live_response/network/hostname.txt", _FIRST_WORD),
    ),
    layouts.VELOCIRAPTOR: (Source("/client_info.json", rf'"[Hh]ostname"\s*:\s*"{_NAME}"'),),
}
_UAC_MOUNT = Source("/uac.log", r"\bMount [Pp]oint: (\S+)")
_UAC_ZONE = Source("/live_response/system/timedatectl_status.txt", r"Time zone: (\S+)")
_VELOCIRAPTOR_OFFSET = Source("/client_info.json", r'"LocalTZOffset"\s*:\s*(-?[0-9]{1,5})\b')
_KAPE_LOG = "*ConsoleLog.txt"
# KAPE names the machine that it ran on, which is the examined one only when it copied its own system drive.
_KAPE_NAME = rf'--tsource "?[Cc]\b[\s\S]{{0,4000}}?Machine name: {_NAME}'
# What an archive must give up for this module.
GLOBS = (
    *(source.path[1:] for sources in (_IN_IMAGE, *_FROM_COLLECTOR.values(), [_UAC_ZONE]) for source in sources),
    *("etc/passwd", "etc/localtime", "etc/timezone", "zoneinfo", _KAPE_LOG),
)


def host_name(root: Root) -> str:
    """The name that an image gives itself, or empty."""
    return _first(root, _IN_IMAGE)


def name_of(system: System) -> str:
    sources: Tuple[Source, ...] = _FROM_COLLECTOR.get(system.kind, ())
    if not _was_live(system):
        sources = sources[:1]
    if system.kind == layouts.DRIVES:
        logs = (name for name in system.folder.listdir(system.folder.top) if name.endswith(_KAPE_LOG[1:]))
        sources = tuple(Source("/" + name, _KAPE_NAME) for name in logs)
    return next(filter(None, map(host_name, system.roots)), "") or _first(system.folder, sources)


def zone_of(system: System, note: Callable[[str], None]) -> Optional[zones.Setting]:
    for root in system.roots:
        setting = zones.of_image(root, note)
        if setting:
            return setting
    name = _first(system.folder, [_UAC_ZONE]) if system.kind == layouts.UAC and _was_live(system) else ""
    if name:
        return zones.Setting(name, b"", _UAC_ZONE.path[1:])
    offset = _first(system.folder, [_VELOCIRAPTOR_OFFSET]) if system.kind == layouts.VELOCIRAPTOR else ""
    if offset:
        clock, is_west = "{:02}:{:02}".format(*divmod(abs(int(offset)) // 60, 60)), int(offset) < 0
        source = "client_info.json, which has only the offset on the day of collection; --timezone gives whole rules"
        return zones.Setting("+-"[is_west] + clock, tzif.from_rule("STD" + "-+"[is_west] + clock), source)
    return None


def _was_live(system: System) -> bool:
    """Run on a mounted image, UAC's commands describe the analyst's machine."""
    return _first(system.folder, [_UAC_MOUNT]) in ("", "/")


def _first(root: Root, sources: Iterable[Source]) -> str:
    for source in sources:
        try:
            with open_evidence(root.locate(source.path)) as file:
                match = re.search(source.pattern, decode(file.read(_MOST_BYTES)), re.MULTILINE)
        except OSError:
            continue
        if match and match.group(1) != "unknown":
            return match.group(1)
    return ""
