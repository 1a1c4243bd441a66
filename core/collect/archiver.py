"""Deciding what becomes of each path, copying what is taken, and giving every one its manifest row."""

import stat
from typing import Iterable, List, Tuple

from .. import catalog, terminal
from ..archive.tar_writer import TarWriter, storable
from ..discovery import walk
from ..fs.file_system import FileSystem
from .budget import Budget
from .file_copy import Copy, OutOfTime, copy_file
from .items import UNMATCHED, UNREACHED
from .log import Log
from .manifest_rows import Group, Item, Manifest
from .options import CollectOptions
from .scope import HostScope

_STATUS_OF_KIND = {
    walk.SYMLINK: "symlink",
    walk.SPECIAL: "skipped_special",
    walk.UNREADABLE: "error_read",
    UNREACHED: "skipped_time",
}
# A folder of these kinds has one row, with the size of all the files in it.
_STATUS_OF_MEASURED = {walk.EXCLUDED: "skipped_excluded", UNMATCHED: "skipped_unmatched_volume"}
_LARGE = 32 << 20  # under a time budget, one store this large must not cost hundreds of smaller transcripts
_DATABASE_ATTEMPTS = 3
_DATABASE_CHANGED = "the database changed while it was copied; it and its sidecars may be from different moments"


class Archiver:
    def __init__(
        self, scope: HostScope, tar: TarWriter, manifest: Manifest, options: CollectOptions, budget: Budget, log: Log
    ) -> None:
        self._catalog = scope.catalog
        self._warn_if_blocked = scope.warn_if_blocked
        self._homes = [home.path + "/" for home in scope.homes]
        self._tar, self._manifest, self._options, self._budget, self._log = tar, manifest, options, budget, log

    def take_all(self, groups: Iterable[Group]) -> None:
        """With a time budget: small transcripts as they are met, then large ones, then all else."""
        large: List[Group] = []
        rest: List[Group] = []
        for group in groups:
            if not self._budget.seconds or group[0].found.kind not in (walk.FILE, *_STATUS_OF_MEASURED):
                self._take(group)
            elif group[0].found.kind != walk.FILE or not self._is_transcript(group[0]):
                rest.append(group)
            elif _largest(group) > _LARGE:
                large.append(group)
            else:
                self._take(group)
        for group in sorted(large, key=_largest) + rest:
            self._take(group)

    def _take(self, group: Group) -> None:
        item, kind = group[0], group[0].found.kind
        if kind == walk.FILE:
            self._take_files(group)
        elif kind in _STATUS_OF_MEASURED:
            for item in group:
                self._record_measured(item, _STATUS_OF_MEASURED[kind])
        else:
            error = "" if kind == walk.SYMLINK else item.found.detail
            self._manifest.add(item, _STATUS_OF_KIND[kind], self._is_secret(item), error=error)
            if kind == walk.UNREADABLE:
                self._log.say(f"cannot read {item.path}: {error}")
                self._warn_if_blocked(item.path, error)

    def _record_measured(self, item: Item, status: str) -> None:
        if item.found.stat and stat.S_ISDIR(item.found.stat.st_mode):
            size = walk.tree_size(item.root, item.found.local, self._budget.is_late)
            error = "--max-seconds ended before it was measured" if size is None else ""
            self._manifest.add(item, status, size=size, error=error)
        else:
            self._manifest.add(item, status)

    def _take_files(self, group: Group) -> None:
        secret = any(map(self._is_secret, group))
        status = self._why_not(group, secret)
        if not status:
            try:
                copies = self._copy_database(group) if len(group) > 1 else [self._copy(group[0])]
            except OutOfTime:
                status = "skipped_time"
            else:
                for item, copy in zip(group, copies):
                    self._record_copy(item, copy, secret)
                return
        for item in group:
            self._manifest.add(item, status, secret)

    def _why_not(self, group: Group, secret: bool) -> str:
        """The status of files that are left out; empty if they are taken."""
        item = group[0]
        if secret and self._options.no_secrets:
            if self._is_transcript(item) and _is_database(group):
                self._log.warn(f"--no-secrets left out {item.path}, and with it any conversations that it holds")
            return "skipped_secret"
        if self._options.max_file_size and _largest(group) > self._options.max_file_size << 20:
            text = (
                f"{item.path} ({terminal.size(_largest(group))}) is over --max-file-size {self._options.max_file_size}"
            )
            if self._is_transcript(item) or len(group) > 1:
                self._log.warn(f"CONVERSATIONS MAY BE MISSING: {text}; --max-file-size 0 takes it")
            else:
                self._log.say(f"skipped: {text}")
            return "skipped_size"
        return "skipped_time" if self._budget.is_late() else ""

    def _copy(self, item: Item) -> Copy:
        self._log.progress.update(item.path)
        found = item.found
        return copy_file(
            self._tar, item.root.fs, found.local, archive_path(item.path), self._budget.is_late, found.stat
        )

    def _copy_database(self, group: Group) -> List[Copy]:
        """A checkpoint between the copies of a database and of its log would leave the newest rows in neither."""
        mark, database = self._tar.mark(), group[0].found.local
        for attempt in range(_DATABASE_ATTEMPTS):
            if attempt:
                self._tar.rewind(mark)
            before = _version(group[0].root.fs, database)
            try:
                copies = [self._copy(item) for item in group]
            except OutOfTime:
                self._tar.rewind(mark)
                raise
            if _version(group[0].root.fs, database) == before:
                return copies
            if self._budget.is_late():
                break
        return [copies[0]._replace(error=copies[0].error or _DATABASE_CHANGED), *copies[1:]]

    def _record_copy(self, item: Item, copy: Copy, secret: bool) -> None:
        listed = item.found.stat
        if copy.stat and listed and copy.stat.st_mtime != listed.st_mtime:  # written to since it was listed
            item = item._replace(found=item.found._replace(stat=copy.stat))
        if not copy.sha256:
            self._log.say(f"cannot copy {item.path}: {copy.error}")
            self._warn_if_blocked(item.path, copy.error)
            self._manifest.add(item, "error_copy", secret, error=copy.error)
            return
        if copy.error:
            self._log.warn(f"{item.path}: {copy.error}")
        self._manifest.add(item, "collected", secret, copy.size, copy.error, archive_path(item.path), copy.sha256)

    def _is_secret(self, item: Item) -> bool:
        names = [item.found.relative]
        if item.is_deep:  # --deep must not unflag what a plain run flags by its real path
            names += [item.path[len(home) :] for home in self._homes if item.path.startswith(home)]
        return any(self._catalog.secret(name, item.found.folded) for name in names)

    def _is_transcript(self, item: Item) -> bool:
        return self._catalog.patterns(catalog.TRANSCRIPTS, item.found.folded).matches(item.found.relative)


def archive_path(path: str) -> str:
    """`/home/a` is kept as `fs/home/a`, and `C:/Users/a` as `fs/C/Users/a`."""
    return storable("fs" + path if path.startswith("/") else "fs/" + path.replace(":", "", 1))


def _largest(group: Group) -> int:
    return max([item.found.stat.st_size for item in group if item.found.stat], default=0)


def _is_database(group: Group) -> bool:
    return len(group) > 1 or group[0].path.endswith((".db", ".sqlite", ".sqlite3", ".vscdb"))


def _version(fs: FileSystem, local: str) -> Tuple[int, ...]:
    status = fs.status(local)
    return (status.st_ino, status.st_size, status.st_mtime_ns) if status else ()
