"""The files of an NTFS volume. Names keep their case, and NTFS's own files and alternate streams are not listed."""

import os
import stat
import struct
from typing import Callable, Dict, List, Optional

from . import ntfs_index, ntfs_reparse
from .file_runs import Contents, damaged
from .ntfs_records import DATA, NUMBER, SHORT_NAME, VOLUME, Record, Table
from .ntfs_survey import Survey
from .volume_files import Entries, Facts, VolumeFiles, is_name

_LOG, _VOLUME, _TOP, _FIRST_FILE = 2, 3, 5, 16  # records
_DELETED = 1 << 64  # added to the reference of a file that was recovered
_IS_DIRTY, _LOG_IS_CLEAN, _NO_CLIENT = 1, 2, 0xFFFF
_DATABASE_LOGS = ("wal", "shm", "journal")


def recognises(head: bytes) -> bool:
    return head[3:11] == b"NTFS    "


class Ntfs(VolumeFiles):
    has_owners = False

    def _start(self) -> None:
        self._table = Table(self._stream)
        self.top_number = _TOP | _TOP << 48
        self._surveys: Dict[bool, Survey] = {}
        self._namesakes: Dict[int, List[int]] = {}  # per folder, the deleted folders that had its path
        try:
            if self._was_left_open():
                self.warnings.append("the NTFS journal was not replayed, so the last changes may be missing")
        except (OSError, struct.error, IndexError):
            self.warnings.append("the NTFS journal cannot be read, so the last changes may be missing")

    def is_recovered(self, local: str) -> bool:
        try:
            return self._recover and self._number(local) >= _DELETED
        except OSError:
            return False

    def lstat(self, local: str) -> os.stat_result:
        """An 8.3 name passes for a link to the long one, so that a file is met under one name only."""
        return self._status(0, Facts(stat.S_IFLNK | 0o777, 0)) if self._long_name(local) else super().lstat(local)

    def link_text(self, local: str) -> Optional[str]:
        return self._long_name(local) or super().link_text(local)

    def _long_name(self, local: str) -> Optional[str]:
        parent, _, name = local.rpartition("/")
        try:
            entries = self._folder(parent or "/") if "~" in name else None
        except OSError:
            return None
        return entries.aliases.get(name.upper()) if entries and name not in entries else None

    def _status(self, number: int, facts: Facts) -> os.stat_result:
        return super()._status(number & NUMBER, facts)

    def _was_left_open(self) -> bool:
        if struct.unpack_from("<10xH", self._table.get(_VOLUME).pieces(VOLUME)[0].value)[0] & _IS_DIRTY:
            return True
        page = self._table.contents(self._table.get(_LOG).pieces(DATA)).exactly(0, 510)
        if page[:4] != b"RSTR":  # emptied
            return False
        client, flags = struct.unpack_from("<12xHH", page, struct.unpack_from("<H", page, 24)[0])
        return bool(client != _NO_CLIENT and not flags & _LOG_IS_CLEAN)

    def _record(self, number: int) -> Record:
        record = self._table.get(number & NUMBER)
        is_same = record.reference == number % _DELETED or number <= NUMBER or record.number == _TOP
        if record.in_use == (number >= _DELETED) or not is_same:
            raise damaged(f"the entry names MFT record {record.number}, which was freed or holds another file")
        return record

    def _facts(self, number: int) -> Facts:
        record = self._record(number)
        born, modified, changed, accessed, _ = record.standard()
        if ntfs_reparse.tag_of(self._table, record) in ntfs_reparse.LINKS:
            mode = stat.S_IFLNK | 0o777
        else:
            mode = stat.S_IFDIR | 0o755 if record.is_folder else stat.S_IFREG | 0o644
        size = next((piece.size for piece in record.pieces(DATA) if not piece.first_cluster), 0)
        links = sum(name.space != SHORT_NAME for name in record.names())
        return Facts(mode, size, accessed, modified, changed, born, links)

    def _link(self, number: int) -> str:
        return ntfs_reparse.link_text(self._table, self._record(number))

    def _contents(self, number: int) -> Contents:
        return ntfs_reparse.contents_of(self._table, self._record(number))

    def _belongs_elsewhere(self, number: int, parent: int) -> bool:
        parents = {name.parent & NUMBER for name in self._record(number).names()}
        return number < _DELETED and bool(parents) and parent & NUMBER not in parents

    def _entries(self, number: int, problem: Callable[[str], None]) -> Entries:
        entries, folder = Entries(number), self._record(number)
        if folder.in_use:
            losses = self._add_listed(folder, entries)
            if losses:
                problem(f"the folder's index is damaged ({losses[0]}); its files were looked for in the MFT")
                self._add_unlisted(folder, entries)
            if folder.standard()[4] & ntfs_reparse.RECALLED and ntfs_reparse.tag_of(self._table, folder):
                problem("the folder is a placeholder, so files that are only in the cloud may be missing")
        if self._recover:
            self._add_deleted([folder.reference, *self._namesakes.get(number, ())], entries)
        return entries

    def _add_listed(self, folder: Record, entries: Entries) -> List[str]:
        losses: List[str] = []
        short: Dict[int, str] = {}
        for reference, name, is_folder in ntfs_index.listed(self._table, folder, losses):
            if reference & NUMBER < _FIRST_FILE and folder.number == _TOP:
                continue
            if not is_name(name.text) or name.parent & NUMBER != folder.number:
                losses.append("an entry is damaged")
            elif name.space == SHORT_NAME:
                short[reference] = name.text.upper()
            else:
                entries[name.text] = (reference, is_folder)
        if short:
            entries.aliases = {short[entry[0]]: text for text, entry in entries.items() if entry[0] in short}
        return losses

    def _add_unlisted(self, folder: Record, entries: Entries) -> None:
        for record, name in self._survey(True).children(folder.reference):
            if record.number >= _FIRST_FILE and name.space != SHORT_NAME and is_name(name.text):
                entries[name.text] = (record.reference, None)

    def _add_deleted(self, folders: List[int], entries: Entries) -> None:
        """The newest takes a name that is free. Folders of one name become one, and other files get a suffix."""
        survey, live = self._survey(False), set(entries)
        found = [pair for folder in folders for pair in survey.children(folder)]
        namesakes: Dict[int, List[int]] = {}
        for record, name in sorted(found, key=lambda pair: -_modified(pair[0])):
            text, number = name.text, record.reference + _DELETED
            if record.in_use or name.space == SHORT_NAME or not is_name(text):
                continue
            if record.is_folder and text in entries and entries[text][1] is not False:
                namesakes.setdefault(entries[text][0], []).append(record.reference)
            elif record.is_folder or survey.is_whole(record):
                # SQLite would apply an old log to a database that has moved on.
                database, _, ending = text.rpartition("-")
                is_taken = text in entries or (ending in _DATABASE_LOGS and database in live)
                entries[f"{text}.superseded-deleted-{record.number}" if is_taken else text] = (number, None)
        self._namesakes.update(namesakes)

    def _survey(self, in_use: bool) -> Survey:
        if in_use not in self._surveys:
            survey = self._surveys[in_use] = Survey(self._table, in_use)
            if survey.unreadable:
                self._problem("parts of the MFT cannot be read, so files may be missing")
        return self._surveys[in_use]


def _modified(record: Record) -> int:
    try:
        return record.standard()[1]
    except (struct.error, IndexError):
        return 0
