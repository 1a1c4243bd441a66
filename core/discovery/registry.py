"""What the Windows registry says of a host: from its hives in an image, and through Windows itself on a live one."""

import itertools
import ntpath
import re
import weakref
from typing import Any, Dict, Iterator, List, NamedTuple, Optional, Tuple

from ..formats.hive import Hive
from ..fs.root import Root
from ..limits import MIB
from ..real_files import reason
from . import systems

SYSTEM, SOFTWARE = "SYSTEM", "SOFTWARE"
WINDOWS_NT = r"Microsoft\Windows NT\CurrentVersion"
_CONFIG = "Windows/System32/config"
_USER_HIVE = "NTUSER.DAT"
_LOGS = (".LOG1", ".LOG2")
_MOST_LOG = 64 * MIB
_MOST_KEYS = 10_000  # below one
_LONGEST_PATH = 32767
_CURRENT = "CurrentControlSet"
_LXSS = r"Software\Microsoft\Windows\CurrentVersion\Lxss"
_LISTS = ("ProfileList", "Lxss")  # the keys whose subkeys are wanted
_VARIABLE = re.compile(r"%([^%\\/]{1,64})%")
_HIVES = (f"{_CONFIG}/{SYSTEM}", f"{_CONFIG}/{SOFTWARE}", _USER_HIVE)
# What an archive must give up for this module.
GLOBS = tuple(name + log for name in _HIVES for log in ("", *_LOGS))


class Values(Dict[str, Any]):
    """By name in capitals, since Windows ignores case."""

    def text(self, name: str) -> str:
        value = self.get(name.upper())
        return value.partition("\0")[0] if isinstance(value, str) else ""


class Content(NamedTuple):
    values: Values
    keys: Dict[str, Values]  # those right below, if it is one of _LISTS


class Distribution(NamedTuple):
    name: str
    folder: str  # a host path with forward slashes, such as `D:/wsl/ubuntu`
    disk: str  # the name of a WSL 2 disk in the folder. WSL 1 has `rootfs` there instead


class Variable(NamedTuple):
    value: Optional[str]  # with forward slashes; None if it depends on a variable that the registry does not hold
    by_user: bool
    source: str  # the host path of its hive


class _Memory:
    def __init__(self, root: Root) -> None:
        self.config = root.directory(f"C:/{_CONFIG}")
        self.contents: Dict[Tuple[Optional[str], ...], Content] = {}
        self.hives: Dict[str, Hive] = {}
        self.warnings: List[str] = []
        self.drives: "weakref.WeakValueDictionary[str, Root]" = weakref.WeakValueDictionary()

    def warn(self, text: str) -> None:
        if text not in self.warnings:
            self.warnings.append(text)


_memories: "weakref.WeakKeyDictionary[Root, _Memory]" = weakref.WeakKeyDictionary()


def warnings(root: Root) -> List[str]:
    """What was wrong with the hives that have been read so far."""
    return _memory(root).warnings


def join(drives: List[Tuple[str, Root]]) -> None:
    """Say that these roots, by letters such as `D:`, are the drives of one host."""
    for letter, root in drives:
        _memory(root).drives.update([*drives, (letter, root)])  # a collector may give several views of one drive


def holder(root: Root, path: str) -> Root:
    """The root in which to look for a path that the registry of `root` names."""
    return _memory(root).drives.get(path[:2].upper(), root)


def host_name(root: Root) -> str:
    name = machine(root, SYSTEM, rf"{_CURRENT}\Control\ComputerName\ComputerName").values.text("ComputerName")
    return (name or machine(root, SYSTEM, rf"{_CURRENT}\Services\Tcpip\Parameters").values.text("Hostname"))[:255]


def drive_letters(root: Root) -> Dict[bytes, str]:
    """Such as `D:`, by an MBR disk's signature and a partition's offset, or by `DMIO:ID:` and a GPT partition's id."""
    values = machine(root, SYSTEM, "MountedDevices").values.items()
    letters = ((value, re.fullmatch(r"\\DOSDEVICES\\([A-Z]:)", name)) for name, value in values)
    return {value: match.group(1) for value, match in letters if match and isinstance(value, bytes)}


