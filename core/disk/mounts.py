"""Several volumes as one host: where each belongs, and the file system that joins them."""

import errno
import functools
import os
import re
import stat
from typing import BinaryIO, Callable, Dict, Iterator, List, NamedTuple, Optional, Tuple

from ..fs.file_system import Extractor, FileSystem, Listing
from ..fs.os_files import to_local
from ..fs.root import Root
from .image import Unread
from .medium import Salvage
from .volumes import EXT, Volume

DriveLetters = Callable[[Root], Dict[bytes, str]]  # by a volume's id, from the registry of a system

_FOLDER = os.stat_result((stat.S_IFDIR | 0o755, 0, 0, 1, 0, 0, 0, 0, 0, 0))
_LINES_STEP, _LINES_PIECE, _MOST_LOST = 1 << 10, 1 << 18, 16 << 20
_BY_TAG = re.compile(r"/dev/disk/by-(uuid|label|partuuid|partlabel)/(.*)")
_BY_NUMBER = re.compile(r"/dev/(?:(?:[shv]|xv)d[a-z]+|(?:nvme\d+n|mmcblk)\d+p)(\d+)")
_ON_DISK = re.compile("ext[234]|xfs|btrfs|f2fs|auto")
_BOOT_FILES = re.compile(
    r"(?i)\$.*|recovery|system volume information|boot.*|efi|grub2?|loader|lost\+found"
    r"|(?:vmlinuz|initr|config-|system\.map).*"
)
_NEVER_AGENTS = re.compile(r"/(?:boot|efi|media)(?:/.*)?|/")


class Opened(NamedTuple):
    volume: Volume
    fs: FileSystem


class Mount(NamedTuple):
    part: str
    fs: FileSystem
    start: str = "/"  # the folder of `fs` that shows at the mount point


class _FstabLine(NamedTuple):
    device: str
    point: str
    kind: str
    options: str


class Mounted(FileSystem):
    """Folders that lead to a mount point exist, whether or not a volume has them."""

    def __init__(self, work_dir: str) -> None:
        super().__init__(work_dir)
        self.mounts: Dict[str, Mount] = {}
        self.chain: Tuple[str, ...] = ()  # the image files that lead here from this machine, outermost first
        self.extract: Optional[Callable[..., str]] = None  # `real_file` that can be pickled
        self._leading: Dict[str, List[str]] = {}  # per folder, the names in it that lead to a mount point

    def mount(self, point: str, mount: Mount) -> None:
        self.mounts[point] = mount
        if point == "/":
            self.has_owners = mount.fs.has_owners
        while point != "/":
            point, name = self.split(point)
            self._leading.setdefault(point, []).append(name)

    def placeless(self) -> List[str]:
        """The mount points that are not the system's own, less those that hold only what serves the boot."""
        points = (point for point in sorted(self.mounts) if point.startswith("/["))
        return [point for point in points if not all(map(_BOOT_FILES.fullmatch, self.listdir(point)))]

    def inside(self, local: str) -> Tuple[FileSystem, str]:
        """The file system that holds a path, and the path there."""
        point = local if len(self.mounts) > 1 else "/"
        while point not in self.mounts and point != "/":
            point = point.rpartition("/")[0] or "/"
        if point not in self.mounts:
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), local)
        _, fs, start = self.mounts[point]
        return fs, (start.rstrip("/") + local[len(point.rstrip("/")) :]) or "/"

    def listdir(self, local: str) -> List[str]:
        if local in self._leading:
            return self.scan(local)[0]
        fs, path = self.inside(local)
        return fs.listdir(path)

    def scan(self, directory: str) -> Listing:
        leading = self._leading.get(directory, [])
        try:
            fs, path = self.inside(directory)
            names, below = fs.scan(path)
        except (FileNotFoundError, NotADirectoryError):
            if not leading:
                raise
            path, names, below = directory, [], []
        if path != directory:
            below = [self.child(directory, self.name(local)) for local in below]
        if not leading:
            return names, below
        return sorted({*names, *leading}), sorted({*below, *(self.child(directory, name) for name in leading)})

    def lstat(self, local: str) -> os.stat_result:
        try:
            fs, path = self.inside(local)
            return fs.lstat(path)
        except (FileNotFoundError, NotADirectoryError):
            if local in self._leading:
                return _FOLDER
            raise

    def link_text(self, local: str) -> Optional[str]:
        try:
            fs, path = self.inside(local)
        except OSError:
            return None
        return fs.link_text(path)

    def open(self, local: str, buffering: int = -1) -> BinaryIO:
        fs, path = self.inside(local)
        return fs.open(path, buffering)

    def birth_time(self, local: str, status: os.stat_result) -> int:
        if status is _FOLDER:
            return 0
        fs, path = self.inside(local)
        return fs.birth_time(path, status)

    def is_recovered(self, local: str) -> bool:
        fs, path = self.inside(local)
        return fs.is_recovered(path)

    def extractor(self, local: str) -> Optional[Extractor]:
        return functools.partial(self.extract, local) if self.extract else None

    def _copy(self, local: str, file: BinaryIO, copy: BinaryIO, problem: Callable[[str], None]) -> None:
        """Lines stand alone, so those after a lost stretch are kept. Any other file would be misread past one."""
        if not local.endswith(".jsonl"):
            super()._copy(local, file, copy, problem)
            return
        salvage = Salvage(file, _LINES_STEP, b"\n")
        while salvage.lost < _MOST_LOST and copy.write(salvage.read(_LINES_PIECE)):
            pass
        if salvage.lost:
            problem(salvage.summary() + ("; the rest was not read" if salvage.lost >= _MOST_LOST else ""))

    def owner_id(self, local: str) -> "int | str | None":
        try:
            fs, path = self.inside(local)
        except OSError:
            return None
        return fs.owner_id(path)


