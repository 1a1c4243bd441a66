"""Paths and addresses in commands, resolved as text: the examined host is never consulted."""

import posixpath
import re

_HOME = re.compile(
    r"(?i)(?:(?:[a-z]:|(?:/mnt|/cygdrive)?/[a-z])?/(?:home|users)/[^/*]{1,100}|(?:/var)?/root|~[\w.-]{0,40})(?=/|$)"
)
_MOUNTED_DRIVE = re.compile(r"(?:/mnt|/cygdrive)?/([A-Za-z])(?:/|$)")  # as Git Bash, WSL and Cygwin write one
_ANCHORED = re.compile(r"[/~$%]|[A-Za-z]{1,4}:(?:/|$)")
_URL = re.compile(r"(?i)([a-z][a-z0-9+]{1,12})://(?:[^/\s]{0,400}@)?(\[[0-9a-f:.]{2,45}\]|[^/\s:?#]{1,255})")
_BARE_HOST = re.compile(r"(?:[^@/\s]{1,100}@)?(\[[0-9a-fA-F:.]{2,45}\]|[\w.$-]{1,255})(?:[:/?]|$)")
_REMOTE_PATH = re.compile(r"(?:[^@/\s:]{1,100}@)?(?:[\w.${}-]{2,255}|\[[0-9a-fA-F:]{2,45}\]):|//[\w.-]{1,255}/")
_LOOPBACK = re.compile(r"(?:[\w.-]{1,200}\.)?localhost|127\.[\d.]{1,12}|0\.0\.0\.0|\[?::1?\]?|host\.docker\.internal")
_PRIVATE = re.compile(
    r"(?:10\.\d{1,3}|192\.168|172\.(?:1[6-9]|2\d|3[01])|100\.(?:6[4-9]|[7-9]\d|1[01]\d|12[0-7]))\.\d{1,3}\.\d{1,3}"
    r"|\[f[cd][0-9a-f]{2}:[0-9a-f:]{1,40}\]|[a-z][\w-]{0,62}|[\w.-]{1,200}\.(?:internal|local|lan|corp|svc|home\.arpa|test)"
)


def resolve(path: str, directory: str) -> str:
    """An absolute form with forward slashes. It starts with `~` for a home, and `$` or `%` for what is unknown."""
    path = path[:4096].replace("\\", "/")
    path = path[4:] if path.startswith("//?/") else path
    mounted = _MOUNTED_DRIVE.match(path) if directory[1:2] == ":" else None
    if mounted:
        path = f"{mounted.group(1).upper()}:/{path[mounted.end() :]}"
    if not _ANCHORED.match(path):
        path = f"{directory or '.'}/{path}"
    if path.startswith(("$", "%")):
        return path
    if path.startswith("~"):
        head, _, rest = path.partition("/")
        rest = posixpath.normpath(rest)
        return head if rest == "." else posixpath.normpath("/home/x/" + rest) if rest[:2] == ".." else f"{head}/{rest}"
    return posixpath.normpath(path)


def resolve_project(project: str) -> str:
    """Empty if the project is not known."""
    return resolve(project, "") if project else ""


def fold_home(path: str) -> str:
    """The path in lower case, with `~` for any home directory, so that two spellings compare equal."""
    home = _HOME.match(path)
    if home:
        return "~" + path[home.end() :].lower()
    mounted = _MOUNTED_DRIVE.match(path)
    return (f"{mounted.group(1)}:/{path[mounted.end() :]}" if mounted and path[mounted.end() :] else path).lower()


def is_unknown(path: str) -> bool:
    return path.startswith(("$", "%"))


def is_within(path: str, directory: str) -> bool:
    if path.startswith(directory + "/"):
        return True
    owners = {home.group().rpartition("/")[2].lower() for home in map(_HOME.match, (path, directory)) if home}
    if len(owners) > 1 and not any(owner.startswith(("~", "$", "%")) for owner in owners):
        return False  # the same place in two people's homes
    return (fold_home(path) + "/").startswith(fold_home(directory).rstrip("/") + "/")


def is_remote(operand: str) -> bool:
    """`host:path`, a URL or a network share, as copying programs take them."""
    return bool(_REMOTE_PATH.match(operand.replace("\\", "/")))


def is_url(text: str) -> bool:
    return bool(_URL.match(text))


def host_of(address: str) -> str:
    """The host in a URL, `user@host:path` or `host:port`."""
    url = _URL.match(address)
    if url:
        return "" if url.group(1).lower() == "file" else url.group(2).lower()
    bare = _BARE_HOST.match(address.replace("\\", "/").lstrip("/"))
    return bare.group(1).lower() if bare else ""


def is_loopback(host: str) -> bool:
    return bool(_LOOPBACK.fullmatch(host))


def is_private(host: str) -> bool:
    """Whether it is this host, or an address or name that means something only on its own network."""
    return is_loopback(host) or bool(_PRIVATE.fullmatch(host))