def profiles(root: Root) -> Dict[str, str]:
    """The host path of each profile, by its security id."""
    listed = machine(root, SOFTWARE, rf"{WINDOWS_NT}\ProfileList").keys.items()
    paths = {key: _expanded(values.text("ProfileImagePath"), _system_variables(root)) for key, values in listed}
    return {key: path for key, path in paths.items() if path}


def variables(root: Root, home: str, name: str) -> Iterator[Variable]:
    """What the system, then the user of a local home directory, sets a variable to for good, as `setx` does."""
    shared = machine(root, SYSTEM, rf"{_CURRENT}\Control\Session Manager\Environment").values
    own = _user(root, home, "Environment").values
    for values, source in ((shared, f"/{_CONFIG}/{SYSTEM}"), (own, f"{root.host_path(home)}/{_USER_HIVE}")):
        if values.text(name):
            known = Values({**shared, **_user_variables(root, home), **own})
            yield Variable(_expanded(values.text(name), known), values is own, source)


def distributions(root: Root, home: str) -> List[Distribution]:
    """The WSL distributions of the user of a local home directory."""
    found = []
    for values in _user(root, home, _LXSS).keys.values():
        folder = _expanded(values.text("BasePath"), _user_variables(root, home))
        if folder and values.text("DistributionName"):
            found.append(
                Distribution(values.text("DistributionName"), folder, values.text("VhdFileName") or "ext4.vhdx")
            )
    return found


def distribution_names(root: Root) -> Dict[str, str]:
    """The name of every user's WSL distributions, by their folders."""
    users = root.directory((systems.drive_of(root) or "C:") + "/Users")
    try:
        homes = [root.child(users, name) for name in root.listdir(users)] if users else []
    except OSError:
        return {}
    return {one.folder: one.name for home in filter(root.is_directory, homes) for one in distributions(root, home)}


def warn_if_elsewhere(root: Root, path: str, what: str) -> None:
    """Of a place on a drive or share that a root does not hold."""
    is_abroad = path.startswith("//") or (path[1:2] == ":" and path[:2].upper() != _system_folder(root)[:2].upper())
    if is_abroad and not holder(root, path).resolve(path):
        _memory(root).warn(f"the registry puts {what} at {path}, on another drive; see that it is examined too")


def machine(root: Root, hive: str, path: str) -> Content:
    """A key of SYSTEM or SOFTWARE. It is empty if it is not there."""
    if systems.drive_of(root):
        return _live(root, "HKEY_LOCAL_MACHINE", f"{hive}\\{path}") or Content(Values(), {})
    if path.startswith(_CURRENT):
        current = machine(root, hive, "Select").values.get("CURRENT")
        path = path.replace(_CURRENT, f"ControlSet{current if isinstance(current, int) else 1:03}", 1)
    return _stored(root, _memory(root).config, hive, path)


def _user(root: Root, home: str, path: str) -> Content:
    """Windows locks the hive of a user who is logged on, and serves no other."""
    for security_id, folder in profiles(root).items() if systems.drive_of(root) else ():
        if folder.upper() == root.host_path(home).upper() and _live(root, "HKEY_USERS", security_id):
            return _live(root, "HKEY_USERS", f"{security_id}\\{path}") or Content(Values(), {})
    return _stored(root, home, _USER_HIVE, path)


def _memory(root: Root) -> _Memory:
    if root not in _memories:
        _memories[root] = _Memory(root)
    return _memories[root]


def _system_folder(root: Root) -> str:
    recorded = machine(root, SOFTWARE, WINDOWS_NT).values.text("SystemRoot")
    return recorded or (systems.drive_of(root) or "C:") + "\\Windows"


def _system_variables(root: Root) -> Values:
    folder = _system_folder(root)
    drive = folder[:2]
    named = {"PROGRAMDATA": "ProgramData", "PROGRAMFILES": "Program Files", "PUBLIC": "Users/Public"}
    below = {name: f"{drive}/{path}" for name, path in named.items()}
    return Values(below, SYSTEMROOT=folder, WINDIR=folder, SYSTEMDRIVE=drive, HOMEDRIVE=drive)


