"""Checking an archive against the `.sha256` file beside it, whichever program wrote that."""

import os
import re
from typing import List, NamedTuple, Optional, Tuple

from ..formats.text import chunks_of, decode
from ..real_files import reason
from .archive_reader import open_archive

SUFFIXES = (".sha256", ".SHA256", ".sha256sum", ".sha256.txt")
_MOST_BYTES = 4 << 20
# 64 digits, or as older certutil prints them, 32 pairs.
_DIGEST = re.compile(r"(?<![0-9a-z])(?:[0-9a-f]{64}|(?:[0-9a-f]{2}[ :-]){31}[0-9a-f]{2})(?![0-9a-z])", re.IGNORECASE)


class Check(NamedTuple):
    ok: bool
    note: str


def check(archive_path: str) -> Optional[Check]:
    """None if there is no `.sha256` file. Raises OSError if the archive itself cannot be read."""
    path = next((archive_path + suffix for suffix in SUFFIXES if os.path.lexists(archive_path + suffix)), None)
    if path is None:
        return None
    try:
        with open_archive(path) as file:
            expected = expected_digest(decode(file.read(_MOST_BYTES)), os.path.basename(archive_path))
    except (OSError, ValueError) as error:
        return Check(False, f"WARNING archive sha256 not checked: {path}: {reason(error)}")
    actual = _digest(archive_path)
    if actual == expected:
        return Check(True, f"archive sha256 verified: matches {path}")
    return Check(False, f"WARNING archive sha256 mismatch: {path} has {expected}, but the archive has {actual}")


def expected_digest(text: str, archive_name: str) -> str:
    """The digest in the output of sha256sum, BSD's sha256, openssl, certutil or Get-FileHash."""
    found = _digests(text, archive_name)
    chosen = {digest for digest, is_named in found if is_named} or {digest for digest, _ in found}
    if not chosen:
        raise ValueError("it holds no whole SHA-256 digest")
    if len(chosen) > 1:
        raise ValueError(f"it holds several digests, and no single one is for {archive_name}")
    return chosen.pop()


def _digests(text: str, archive_name: str) -> List[Tuple[str, bool]]:
    """Each digest, and whether its line names the archive."""
    name = re.compile(rf"(?:^|(?<=[\s*/\\(\"',])){re.escape(archive_name)}(?=$|[\s)\"':,])", re.IGNORECASE)
    found = []
    for line in text.splitlines():
        rest = name.sub(" ", line)  # a file may be named after a digest
        match = _DIGEST.search(rest)
        if match:
            found.append((re.sub("[ :-]", "", match.group()).lower(), rest != line))
    return found


def _digest(path: str) -> str:
    import hashlib

    digest = hashlib.sha256()
    with open_archive(path) as file:
        for data in chunks_of(file):
            digest.update(data)
    return digest.hexdigest()
