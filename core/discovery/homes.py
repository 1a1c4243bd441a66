"""Finding the home directories of a live host or an image."""

import re
from typing import Dict, Iterator, List, NamedTuple, Optional, Sequence, Tuple

from ..fs.os_files import names_volume, to_text
from ..fs.root import Root, join
from ..real_files import reason
from . import accounts, systems
from .systems import DATA_VOLUME

PARENTS = ("/home", "/Users", "/usr/home", "/export/home", DATA_VOLUME + "/Users")
ROOT_HOMES = ("/root", "/var/root", "/private/var/root", DATA_VOLUME + "/private/var/root")
# For an image that lacks its registry.
_SYSTEM_PROFILE = "/Windows/System32/config/systemprofile"
_DEEP_PARENTS = ("/Windows/ServiceProfiles", "/Windows.old/Users")
_SYSTEM_PATHS = frozenset(
    ("/", "/bin", "/sbin", "/usr", "/usr/bin", "/usr/sbin", "/dev", "/dev/null", "/proc", "/sys")
    + ("/nonexistent", "/var/empty", "/private/var/empty")
)
# `C:\Users\Default` is the template of new profiles, the others are shared folders or throwaway profiles.
_NOT_PEOPLE = re.compile(
    r"(?:[a-z]:)?(?:/windows\.old|/system/volumes/data)?/users/(?:shared|public|default|default user|all users"
    r"|defaultuser0|(?:umfd-[0-9]+|dwm-[0-9]+|temp)(?:\.[^/]*)?)",
    re.IGNORECASE,
)


class Home(NamedTuple):
    user: str
    path: str  # on the examined host, with links resolved
    local: str
    error: str = ""  # why it cannot be read; empty if it can
    names: Tuple[str, ...] = ()  # every name that a source gives its user


class Homes(NamedTuple):
    homes: List[Home]  # in the order of their sources, unreadable ones included
    problems: List[Tuple[str, str]]  # the host path (or command) of each source that could not be read, and why


def find(root: Root, deep: bool = False) -> Homes:
    """The homes of the account database, then those at conventional places. The first name given to one is kept.

    `deep` adds the profiles of Windows' services, and those that an upgrade of Windows set aside.
    """
    problems: List[Tuple[str, str]] = []
    known = accounts.live(root, problems) if root.live else accounts.of_image(root, problems)
    candidates = [(account.name, account.home) for account in known] + list(_conventional(root, problems))
    if deep:
        drive = systems.drive_of(root) or "C:"  # a drive letter makes the names match in any case
        candidates.append(("systemprofile", drive + _SYSTEM_PROFILE))
        candidates += [home for parent in _DEEP_PARENTS for home in _homes_under(root, drive + parent, problems)]
    found: Dict[object, Home] = {}
    for user, path in candidates:
        home = _examine(root, user, path)
        if home:
            key = root.fs.identity(home.local)
            first = found.setdefault(key, home)
            found[key] = first._replace(names=tuple(dict.fromkeys((*first.names, user))))
    return Homes(list(found.values()), problems)


def select(homes: Sequence[Home], users: Sequence[str]) -> List[Home]:
    """The homes of the named users; all of them if none is named."""
    return [home for home in homes if not users or any(is_named(home, user) for user in users)]


def is_named(home: Home, user: str) -> bool:
    """Windows and macOS ignore the case of account names."""
    return user in home.names or ("/Users/" in home.path and user.lower() in map(str.lower, home.names))


def is_dropped(path: str) -> bool:
    """Whether a host path is one that accounts or globs name but that is nobody's home."""
    path = re.sub(r"[\\/]+", "/", path).rstrip("/") or "/"
    return path in _SYSTEM_PATHS or bool(_NOT_PEOPLE.fullmatch(path))


def _conventional(root: Root, problems: List[Tuple[str, str]]) -> Iterator[Tuple[str, str]]:
    drive = systems.drive_of(root)
    for place in (*PARENTS[:2], *ROOT_HOMES, *PARENTS[2:]):
        if place in ROOT_HOMES:
            yield "root", place
        else:
            yield from _homes_under(root, drive + place, problems)


def _homes_under(root: Root, parent: str, problems: List[Tuple[str, str]]) -> Iterator[Tuple[str, str]]:
    try:
        names = [to_text(name) for name in root.listdir(root.locate(parent))]
    except (FileNotFoundError, NotADirectoryError):
        return
    except OSError as error:
        problems.append((root.host_path(root.local(parent)), reason(error)))
        return
    yield from ((name, join(parent, name)) for name in names if name != "lost+found")


def _examine(root: Root, user: str, path: str) -> Optional[Home]:
    """The home at a path, if there is one."""
    if is_dropped(path):
        return None
    try:
        local = root.locate(path)
    except OSError as error:
        local = root.local(path)
        why = _why_out_of_reach(root, path, error)
        return Home(user, root.host_path(local), local, why) if why and _is_listed(root, local) else None
    if not root.is_directory(local) or is_dropped(root.host_path(local)):
        return None
    return Home(user, root.host_path(local), local, _why_unreadable(root, local))


def _why_out_of_reach(root: Root, path: str, error: OSError) -> str:
    """Empty for a path that is nobody's home, such as a link on Unix that leads nowhere."""
    link = root.link_text(root.local(path)) or ""
    if names_volume(link):
        return "another volume is mounted on it"
    if systems.drive_of(root) and path[1:2] == ":":  # a link there leads to a share, or a disk that is locked or gone
        return f"a link to {link}, which cannot be followed" if link else reason(error)
    return reason(error) if isinstance(error, PermissionError) else ""


def _is_listed(root: Root, local: str) -> bool:
    """Whether a path that cannot be examined is there: its parent lists it, or cannot be listed either."""
    parent, name = root.fs.split(local)
    try:
        return name in root.listdir(root.locate(root.host_path(parent)))
    except (FileNotFoundError, NotADirectoryError):
        return False
    except OSError as error:
        is_an_accounts = any(account.home == root.host_path(local) for account in root.users())
        # On a live Windows host only the registry, or Windows' own layout, names such a path.
        return bool(systems.drive_of(root)) or (is_an_accounts and isinstance(error, PermissionError))


def _why_unreadable(root: Root, local: str) -> str:
    try:
        root.listdir(local)
        root.fs.check_entry(local)
    except OSError as error:
        return reason(error)
    return ""
