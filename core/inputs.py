"""Opening any input as evidence: an archive, a collection, or a loose tree."""

import contextlib
import os
import stat
from typing import Iterator, List, Optional, Set

from . import catalog as catalogs
from . import layouts, manifest
from .catalog import Catalog
from .errors import Fatal
from .outputs import work_directory
from .records import Evidence, ReadOptions
from .terminal import plural
from .treeroot import TreeRoot

_MOST_PASSES = 4
_DEEPEST_COLLECTION = 2


@contextlib.contextmanager
def open_input(path: str, options: ReadOptions) -> Iterator[Evidence]:
    """Raises Fatal if the input cannot be opened. What was unpacked is removed when the block ends."""
    catalog = catalogs.load().with_home_entries(options.extra_entries)
    with contextlib.ExitStack() as stack:
        try:
            if stat.S_ISDIR(os.stat(path).st_mode):
                evidence = _read_directory(path, catalog, options)
            else:
                evidence = _read_archive(path, stack, catalog, options)
        except OSError as error:
            raise Fatal.from_os(error, path) from error
        evidence.bases.sort(key=lambda base: (base.kind, base.path, base.user))
        evidence.files.sort(key=lambda file: file.path)
        evidence.projects.sort(key=lambda project: str(project["path"]))
        yield evidence


def _read_directory(path: str, catalog: Catalog, options: ReadOptions) -> Evidence:
    top = TreeRoot(os.path.realpath(path))
    try:
        top.listdir(top.top)
        os.lstat(os.path.join(top.top, os.curdir))  # a directory may be listable and still closed
        return _read(path, top, catalog, options)
    except OSError as error:
        if isinstance(error.filename, str) and error.filename.startswith(top.top):  # name it as it was given
            rest = error.filename[len(top.top) :].lstrip(os.sep)
            error.filename = path if rest in ("", os.curdir) else os.path.join(path, rest)
        raise


def _read_archive(path: str, stack: contextlib.ExitStack, catalog: Catalog, options: ReadOptions) -> Evidence:
    from . import deep, hostinfo, sidecar
    from .selection import Selection
    from .unpack import Unpacker

    check = sidecar.check(path)
    directory = stack.enter_context(work_directory(options.work_dir))
    unpacker = Unpacker(path, directory, Selection(catalog, (*hostinfo.GLOBS, *deep.wanted(catalog))), options)
    unpacker.unpack()
    # What is read may point to members that were passed over, such as the target of a link.
    for remaining in reversed(range(_MOST_PASSES)):
        evidence = _read(path, TreeRoot(unpacker.tree.top, unpacker.tree), catalog, options)
        if not (remaining and unpacker.fetch_missed()):
            break
    if unpacker.has_zoneless_times and evidence.kind == "loose":
        evidence.notes.append("this zip stores file times without a zone; they are read as UTC")
    evidence.notes[:0] = ([check.note] if check else []) + unpacker.notes
    evidence.problems[:0] = unpacker.problems
    return evidence


def _read(path: str, top: TreeRoot, catalog: Catalog, options: ReadOptions) -> Evidence:
    from . import loose

    collection = _find_collection(top)
    if collection:
        return _read_collection(path, collection, catalog, options)
    evidence = Evidence(path, "loose")
    files = layouts.folders(top, top.top).get("fs")
    if files and not layouts.is_whole_system(top):
        _read_without_manifest(evidence, top, files, catalog, options)
    else:
        loose.read(evidence, top, catalog, options, is_input=not top.tree)
    return evidence


def _find_collection(top: TreeRoot) -> Optional[TreeRoot]:
    """The collection at the top, or in the only folder there, as when an archive is unpacked or packed again."""
    local = top.top
    for _ in range(_DEEPEST_COLLECTION + 1):
        below = layouts.folders(top, local)
        if _is_collection(top, local, list(below)):
            return top.below(local)
        below.pop("__MACOSX", None)
        if len(below) != 1:
            break
        (local,) = below.values()
    return None


def _is_collection(top: TreeRoot, local: str, folders: List[str]) -> bool:
    """A collection from a host with no agents has no `fs/`."""
    if not os.path.lexists(top.child(local, manifest.NAME)):
        return False
    return "fs" in folders or (not folders and os.path.lexists(top.child(local, "collection.json")))


def _read_collection(path: str, root: TreeRoot, catalog: Catalog, options: ReadOptions) -> Evidence:
    from .collection import Collection

    evidence = Evidence(path, "archive" if root.tree else "collected")
    collection = Collection(evidence, root, catalog, options)
    collection.read()
    unnamed = set(collection.unnamed())
    if unnamed and collection.is_damaged:
        unnamed -= _infer(evidence, root, unnamed, catalog, options)
    if unnamed:
        first = root.host_path(min(unnamed))[1:]
        evidence.notes.append(
            f"WARNING not in the manifest, and not read: {plural(len(unnamed), 'file')}, such as {first}"
        )
    return evidence


def _infer(evidence: Evidence, root: TreeRoot, unnamed: Set[str], catalog: Catalog, options: ReadOptions) -> Set[str]:
    """Attribute the files whose manifest rows are lost as a loose tree's would be. Returns those that could be."""
    from . import loose

    guessed = Evidence(evidence.input, "loose")
    loose.read(guessed, root.below(root.child(root.top, "fs")), catalog, options, is_input=False)
    known = {(base.kind, base.path, base.user): base for base in evidence.bases}
    files = [file for file in guessed.files if file.local in unnamed]
    for file in files:
        evidence.files.append(file._replace(base=known.setdefault(file.base[:3], file.base)))
    evidence.bases = list(known.values())
    new_projects = {file.base.path for file in files}.difference(project["path"] for project in evidence.projects)
    evidence.projects += [project for project in guessed.projects if project["path"] in new_projects]
    if files:
        evidence.notes.append(
            f"WARNING inferred from their paths, since the manifest is damaged: {plural(len(files), 'file')}"
        )
    return {file.local for file in files}


def _read_without_manifest(
    evidence: Evidence, top: TreeRoot, files: str, catalog: Catalog, options: ReadOptions
) -> None:
    from . import loose

    evidence.notes.append(f"there is no {manifest.NAME}, so fs/ is read as a loose tree")
    loose.read(evidence, top.below(files), catalog, options, is_input=False)
