"""An input that is one transcript."""

import os
from typing import Optional, Tuple

from ..catalog import NOT_AGENTS, TRANSCRIPTS, Catalog
from ..discovery import zones
from ..discovery.walk import SIDECARS
from ..fs.mapped_root import TreeRoot
from ..fs.os_files import OsFileSystem, to_text, without_links
from ..survey import by_content, roles, signs
from .evidence import Base, Evidence, File, ReadOptions
from .loose_agent_dir import endings

_TEXT_STARTS = (b"{", b"[", b"#", signs.SQLITE)
_BEFORE_TEXT = b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"


def read(path: str, catalog: Catalog, options: ReadOptions) -> Optional[Evidence]:
    """None if it is no transcript. Raises OSError."""
    above, name = OsFileSystem().split(without_links(path))
    folder = TreeRoot(above)
    local = folder.child(folder.top, name)
    head = folder.fs.read(local, signs.HEAD_BYTES) if folder.is_file(local) else b""
    if not head.lstrip(_BEFORE_TEXT).startswith(_TEXT_STARTS) or head[257:262] == b"ustar":
        return None
    name = to_text(folder.fs.name(path))
    agent, relative, above = _by_place(path, catalog) or _by_content(path, name, head, catalog)
    if not agent:
        return None
    evidence = Evidence(path, "loose")
    evidence.host, evidence.zone = options.host, zones.choose(options.timezone, None, None, evidence.notes.append)
    # Away from the agent's own folder, the home around a file is the analyst's.
    base = Base("home", ".", options.user or roles.conventional_user(above), True)
    evidence.bases.append(base)
    for suffix in ("", *SIDECARS):
        status = folder.status(local + suffix)
        if status and folder.is_file(local + suffix):
            facts = (local + suffix, status.st_size, max(0, status.st_mtime // 1), folder.fs)
            evidence.files.append(File(base, agent, name + suffix, relative + suffix, *facts))
    evidence.notes.append(f"read the input as one transcript of {agent}; nothing beside it was looked at")
    return evidence


def _by_place(path: str, catalog: Catalog) -> Optional[Tuple[str, str, str]]:
    """Its agent, its path under a home, and that home, if it still lies where the agent put it."""
    for relative, above in endings(path):
        entry = catalog.home.attribute(relative)
        is_telling = entry and entry.agent not in NOT_AGENTS and (entry.glob.startswith(".") or "/" in entry.glob)
        if entry and is_telling and catalog.patterns(TRANSCRIPTS).matches(signs.original_name(relative)):
            return entry.agent, relative, above if "/" in relative else ""
    return None


def _by_content(path: str, name: str, head: bytes, catalog: Catalog) -> Tuple[str, str, str]:
    names = by_content.original_names(to_text(os.path.abspath(path)).replace(os.sep, "/"))
    known = signs.Signs(catalog)
    shown = known.of(names, head) or known.of(names, head, any_name=True)
    return (shown[0].agent, by_content.usual_place(shown[0], name), "") if shown else ("", "", "")
