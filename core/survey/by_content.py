"""Agents' folders and transcripts that lie where no table expects them, known by what they hold."""

import re
from typing import Callable, Iterable, Iterator, List, Sequence

from ..catalog import Catalog
from ..discovery import volumes
from ..discovery.bases import Site
from ..discovery.deep import Place
from ..discovery.owners import Owners
from ..fs.os_files import to_text
from ..fs.root import Root
from ..gaps import Gap
from ..real_files import reason
from . import signs
from .signs import Sign, Signs

REMARK = "by their content; they may be a copy, or have come from another machine"
_UNKNOWN = "it looks like the conversations of an agent that is not known"


class Recogniser:
    def __init__(self, root: Root, homes: List[Site], catalog: Catalog) -> None:
        self._root, self._homes = root, homes
        self._signs, self._owners = Signs(catalog), Owners(root, homes)
        self.gaps: List[Gap] = []

    def places(self, files: Iterable[str], is_taken: Callable[[str], bool]) -> Iterator[Place]:
        """Take each place before asking for the next: `is_taken` then spares the reading of the other files in it."""
        fs = self._root.fs
        for local in sorted(files, key=lambda local: (local.count(fs.sep), local)):
            status = None if is_taken(local) else self._root.status(local)
            if not (status and status.st_size and self._root.is_file(local)):
                continue
            path = self._root.host_path(local)
            try:
                head = fs.read(local, signs.HEAD_BYTES)
            except OSError as error:
                why = f"it may be a transcript, and could not be read: {reason(error)}"
                self.gaps.append(Gap("unreadable", path, status.st_size, why, "run again as root or Administrator"))
                continue
            names = original_names(path)
            shown = self._signs.of(names, head)
            if shown:
                yield from self._places_of(local, names, shown[0])
            elif signs.is_conversation(names[-1], head):
                self.gaps.append(
                    Gap("unknown_agent", path, status.st_size, _UNKNOWN, "read it by hand, or add a parser")
                )

    def _places_of(self, local: str, names: List[str], sign: Sign) -> Iterator[Place]:
        """All of a folder is an agent's only if more than one file says so: a transcript may lie in `Downloads`."""
        root, folder = self._root, self._root.fs.parent(local)
        name = root.host_path(local).rpartition("/")[2]
        if not sign.fits(names):
            yield self._place(sign, local, usual_place(sign, name), folder)
            return
        top = local
        for _ in sign.layout:
            top = top if top == root.top else root.fs.parent(top)
        above = "/".join([sign.home, *names[-len(sign.layout) : -1]])
        if self._is_agents_folder(top, sign):
            yield self._place(sign, top, sign.home, top)
        elif sign.layout[-2:-1] == ["*"] and "*" not in sign.layout[-1]:  # a folder for each session
            yield self._place(sign, folder, above, top)
        else:
            stem = name.partition(".")[0]
            for other in (other for other in self._names_in(folder) if to_text(other).partition(".")[0] == stem):
                yield self._place(sign, root.child(folder, other), f"{above}/{to_text(other)}", top)

    def _is_agents_folder(self, top: str, sign: Sign) -> bool:
        names = self._names_in(top)
        if ".git" in names or any(self._root.fs.is_within(home.local, top) for home in self._homes):
            return False
        return any(name in names for name in sign.companions)

    def _names_in(self, folder: str) -> List[str]:
        self._root.expect(folder, "*")
        try:
            return self._root.listdir(folder)
        except OSError:
            return []

    def _place(self, sign: Sign, local: str, relative: str, base: str) -> Place:
        path = self._root.host_path(local)
        user = volumes.VOLUME_USER if volumes.around(path) else self._owners.of(local)
        return Place(sign.agent, user, path, local, relative, self._root.host_path(base), "system")


def original_names(path: str) -> List[str]:
    """The names on a path, the last without the suffix of a copy."""
    *folders, name = path.strip("/").split("/")
    return [*folders, signs.original_name(name)]


def usual_place(sign: Sign, name: str) -> str:
    """A path under a home at which the agent's parser takes a file that lies elsewhere, under any name."""
    original = signs.original_name(name)
    if not sign.fits([original], 1):
        stem = re.sub(r"\.\w+\Z", "", original)
        name = sign.layout[-1].replace("*", stem, 1).replace("*", "") + name[len(original) :]
    folders: Sequence[str] = [folder.replace("*", "_") for folder in sign.layout[:-1]]
    return "/".join([sign.home, *folders, name])


def remark(place: Place, shown: str) -> str:
    return f"files in {shown} are read as {place.agent}'s {REMARK}"
