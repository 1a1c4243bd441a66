"""The one reader of archives: tar in any compression, or zip, told apart by content and read as a stream."""

import os
from typing import BinaryIO, Callable, Iterator, Optional

from ..errors import Fatal
from ..limits import GIB, LimitError, Limits
from ..real_files import open_evidence
from . import compression
from .member import CHUNK, Damaged, Member, Stream, Unsupported, safe_path
from .tar_reader import BLOCK, TarReader, is_header

__all__ = ["Damaged", "Member", "Unsupported", "members", "safe_path"]

_USUAL_NAME_LENGTH = 1024
_NEITHER = "not a tar or zip archive"
_MOUNT = "a disk image; mount it and give the mount point"
_UNPACK = "archive; unpack it first"
# What responders hand over by mistake: offset, signature, advice.
_OTHER_FORMATS = (
    (0, b"7z\xbc\xaf\x27\x1c", f"a 7-Zip {_UNPACK}"),
    (0, b"Rar!\x1a\x07", f"a RAR {_UNPACK}"),
    (0, b"\x04\x22\x4d\x18", f"an LZ4 {_UNPACK}"),
    (0, b"\x1f\x9d", f"a compress(1) {_UNPACK}"),
    *((0, magic, _MOUNT) for magic in (b"EVF\t", b"EVF2", b"vhdxfile", b"conectix", b"QFI\xfb", b"KDMV")),
    (510, b"\x55\xaa", _MOUNT),
    (1080, b"\x53\xef", _MOUNT),
    (0, b"SQLite format 3", "a single database; give the agent's directory, or the home that holds it"),
    (0, b'{"', "a single JSON file; give the agent's directory, or the home that holds it"),
)

Report = Callable[[str], None]


def members(
    path: str,
    limits: Limits,
    salvage: Optional[Report] = None,
    odd: Optional[Report] = None,
) -> Iterator[Member]:
    """Each member of an archive, in order. Check `Member.path`: it is None for a name that must not be used.

    Damage is Fatal, unless there is a `salvage` to tell it to. Then reading goes on, and a damaged member's
    `chunks` raises Damaged after all that it can give. It raises Unsupported for a member that is encrypted.
    `odd` is told of what looks wrong but loses nothing that is known.
    """
    guard = _Guard(path, limits, salvage)
    try:
        with open_archive(path) as file:
            for member in _read(file, limits, guard.damaged, odd or (lambda _: None), bool(salvage)):
                yield guard.admit(member)
    except (LimitError, Unsupported) as error:
        raise guard.fatal(str(error)) from None
    except OSError as error:
        raise Fatal.from_os(error, path) from error
    if salvage and guard.first_damage and not guard.count:
        raise guard.fatal(guard.first_damage)


def open_archive(path: str) -> BinaryIO:
    """The analyst's own link to an archive is no part of the evidence, so it is followed."""
    try:
        return open_evidence(os.path.realpath(path))
    except OSError as error:
        error.filename = path
        raise


class _Guard:
    """Keeps an archive within its limits, and decides what damage leads to."""

    def __init__(self, path: str, limits: Limits, salvage: Optional[Report]) -> None:
        self._path = path
        self._limits = limits
        self._salvage = salvage
        self._expanded = 0
        self._previous = ""
        self.count = 0
        self.first_damage = ""

    def fatal(self, why: str) -> Fatal:
        return Fatal(f"{self._path}: cannot extract: {why}")

    def damaged(self, why: str) -> None:
        if not self._salvage:
            raise self.fatal(f"{why} (--salvage keeps what can be read)")
        self.first_damage = self.first_damage or why
        self._salvage(why)

    def admit(self, member: Member) -> Member:
        self.count += 1 + self._implied(member.name)
        if self.count > self._limits.max_members:
            raise LimitError("the number of members", "max_members", self._limits.max_members)
        return member._replace(chunks=lambda: self._content(member))

    def _implied(self, name: str) -> int:
        """A very deep name implies thousands of directories, so they count against the limit on members."""
        previous, self._previous = self._previous, name
        if len(name) <= _USUAL_NAME_LENGTH:
            return 0
        return name.count("/", len(os.path.commonprefix([previous, name]))) * len(name) // 16

    def _content(self, member: Member) -> Iterator[bytes]:
        chunks, claimed = member.chunks(), member.size
        try:
            for data in chunks:
                self._expanded += len(data)
                claimed -= len(data)
                # A damaged header may claim any size, so salvage counts only what really comes.
                if self._expanded + (0 if self._salvage else max(0, claimed)) > self._limits.max_expanded_gib * GIB:
                    raise LimitError("the expanded size", "max_expanded_gib", self._limits.max_expanded_gib)
                yield data
        except LimitError as error:
            raise self.fatal(str(error)) from None
        except OSError as error:
            raise Fatal.from_os(error, self._path) from error
        except Damaged as damage:
            if not self._salvage:
                self.damaged(f"{member.name}: {damage}")
            raise


def _read(file: BinaryIO, limits: Limits, damaged: Report, odd: Report, salvaging: bool) -> Iterator[Member]:
    head = file.read(4 * BLOCK)
    length = file.seek(0, 2)
    file.seek(0)
    is_tar = is_header(head[:BLOCK])  # first, because a tar starts with a name, which may spell any signature
    codec = None if is_tar else compression.sniff(head)
    if codec:
        stream = Stream(compression.pieces(file, codec))
        if not salvaging:
            _expect_tar(stream, codec.name, damaged)
        return TarReader(stream, True, limits, damaged, odd).members()
    if not is_tar and (head.startswith(b"PK") or salvaging):
        from . import zip_reader

        if head.startswith(zip_reader.MAGIC) or (salvaging and _ends_as_zip(file, length)):
            return zip_reader.ZipReader(file, limits, damaged).members()
    advice = next((advice for at, magic, advice in _OTHER_FORMATS if head.startswith(magic, at)), "")
    if not is_tar and (advice or not salvaging):
        raise Unsupported(f"{_NEITHER} (it looks like {advice})" if advice else _NEITHER)

    def jump(count: int) -> int:
        start = file.tell()
        return file.seek(min(length, start + count)) - start

    file.seek(0)
    stream = Stream(iter(lambda: file.read(CHUNK), b""), jump)
    return _at_least_one(TarReader(stream, False, limits, damaged, odd).members(), is_tar)


def _expect_tar(stream: Stream, compression: str, damaged: Report) -> None:
    try:
        block = stream.read(BLOCK)
    except Damaged as damage:
        damaged(str(damage))
        return
    if not is_header(block) and block != bytes(BLOCK):
        raise Unsupported(f"{_NEITHER} (it is {compression} data that holds no tar)")
    stream.unread(block)


def _ends_as_zip(file: BinaryIO, length: int) -> bool:
    file.seek(max(0, length - 22))
    return file.read(4) == b"PK\x05\x06"


def _at_least_one(found: Iterator[Member], is_tar: bool) -> Iterator[Member]:
    """Salvage searches a file that does not start as a tar. If it finds no member, the file never was one."""
    for member in found:
        is_tar = True
        yield member
    if not is_tar:
        raise Unsupported(_NEITHER)
