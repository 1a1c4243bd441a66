"""Finding the parsers in `parsers/` and loading them by name."""

import binascii
import contextlib
import functools
import importlib
import json
import os
import re
from typing import Any, Dict, FrozenSet, Iterable, List, Optional, Set, Tuple

from ..contract.declarations import VALIDATION, Parser
from ..contract.patterns import as_tuple, compile_patterns, matches

# By name: run as a script, `from ... import parsers` would load the package under `__main__`.
package = importlib.import_module("...parsers", __package__)
_FOLDER = package.__path__[0]
INDEX = os.path.join(_FOLDER, "_index.json")  # written by tests/agents_page.py
_WORD = re.compile(r"\w+")
_IMPORT = re.compile(r"^from \..*", re.MULTILINE)
_DOCSTRING = re.compile(r'^ *""".*?"""', re.MULTILINE | re.DOTALL)
_STRING = re.compile(r'"""[^"]*"""|"[\w.]+"' + r"|'\w+'")


def load(name: str) -> Parser:
    """The parser in `parsers/<name>.py`. Whatever is wrong with that file is raised."""
    parser = getattr(importlib.import_module(f"{package.__name__}.{name}"), "PARSER", None)
    if not isinstance(parser, Parser):
        raise TypeError("it does not set PARSER to a Parser")
    if parser.validated and parser.validated not in VALIDATION:
        raise ValueError(f"validated is not one of {', '.join(VALIDATION)}")
    for store in parser.stores:
        compile_patterns(as_tuple(store.files))
        if not callable(store.read) or store.rank not in range(10):
            raise ValueError("a store needs a reader and a rank from 0 to 9")
    return parser


@functools.lru_cache(maxsize=None)
def vocabulary(name: str) -> FrozenSet[str]:
    """The names that a parser, with the files that it imports, can look for. With no `name`, those of all parsers."""
    files = {file[:-3] for file in os.listdir(_FOLDER) if file.endswith(".py")}
    words: Set[str] = set()
    pending = files & {name} if name else set(files)
    while pending:
        files -= pending
        spelt = [_spelt_in(file) for file in pending]
        words.update(*(strings for strings, _ in spelt))
        pending = {imported for _, imports in spelt for imported in imports} & files
    return frozenset(words)


@functools.lru_cache(maxsize=None)
def _spelt_in(name: str) -> Tuple[List[str], List[str]]:
    """The words in a file's strings, other than sentences, and the words in its imports."""
    with open(os.path.join(_FOLDER, name + ".py"), encoding="utf-8") as file:
        code = file.read()
    strings = _STRING.findall(_DOCSTRING.sub("", code))
    return _WORD.findall(" ".join(strings)), _WORD.findall(" ".join(_IMPORT.findall(code)))


def _checksum() -> int:
    """Of all the code in the folder."""
    checksum = 0
    for name in sorted(name for name in os.listdir(_FOLDER) if name.endswith(".py")):
        with open(os.path.join(_FOLDER, name), "rb") as file:
            checksum = binascii.crc32(os.fsencode(name) + file.read(), checksum)
    return checksum


def _saved_index() -> Optional[Dict[str, Any]]:
    """Only loading a parser tells what it wants, and loading all takes half a second. So the answer is shipped.

    It is used only if no parser has been added or changed since, so it never changes a result.
    """
    with contextlib.suppress(OSError, ValueError, LookupError), open(INDEX, encoding="utf-8") as file:
        index: Dict[str, Any] = json.load(file)
        if index["checksum"] == _checksum():
            return index
    return None


def shared_patterns(store: Any) -> Tuple[str, ...]:
    """Those that are offered the files which several agents share."""
    return tuple(pattern for pattern in as_tuple(store.files) if pattern.startswith("/"))


def is_working(parser: Parser) -> bool:
    """Whether it reads any history. One with nothing to parse may still have a store that says a file is encrypted."""
    return bool(parser.stores) and not parser.nothing_to_parse


