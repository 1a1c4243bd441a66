"""The small records that pass from reading an input to detection and parsing."""

import contextlib
from typing import Any, Dict, List, NamedTuple, Optional, Tuple

from ..discovery.bases import Base
from ..fs.file_system import FileSystem
from ..fs.mapped_root import TreeRoot
from ..gaps import Gap
from ..limits import Limits
from ..survey.guest_folders import Folder
from ..survey.packed import Packed

__all__ = ["Base", "Evidence", "File", "Problem", "ReadOptions"]


class ReadOptions(NamedTuple):
    user: str = ""
    host: str = ""
    work_dir: Optional[str] = None
    projects: bool = True
    salvage: bool = False
    timezone: str = ""
    limits: Limits = Limits()
    # (agent, glob) for each dropped-in parser whose agent the catalog does not name.
    extra_entries: Tuple[Tuple[str, str], ...] = ()
    guests: bool = True
    depth: int = 0  # how many guests enclose what is being read
    recover: bool = False
    snapshots: bool = False  # whether to reach the objects that snapshot repositories borrow from a project


class File(NamedTuple):
    """A regular file, attributed to an agent."""

    base: Base
    agent: str
    path: str  # on the examined host
    relative: str  # under its base, with forward slashes; in a moved home, where it would lie by default
    local: str  # in `fs`; empty for a withheld file
    size: int
    mtime: float  # as the evidence records it; 0 if unknown
    fs: FileSystem
    original: str = ""  # for a copy such as `.bak` that is read in its stead, the path that it was made from
    same_as: str = ""  # the path on the host, if `path` was changed to tell two copies of it apart


class MetDisk(NamedTuple):
    """A disk image that waits to be read."""

    root: TreeRoot
    file: Packed
    depth: int
    outer: str = ""  # what goes before the paths of `root`


class MetFolder(NamedTuple):
    """A guest's root, or a saved container image, that waits to be read."""

    root: TreeRoot
    folder: Folder
    depth: int
    outer: str = ""  # what goes before the paths of `root`


class Problem(NamedTuple):
    """Something that could not be read."""

    path: str  # as the analyst finds it
    why: str
    host_path: str = ""  # empty where that is unknown, as for a member of an archive

    def lies_in(self, directory: str) -> bool:
        """Whether it is at or below a directory of the examined host, which in an archive may lie at any depth."""
        if directory in ("/", "."):
            return True
        if self.host_path:
            return _between_slashes(self.host_path).startswith(_between_slashes(directory))
        return _between_slashes(directory) in _between_slashes(self.path)


def _between_slashes(path: str) -> str:
    """So that only whole names match. An archive keeps a drive as a folder without the colon."""
    return "/" + path.replace("\\", "/").replace(":/", "/").strip("/") + "/"


class Evidence:
    """What one input holds. Its files can be opened only while the input is open."""

    def __init__(self, path: str, kind: str, resources: Optional[contextlib.ExitStack] = None) -> None:
        self.input = path
        self.kind = kind  # archive, collected or loose
        self.host = ""
        self.zone: Any = None  # picklable, with to_utc(local epoch seconds); None if unknown
        self.is_zone_given = False  # by --timezone, which holds for guests too
        self.bases: List[Base] = []
        self.files: List[File] = []
        self.withheld: List[File] = []  # known to exist on the host, but not readable in this input
        self.links: List[Tuple[File, str]] = []  # each with its text; none was followed
        self.projects: List[Dict[str, Any]] = []  # path, users, inferred, remotes and head of each
        self.collected = ""  # when a collector began, spelt as a row's time is
        self.manifest_hashes: Dict[str, str] = {}  # by host path
        self.notes: List[str] = []
        self.problems: List[Problem] = []
        self.gaps: List[Gap] = []
        self.guest_zones: Dict[str, Any] = {}  # by `Base.outer`, for the guests that have their own
        self.disks: List[MetDisk] = []
        self.folders: List[MetFolder] = []
        self.images: List[MetFolder] = []
        self.guests: Dict[str, str] = {}  # those that were read: by name, the folder that one was made to work on
        self.disk_hosts: Dict[str, str] = {}  # by `OUTER!`, the host of each disk that is no guest's
        self.resources = resources or contextlib.ExitStack()  # closed with the input

    def host_of(self, base: Base) -> str:
        return next((host for outer, host in self.disk_hosts.items() if base.outer.startswith(outer)), self.host)

    def zone_of(self, base: Base) -> Any:
        """WSL takes its host's zone. Any other guest that names none has an unknown one."""
        follows_host = not base.guest or base.guest.startswith("wsl:")
        return self.guest_zones.get(base.outer, self.zone if follows_host or self.is_zone_given else None)

    def problem_lines(self) -> List[str]:
        return [f"{problem.path}: {problem.why}" for problem in self.problems]

    def may_hide_files_of(self, base: Base) -> bool:
        """Whether something that could not be read may have held files of a base."""
        return any(problem.lies_in(base.path) for problem in self.problems)

    def real_path(self, file: File) -> str:
        """A path at which a worker process, or SQLite, can open a file. Inside a disk image, this extracts it."""
        return file.fs.real_file(file.local, lambda why: self.problems.append(Problem(file.path, why, file.path)))
