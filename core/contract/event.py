"""One thing that happened, as a parser found it. Made by a Session; the framework turns it into a row."""

from typing import TYPE_CHECKING, Any, Iterator, Optional

if TYPE_CHECKING:
    from .session import Session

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
    fallback = False  # as for a Store, but for this event alone; a system row is kept regardless

    def __init__(self, session: "Session", turn_type: str, text: str, time: Any, actor: str, key: Any) -> None:
        self.turn_type = turn_type
        self.text = text
        self.time = time
        self.actor = actor
        self.key = key
        # The rest is the framework's: what was true of the session, and where the reader stood, at this moment.
        unit = session.unit
        unit.verdicts += 1
        self.source = source = unit.current
        self.line = source.line
        self.ref = source.ref
        self.session = session
        self.context = (
            session.id,
            session.parent,
            session.project,
            session.branch,
            session.model,
            session.rank,
            source.path,
            source.recovered or ("secondary" if session.secondary else ""),
        )
        source.events += 1


# What a reader or a handler yields. None stands for an event with nothing in it, and is passed over.
Events = Iterator[Optional[Event]]
