"""Opening any input as evidence: an archive, a collection, a disk image, or a loose tree."""

import contextlib
import os
import stat
from typing import BinaryIO, Iterator, Optional

from ..archive import manifest
from ..catalog import Catalog, load
from ..errors import Fatal
from ..fs.mapped_root import TreeRoot
from ..fs.os_files import OsFileSystem, open_bytes, to_text, without_links
from ..outputs import work_directory
from ..survey.scan import FirstNames
from . import collection, layouts, unread
from .evidence import Evidence, ReadOptions

_MOST_PASSES = 4


@contextlib.contextmanager
def open_input(path: str, options: ReadOptions) -> Iterator[Evidence]:
    """Raises Fatal if the input cannot be opened. What was unpacked is removed when the block ends."""
    catalog = (load().with_snapshots() if options.snapshots else load()).with_home_entries(options.extra_entries)
    with contextlib.ExitStack() as stack:
        try:
            top = _top_of(path)
            if top:
                evidence = _read_directory(path, top, catalog, options)
            else:
                evidence = _read_file(path, catalog, options) or _read_archive(path, stack, catalog, options)
            stack.enter_context(evidence.resources)
            _read_inner_systems(evidence, catalog, options)
            unread.as_usual(evidence, catalog)
            unread.add_gaps(evidence, catalog)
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
        top.listdir(top.top)
        top.fs.check_entry(top.top)
        evidence = _read(path, top, catalog, options)
    except OSError as error:
        if isinstance(error.filename, str) and error.filename.startswith(top.top):
            error.filename = top.located(os.path.normpath(error.filename))
        raise
    return evidence


def _read_file(path: str, catalog: Catalog, options: ReadOptions) -> Optional[Evidence]:
    """A disk image or a transcript. None for anything else."""
    from . import disks, single_file

    return disks.read_input(path, catalog, options) or single_file.read(path, catalog, options)


def _read_inner_systems(evidence: Evidence, catalog: Catalog, options: ReadOptions) -> None:
    """Each kind may hold the others."""
    while evidence.folders or evidence.images or evidence.disks:
        from . import container_image, disks, guests

        guests.read_folders(evidence, catalog, options)
        while evidence.images:
            container_image.read(evidence, evidence.images.pop(0), catalog, options)
        if evidence.disks:
            disks.read_met(evidence, catalog, options)


def _read_archive(path: str, stack: contextlib.ExitStack, catalog: Catalog, options: ReadOptions) -> Evidence:
    from ..archive import checksum_file
    from . import guests
    from .unpack import Unpacker
    from .unpack_selection import Selection

    check = checksum_file.check(path)
    directory = stack.enter_context(work_directory(options.work_dir))
    unpacker = Unpacker(path, directory, Selection.of_all(catalog), options)
    unpacker.unpack()
    # What is read may point to members that were passed over, such as the target of a link.
    for passes_left in reversed(range(_MOST_PASSES)):
        evidence = _read(path, TreeRoot(unpacker.tree.top, unpacker.tree), catalog, options)
        guests.read_folders(evidence, catalog, options)
        if not (passes_left and unpacker.fetch_missed()):
            break
        evidence.resources.close()
    if unpacker.has_zoneless_times and evidence.kind == "loose":
        evidence.notes.append("this zip stores file times without a zone; they are read as UTC")
    evidence.notes[:0] = ([check.note] if check else []) + unpacker.notes
    evidence.problems[:0] = unpacker.problems
    evidence.gaps += unpacker.gaps(to_text(OsFileSystem().name(path)))
    return evidence


def _read(path: str, top: TreeRoot, catalog: Catalog, options: ReadOptions) -> Evidence:
    root = collection.find(top)
    if root:
        return collection.read(path, root, catalog, options)
    from . import loose, nested

    evidence = Evidence(path, "loose")
    below = layouts.folders(top, top.top)
    # An image, a home or a project may have a folder of that name too.
    is_wrapper = not layouts.is_image(top) and not FirstNames(catalog).occur_in(top.listdir(top.top))
    if "fs" in below and is_wrapper:
        others = ", ".join(sorted(name + "/" for name in below if name != "fs"))
        evidence.notes.append(
            f"there is no {manifest.NAME}, so fs/ is read as a loose tree" + (others and f"; not read: {others}")
        )
        loose.read(evidence, top.below(below["fs"]), catalog, options, is_input=False)
    else:
        loose.read(evidence, top, catalog, options, is_input=not top.tree)
        if is_wrapper:
            nested.meet_unnamed(evidence, top)
    return evidence
