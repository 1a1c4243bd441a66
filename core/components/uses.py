"""The rows that show a component in use."""

import re
from typing import Dict, Iterator, List, Optional, Sequence, Tuple

from ..results.installed_file import Record
from ..results.saved_rows import Row, SessionKey, session_of

_MOST_EVENTS = 100
_IN_SKILL = re.compile(r"skills?[/\\]+(?:[^/\\\s]+[/\\]+){0,3}")
_SKILL_TAG = re.compile(r"<skill>\s*<name>([^<]{1,100})</name>")
_ASKED_AGENT = re.compile(r'"(?:subagent_type|agent_type|agent_name|agent)": ?"([^"]{1,100})"')
_IN_PLUGIN = re.compile(r"/plugins/cache/[^/]+/([^/]+)/")
_NAMED = ("skill", "command", "subagent", "mcp_server")
Key = Tuple[str, str]  # how a row refers to a component, and by what


class Use:
    __slots__ = ("events", "first", "last", "sessions")

    def __init__(self) -> None:
        self.first = self.last = ""
        self.sessions: Dict[SessionKey, None] = {}
        self.events: List[str] = []  # the first of each session

    def add(self, session: SessionKey, first: str, last: str, event_id: str = "") -> None:
        self.first, self.last = min(self.first or first, first or self.first), max(self.last, last)
        if session not in self.sessions and event_id and len(self.events) < _MOST_EVENTS:
            self.events.append(event_id)
        self.sessions[session] = None

    def merge(self, other: "Use") -> None:
        for session in other.sessions:
            self.add(session, other.first, other.last)
        self.events = list(dict.fromkeys(self.events + other.events))[:_MOST_EVENTS]


class Uses:
    """Give `feed` the rows in order. Each component's `use` then holds those of its user that refer to it."""

    def __init__(self, components: Sequence[Record]) -> None:
        self._by_key: Dict[Tuple[str, str, str], List[Record]] = {}
        for component in components:
            for key in _keys_of(component):
                self._by_key.setdefault((component["host"], *key), []).append(component)

    def __bool__(self) -> bool:
        return bool(self._by_key)

    def feed(self, row: Row) -> None:
        if not row["session_id"] or row["outcome"] == "denied":
            return
        for key, path in _references(row):
            fitting = [one for one in self._by_key.get((row["host"], *key), ()) if _fits(one, row, path)]
            # An agent prefers its project's component to its user's of the same name.
            own = [one for one in fitting if one["project_path"] and key[0] != "hook"]
            for one in own or fitting:
                one["use"].add(session_of(row), row["timestamp_utc"], row["timestamp_utc"], row["event_id"])


def _plain(name: str) -> str:
    """Agents respell a server's name within a tool's, and put a plugin's name before a skill's."""
    return re.sub(r"\W", "_", name.strip().lstrip("/$").rpartition(":")[2].lower())


def _keys_of(component: Record) -> Iterator[Key]:
    kind, names = component["kind"], component["source_file"].replace("\\", "/").split("/")
    if kind in _NAMED:
        yield kind, _plain(component["name"])
    if kind == "skill" and len(names) > 1:
        yield from (("folder", names[-2]), (kind, _plain(names[-2])))
    elif kind == "instructions":
        yield "file", names[-1]
    elif kind == "plugin":
        yield kind, _plain(component["name"])
    elif kind == "mcp_server":  # a plugin's server is called as plugin_PLUGIN_SERVER
        for plugin in _IN_PLUGIN.findall("/".join(names)):
            yield kind, _plain(f"plugin_{plugin}_{component['name']}")
    elif kind == "hook" and component["command"]:
        yield kind, component["command"]


def _references(row: Row) -> Iterator[Tuple[Key, Optional[str]]]:
    """Each with the path that the row gives, if it refers by one."""
    action, target = row["action"], row["target"]
    name = "".join(target.split()[:1])
    if action == "mcp":
        server = _plain(target.partition("/")[0])
        yield ("mcp_server", server), None
        words = server.split("_") if server.startswith("plugin_") else []
        yield from ((("plugin", "_".join(words[1:end])), None) for end in range(2, len(words)))
    elif action == "hook":
        yield ("hook", target), None
    elif action == "subagent":
        yield from ((("subagent", _plain(asked)), None) for asked in _ASKED_AGENT.findall(row["text"]) or [name])
    elif action == "slash_command" or ("skill" in row["tool_name"].lower() and name):
        yield from (((kind, _plain(name)), None) for kind in ("skill", "command"))
        if ":" in name:
            yield ("plugin", _plain(name.partition(":")[0])), None
    if action == "context":
        yield from ((("skill", _plain(tag)), None) for tag in _SKILL_TAG.findall(row["text"][:300]))
    if action in ("read", "context"):
        for path in target.replace("\\", "/").split("\n"):
            yield ("file", path.rpartition("/")[2]), path
    if action in ("read", "shell", "context") and "skill" in target:
        for match in _IN_SKILL.finditer(target):
            start = re.split(r"""[\s"'=]""", target[max(0, match.start() - 300) : match.start()])[-1]
            names = re.split(r"[/\\]+", start + match.group())[:-1]
            yield from ((("folder", names[at]), "/".join(names[: at + 1])) for at in range(len(names))[-3:])


def _fits(component: Record, row: Row, path: Optional[str]) -> bool:
    if component["guest"] != row["guest"]:
        return False
    own, project = (str(one).replace("\\", "/") for one in (component["source_file"], row["project_path"]))
    if path is not None:
        own = own.rpartition("/")[0] if component["kind"] == "skill" else own
        if re.match("/|[A-Za-z]:/", path):
            return own.endswith(path)
        if re.match("[~$%]", path):
            return component["user"] == row["user"] and own.endswith("/" + path.partition("/")[2])
        return own.endswith(project + "/" + re.sub(r"^\./", "", path)) and bool(project)
    is_whose = component["user"] in ("", row["user"]) or bool(component["project_path"])
    is_where = (project + "/").startswith(component["project_path"].replace("\\", "/") + "/")
    return is_whose and component["agent"] in ("", row["agent"]) and (is_where or not component["project_path"])
