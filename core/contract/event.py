"""One thing that happened, as a parser found it. Made by a Session; the framework turns it into a row."""

from typing import Any, Iterator, Optional, Sequence, Tuple

from .edits import Edit

CALL_ACTIONS = ("shell", "code", "read", "write", "delete", "search", "web", "mcp", "subagent", "other")
SYSTEM_ACTIONS = (
    "permission",
    "mcp_server",
    "hook",
    "schedule",
    "slash_command",
    "context",
    "compaction",
    "session",
    "other",
)


class Event:
    """The attributes below may be changed until the event is yielded. Most have the name of their timeline field."""

    tool_name = ""
    tool_use_id = ""
    action = ""
    target = ""
    outcome = ""
    approval = ""
    exit_code: Optional[int] = None
    twin: Optional[str] = None
    is_witness = True  # in a store that is a `witness`; unset it where the two copies may rightly differ
    edits: Sequence[Edit] = ()  # a call's come from its tool; give a result's where the agent kept more than its text
    fallback = False  # as for a Store, but for this event alone; a system row is kept regardless

    def __init__(self, turn_type: str, text: str, time: Any, actor: str, key: Any) -> None:
        self.turn_type = turn_type
        self.text = text
        self.time = time
        self.actor = actor
        self.key = key
        # The rest is the framework's. The session fills in where the reader stood and what was true at this moment.
        self.session: Any = None
        self.source: Any = None
        self.line = 0
        self.ref = ""
        self.context: Tuple[Any, ...] = ()


# What a reader or a handler yields. None stands for an event with nothing in it, and is passed over.
Events = Iterator[Optional[Event]]
