"""Where a collection is written: in a private folder first, so that only a finished one ever has its real name."""

import contextlib
import hashlib
import os
import re
import shutil
import time
from typing import BinaryIO, Iterator, List

from ..formats.text import chunks_of
from ..fs.file_system import FileSystem
from ..fs.os_files import OsFileSystem, to_local, without_links
from ..outputs import create_private, remove_tree
from ..windows import extended

ARCHIVE, SIDECAR = ".tar.gz", ".tar.gz.sha256"
MANIFEST, SUMMARY, LOG = ".manifest.jsonl", ".collection.json", ".log"
INSIDE = {"manifest.jsonl": MANIFEST, "collection.json": SUMMARY, "collector.log": LOG}  # also in the archive
# The archive comes last: once it is there, so is the rest.
_SUFFIXES = (MANIFEST, SUMMARY, LOG, SIDECAR, ARCHIVE)
_ANY_COLLECTION = re.compile(r"[\\/][^\\/]*_[0-9]{8}T[0-9]{6}Z_agent-artifacts")


class Output:
    def __init__(self, directory: str, host: str) -> None:
        os.makedirs(extended(directory), mode=0o700, exist_ok=True)
        self.directory = directory
        self._identity = OsFileSystem().identity(os.path.join(extended(without_links(directory)), ""))
        label = re.sub(r"[^A-Za-z0-9._-]", "_", host)[:64].lstrip(".-") or "host"
        while not self._claim(label):  # another run took this second's name
            time.sleep(0.1)

    def _claim(self, label: str) -> bool:
        self.started = time.time()
        self.stem = f"{label}_{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime(self.started))}_agent-artifacts"
        self._hidden_name = f".{self.stem}.partial"
        self.staging = os.path.join(extended(self.directory), self._hidden_name)
        if any(os.path.lexists(self._final(suffix)) for suffix in ("", *_SUFFIXES)):
            return False
        try:
            os.mkdir(self.staging, 0o700)
        except FileExistsError:
            return False
        except OSError as error:
            error.filename = self.directory
            raise
        return True

    def path(self, suffix: str) -> str:
        return os.path.join(self.directory, self.stem + suffix)

    def _final(self, suffix: str) -> str:
        """`path` is for people to read, and this for opening: Windows limits the length of the other."""
        return extended(self.path(suffix))

    def draft(self, suffix: str) -> str:
        return os.path.join(self.staging, f"{_SUFFIXES.index(suffix)}.partial")

    @contextlib.contextmanager
    def create(self, suffix: str) -> Iterator[BinaryIO]:
        with create_private(self.draft(suffix), 1 << 16) as file:
            yield file
            # Some file systems admit to being full only now.
            file.flush()
            os.fsync(file.fileno())

    def is_own(self, local: str) -> bool:
        """Whether a file is this run's, under whatever mount it is met."""
        return self._hidden_name in local

    def is_of_other_collection(self, fs: FileSystem, local: str) -> bool:
        """Whether a file belongs to another collection in the output folder."""
        if "_agent-artifacts" not in local:
            return False
        folders = (local[: match.start() + 1] for match in _ANY_COLLECTION.finditer(local))
        return any(fs.identity(folder) == self._identity for folder in folders)

    def publish(self) -> str:
        """Write the sidecar, give every file its name, and return the archive's SHA-256."""
        digest = hashlib.sha256()
        with open(self.draft(ARCHIVE), "rb") as archive:
            for chunk in chunks_of(archive):
                digest.update(chunk)
        with self.create(SIDECAR) as sidecar:
            sidecar.write(f"{digest.hexdigest()}  {self.stem}{ARCHIVE}\n".encode("ascii"))
        moved: List[str] = []
        try:
            for suffix in _SUFFIXES:
                moved.append(self._final(suffix))
                os.rename(self.draft(suffix), moved[-1])
        except BaseException:
            for path in reversed(moved):
                with contextlib.suppress(OSError):
                    os.unlink(path)
            raise
        return digest.hexdigest()

    def unpack(self) -> str:
        """Put an extracted copy of the published archive beside it, and return its path."""
        import tarfile

        top = os.path.join(self.staging, "copy")
        with tarfile.open(self._final(ARCHIVE), "r|gz", encoding="utf-8") as tar:
            for member in tar:
                *folders, name = to_local(member.name).split("/")
                path = os.path.join(_make_folders(top, folders), name)
                source = tar.extractfile(member)
                assert source is not None  # only regular files were written
                with create_private(path) as file:
                    shutil.copyfileobj(source, file)
                os.utime(path, (member.mtime, member.mtime))
        os.rename(top, self._final(""))
        return self.path("")

    def clean(self) -> None:
        remove_tree(self.staging)


def _make_folders(top: str, names: List[str]) -> str:
    """`os.makedirs` recurses, and makes only the last folder private."""
    whole = os.path.join(top, *names)
    if not os.path.isdir(whole):
        for depth in range(len(names) + 1):
            with contextlib.suppress(FileExistsError):
                os.mkdir(os.path.join(top, *names[:depth]), 0o700)
    return whole
