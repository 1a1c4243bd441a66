"""Which parser reads which file, and which files look like transcripts although none does."""

import re
from typing import Any, Dict, Iterator, List, NamedTuple, Pattern, Sequence, Tuple

from ..contract.declarations import Group, Parser
from ..contract.patterns import as_tuple, compile_patterns, matches
from ..inputs import unread
from ..inputs.evidence import File
from .plugins import Plugins, shared_patterns

_SHARED = ("project", "shared")
_SIDECAR = re.compile(r"-(?:wal|journal|shm)\Z")
_TRANSCRIPT_LIKE = re.compile(
    r"\.(?:jsonl|ndjson|db|sqlite3?|vscdb)(?:\.zst|\.gz|-wal)?\Z|\.aider\.chat\.history\.md\Z"
    r"|(?:^|/)(?:sessions?|chats?|chatSessions|conversations?|threads|transcripts)/(?:[^/]+/){0,2}[^/]+\.json\Z",
    re.IGNORECASE,
)
# Code that an agent installed or checked out has databases and test data of its own.
_NOT_STATE = re.compile(r"(?:^|/)(?:node_modules|site-packages|\.git|worktrees|extensions|plugins|skills)/")


Taker = Tuple[str, Parser, int]  # a parser's name, the parser, and the index of its store


class Route(NamedTuple):
    """One unit of work: the files that a store reads together."""

    parser: str
    agent: str
    store: int
    files: List[File]


class _Choice(NamedTuple):
    name: str
    parser: Parser
    stores: List[Pattern[str]]


class Router:
    def __init__(self, plugins: Plugins, agents: Sequence[str]) -> None:
        self._plugins = plugins
        self._agents = agents
        self._choices: Dict[str, List[_Choice]] = {}

    def route(self, files: Sequence[File]) -> Tuple[List[Route], List[File]]:
        """The units of work in order of their paths, and the transcript-like files that are in none."""
        units: Dict[Any, Route] = {}
        unparsed = []
        paths = {file.path: file.base for file in files}
        for file in sorted(files, key=lambda file: (file.path, file.base)):
            if _SIDECAR.search(file.path) and _SIDECAR.sub("", file.path) in paths:
                continue  # read with its database
            takers = list(self.takers(file))
            if not takers:
                file, takers = self._under_another_name(file)
            elif unread.original_name(file.path) in paths:  # a parser may ask for copies itself
                file = file._replace(original=unread.original_name(file.path))
            if file.original in paths:  # whoever made the copy, its events are the original's user's
                file = file._replace(base=paths[file.original])
            for name, parser, index in takers:
                if not self._agents or parser.agent in self._agents:
                    store = parser.stores[index]
                    unit = store.unit(file.relative) if isinstance(store, Group) else file.path
                    route = Route(name, parser.agent, index, [])
                    units.setdefault((name, index, file.base, unit), route).files.append(file)
            if not takers and self._looks_like_history(file._replace(relative=unread.original_name(file.relative))):
                unparsed.append(file)
        return list(units.values()), unparsed

    def _under_another_name(self, file: File) -> Tuple[File, List[Taker]]:
        """A copy such as `.bak` is read as its original would be, and a stray transcript as its content says."""
        original = file._replace(relative=unread.original_name(file.relative), original=unread.original_name(file.path))
        if not self._looks_like_history(original):
            return file, []
        takers = list(self.takers(original))
        if not takers:
            original = unread.by_content(original)
            takers = list(self.takers(original))
        # A store that spans files cannot be read from one of them.
        takers = [
            (name, parser, index) for name, parser, index in takers if not isinstance(parser.stores[index], Group)
        ]
        return (original, takers) if takers else (file, [])

    def takers(self, file: File) -> Iterator[Taker]:
        """Each parser that wants the file, with the index of its store."""
        if file.relative.startswith(".git/") or _SIDECAR.search(file.relative):
            return
        for name, parser, stores in self._sharing(file) if file.agent in _SHARED else self._choices_for(file.agent):
            index = next((index for index, pattern in enumerate(stores) if pattern.search(file.relative)), None)
            if index is not None:
                yield name, parser, index

    def _choices_for(self, agent: str) -> List[_Choice]:
        if agent not in self._choices:
            self._choices[agent] = [
                _Choice(name, parser, [compile_patterns(as_tuple(store.files)) for store in parser.stores])
                for name, parser in self._plugins.offered(agent).items()
            ]
        return self._choices[agent]

    def _sharing(self, file: File) -> Iterator[_Choice]:
        for name, parser in self._plugins.sharing(file.relative).items():
            yield _Choice(name, parser, [compile_patterns(shared_patterns(store)) for store in parser.stores])

    def _looks_like_history(self, file: File) -> bool:
        if not file.size or file.agent in _SHARED or (self._agents and file.agent not in self._agents):
            return False
        if not _TRANSCRIPT_LIKE.search(file.relative) or _NOT_STATE.search(file.relative):
            return False
        return not any(matches(choice.parser.skips, file.relative) for choice in self._choices_for(file.agent))
