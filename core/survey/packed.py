"""Files that hold other files: disks and archives, which a search of a tree meets but cannot see into."""

import contextlib
import re
from typing import List, NamedTuple, Optional

from .. import disk_marks
from ..fs.os_files import to_text
from ..fs.root import Root
from ..gaps import Gap

DISK, ARCHIVE = "disk", "archive"
_DISK_NAME = (
    r"\.(?:a?vhdx?|vmdk|qcow2?|vdi|hds|[es][0-9]{2}|ex01|l01|ad1|aff4?|001|dd|raw|img|sparseimage)"
    r"|(?<![^/])(?:(?:diff|data|base)?disk)"
)
_ARCHIVE_NAME = r"\.(?:zip|7z|rar|tar|tgz|tbz2?|txz|tzst|tar\.(?:gz|bz2|xz|lzma|zst))"
_ENDING = re.compile(f"(?:({_DISK_NAME})|{_ARCHIVE_NAME})/")
_HINTS = re.compile(
    r"\.(?:a?vhd|v[md]|qcow|hds|e[x0-9]|s[0-9]|l01|ad1|aff|001|dd|ra[rw]|img|spa|zip|7z|t[agbxz])|disk/"
)
# Software ships archives and firmware of its own, and package managers cache more. Nobody's history is in those.
_SOFTWARE = re.compile(
    r"^/(?:usr/(?!home/)|lib(?:32|64)?/|boot/|snap/|nix/|var/(?:cache|lib/(?:dpkg|apt|snapd))/|system/library/"
    r"|applications/|windows/(?!temp/)|program files[^/]*/|opt/(?:homebrew|hostedtoolcache)/)"
    r"|/(?:node_modules|site-packages|dist-packages|pkg/mod|\.cargo|\.rustup|\.npm|\.yarn|\.nvm|\.bun|\.gradle|\.m2"
    r"|\.nuget|\.cache|caches|\.git|\.(?:vscode|cursor|windsurf)[^/]*/extensions)/"
)
# Other things have these endings too: a camera's picture, the first part of a split download.
_VAGUE_NAME = re.compile(r"\.(?:001|dd|raw|img|s[0-9]{2}|e(?!01)[0-9]{2})$|^(?:base)?disk$")
_SMALLEST_DISK = 1 << 16
_SECTOR = 512
_ARCHIVE_MARKS = ((0, b"PK\3\4"), (0, b"7z\xbc\xaf"), (0, b"Rar!\x1a"), (257, b"ustar"))


class Packed(NamedTuple):
    kind: str
    local: str
    size: int

    def gap(self, path: str, why: str = "") -> Gap:
        what = "a disk image" if self.kind == DISK else "an archive"
        return Gap(self.kind, path, self.size, why or f"{what}, which was not opened", "give it as an input")


def among(root: Root, directory: str, names: List[str]) -> List[Packed]:
    """Those in a listing, by their names. Nearly every directory has none, so all names are tried at once first."""
    if not _HINTS.search("/".join(names).lower() + "/"):
        return []
    named = [name for name in names if kind_by_name(to_text(name))]
    if not named or is_software(root.host_path(directory)):
        return []
    return list(filter(None, (_examine(root, root.child(directory, name), to_text(name)) for name in named)))


def kind_by_name(name: str) -> str:
    match = _ENDING.search(name.lower() + "/")
    return "" if not match or name.startswith("._") else DISK if match.group(1) else ARCHIVE


def is_software(directory: str) -> bool:
    """Whether a host path lies among installed programs or their caches."""
    return bool(_SOFTWARE.search(re.sub("^[a-z]:", "", directory.lower()).rstrip("/") + "/"))


def by_content(root: Root, local: str) -> Optional[Packed]:
    """For a file whose name says nothing. Raises OSError."""
    head, size = root.fs.read(local, disk_marks.HEAD), root.lstat(local).st_size
    if size >= _SECTOR and disk_marks.may_start_a_disk(head):
        return Packed(DISK, local, size)
    is_archive = any(head.startswith(mark, offset) for offset, mark in _ARCHIVE_MARKS)
    return Packed(ARCHIVE, local, size) if is_archive else None


def unnamed_disks(root: Root, directory: str) -> List[Packed]:
    """By content. Too slow for a whole tree, but an image may lie at the top of a case's folder under any name."""
    found = []
    with contextlib.suppress(OSError):  # the scan reports what cannot be listed
        for name in (name for name in root.listdir(directory) if not kind_by_name(to_text(name))):
            local = root.child(directory, name)
            with contextlib.suppress(OSError):
                found.append(by_content(root, local) if root.is_file(local) else None)
    return [file for file in found if file and file.kind == DISK and file.size >= _SMALLEST_DISK]


def _examine(root: Root, local: str, name: str) -> Optional[Packed]:
    status = root.status(local)
    if not (status and root.is_file(local)):  # an empty one counts: its transfer may have failed
        return None
    if _VAGUE_NAME.search(name.lower()):
        try:
            return by_content(root, local)
        except OSError:
            pass  # what cannot be read may be one
    return Packed(kind_by_name(name), local, status.st_size)
