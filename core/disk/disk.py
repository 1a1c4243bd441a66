"""A disk image opened as one host's files, with a gap for each part of it that cannot be read."""

import contextlib
import functools
import stat
import tempfile
from typing import BinaryIO, Callable, Dict, Iterable, List, NamedTuple, Optional, Set, Tuple

from ..fs.file_system import FileSystem
from ..fs.os_files import OsFileSystem, open_bytes, to_text, without_links
from ..gaps import Gap
from ..real_files import reason
from ..windows import extended
from . import containers, volumes
from .ext import Ext
from .image import Container, Image, Unread
from .medium import Medium, Unsupported, as_stream
from .mounts import DriveLetters, Mounted, Opened, Plan
from .ntfs import Ntfs

MOST_NESTED = 3  # guests and disks around a disk, not counting the input itself
_READERS = {volumes.NTFS: Ntfs, volumes.EXT: Ext}
_SHADOW_FOLDER, _SHADOW_MARK = "/System Volume Information", "{3808876b-c176-4e48-b7ae-04046e6cc752}"
# An archive of a disk has the disk's marks too, a little further in.
_ARCHIVE_MARKS = ((0, b"PK\3\4"), (0, b"\x1f\x8b\x08"), (257, b"ustar"))
_ADVICE = {
    "disk_damaged": "image the disk again, or run timeline --carve on it",
    "disk_encrypted": "unlock it, and give the unlocked volume as an input",
    "disk_format": "convert or export it to a raw image, and give that as an input",
    "disk_snapshots": "export each (qemu-img convert -l, or vshadowmount), and give it as an input",
    "disk_volume": "mount it read-only and give the mount point as an input, or run timeline --carve on the disk",
    "missing_parent": "put the parent beside it, and run again",
    "missing_segment": "put all its files, whole, in one folder, and run again",
    "missing_volume": "give an image of that volume as another input",
}


class Disk:
    """Damage never raises from here: what it costs is in `gaps`."""

    def __init__(self, fs: FileSystem, local: str, device: Optional[BinaryIO] = None) -> None:
        self.image = Image(fs, local, device)
        # How a worker gets the image's file system back. Other file systems, and devices, it cannot.
        self._chain = () if device else _chain_into(fs, local)
        self.container: Optional[Container] = None
        try:
            self.container = containers.read(self.image, self.image.name)
        except OSError as error:
            status = fs.status(local)
            self._lose("", status.st_size if status else 0, f"the {self.image.format} image", error)

    def close(self) -> None:
        """Its files are opened again if more is read."""
        self.image.close()

    def find_volumes(self) -> List[volumes.Volume]:
        return volumes.Finder(self.image.unread.append).find(self.container) if self.container else []

    def mount(self, work_dir: str, report: Callable[[str], None], recover: bool, letters: DriveLetters) -> Mounted:
        """It has no mounts if no volume could be read. `report` hears of damage for as long as files are read."""
        opened = []
        for volume in self.find_volumes():
            label = f"{volume.part}: " if volume.part else ""
            try:
                fs = _READERS[volume.kind](as_stream(volume.medium), work_dir, _labelled(report, label), recover)
                fs.listdir("/")
            except OSError as error:
                self._lose(volume.part, volume.medium.size, f"the {volume.kind} volume", error)
                continue
            self.image.warnings += [label + warning for warning in fs.warnings]
            opened.append(Opened(volume, fs))
            self._look_for_shadow_copies(opened[-1])
        files = Mounted(work_dir)
        if self._chain:
            files.chain, files.extract = self._chain, _Recipe(self._chain, work_dir, recover, letters).extract
        Plan(files, letters, self.image.unread.append).mount_all(opened, is_all_read=not self.image.unread)
        return files

    def gaps(self, path: str) -> List[Gap]:
        """One for each kind and part, with all its reasons. `path` is what the image is called."""
        merged: Dict[Gap, List[Unread]] = {}
        for one in dict.fromkeys(self.image.unread):
            place = f"{path}!/{one.part}" if one.part else path
            merged.setdefault(Gap(one.kind, place, 0, "", _ADVICE[one.kind]), []).append(one)
        return [
            gap._replace(size=sum(one.size for one in causes), why="; ".join(one.why for one in causes[:5]))
            for gap, causes in merged.items()
        ]

    def notes(self, path: str, files: Optional[Mounted] = None) -> List[str]:
        notes = [f"WARNING {path}: {warning}" for warning in dict.fromkeys(self.image.warnings)]
        if self.image.parents:
            parents = ", ".join(map(to_text, self.image.parents))
            notes.append(f"{path} is read on top of {parents}; for the older state, give that as an input")
        if files and len(files.mounts) > 1:
            places = (f"{mount.part} at {to_text(point)}" for point, mount in sorted(files.mounts.items()))
            notes.append(f"the volumes of {path}: " + ", ".join(places))
        return notes

    def _lose(self, part: str, size: int, what: str, error: OSError) -> None:
        if isinstance(error, Unsupported):
            self.image.unread.append(Unread("disk_format", part, size, f"{error.strerror}, which is not read"))
        else:
            self.image.unread.append(Unread("disk_damaged", part, size, f"{what} cannot be read: {reason(error)}"))

    def _look_for_shadow_copies(self, one: Opened) -> None:
        """The file that is named by the mark alone is their catalog, which stays when the last is gone."""
        with contextlib.suppress(OSError):
            names = [name for name in one.fs.listdir(_SHADOW_FOLDER) if name.lower().endswith("}" + _SHADOW_MARK)]
            statuses = filter(None, (one.fs.status(f"{_SHADOW_FOLDER}/{name}") for name in names))
            if names:
                why = f"shadow copies ({len(names)}) hold older states of the volume, and are not read"
                self.image.unread.append(
                    Unread("disk_snapshots", one.volume.part, sum(status.st_size for status in statuses), why)
                )