class Plan:
    """Mounts each volume where its system had it. One whose place is not recorded goes to `/[its name]`."""

    def __init__(self, files: Mounted, letters: DriveLetters, unread: Callable[[Unread], None]) -> None:
        self._files, self._letters, self._unread = files, letters, unread
        self._root = Root("/", fs=files)
        self._left: List[Opened] = []

    def mount_all(self, volumes: List[Opened], is_all_read: bool) -> None:
        """`is_all_read` says that no volume of the disk is a gap already."""
        systems = [one for one in volumes if _is_system(one.fs)]
        top = volumes if len(volumes) == 1 else systems if len(systems) == 1 else []
        self._left = [one for one in volumes if one not in top + systems]
        # Without a system, as in KAPE's VHDX or a data disk, there is no other volume to make room for.
        for one in top or systems:
            base = "/" if top else _own_folder(one.volume.part)
            self._files.mount(base, Mount(one.volume.part, one.fs))
            self._by_fstab(one, base, is_all_read)
            self._by_letter(one, base)
        for one in list(self._left) if top else ():
            if one.volume.kind == top[0].volume.kind == EXT and not _NEVER_AGENTS.fullmatch(one.volume.last_mount):
                point = self._root.directory(one.volume.last_mount)
                if point and point not in self._files.mounts and not self._holds_any(point):
                    self._mount(point, one)
        for one in list(self._left):
            self._mount(_own_folder(one.volume.part), one)

    def _by_fstab(self, system: Opened, base: str, is_all_read: bool) -> None:
        own = Root(base, fs=self._files)
        lines = sorted(_fstab(own), key=lambda line: len(line.point))
        disk_of_root = next((_disk_name(line.device) for line in lines if line.point == "/"), "")
        for line in (line for line in lines if line.point != "/"):
            point = own.resolve(line.point) or own.local(line.point)
            # A device's number says which partition, but only on the disk that the root lies on.
            is_elsewhere = disk_of_root and _disk_name(line.device) not in ("", disk_of_root)
            found = [one for one in self._left if _alias(line.device) in one.volume.aliases and not is_elsewhere]
            if len(found) == 1 and point not in self._files.mounts:
                self._mount(point, found[0])
            elif is_all_read and _is_missed(line) and not self._holds_any(point) and point not in self._files.mounts:
                why = f"its fstab mounts {line.device} at {line.point}, and no volume of this disk is known to be that"
                self._unread(Unread("missing_volume", line.point[1:], 0, why))

    def _by_letter(self, system: Opened, base: str) -> None:
        """A drive shows as a folder named by its letter, where `Root` looks for it."""
        if not self._left or system.volume.kind == EXT:
            return
        letters = self._letters(Root("/", fs=system.fs))
        for one in list(self._left):
            letter = letters.get(one.volume.windows_id, "").rstrip(":")
            point = self._files.child(base, letter)
            if letter and not self._files.status(point):
                self._mount(point, one)

    def _mount(self, point: str, one: Opened) -> None:
        if self._holds_any(point):  # what a mount hid from the running system is evidence too
            fs, path = self._files.inside(point)
            part = f"under {one.volume.part}"
            self._files.mount(_own_folder(part) + point, Mount(part, fs, path))
        self._files.mount(point, Mount(one.volume.part, one.fs))
        self._left.remove(one)

    def _holds_any(self, local: str) -> bool:
        try:
            return bool(self._files.listdir(local))
        except OSError:
            return False


def _own_folder(part: str) -> str:
    return to_local(f"/[{part.replace('/', '_')}]")


def _is_system(fs: FileSystem) -> bool:
    root = Root("/", fs=fs)
    return any(map(root.resolve, ("/etc/passwd", "/etc/fstab", "C:/Windows/System32")))


def _fstab(root: Root) -> Iterator[_FstabLine]:
    try:
        text = root.read_text("/etc/fstab")
    except OSError:
        return  # its volumes are read all the same, under their own names
    for line in text.splitlines():
        words = [re.sub(r"\\([0-3][0-7]{2})", lambda code: chr(int(code.group(1), 8)), word) for word in line.split()]
        if len(words) >= 2 and not words[0].startswith("#") and words[1].startswith("/"):
            yield _FstabLine(words[0], words[1].rstrip("/") or "/", *(words + ["auto", ""])[2:4])


def _alias(device: str) -> str:
    tagged, numbered = _BY_TAG.fullmatch(device), _BY_NUMBER.fullmatch(device)
    alias = "=".join(tagged.groups()) if tagged else f"number={numbered.group(1)}" if numbered else device
    return alias.replace('"', "").lower()


def _disk_name(device: str) -> str:
    return device.rstrip("0123456789") if _BY_NUMBER.fullmatch(device) else ""


def _is_missed(line: _FstabLine) -> bool:
    is_optional = {"noauto", "bind", "loop"}.intersection(line.options.split(","))
    return bool(_ON_DISK.fullmatch(line.kind) and not is_optional and not _NEVER_AGENTS.fullmatch(line.point))
