"""Where container engines keep their data: at their usual places, or where their settings say."""

import re
from typing import Iterable, Iterator, List, Tuple

from ..catalog import ENGINES, Catalog
from ..formats.text import decode
from ..fs.root import Root, join
from . import systems
from .search import search_glob

_MOST_BYTES = 1 << 20
# `"data-root": "X"` in JSON, `graphroot = "X"` in TOML, `--data-root X` in a unit file.
_MOVED = re.compile(
    r"""^[^#\n]*?(?:"(?:data-root|graph)"\s*:\s*"([^"\n]+)"|--(?:data-root|graph)[= ]["']?([^\s"']+))"""
    r"""|^[ \t]*(?:graphroot|rootless_storage_path|root|data_root)\s*=\s*["']([^"'\n]+)""",
    re.MULTILINE,
)
_REMAPPED = re.compile(r"[0-9]+\.[0-9]+|[0-9a-f]{8}")  # userns-remap's UID.GID, and nerdctl's hash of a socket


def roots(root: Root, home_paths: Iterable[str], catalog: Catalog) -> List[str]:
    """The host paths at which an engine's data may lie. Most do not exist."""
    tops = {"root": [systems.drive_of(root) + "/"], "home": list(home_paths)}
    found: List[str] = []
    for what, under, path in catalog.rows(ENGINES):
        for top in tops[under]:
            found += [join(top, path)] if what == "data" else _named_in(root, top, path)
    return list(dict.fromkeys(path for top in found for path in (top, *_remapped(root, top))))


def listings(root: Root, paths: Iterable[str]) -> Iterator[Tuple[str, List[str]]]:
    """The local path of each that can be listed, once, with its names."""
    for local in dict.fromkeys(filter(None, map(root.directory, paths))):
        try:
            yield local, root.listdir(local)
        except OSError:
            continue  # the search for volumes reports it


def _named_in(root: Root, top: str, glob: str) -> Iterator[str]:
    start = root.directory(top)
    for hit in search_glob(root, start, glob) if start else ():
        try:
            text = decode(root.fs.read(root.locate(root.host_path(hit.local)), _MOST_BYTES))
        except OSError:
            continue
        for match in _MOVED.finditer(text):
            path = next(filter(None, match.groups())).replace("\\\\", "/")
            yield re.sub(r"^(?:~|\$HOME|\$\{HOME\})(?=/)", lambda _: top, path).rstrip("/")


def _remapped(root: Root, top: str) -> List[str]:
    return [join(top, name) for _, names in listings(root, [top]) for name in names if _REMAPPED.fullmatch(name)]
