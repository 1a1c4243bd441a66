"""A count of the texts met so far, kept on disk so that a huge store needs no more memory than a small one."""

import hashlib
import os
import tempfile
from typing import Callable


class Tally:
    """Texts that differ only in white space are the same. The framework closes it with the unit."""

    def __init__(self, work_dir: str, pulse: Callable[[], None]) -> None:
        from ..sqlite.scratch import connect

        handle, self._path = tempfile.mkstemp(prefix="tally-", dir=work_dir)
        os.close(handle)
        schema = "CREATE TABLE met (digest BLOB PRIMARY KEY, times) WITHOUT ROWID;"
        self._db = connect(*os.path.split(self._path), pulse, schema)

    def close(self) -> None:
        self._db.close()
        os.unlink(self._path)

    def add(self, kind: str, text: str) -> None:
        digest = _digest(kind, text)
        if not self._db.execute("INSERT OR IGNORE INTO met VALUES (?, 1)", [digest]).rowcount:
            self._db.execute("UPDATE met SET times = times + 1 WHERE digest = ?", [digest])

    def has(self, kind: str, text: str) -> bool:
        return bool(self._db.execute("SELECT 1 FROM met WHERE digest = ?", [_digest(kind, text)]).fetchall())

    def take(self, kind: str, text: str) -> bool:
        """Use up one meeting of the text. False if none is left."""
        sql = "UPDATE met SET times = times - 1 WHERE digest = ? AND times > 0"
        return bool(self._db.execute(sql, [_digest(kind, text)]).rowcount)


def _digest(kind: str, text: str) -> bytes:
    return hashlib.blake2b(kind.encode() + b"".join(text.encode("utf-8", "replace").split()), digest_size=12).digest()
