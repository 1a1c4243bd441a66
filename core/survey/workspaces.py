"""An editor's workspace in WSL or a container shows that agents may have run there, even if that guest is gone."""

import json
import re
from typing import Dict, Iterator, Tuple
from urllib.parse import unquote

from ..formats.text import decode
from ..fs.file_system import FileSystem
from ..gaps import Gap

GLOBS = tuple(
    f"{folder}/*/User/workspaceStorage/*/workspace.json"
    for folder in (".config", "AppData/Roaming", "Library/Application Support")
)
_MOST_BYTES = 1 << 16
_REMOTE = re.compile(
    r"(?i)vscode-remote://(wsl|dev-container|attached-container)\+([^/\"@]+)|file://(wsl)(?:\$|\.localhost)/([^/\"]+)"
)
_ADVICE = "collect inside it, or give its disk or its export as an input"

Guests = Dict[str, str]  # those that were read: the workspace of each, by name


def is_record(relative: str) -> bool:
    return relative.endswith("/workspace.json") and "/workspaceStorage/" in relative


def gaps(fs: FileSystem, local: str, guests: Guests) -> Iterator[Gap]:
    """For one `workspace.json`. The gap's path is the guest's name, so that all its workspaces make one gap."""
    try:
        match = _REMOTE.search(unquote(decode(fs.read(local, _MOST_BYTES)).replace("\\/", "/")))
    except OSError:
        return  # whoever copies or parses it reports why
    if not match:
        return
    kind, name = (part for part in match.groups() if part)
    name, is_found = _wsl(name, guests) if kind.lower() == "wsl" else _container(name, guests)
    if not is_found:
        yield Gap("guest", name, 0, "an editor's workspace names it, but it was not read", _ADVICE)


def _wsl(name: str, guests: Guests) -> Tuple[str, bool]:
    """The editor writes the name in lower case, and a package's name drops its hyphen and adds `LTS`."""

    def plain(text: str) -> str:
        return re.sub(r"[-_ ]|lts$|onwindows$", "", text.lower())

    return f"wsl:{name}", plain(f"wsl:{name}") in map(plain, guests)


def _container(code: str, guests: Guests) -> Tuple[str, bool]:
    """The editor writes, in hex, a folder or a JSON object that names the container or its folder."""
    try:
        name = decode(bytes.fromhex(code))
        if name.startswith("{"):
            fields = json.loads(name)
            name = str(fields.get("containerName", "")).lstrip("/") or str(fields.get("hostPath", code))
    except (ValueError, RecursionError):
        name = code
    return f"container:{name}", f"container:{name}" in guests or name.lower() in map(str.lower, guests.values())
