"""What a parser declares. Each parser file sets `PARSER`; docs/writing-a-parser.md walks through one."""

from typing import Any, Callable, Dict, Iterable, Mapping, NamedTuple, Optional, Sequence, Union

from .event import Event, Events
from .session import Session
from .source import IGNORE, Files, Source
from .tools import Tool

__all__ = ["IGNORE", "Event", "Events", "Files", "Group", "Parser", "Session", "Source", "Store", "Tool"]

# One pattern or several. `*` stays within a folder, `**` crosses folders, and case is ignored. A pattern matches the
# end of a file's path under its base; one that starts with `/` matches the whole of it. Files that several agents
# share (a project's `.mcp.json`) are offered to patterns that start with `/` only.
Patterns = Union[str, Sequence[str]]

VALIDATION = {
    "capture": "real capture",
    "sample": "public sample",
    "source": "vendor source",
    "notes": "second-hand notes",
}


class Store(NamedTuple):
    """A kind of file, each read on its own. The first store or group whose pattern matches takes the file."""

    files: Patterns
    read: Callable[[Source], Iterable[Optional[Event]]]
    # Among copies of an event (see `key` and `twin` in Session), the one from the lowest rank, 0 to 9, is kept.
    rank: int = 0
    # A prompt history, index or log rather than a transcript. Its rank is at least 1, and rows that only it has are
    # marked `secondary`.
    secondary: bool = False
    # Its copies cannot be matched one by one, so its conversation is used only for sessions that no lower rank has.
    fallback: bool = False
    # Opts in to --carve: the bytes that its JSON Lines records can start with. `read` is then also given runs of
    # carved records, as a source with no name. A carved copy of a live event is dropped by its `key`.
    signature: Sequence[bytes] = ()
    # Whether a record that starts so is surely this agent's. A disk is full of other programs' JSON.
    confirms: Optional[Callable[[Dict[str, Any]], Any]] = None
    # For a secondary store that the transcript is held against, to find edits: `prompts` if it lists each prompt at
    # the moment that it is sent, `all` if it is a copy of the whole conversation. See docs/integrity.md.
    witness: str = ""


class Group(NamedTuple):
    """A store that spans files. Those for which `unit(relative path)` is equal are read together."""

    files: Patterns
    read: Callable[[Files], Iterable[Optional[Event]]]
    unit: Callable[[str], Any]
    rank: int = 0
    secondary: bool = False
    fallback: bool = False
    witness: str = ""


class Parser(NamedTuple):
    agent: str  # as in catalog.txt; the file is named after it, with `_` for `-`
    stores: Sequence[Union[Store, Group]] = ()
    validated: str = ""  # the best evidence that it was checked against: a key of VALIDATION
    tools: Mapping[str, Tool] = {}  # a tool that is not listed has the action `other`
    mcp_names: str = r"mcp__(.+?)__(.+)"  # how MCP tools are named; the groups, joined by `/`, are the target
    reads_agents: Sequence[str] = ()  # other agents whose files it is offered too
    skips: Patterns = ()  # files that look like transcripts, but hold no history
    retention_days: int = 0  # the age at which the agent deletes its own transcripts by default; 0 for never
    nothing_to_parse: str = ""  # why the agent leaves no history that can be read
    checked_version: str = ""  # the newest release of the agent that it was checked against; empty if unknown
