"""The name that an image gives itself."""

import re
from typing import Iterable, NamedTuple

from ..formats.text import decode
from ..fs.root import Root
from . import registry

_MOST_BYTES = 1 << 20
NAME = r"([^\s\"#,\0]{1,255})"
FIRST_WORD = rf"^[ \t]*{NAME}"


class Clue(NamedTuple):
    path: str
    pattern: str  # its first group is the value


IN_IMAGE = (
    Clue("/etc/hostname", FIRST_WORD),
    Clue("/etc/HOSTNAME", FIRST_WORD),
    Clue("/etc/nodename", FIRST_WORD),
    Clue("/etc/myname", FIRST_WORD),
    Clue("/etc/sysconfig/network", rf'^HOSTNAME="?{NAME}'),
    Clue("/etc/rc.conf", rf'^hostname="?{NAME}'),
    Clue("/Library/Preferences/SystemConfiguration/preferences.plist", r"<key>LocalHostName</key>\s*<string>([^<]+)"),
)


def host_name(root: Root) -> str:
    """Empty if it has none."""
    return first_value(root, IN_IMAGE) or registry.host_name(root)


def first_value(root: Root, clues: Iterable[Clue]) -> str:
    for source in clues:
        try:
            match = re.search(source.pattern, decode(root.fs.read(root.locate(source.path), _MOST_BYTES)), re.MULTILINE)
        except OSError:
            continue
        if match and match.group(1) != "unknown":
            return match.group(1)
    return ""
