"""Opening any input as evidence: an archive, a collection, a disk image, or a loose tree."""

import contextlib
import os
import stat
from typing import BinaryIO, Iterator, List, Optional

from ..archive import manifest
from ..catalog import Catalog, load
from ..discovery.scan import FirstNames
from ..errors import Fatal
from ..fs.mapped_root import TreeRoot
from ..fs.os_files import open_bytes, without_links
from ..outputs import work_directory
from . import collection, layouts
from .evidence import Evidence, ReadOptions

_MOST_PASSES = 4
_ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.xz", ".tar.bz2", ".tar.zst", ".7z")


@contextlib.contextmanager
def open_input(path: str, options: ReadOptions) -> Iterator[Evidence]:
    """Raises Fatal if the input cannot be opened. What was unpacked is removed when the block ends."""
    catalog = load().with_home_entries(options.extra_entries)
    with contextlib.ExitStack() as stack:
        try:
            top = _top_of(path)
            if top:
                evidence = _read_directory(path, top, catalog, options)
            else:
                evidence = _read_disk(path, catalog, options) or _read_archive(path, stack, catalog, options)
            stack.enter_context(evidence.resources)
            if evidence.disks:
                from . import disks

                disks.read_met(evidence, catalog, options)
        except OSError as error:
            raise Fatal.from_os(error, path) from error
        evidence.is_zone_given = bool(options.timezone)
        evidence.bases.sort(key=lambda base: (base.kind, base.path, base.user))
        evidence.files.sort(key=lambda file: file.path)
        evidence.projects.sort(key=lambda project: str(project["path"]))
        yield evidence


def open_raw(path: str) -> BinaryIO:
    """The bytes of a file or device, for carving. Raises Fatal if they cannot be had."""
    try:
        return open_bytes(path)
    except OSError as error:
        raise Fatal.from_os(error, path) from error


def _top_of(path: str) -> Optional[TreeRoot]:
    """The top of an input that is read in place. None for one that must be unpacked."""
    return TreeRoot(without_links(path), given=path) if stat.S_ISDIR(os.stat(path).st_mode) else None


def _read_directory(path: str, top: TreeRoot, catalog: Catalog, options: ReadOptions) -> Evidence:
    try:
        names = top.listdir(top.top)
        top.fs.check_entry(top.top)
        evidence = _read(path, top, catalog, options)
    except OSError as error:
        if isinstance(error.filename, str) and error.filename.startswith(top.top):
            error.filename = top.located(os.path.normpath(error.filename))
        raise
    _note_archives(evidence, names)
    return evidence


def _read_disk(path: str, catalog: Catalog, options: ReadOptions) -> Optional[Evidence]:
    from . import disks

    return disks.read_input(path, catalog, options)


def _read_archive(path: str, stack: contextlib.ExitStack, catalog: Catalog, options: ReadOptions) -> Evidence:
    from ..archive import checksum_file
    from ..discovery import deep
    from . import hostinfo
    from .unpack import Unpacker
    from .unpack_selection import Selection

    check = checksum_file.check(path)
    directory = stack.enter_context(work_directory(options.work_dir))
    unpacker = Unpacker(path, directory, Selection(catalog, (*hostinfo.GLOBS, *deep.wanted(catalog))), options)
    unpacker.unpack()
    # What is read may point to members that were passed over, such as the target of a link.
    for passes_left in reversed(range(_MOST_PASSES)):
        evidence = _read(path, TreeRoot(unpacker.tree.top, unpacker.tree), catalog, options)
        if not (passes_left and unpacker.fetch_missed()):
            break
        evidence.resources.close()
    if unpacker.has_zoneless_times and evidence.kind == "loose":
        evidence.notes.append("this zip stores file times without a zone; they are read as UTC")
    evidence.notes[:0] = ([check.note] if check else []) + unpacker.notes
    evidence.problems[:0] = unpacker.problems
    _note_archives(evidence, unpacker.left_near_top)
    return evidence


def _read(path: str, top: TreeRoot, catalog: Catalog, options: ReadOptions) -> Evidence:
    root = collection.find(top)
    if root:
        return collection.read(path, root, catalog, options)
    from . import loose

    evidence = Evidence(path, "loose")
    below = layouts.folders(top, top.top)
    # An image, a home or a project may have a folder of that name too.
    if "fs" in below and not layouts.is_image(top) and not FirstNames(catalog).occur_in(top.listdir(top.top)):
        others = ", ".join(sorted(name + "/" for name in below if name != "fs"))
        evidence.notes.append(
            f"there is no {manifest.NAME}, so fs/ is read as a loose tree" + (others and f"; not read: {others}")
        )
        loose.read(evidence, top.below(below["fs"]), catalog, options, is_input=False)
    else:
        loose.read(evidence, top, catalog, options, is_input=not top.tree)
    return evidence


def _note_archives(evidence: Evidence, names: List[str]) -> None:
    """An input that only wraps the real one must not pass for a clean host."""
    archives = sorted(name for name in names if name.lower().endswith(_ARCHIVE_SUFFIXES))
    if archives:
        more = f" and {len(archives) - 1} more" if len(archives) > 1 else ""
        evidence.notes.append(f"archives inside an input are not opened: {archives[0]}{more}; give each as an input")
