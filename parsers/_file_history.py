"""The `file-history` folder of Claude Code and Qwen Code: copies of files, which only a transcript gives a name."""

import hashlib
import re
from typing import Any, Dict, Set

from ._content import dig, text_of
from ._contract import Events, Files, Session
from ._edits import backup_of
from ._time import borrowed


def backups(session: Session, folder: str, listed: Dict[str, Any], seen: Set[str]) -> Events:
    """A snapshot lists the latest backup of each file so far. One with no name is of a file that was not there."""
    for path, backup in listed.items():
        name, time = text_of(dig(backup, "backupFileName")), dig(backup, "backupTime")
        if re.fullmatch(r"\w+@v\d+", name) and name not in seen and not backup.get("failed"):
            seen.add(name)
            kept = session.source.near(f"{folder}/{session.id}/{name}")
            yield session.files([backup_of(_whole_path(session, path, backup, name), kept)], time, key=(name, time))


def nameless_backups(files: Files) -> Events:
    """With the transcript goes the only record of their paths, so they come back under their own."""
    if not Session(files[0]).wants_contents:
        return
    transcripts = {name.rpartition("/")[2] for name in files[0].names()}
    for kept in files.matching("file-history/*/*@v*"):
        if f"{kept.parts[-2]}.jsonl" not in transcripts:
            kept.focus()
            edit = backup_of(kept.path.rpartition("@v")[0], kept)
            yield Session(kept, kept.parts[-2]).files([edit], borrowed(kept.mtime))


def _whole_path(session: Session, path: str, backup: Dict[str, Any], name: str) -> str:
    """The path is relative to where the session began. A backup is named after a hash of it, which tells."""
    folder, separator = text_of(backup.get("realParentDir")), "\\" if "\\" in path + text_of(session.project) else "/"
    beside = folder + separator + re.split(r"[/\\]", path)[-1]
    for whole in (path, f"{session.project}{separator}{path}", beside):
        if name.startswith(hashlib.sha256(whole.encode("utf-8", "replace")).hexdigest()[:16]):
            return whole
    return beside if folder else path
