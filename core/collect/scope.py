"""What a collection or an inventory covers: the host, its homes, their projects and the container volumes."""

import contextlib
import functools
import os
import stat
import sys
from typing import TYPE_CHECKING, Any, Dict, Iterator, List, NamedTuple, Optional, Set, Tuple

from .. import catalog
from ..archive.manifest_gaps import advised
from ..discovery import homes, registry, systems, volumes, zones
from ..discovery.bases import Site, outside
from ..discovery.hostname import host_name
from ..errors import Fatal
from ..fs.mapped_root import TreeRoot
from ..fs.os_files import OsFileSystem, to_text, without_links
from ..fs.root import Root
from ..gaps import Gap
from ..outputs import work_directory
from ..real_files import IN_THE_CLOUD, reason
from .budget import Budget
from .log import Log
from .options import CollectOptions

if TYPE_CHECKING:
    from ..disk.disk import Disk

_MOST_NOTES = 20
# These happen to root and Administrator too, who would not expect to have missed anything.
_ADVICE = {
    "operation not permitted": "on macOS, give Full Disk Access to the program that starts the collector",
    IN_THE_CLOUD: "nothing was downloaded",
}


class Guest(NamedTuple):
    root: Root
    name: str
    prefix: str
    depth: int  # 1 for a guest of the host itself
    resources: contextlib.ExitStack