class _Recipe(NamedTuple):
    """All that a worker needs to take a file out of a disk, so that none is copied before a parser asks for it."""

    chain: Tuple[str, ...]  # an image on this machine, then each that lies in the one before
    work_dir: str
    recover: bool
    letters: DriveLetters

    def extract(self, local: str, problem: Callable[[str], None]) -> str:
        disks, files, causes = _reopened(self)
        try:
            path = files.real_file(local, causes.setdefault(local, []).append)
        finally:
            for disk in reversed(disks):
                disk.close()
        for why in causes[local]:
            problem(why)
        return path


@functools.lru_cache(2)
def _reopened(recipe: _Recipe) -> Tuple[List[Disk], FileSystem, Dict[str, List[str]]]:
    """The first opening has reported the damage to the disks. The last value gathers that to their files."""
    disks: List[Disk] = []
    fs: FileSystem = OsFileSystem()
    work_dir = tempfile.mkdtemp(dir=recipe.work_dir)
    for local in recipe.chain:
        disks.append(Disk(fs, local))
        fs = disks[-1].mount(work_dir, lambda _: None, recipe.recover, recipe.letters)
    return disks, fs, {}


def _chain_into(fs: FileSystem, local: str) -> Tuple[str, ...]:
    if isinstance(fs, Mounted):
        return (*fs.chain, local) if fs.chain else ()
    return (local,) if isinstance(fs, OsFileSystem) else ()


def _labelled(report: Callable[[str], None], label: str) -> Callable[[str], None]:
    return lambda text: report(label + text)


def named(path: str, resources: contextlib.ExitStack) -> Optional[Disk]:
    """The disk in a file or device that the analyst named; None if it holds none. Raises OSError."""
    fs, local = OsFileSystem(), extended(without_links(path))
    status = fs.status(local)
    device = resources.enter_context(open_bytes(path)) if status and stat.S_ISBLK(status.st_mode) else None
    if not (device or (status and stat.S_ISREG(status.st_mode))) or not is_disk(fs, local, device):
        return None
    return resources.enter_context(contextlib.closing(Disk(fs, local, device)))


def refusal(depth: int, is_unwanted: bool) -> str:
    """Why a disk that lies within so many others is not opened, if it is not."""
    if is_unwanted:
        return "a guest's disk, which --no-guests leaves unread"
    return f"a disk within {depth} other disks or guests, which is past the limit" if depth > MOST_NESTED else ""


def is_disk(fs: FileSystem, local: str, device: Optional[BinaryIO] = None) -> bool:
    """By content. A later segment of a raw image is judged by the first. Raises OSError."""
    with contextlib.closing(Image(fs, local, device)) as image:
        file = image.file(image.name)
        segments = containers.segments_of(image, image.name)
        return looks_like_one(file, image.file(segments[min(segments)]) if segments else file)


def looks_like_one(file: Medium, first_segment: Medium) -> bool:
    if any(file.peek(offset, len(mark)) == mark for offset, mark in _ARCHIVE_MARKS):
        return False
    return bool(containers.format_of(file)) or volumes.is_raw_disk(first_segment)


def whole_images(fs: FileSystem, locals_: Iterable[str]) -> List[str]:
    """Of some image files, those that are not a segment, an extent or a parent of another."""
    parts: Dict[str, Set[str]] = {}
    covered: Set[str] = set()
    for local in sorted(locals_):
        if local not in covered:
            with contextlib.closing(Disk(fs, local)) as disk:
                parts[local] = disk.image.locals() - {local}
            covered |= parts[local]
    return [local for local in parts if local not in covered]