def summary(name: str) -> str:
    """The first paragraph of a parser's docstring."""
    text = importlib.import_module(f"{package.__name__}.{name}").__doc__ or ""
    return " ".join(text.split("\n\n")[0].split())


class Plugins:
    """The parsers, each loaded when first needed: there is no bytecode cache, and `detect` needs only a few."""

    def __init__(self, catalog_agents: Iterable[str]) -> None:
        self.problems: List[str] = []
        self._known = set(catalog_agents)
        self._names = sorted(n[:-3] for n in os.listdir(_FOLDER) if n.endswith(".py") and n[0] not in "_.")
        self._loaded: Dict[str, Optional[Parser]] = {}
        self._index: Dict[str, Any] = {}
        # A file that is not named after an agent of the catalog must be loaded to learn whose it is.
        self._strangers = self._load_all(name for name in self._names if name.replace("_", "-") not in self._known)

    def all(self) -> Dict[str, Parser]:
        return self._load_all(self._names)

    def own(self, agent: str) -> Dict[str, Parser]:
        """The parsers whose rows come out under `agent`, by the name of their file."""
        named = self._load_all(name for name in self._names if name.replace("_", "-") == agent)
        return {name: parser for name, parser in {**named, **self._strangers}.items() if parser.agent == agent}

    def offered(self, agent: str) -> Dict[str, Parser]:
        """The parsers that are offered `agent`'s files."""
        others = (name for name, agents in self._wants("reads_agents").items() if agent in agents)
        return {**self.own(agent), **self._load_all(others)}

    def sharing(self, relative: str) -> Dict[str, Parser]:
        """The parsers that want a file which belongs to no one agent."""
        return self._load_all(name for name, wanted in self._wants("shared").items() if matches(wanted, relative))

    def _make_index(self) -> Dict[str, Any]:
        """What each parser wants beyond its own agent's files."""
        parsers = self.all().items()
        shared = {name: [one for store in parser.stores for one in shared_patterns(store)] for name, parser in parsers}
        return {
            "reads_agents": {name: parser.reads_agents for name, parser in parsers if parser.reads_agents},
            "shared": {name: patterns for name, patterns in shared.items() if patterns},
        }

    def index_text(self) -> str:
        return json.dumps({"checksum": _checksum(), **self._make_index()}, indent=1) + "\n"

    def _wants(self, section: str) -> Dict[str, Any]:
        if not self._index:
            self._index = _saved_index() or self._make_index()
        wants: Dict[str, Any] = self._index[section]
        return wants

    def describe(self, agent: str) -> Tuple[bool, str]:
        """Whether the agent has a parser, and if it has nothing to parse, why."""
        own = self.own(agent).values()
        return any(map(is_working, own)), " ".join(parser.nothing_to_parse for parser in own).strip()

    def agents(self) -> List[str]:
        return sorted(self._known | {parser.agent for parser in self._strangers.values()})

    def extra_entries(self) -> Tuple[Tuple[str, str], ...]:
        """Home entries for agents that the catalog does not name: the folder that each pattern starts with."""
        entries = {
            (parser.agent, pattern.lstrip("/").split("/*")[0])
            for parser in self._strangers.values()
            if parser.agent not in self._known and not parser.reads_agents
            for store in parser.stores
            for pattern in as_tuple(store.files)
        }
        return tuple(sorted(entry for entry in entries if not entry[1].startswith("*")))

    def _load_all(self, names: Iterable[str]) -> Dict[str, Parser]:
        found = ((name, self._load(name)) for name in names)
        return {name: parser for name, parser in found if parser is not None}

    def _load(self, name: str) -> Optional[Parser]:
        if name not in self._loaded:
            try:
                self._loaded[name] = load(name)
            except (Exception, SystemExit) as error:
                self._loaded[name] = None
                self.problems.append(f"parsers/{name}.py: cannot load: {type(error).__name__}: {error}")
        return self._loaded[name]