def _user_variables(root: Root, home: str) -> Values:
    path = ntpath.splitdrive(root.host_path(home))[1]
    drive = next((letter for letter, one in _memory(root).drives.items() if one is root), _system_folder(root)[:2])
    profile = root.host_path(home) if systems.drive_of(root) else drive + _without_drive_folder(path)
    own = {"APPDATA": profile + "/AppData/Roaming", "LOCALAPPDATA": profile + "/AppData/Local", "USERPROFILE": profile}
    return Values(_system_variables(root), **own, HOMEPATH=profile[2:], USERNAME=path.rpartition("/")[2])


def _without_drive_folder(path: str) -> str:
    return re.sub(r"^/[A-Za-z](?=/)", "", path)


def _expanded(text: str, known: Values) -> Optional[str]:
    for _ in range(8):  # variables may name each other
        if len(text) <= _LONGEST_PATH and text.count("%") <= 32:
            text = _VARIABLE.sub(lambda match: known.text(match.group(1)) or match.group(), text)
    path = re.sub(r"^/[/?]\?/", "", text.strip('" ').replace("\\", "/"))
    return None if _VARIABLE.search(path) else re.sub(r"(?<=[^:])/+$", "", path)


def _stored(root: Root, folder: Optional[str], name: str, path: str) -> Content:
    memory, place = _memory(root), (folder, name, path)
    if place not in memory.contents:
        memory.contents[place] = Content(Values(), {})
        local = folder and _file(root, folder, name)
        if local:
            try:
                memory.contents[place] = _read(root, local, path)
            except (OSError, ValueError) as error:
                memory.warn(f"{root.host_path(local)}: {reason(error)}; the settings that it holds are unknown")
    return memory.contents[place]


def _file(root: Root, folder: str, name: str) -> Optional[str]:
    """In any case, and never through a link."""
    try:
        spellings = [other for other in root.listdir(folder) if other.upper() == name.upper()]
    except OSError:  # told by whoever reads the folder for its own sake
        spellings = []
    return next((local for local in (root.child(folder, one) for one in spellings) if root.is_file(local)), None)


def _read(root: Root, local: str, path: str) -> Content:
    memory, shown = _memory(root), root.host_path(local)
    with root.fs.open(local) as file:
        hive = memory.hives.get(local)
        if hive is None:
            hive = memory.hives[local] = Hive(file)
            if hive.is_dirty:
                logs = (_file(root, root.fs.parent(local), shown.rpartition("/")[2] + log) for log in _LOGS)
                hive.replay(_log(root, log) for log in logs if log)
        hive.stream = file
        key = hive.find(path)
        below = itertools.islice(hive.keys(key), _MOST_KEYS) if key and path.endswith(_LISTS) else ()
        content = Content(
            _folded(hive.values(key) if key else {}), {one.name: _folded(hive.values(one)) for one in below}
        )
    if hive.is_dirty:
        memory.warn(f"{shown}: its last changes are in logs that are missing or cannot be replayed, and were not read")
    if hive.is_damaged:
        memory.warn(f"{shown}: the hive is damaged, so settings may be missing")
    return content


def _log(root: Root, local: str) -> bytes:
    try:
        return root.fs.read(local, _MOST_LOG)
    except OSError:  # the hive stays dirty, which is told
        return b""


def _folded(values: Dict[str, Any]) -> Values:
    return Values((name.upper(), value) for name, value in values.items())


def _live(root: Root, top: str, path: str) -> Optional[Content]:
    """None if the key is not there or cannot be opened."""
    windows: Any = __import__("winreg")
    memory = _memory(root)
    if (top, path) not in memory.contents:
        try:
            with windows.OpenKey(getattr(windows, top), path, 0, windows.KEY_READ | windows.KEY_WOW64_64KEY) as key:
                key_count, value_count, _ = windows.QueryInfoKey(key)
                values = dict(windows.EnumValue(key, index)[:2] for index in range(value_count))
                names = [windows.EnumKey(key, index) for index in range(key_count if path.endswith(_LISTS) else 0)]
        except FileNotFoundError:
            return None
        except OSError as error:
            memory.warn(f"{top}\\{path}: {reason(error)}; the settings that it holds are unknown")
            return None
        below = {name: _live(root, top, f"{path}\\{name}") for name in names}
        memory.contents[top, path] = Content(_folded(values), {name: one.values for name, one in below.items() if one})
    return memory.contents[top, path]
