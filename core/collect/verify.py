"""Whether a collection still is what its sidecar and manifest say."""

import json
import os
import re
import unicodedata
from typing import Any, Dict, Iterator, List, NamedTuple, Optional

from ..archive import archive_reader, checksum_file, manifest
from ..errors import Fatal
from ..formats.text import decode
from ..fs.os_files import OsFileSystem
from ..limits import Limits
from ..outputs import work_directory
from ..real_files import reason
from ..terminal import plural, say
from . import verify_contents
from .verify_contents import MANIFEST, SUMMARY, Contents, Stored

_OWN_FILES = (MANIFEST, SUMMARY, "collector.log")
_ARCHIVE_SUFFIX = re.compile(r"\.(?:tar(?:\.[a-z0-9]+)?|tgz|zip)$", re.IGNORECASE)
_BESIDE_AN_ARCHIVE = re.compile(r"[^/]*_agent-artifacts\.[^/]*")
_MOST_SUMMARY_BYTES = 64 << 20


class Listed(NamedTuple):
    path: str  # on the examined host
    sha256: str


class Manifested(NamedTuple):
    """What a manifest says is stored, by where it is stored."""

    files: Dict[str, Listed]
    links: Dict[str, str]
    faults: List[str]


def run(path: str, limits: Limits, work_dir: Optional[str]) -> int:
    faults: List[str] = []
    if os.path.isdir(path):
        count = _check(path, verify_contents.of_directory(path), faults)
        say("note: only an archive has a sidecar, so this shows that the files match the manifest, and no more")
    else:
        with work_directory(work_dir) as work:
            count = _check(path, _open_archive(path, limits, work, faults), faults)
    for fault in faults:
        say(fault)
    if faults:
        say(f"FAILED: {plural(len(faults), 'fault')}; the manifest lists {plural(count, 'file')}")
        return 1
    say(f"OK: {plural(count, 'file')} as the manifest lists, and no other")
    return 0


def _open_archive(path: str, limits: Limits, work: str, faults: List[str]) -> Contents:
    try:
        checked = checksum_file.check(path)
    except OSError as error:
        raise Fatal.from_os(error, path) from error
    if checked and not checked.ok:
        faults.append(checked.note)
    try:
        contents = verify_contents.of_archive(path, limits, work)
    except Fatal as error:
        if not faults:
            raise
        contents = Contents()  # with a sidecar that disagrees, this is a failed check and not a mistaken path
        contents.faults.append(f"damaged: {error}")
    if checked is None:
        say("note: there is no .sha256 beside the archive, so nothing outside it vouches for its manifest")
    elif checked.ok:
        say(checked.note)
    return contents


def _check(path: str, contents: Contents, faults: List[str]) -> int:
    """Add what is wrong to `faults`, and return how many files the manifest lists."""
    faults += contents.faults
    prefix, beside = contents.prefix(), _manifest_beside(path)
    if prefix is None:
        if not faults and not any("fs" in name.split("/")[:2] for name in contents.stored):
            raise Fatal(f"{path}: not a collection: it has no {MANIFEST} and no fs/")
        faults.append(f"missing: {MANIFEST}" + (f"; {beside} is used instead" if beside else ""))
        if not beside:
            return 0
    listing = _listing(beside if prefix is None else contents.records[prefix + MANIFEST], MANIFEST)
    faults += listing.faults
    if beside and prefix is not None:
        faults += _differences(listing, _listing(beside, beside), beside)
    faults += _compare(listing, contents.stored, prefix or "")
    faults += _check_summary(contents.records.get((prefix or "") + SUMMARY), len(listing.files))
    return len(listing.files)


def _manifest_beside(path: str) -> str:
    beside = _ARCHIVE_SUFFIX.sub("", os.path.normpath(path)) + "." + MANIFEST
    return beside if os.path.isfile(beside) else ""


def _listing(local: str, name: str) -> Manifested:
    listing = Manifested({}, {}, [])
    try:
        with archive_reader.open_archive(local) as file:
            for row in manifest.rows(file, lambda why: listing.faults.append(f"damaged: {name}: {why}")):
                _add_row(listing, row)
    except OSError as error:
        raise Fatal.from_os(error, name) from error
    return listing


