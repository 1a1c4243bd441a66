"""What a manifest row says of its file: the path on the examined host, its base, and its agent."""

from typing import Any, Dict, Iterable, List, Optional

from ..archive import manifest
from ..archive.manifest import Row, is_windows, text
from ..catalog import Catalog, Table
from ..discovery import volumes
from ..discovery.walk import respell
from ..fs.file_system import FileSystem
from .evidence import Base, File

_BASE_KINDS = ("home", "project", "volume", "system")


class Describer:
    def __init__(
        self, fs: FileSystem, summary: Dict[str, Any], rows: Iterable[Row], catalog: Catalog, user: str
    ) -> None:
        """Reads all the rows once, to learn which bases are projects and how paths are written."""
        self._fs, self._catalog = fs, catalog
        self._user = user
        projects, has_host_paths = set(listed(summary, "projects")), text(summary, "tool") == "doubleagent"
        for row in rows:
            if text(row, "agent") == "project" and text(row, "base_kind") in ("", "project"):
                projects.add(text(row, "home"))
            has_host_paths &= text(row, "archive_path") in ("", "fs" + text(row, "path"))
        self._mount = "" if has_host_paths else _mount_point(summary)
        self._homes = {_key(self._on_host(path)) for path in listed(summary, "homes")}
        self._projects = {_key(path): path for path in map(self._on_host, sorted(projects)) if path}

    @property
    def projects(self) -> List[str]:
        return list(self._projects.values())

    def table(self, kind: str) -> Table:
        return self._catalog.project if kind == "project" else self._catalog.home

    def file(self, row: Row) -> File:
        """With no local path yet. Its agent is empty if neither the row nor the catalog names one."""
        path = self._on_host(text(row, "path")) or (manifest.stored_path(row) or "")[len("fs") :]
        home, agent = self._on_host(text(row, "home")) or self._guess_home(path), text(row, "agent")
        relative = text(row, "relative") or _below(path, home) or _name(path)
        kind = self._kind(row, home, relative)
        entry = self.table(kind).attribute(relative) or self.table(kind).folded.attribute(relative)
        if entry and kind != "volume":
            relative = respell(relative, entry.glob)
            agent = entry.agent if agent in ("", "project") else agent
        home = self._projects.get(_key(home), home) if kind == "project" else home
        base = Base(kind, home, text(row, "user") or self._user, False, text(row, "guest"), text(row, "guest_root"))
        size, mtime = int(manifest.number(row, "size")), manifest.number(row, "mtime") // 1
        return File(base, agent, path, relative, "", size, mtime, self._fs)

    def _on_host(self, path: str) -> str:
        rest = _below(path, self._mount) if self._mount else None
        return path if rest is None else "/" + rest

    def _kind(self, row: Row, home: str, relative: str) -> str:
        if text(row, "base_kind") in _BASE_KINDS:
            return text(row, "base_kind")
        # A home may be given as a project too, and stays the base of what the home table names.
        is_homes = (
            _key(home) in self._homes and text(row, "agent") != "project" and self._catalog.home.attribute(relative)
        )
        if _key(home) in self._projects and not is_homes:
            return "project"
        return "volume" if _name(home) == "_data" and text(row, "user") in (volumes.VOLUME_USER, "") else "home"

    def _guess_home(self, path: str) -> str:
        """For a row that names none: the shortest start of its path under which the catalog knows the rest."""
        plain = _slashes(path)
        cuts = [at for at, character in enumerate(plain) if character == "/"]
        for table in (self._catalog.home.folded, self._catalog.project.folded):
            for at in cuts:
                if table.attribute(plain[at + 1 :]):
                    return path[:at] or "/"
        return path[: cuts[-1]] if cuts else ""


def listed(summary: Dict[str, Any], key: str) -> List[str]:
    """A list of texts in collection.json. PowerShell writes a list of one as that one."""
    value = summary.get(key)
    items = value if isinstance(value, list) else [value]
    texts = (text(item, "path") if isinstance(item, dict) else item for item in items)
    return [item for item in texts if item and isinstance(item, str)]


def _mount_point(summary: Dict[str, Any]) -> str:
    """What other collectors put in front of the paths of an image. A live host's drive is part of its paths."""
    root, mode = _slashes(text(summary, "root")).rstrip("/"), text(summary, "mode")
    return "" if mode == "live" or (root.upper() == "C:" and mode != "image") else root


def _slashes(path: str) -> str:
    return path.replace("\\", "/") if is_windows(path) else path


def _key(path: str) -> str:
    """What two spellings of one directory share."""
    plain = _slashes(path).rstrip("/")
    return plain.lower() if is_windows(path) or plain.startswith("//") else plain


def _name(path: str) -> str:
    return _slashes(path).rstrip("/").rpartition("/")[2]


def _below(path: str, directory: str) -> Optional[str]:
    """The rest of a path that lies at or under a directory, with forward slashes."""
    if not (_key(path) + "/").startswith(_key(directory) + "/"):
        return None
    return "/".join(_slashes(path).split("/")[_key(directory).count("/") + 1 :]).strip("/")
