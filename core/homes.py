"""Finding the home directories of a live host or an image."""

import os
import re
import sys
from typing import Dict, Iterator, List, NamedTuple, Sequence, Tuple

from ..parsers._files import reason
from . import accounts
from .imagefs import Root, is_link, join, to_text

PARENTS = ("/home", "/Users", "/usr/home", "/export/home")
ROOT_HOMES = ("/root", "/var/root")
_SYSTEM_PATHS = frozenset(
    ("/", "/bin", "/sbin", "/usr", "/usr/bin", "/usr/sbin", "/dev", "/dev/null", "/proc", "/sys")
    + ("/nonexistent", "/var/empty", "/private/var/empty")
)
# `C:\Users\Default` is the template of new profiles, the others are shared folders or throwaway profiles.
_NOT_PEOPLE = re.compile(
    r"(?:[a-z]:)?/users/(?:shared|public|default|default user|all users"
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


def find(root: Root) -> Homes:
    """The homes of the account database, then those at conventional places. The first name given to one is kept."""
    problems: List[Tuple[str, str]] = []
    known = accounts.live(root, problems) if root.live else accounts.of_image(root, problems)
    candidates = [(account.name, account.home) for account in known] + list(_conventional(root, problems))
    found: Dict[object, Home] = {}
    for user, path in candidates:
        for identity, home in _examine(root, user, path):
            first = found.setdefault(identity, home)
            found[identity] = first._replace(names=tuple(dict.fromkeys((*first.names, user))))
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
    drive = os.environ.get("SYSTEMDRIVE", "C:") if root.live and sys.platform == "win32" else ""
    for place in (*PARENTS[:2], *ROOT_HOMES, *PARENTS[2:]):
        if place in ROOT_HOMES:
            yield "root", place
            continue
        try:
            names = [to_text(name) for name in root.listdir(root.locate(drive + place))]
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            problems.append((drive + place, reason(error)))
            continue
        yield from ((name, join(drive + place, name)) for name in names if name != "lost+found")


def _examine(root: Root, user: str, path: str) -> Iterator[Tuple[object, Home]]:
    """The home at a path, if there is one, with what tells it from others."""
    if is_dropped(path):
        return
    try:
        local = root.locate(path)
        status = os.lstat(local)
    except PermissionError as error:
        local = root.local(path)
        if _is_listed(root, local):
            yield local, Home(user, root.host_path(local), local, reason(error))
        return
    except OSError:
        return
    if os.path.isdir(local) and not is_link(status) and not is_dropped(root.host_path(local)):
        # Two spellings, or two mounts, of one directory are one home.
        identity = (status.st_dev, status.st_ino) if status.st_ino else local
        yield identity, Home(user, root.host_path(local), local, _why_unreadable(root, local))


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