class HostScope:
    """Everything but the projects is found on creation. Bad options raise Fatal before anything is written."""

    def __init__(self, options: CollectOptions, log: Log, guest: Optional[Guest] = None) -> None:
        self.options, self._log = options, log
        self.guest = guest
        self.resources = guest.resources if guest else contextlib.ExitStack()  # closed once all is copied
        self.gaps: List[Gap] = []
        self.guests: List[Dict[str, Any]] = []  # for collection.json
        self.catalog = catalog.load().with_snapshots() if options.deep else catalog.load()
        self.work_dir: Optional[str] = None  # for the private copies through which databases are read
        self.root = guest.root if guest else self._open_disk(options.root) or _open_root(options.root)
        self.mode = "live" if self.root.live else "image"
        self._given = [self._given_project(path) for path in options.project]
        self.host, self.host_source = self._host_name()
        self.users = [name.strip() for names in options.users for name in names.split(",") if name.strip()]
        if options.users and not self.users:
            raise Fatal("-u: no user is named")
        self.all_homes, self.unreadable_sources = homes.find(self.root, deep=options.deep and not options.inventory)
        self.homes = homes.select(self.all_homes, self.users)
        paths = [home.path for home in self.homes]
        self.docker = volumes.Volumes([], [], []) if options.no_docker else volumes.find(self.root, paths, self.catalog)
        self.projects: List[Site] = []
        self._problems = 0
        self._known_projects: Set[object] = set()
        self._known_homes = {self.root.fs.identity(home.local) for home in self.all_homes}
        self._warned: Set[Tuple[str, str]] = set()
        self._tell()

    def gap(self, gap: Gap) -> None:
        self.gaps.append(advised(gap))

    def of_guest(self, root: Root, name: str, prefix: str) -> "HostScope":
        """-u and -p speak of the host, so they choose nothing inside a guest."""
        guest = Guest(root, name, prefix, self.guest.depth + 1 if self.guest else 1, self.resources)
        scope = HostScope(self.options._replace(users=(), project=(), host=self.host), self._log, guest)
        scope.work_dir = self.work_dir
        return scope

    def add_guest(self, scope: "HostScope", workspace: str) -> None:
        """Take over what was learned of a guest, once it has been listed."""
        assert scope.guest
        prefix = scope.guest.prefix
        self.gaps += [gap._replace(path=outside(prefix, gap.path)) for gap in scope.gaps]
        self.guests.append(
            {"guest": scope.guest.name, "root": prefix, "workspace": workspace, "timezone": zones.describe(scope.root)}
        )
        self.guests += [{**inner, "root": prefix + inner["root"]} for inner in scope.guests]

    def mount(self, opened: "Disk", path: str) -> Optional[TreeRoot]:
        """The files of a disk that is called `path`. None if no volume can be read."""
        work_dir = self.resources.enter_context(work_directory(self.work_dir))
        files = opened.mount(work_dir, lambda why: self._log.warn(f"{path}: {why}"), False, registry.drive_letters)
        self.gaps += opened.gaps(path)
        for point in () if self.options.deep else files.placeless():
            why = "a volume whose place is not recorded, so no home was looked for in it"
            self.gap(Gap("disk_volume", to_text(point), 0, why, "run collect --deep"))
        for note in opened.notes(path, files):
            if note.startswith("WARNING "):
                self._log.warn(note.partition(" ")[2])
            else:
                self._log.note(note)
        return TreeRoot("/", fs=files) if files.mounts else None

    def _open_disk(self, given: Optional[str]) -> Optional[Root]:
        """None if -r names no disk image."""
        if not given or not _is_file(given):
            return None
        from ..disk import disk

        try:
            opened = disk.named(given, self.resources)
        except OSError as error:
            raise Fatal.from_os(error, given) from error
        root = self.mount(opened, to_text(opened.image.name)) if opened else None
        if opened and not root:
            self.resources.close()
            raise Fatal("; ".join(gap.line() for gap in self.gaps) or f"{given}: the disk is blank")
        return root and self._system_drive(root)

    def _system_drive(self, root: TreeRoot) -> TreeRoot:
        """KAPE's VHDX has a folder for each drive. Homes are looked for at the top, so that of C: stands for it."""
        local = root.directory("C:/") or root.top
        if local == root.top or root.directory("/Users") or not root.directory("C:/Users"):
            return root
        for name in root.listdir(root.top):
            if len(name) == 1 and root.child(root.top, name) != local:
                self.gap(Gap("disk_volume", name + ":", 0, "another drive's folder", "give the disk to report"))
        return root.below(local)

    def covers(self, user: str) -> bool:
        """Whether -u lets in what belongs to this user. What has no known owner may be anyone's."""
        return not self.users or not user or user in self.users or any(user in home.names for home in self.homes)

    def find_projects(self, budget: Budget, read_secrets: bool, deep: bool) -> None:
        """The directories that agent state names, each for the first user to name it, then those given with -p."""
        for home in (home for home in self.homes if not home.error):
            for local in self.named_by(Site(home.user, home.path, home.local), budget, read_secrets, deep):
                self.add_project(home.user, local)
        for local in self._given:
            self.add_project(self.enclosing_user(local), local)

    def add_project(self, user: str, local: str) -> None:
        if self.root.fs.identity(local) not in self._known_projects:
            self._known_projects.add(self.root.fs.identity(local))
            self.projects.append(Site(user, self.root.host_path(local), local))

    def add_home(self, home: Site) -> None:
        self._log.say(f"home of {home.user or 'no one'}: {home.path}")
        self.homes.append(homes.Home(*home))
        self.all_homes.append(self.homes[-1])

    def is_home(self, local: str) -> bool:
        return self.root.fs.identity(local) in self._known_homes

    def named_by(self, home: Site, budget: Budget, read_secrets: bool, deep: bool) -> Iterator[str]:
        """The local path of each project that the state in a home names."""
        if self.options.no_projects:
            return
        from ..discovery import projects

        for path in projects.discover(
            home.local,
            home.path,
            self.root,
            self.catalog,
            read_secrets=read_secrets,
            deep=deep,
            problem=self.discovery_problem,
            work_dir=self.work_dir,
            is_late=budget.is_late,
        ):
            local = systems.directory(self.root, path)
            if not local:
                self._tell_if_out_of_reach(path)
            elif not self.is_home(local):
                yield local

    def _tell_if_out_of_reach(self, project: str) -> None:
        """Most projects that cannot be found were deleted. One behind a closed folder may still be there."""
        try:
            self.root.locate(project)
        except OSError as error:
            if isinstance(error, PermissionError) or reason(error) in _ADVICE:
                self.discovery_problem(project, f"{reason(error)}; a project there is not collected")
                self.gap(Gap("unreadable", project, 0, reason(error), "run again as root or Administrator"))

    def discovery_problem(self, path: str, why: str) -> None:
        """A search of a whole disk without root meets thousands of these, so only the first few are notes."""
        self.warn_if_blocked(path, why.partition(";")[0])
        self._problems += 1
        text = f"discovery: {path}: {why}"
        if self._problems <= _MOST_NOTES:
            self._log.note(text)
            return
        self._log.record(text)
        if self._problems == _MOST_NOTES + 1:
            self._log.note("discovery: more places could not be read; a collection's log has them all")

    def warn_if_blocked(self, path: str, why: str) -> None:
        """Name the first path of each user that macOS withholds, or that lies in the cloud."""
        if why not in _ADVICE:
            return
        user = self.enclosing_user(self.root.local(path))
        if (user, why) not in self._warned:
            self._warned.add((user, why))
            whose = f"the home of {user}" if user else "the disk"
            self._log.warn(f"{whose} was not read in full: {path}: {why}; {_ADVICE[why]}")

    def enclosing_user(self, local: str) -> str:
        around = [home for home in self.all_homes if self.root.fs.is_within(local, home.local)]
        return max(around, key=lambda home: len(home.local)).user if around else ""

    def _given_project(self, path: str) -> str:
        if not path:
            raise Fatal("-p: no directory is named")
        local = Root(path, live=self.root.live).top
        if not isinstance(self.root.fs, OsFileSystem):  # a disk image has no mount point
            local = self.root.resolve(path) or self.root.local(path)
        elif not self.root.live:
            local = self._inside_root(path)
        try:
            local = self.root.locate(self.root.host_path(local))
        except OSError as error:
            error.filename = path
            raise Fatal.from_os(error) from error
        if not self.root.directory(self.root.host_path(local)):
            raise Fatal(f"{path}: not a directory")
        return local

    def _inside_root(self, path: str) -> str:
        """Links before the mount point are the analyst's and are followed. Those after it are the evidence's."""
        names = os.path.abspath(path).split(os.sep)
        for count in range(1, len(names) + 1):
            if Root(without_links(os.sep.join(names[:count]) + os.sep)).top == self.root.top:
                return functools.reduce(self.root.child, names[count:], self.root.top)
        raise Fatal(f"{path}: not inside {self.options.root}; with -r, give -p a path that includes the mount point")

    def _host_name(self) -> Tuple[str, str]:
        if self.options.host:
            return self.options.host, "option"
        if self.root.live:
            return _machine_name(), "host"
        own = host_name(self.root)
        if not own:
            self._log.note(f"the image has no host name of its own; {_machine_name()} is the machine that read it")
        return (own, "image") if own else (_machine_name(), "collector")

    def _tell(self) -> None:
        for path, why in self.unreadable_sources:
            self._log.warn(f"homes may be missing: {path}: {why}")
            self.warn_if_blocked(path, why)
        for user in self.users:
            if not homes.select(self.homes, [user]):
                self._log.warn(f"-u {user}: no home was found for this user")
        if not self.all_homes and not self.root.live and not self.guest:
            self._log.warn(f"no home was found under {self.options.root}; -r takes the top of a file system")
        for home in self.homes:
            if home.error:
                self._log.warn(f"home of {home.user} is not readable: {home.path}")
                self.warn_if_blocked(home.path, home.error)
        for path, why in self.docker.unreadable:
            self._log.note(f"docker: volumes in {path} were not examined: {why}")


def _is_file(path: str) -> bool:
    status = OsFileSystem().status(without_links(path))
    return status is not None and not stat.S_ISDIR(status.st_mode)


def _open_root(given: Optional[str]) -> Root:
    if given is None:
        return Root(systems.live_top(), live=True)
    if not given:  # an unset shell variable must not turn an image's collection into this machine's
        raise Fatal("-r: no directory is named")
    root = Root(without_links(given))
    try:
        if not stat.S_ISDIR(root.lstat(root.top).st_mode):
            raise Fatal(f"{given}: not a directory or a disk image; unpack an archive first")
        root.listdir(root.top)
    except OSError as error:
        error.filename = given
        raise Fatal.from_os(error) from error
    return root


def _machine_name() -> str:
    if sys.platform != "win32":
        return os.uname().nodename
    import socket

    return os.environ.get("COMPUTERNAME") or socket.gethostname()
