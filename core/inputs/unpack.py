"""Unpacking the wanted members of an archive, in one pass or, when they point to others, a few."""

import contextlib
import itertools
import os
import re
from typing import BinaryIO, Callable, Dict, Iterable, Iterator, List, Optional, Set, Tuple

from ..archive import archive_reader, manifest
from ..archive.member import CHUNK, ZEROS, Member
from ..errors import Fatal
from ..formats.text import chunks_of
from ..fs.unpacked import Unpacked
from ..gaps import Gap
from ..limits import GIB, LimitError
from ..survey import packed, signs
from .evidence import Problem, ReadOptions
from .nested import NEAR_TOP, SMALLEST_DISK
from .unpack_selection import Selection


class Unpacker:
    def __init__(self, path: str, directory: str, selection: Selection, options: ReadOptions) -> None:
        self.tree = Unpacked(directory)
        self.notes: List[str] = []
        self.problems: List[Problem] = []
        self.has_zoneless_times = False
        self._left_archives: Dict[str, int] = {}  # the size of each, by its path
        self._path = path
        self._selection = selection
        self._options = options
        self._fetched: Set[str] = set()
        self._waiting: Dict[str, List[Member]] = {}  # hard links, by the path of the member that has their content
        self._written = 0
        self._is_damaged = False
        self._partial: Set[str] = set()

    def unpack(self) -> None:
        """The first pass: what the selection wants."""
        for member in self._members(self._damaged, lambda text: self.notes.append(f"WARNING {self._path}: {text}")):
            path = member.path
            if path is None:
                self.problems.append(Problem(member.name, "skipped, because its name could lead out of the archive"))
            elif path and self._selection.wants(path, member.kind, self.tree.directory):
                self._take(member, path)
            elif path and not self._take_by_content(member, path):
                self.tree.leave(path, member.kind, member.link)
                if (
                    member.kind == "file"
                    and packed.kind_by_name(path) == packed.ARCHIVE
                    and not packed.is_software("/" + path)
                ):
                    self._left_archives[path] = member.size
        if self._waiting:
            self._fetch(set())
        if self._is_damaged and self.tree.child(self.tree.top, "fs"):
            self._borrow_descriptions()

    def gaps(self, outer: str) -> List[Gap]:
        """The archives that are still inside this one, which is called `outer`."""
        left = ((path, size) for path, size in self._left_archives.items() if not self.tree.file(path))
        return [packed.Packed(packed.ARCHIVE, "", size).gap(f"{outer}!/{path}") for path, size in left]

    def _take_by_content(self, member: Member, path: str) -> bool:
        """Data sets have transcripts' names too, and may be huge, and a disk may have any, so the start decides."""
        may_be_transcript = member.kind == "file" and self._selection.may_be_transcript(path)
        may_be_disk = member.kind == "file" and member.size >= SMALLEST_DISK and path.count("/") < NEAR_TOP
        if not (may_be_transcript or may_be_disk):
            return False
        chunks, head = iter(member.chunks()), b""
        try:
            for data in chunks:
                head += data
                if len(head) >= max(signs.HEAD_BYTES, may_be_disk * 2 * SMALLEST_DISK):
                    break
        except (archive_reader.Damaged, archive_reader.Unsupported) as error:
            self.problems.append(Problem(path, str(error)))
        is_transcript = may_be_transcript and self._selection.is_transcript(path, head[: signs.HEAD_BYTES])
        if not (is_transcript or (may_be_disk and _starts_a_disk(head))):
            return False
        self._write(member, itertools.chain([head], chunks))
        return True

    def _borrow_descriptions(self) -> None:
        """A collection ends with its manifest, so a cut one has lost it. The collector left a copy beside it."""
        stem = re.sub(r"\.(?:tar\.gz|tgz|zip)$", "", self._path)
        for name in (manifest.NAME, manifest.SUMMARY):
            local, beside = self.tree.file(name), f"{stem}.{name}"
            if (local is None or local in self._partial) and os.path.isfile(beside):
                with archive_reader.open_archive(beside) as source, self.tree.add_file(name)[1] as copy:
                    self._pour(chunks_of(source), copy)
                self.notes.append(f"the archive has lost its {name}, so {beside} is used")

    def fetch_missed(self) -> bool:
        """Unpack what has been asked for since the last pass, and say whether there was any."""
        asked = {path for path in self.tree.missed if not _is_under(path, self._fetched)}
        if asked:
            self._fetch(asked)
            if self._waiting:
                self._fetch(set())
        return bool(asked)

    def _fetch(self, asked: Set[str]) -> None:
        waiting, self._waiting = self._waiting, {}
        for member in self._members(lambda _: None, None):  # the first pass has reported the damage
            path = member.path
            is_asked = bool(path and _is_under(path, asked) and not self._is_taken(member, path))
            if path and member.kind == "file" and path in waiting:
                self._fill_links(member, ([member] if is_asked else []) + waiting.pop(path))
            elif path and is_asked:
                self._take(member, path)
        self._fetched |= asked
        for links in waiting.values():
            for link in links:
                self._withhold(link, f"a hard link to {link.link}, which is not in the archive")

    def _is_taken(self, member: Member, path: str) -> bool:
        return _is_under(path, self._fetched) or self._selection.wants(path, member.kind, self.tree.directory)

    def _members(self, damaged: Callable[[str], None], odd: Optional[Callable[[str], None]]) -> Iterator[Member]:
        return archive_reader.members(self._path, self._options.limits, damaged if self._options.salvage else None, odd)

    def _damaged(self, why: str) -> None:
        self._is_damaged = True
        self.problems.append(Problem(self._path, f"{why}; members may be missing, and those near the damage altered"))

    def _take(self, member: Member, path: str) -> None:
        if member.kind == "file":
            self._write(member, member.chunks())
        elif member.kind == "hardlink":
            self._hard_link(member, path)
        elif member.kind == "dir":
            self.tree.owners[self.tree.directory(path)] = member.uid
        elif member.kind == "symlink" and not self.tree.add_link(path, member.link):
            self.problems.append(
                Problem(path, f"the archive also has a link of this name, to {member.link}; not followed")
            )

    def _hard_link(self, member: Member, path: str) -> None:
        """A hard link is never made. Its content is copied, unless that is read beside it anyway."""
        source = archive_reader.safe_path(member.link)
        local = self.tree.file(source) if source else None
        if not source:
            self._withhold(member, f"a hard link to {member.link}, which is outside the archive")
        elif not local:
            self._waiting.setdefault(source, []).append(member)
        elif _is_beside(path, source) and not self._selection.in_collection(path):
            if path != source:  # tar stores a file that it is given twice as a link to itself
                self.notes.append(f"{path} is a hard link to {source}; the content is read once, under that name")
        else:
            self._copy(member, local)

    def _fill_links(self, source: Member, links: List[Member]) -> None:
        first = self._write(links[0], source.chunks())
        for link in links[1:]:
            self._copy(link, first)

    def _copy(self, member: Member, local: str) -> None:
        if local in self.tree.unreadable:
            self._withhold(member, f"a hard link to {member.link}, which cannot be read")
            return
        with open(local, "rb") as file:
            self._write(member, chunks_of(file))

    def _withhold(self, member: Member, why: str) -> None:
        self.problems.append(Problem(member.path or "", why))
        if not self.tree.file(member.path or ""):
            self.tree.unreadable.add(self._write(member, ()))

    def _write(self, member: Member, chunks: Iterable[bytes]) -> str:
        path = member.path or ""
        earlier = self.tree.file(path)
        local, file = self.tree.add_file(path)
        try:
            with file:
                size, failure = self._pour(chunks, file)
        except OSError as error:
            error.filename = f"{self.tree.top}{os.sep}{path}"
            raise
        if failure:
            self._partial.add(local)
            kept = f"; {size} bytes are kept, and may be incomplete or altered" if size else ""
            self.problems.append(Problem(path, f"{failure}{kept}"))
            if not size:
                self.tree.unreadable.add(local)
        if earlier:
            self._drop_duplicate(path, earlier, local)
        self.tree.owners[local] = member.uid
        self.has_zoneless_times |= member.zoneless
        with contextlib.suppress(OverflowError):
            os.utime(local, (max(0, member.mtime),) * 2)
        return local

    def _pour(self, chunks: Iterable[bytes], file: BinaryIO) -> Tuple[int, str]:
        """Write a member's content. Returns its length, and why it ended early if it did."""
        size, failure = 0, ""
        try:
            for data in chunks:
                self._count(len(data))
                size += len(data)
                if len(data) > CHUNK // 4 and ZEROS.startswith(data):  # a hole costs no disk
                    file.seek(size)
                else:
                    file.write(data)
        except (archive_reader.Damaged, archive_reader.Unsupported) as error:
            failure = str(error)
        file.truncate(size)
        return size, failure

    def _count(self, size: int) -> None:
        """Copies made for hard links and later passes count too, which the archive's reader cannot know of."""
        self._written += size
        most = self._options.limits.max_expanded_gib
        if self._written > most * GIB:
            raise Fatal(f"{self._path}: cannot extract: {LimitError('the expanded size', 'max_expanded_gib', most)}")

    def _drop_duplicate(self, path: str, earlier: str, later: str) -> None:
        """As with tar itself, the last copy is kept. That loses nothing if the file only grew."""
        with open(earlier, "rb") as old, open(later, "rb") as new:
            if any(data != new.read(len(data)) for data in chunks_of(old)):
                self.problems.append(Problem(path, "the archive holds differing copies of it; only the last is read"))
        os.unlink(earlier)


def _is_under(path: str, tops: Set[str]) -> bool:
    while path and path not in tops:
        path = path.rpartition("/")[0]
    return bool(path)


def _is_beside(link: str, source: str) -> bool:
    """Whether a parser that would take the link's name would also take the source's."""
    same_folder = link.rpartition("/")[0] == source.rpartition("/")[0]
    return same_folder and os.path.splitext(link)[1] in ("", os.path.splitext(source)[1])


def _starts_a_disk(head: bytes) -> bool:
    from ..disk import disk
    from ..disk.medium import InMemory

    return disk.looks_like_one(InMemory(head), InMemory(head))
