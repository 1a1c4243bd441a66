"""The examined host's name and zone, from its own files or from those of the tool that collected it."""

from typing import Callable, Optional, Tuple

from ..discovery import registry, zones
from ..discovery.hostname import FIRST_WORD, IN_IMAGE, NAME, Clue, first_value, host_name
from ..formats import tzif
from . import layouts
from .layouts import System

_FROM_COLLECTOR = {
    layouts.UAC: (
        Clue("/uac.log", rf"\bHostname: {NAME}"),
        Clue("/live_response/network/hostname.txt", FIRST_WORD),
    ),
    layouts.VELOCIRAPTOR: (Clue("/client_info.json", rf'"[Hh]ostname"\s*:\s*"{NAME}"'),),
}
_UAC_MOUNT = Clue("/uac.log", r"\bMount [Pp]oint: (\S+)")
_UAC_ZONE = Clue("/live_response/system/timedatectl_status.txt", r"Time zone: (\S+)")
_VELOCIRAPTOR_OFFSET = Clue("/client_info.json", r'"LocalTZOffset"\s*:\s*(-?[0-9]{1,5})\b')
_KAPE_LOG = "*ConsoleLog.txt"
# KAPE names the machine that it ran on, which is the examined one only when it copied its own system drive.
_KAPE_NAME = rf'--tsource "?[Cc]\b[\s\S]{{0,4000}}?Machine name: {NAME}'
# What an archive must give up for this module.
GLOBS = (
    *(source.path[1:] for clues in (IN_IMAGE, *_FROM_COLLECTOR.values(), [_UAC_ZONE]) for source in clues),
    *("etc/passwd", "etc/localtime", "etc/timezone", "zoneinfo", _KAPE_LOG),
    *registry.GLOBS,
)


def name_of(system: System) -> str:
    clues: Tuple[Clue, ...] = _FROM_COLLECTOR.get(system.kind, ())
    if not _was_live(system):
        clues = clues[:1]
    if system.kind == layouts.DRIVES:
        logs = (name for name in system.folder.listdir(system.folder.top) if name.endswith(_KAPE_LOG[1:]))
        clues = tuple(Clue("/" + name, _KAPE_NAME) for name in logs)
    return next(filter(None, map(host_name, system.roots)), "") or first_value(system.folder, clues)


def zone_of(system: System, note: Callable[[str], None]) -> Optional[zones.Setting]:
    for root in system.roots:
        setting = zones.of_image(root, note)
        if setting:
            return setting
    name = first_value(system.folder, [_UAC_ZONE]) if system.kind == layouts.UAC and _was_live(system) else ""
    if name:
        return zones.Setting(name, b"", _UAC_ZONE.path[1:])
    offset = first_value(system.folder, [_VELOCIRAPTOR_OFFSET]) if system.kind == layouts.VELOCIRAPTOR else ""
    if offset:
        clock = "{:02}:{:02}".format(*divmod(abs(int(offset)) // 60, 60))
        sign, posix_sign = ("-", "+") if int(offset) < 0 else ("+", "-")  # a TZ string counts westward
        source = "client_info.json, which has only the offset on the day of collection; --timezone gives whole rules"
        return zones.Setting(sign + clock, tzif.from_rule(f"STD{posix_sign}{clock}"), source)
    return None


def _was_live(system: System) -> bool:
    """Run on a mounted image, UAC's commands describe the analyst's machine."""
    return first_value(system.folder, [_UAC_MOUNT]) in ("", "/")
