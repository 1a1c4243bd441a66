"""Finding the home directories of a live host or an image."""

import os
import re
import sys
from typing import Dict, Iterator, List, NamedTuple, Optional, Sequence, Tuple

from ..parsers._files import reason
from . import accounts
from .imagefs import Root, join, to_text

PARENTS = ("/home", "/Users", "/usr/home", "/export/home")
ROOT_HOMES = ("/root", "/var/root")
# An image's registry is not read. The drive letter makes the names match in any case.
_SYSTEM_PROFILE = "C:/Windows/System32/config/systemprofile"
_DEEP_PARENTS = ("C:/Windows/ServiceProfiles", "C:/Windows.old/Users")
_SYSTEM_PATHS = frozenset(
    ("/", "/bin", "/sbin", "/usr", "/usr/bin", "/usr/sbin", "/dev", "/dev/null", "/proc", "/sys")
    + ("/nonexistent", "/var/empty", "/private/var/empty")
)
# `C:\Users\Default` is the template of new profiles, the others are shared folders or throwaway profiles.
_NOT_PEOPLE = re.compile(
    r"(?:[a-z]:)?(?:/windows\.old)?/users/(?:shared|public|default|default user|all users"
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
        candidates.append(("systemprofile", _SYSTEM_PROFILE))
        candidates += [home for parent in _DEEP_PARENTS for home in _homes_under(root, parent, problems)]
    found: Dict[object, Home] = {}
    for user, path in candidates:
        home = _examine(root, user, path)
        if home:
            key = identity(home.local)
            first = found.setdefault(key, home)
            found[key] = first._replace(names=tuple(dict.fromkeys((*first.names, user))))
    return Homes(list(found.values()), problems)


def identity(local: str) -> object:
    """What tells a directory from others: two spellings or two mounts of it are one."""
    try:
        status = os.lstat(local)
    except OSError:
        return local
    return (status.st_dev, status.st_ino) if status.st_ino else local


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
    drive = os.environ.get("SYSTEMDRIVE", "C:") if root.live and sys.platform == "win32" else ""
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
    except PermissionError as error:
        local = root.local(path)
        return Home(user, root.host_path(local), local, reason(error)) if _is_listed(root, local) else None
    except OSError:
        return None
    if not os.path.isdir(local) or is_dropped(root.host_path(local)):
        return None
    return Home(user, root.host_path(local), local, _why_unreadable(root, local))


def _is_listed(root: Root, local: str) -> bool:
    """Whether a path that cannot be examined is there: its parent lists it, or cannot be listed either."""
    parent, name = os.path.split(local)
    try:
        return name in root.listdir(root.locate(root.host_path(parent)))
    except PermissionError:
        return any(account.home == root.host_path(local) for account in root.users())
    except OSError:
        return False


def _why_unreadable(root: Root, local: str) -> str:
    try:
        root.listdir(local)
        if sys.platform != "win32":
            os.lstat(os.path.join(local, "."))  # listing needs only the right to read, entering that to search
    except OSError as error:
        return reason(error)
    return ""
