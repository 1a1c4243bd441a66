"""The small records that pass from reading an input to detection and parsing."""

from typing import Any, Dict, List, NamedTuple, Optional, Tuple

from ..limits import Limits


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


class Base(NamedTuple):
    """A directory that catalog entries are relative to."""

    kind: str  # home, project, volume or system
    path: str  # on the examined host
    user: str
    inferred: bool


class File(NamedTuple):
    """A regular file, attributed to an agent."""

    base: Base
    agent: str
    path: str  # on the examined host
    relative: str  # under its base, with forward slashes; in a moved home, where it would lie by default
    local: str  # on this machine; empty for a withheld file
    size: int
    mtime: float  # as the evidence records it; 0 if unknown


class Evidence:
    """What one input holds. Its files can be opened only while the input is open."""

    def __init__(self, path: str, kind: str) -> None:
        self.input = path
        self.kind = kind  # archive, collected or loose
        self.host = ""
        self.zone: Any = None  # picklable, with to_utc(local epoch seconds); None if unknown
        self.bases: List[Base] = []
        self.files: List[File] = []
        self.withheld: List[File] = []  # known to exist on the host, but not readable in this input
        self.projects: List[Dict[str, Any]] = []  # path, users, inferred, remotes and head of each
        self.notes: List[str] = []
        self.problems: List[str] = []

    def problem_lines(self) -> List[str]:
        return list(self.problems)

    def may_hide_files_of(self, base: Base) -> bool:
        """Whether something that could not be read may have held files of a base."""
        return any(base.path in line for line in self.problems)

    def real_path(self, file: File) -> str:
        """A path at which a worker process, or SQLite, can open a file."""
        return file.local