def _add_row(listing: Manifested, row: manifest.Row) -> None:
    stored, status, kind = manifest.stored_path(row), manifest.text(row, "status"), manifest.text(row, "type")
    listed = Listed(manifest.text(row, "path") or stored or "", manifest.text(row, "sha256").strip().lower())
    if kind == "symlink" and stored:
        listing.links[stored] = manifest.text(row, "target")
    elif status != "collected" or kind not in ("file", ""):
        return
    elif stored is None:
        listing.faults.append(f"missing: {listed.path}: its archive_path leads out of fs/")
    elif listing.files.setdefault(stored, listed).sha256 != listed.sha256:
        listing.faults.append(f"changed: {listed.path}: the manifest gives it two different hashes")


def _compare(listing: Manifested, stored: Dict[str, Stored], prefix: str) -> Iterator[str]:
    unlisted = dict(stored)
    # Some file systems store a name's accents apart from its letters.
    respelled = {_composed(name): name for name in stored if name[len(prefix) :] not in listing.files}
    for name, listed in listing.files.items():
        found = unlisted.pop(prefix + name, None) or unlisted.pop(respelled.get(_composed(prefix + name), ""), None)
        fault = _fault(listed, found)
        if fault:
            yield fault
    for name, found in sorted(unlisted.items()):
        inside = name[len(prefix) :] if name.startswith(prefix) else "/" + name
        if found.kind == "unreadable":
            yield f"unreadable: {name}: {found.value}"
        elif found.kind == "symlink" and inside in listing.links:
            if found.value.replace("\\", "/") != listing.links[inside].replace("\\", "/"):
                yield f"changed: {name}: a link to {found.value}, but the manifest says {listing.links[inside]}"
        elif found.kind == "attributes" or inside.startswith("live/"):
            say(f"note: no manifest row covers {name}, which macOS or an older collector adds")
        elif inside not in _OWN_FILES and not _BESIDE_AN_ARCHIVE.fullmatch(name):
            yield f"extra: {name}: not in the manifest"


def _fault(listed: Listed, found: Optional[Stored]) -> str:
    if found is None:
        return f"missing: {listed.path}"
    if found.kind == "unreadable":
        return f"unreadable: {listed.path}: {found.value}"
    if found.kind not in ("file", "attributes"):
        return f"changed: {listed.path}: it is no longer a regular file"
    if not listed.sha256:
        return f"unchecked: {listed.path}: the manifest has no hash for it"
    if found.value != listed.sha256:
        return f"changed: {listed.path}: its sha256 is {found.value}, but the manifest says {listed.sha256}"
    return ""


def _differences(inner: Manifested, outer: Manifested, beside: str) -> Iterator[str]:
    """The copy of the manifest beside an archive shows an edit that changed a file and its row alike."""
    yield from outer.faults
    for name, listed in sorted({**outer.files, **inner.files}.items()):
        if name not in inner.files:
            yield f"missing: {listed.path}: only {beside} lists it"
        elif name not in outer.files:
            yield f"extra: {listed.path}: {beside} does not list it"
        elif outer.files[name].sha256 != listed.sha256:
            yield f"changed: {listed.path}: {beside} gives it another hash"


def _check_summary(local: Optional[str], listed: int) -> Iterator[str]:
    """The count in `collection.json` shows a file that was removed together with its row."""
    try:
        if local is None:
            raise ValueError("it is not there")
        summary: Any = json.loads(decode(OsFileSystem().read(local, _MOST_SUMMARY_BYTES)))
    except (OSError, ValueError, RecursionError) as error:
        say(f"note: {SUMMARY} was not compared with the manifest: {reason(error)}")
        return
    counts = summary.get("counts") if isinstance(summary, dict) else None
    counted = counts.get("collected") if isinstance(counts, dict) else None
    if isinstance(counted, int) and counted != listed:
        text = f"{MANIFEST} lists {plural(listed, 'file')}, but {SUMMARY} counts {counted:,}"
        if summary.get("tool") == "doubleagent":
            yield f"changed: {text}"
        else:  # another collector may count in another way
            say(f"note: {text}")


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)
