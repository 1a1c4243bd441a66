"""MiMo Code keeps OpenCode's database, with its subagents inside their parent's session. It also imports the sessions
of other agents: what it copied from them is given as `system` rows, since MiMo Code did none of it. Only
later releases keep the calls that a script made.
"""

from typing import Any, Dict, Optional, cast

from ._content import dig, maybe_json
from ._contract import Event, Events, Parser, Row, Session, Source, Store, Tool
from ._opencode import SCRIPTS, SKIPS, TOOLS, stores
from ._settings import list_of
from ._sqlite import Database

_STORES = stores("mimocode")
_DATABASE = cast(Store, _STORES[0])
_IMPORT_TABLES = ("external_import", "claude_import")


def _origins(db: Database) -> Dict[Any, Any]:
    """The file from which each imported message came."""
    rows = (row for table in _IMPORT_TABLES if table in db.tables() for row in db.rows(table))
    return {str(name): row.get("source_path") for row in rows for name in list_of(maybe_json(row.get("message_ids")))}


def _sender(message: Row) -> str:
    """What sent a message in the user's role, if it was not the user: a hook, an automation or an agent."""
    provenance = dig(maybe_json(message.get("data")), "provenance")
    if dig(provenance, "hookPhase"):
        return "hook"
    if message.get("agent_id") not in (None, "main"):
        return "agent"
    return "machine" if provenance else ""


def _senders(db: Database) -> Dict[Any, str]:
    senders = ((row.get("id"), _sender(row)) for row in db.rows("message", columns=("id", "agent_id", "data")))
    return {message: sender for message, sender in senders if sender}


def read_sessions(source: Source) -> Events:
    db = source.database()
    origins, senders = _origins(db), _senders(db)
    parts = ((row.get("id"), row.get("message_id")) for row in db.rows("part", columns=("id", "message_id")))
    messages = {part: message for part, message in parts if message in origins or message in senders}

    def attributed(event: Event) -> Optional[Event]:
        session: Session = event.session
        message = messages.get(event.key)  # an event's key is its part's id
        if message in origins:
            key = event.key, event.turn_type
            return session.system("other", event.text, event.time, key=key, target=origins[message], name="imported")
        if not message or event.turn_type != "user":
            return event
        if senders[message] == "machine":
            event.actor = "program"
            return event
        actor = "agent" if senders[message] == "agent" else "program"
        return session.system("context", event.text, event.time, key=event.key, actor=actor)

    return (event and attributed(event) for event in _DATABASE.read(source))


def _actor_target(arguments: Any) -> Any:
    """The operation is an object, that object as text, a script, or spread over the arguments."""
    operation = maybe_json(arguments.get("operation"))
    given = operation if isinstance(operation, dict) else arguments
    return next((given[name] for name in ("subagent_type", "actor_id", "to_actor_id", "script") if name in given), "")


_TOOLS = {
    **TOOLS,
    **dict.fromkeys(SCRIPTS, Tool("code", "code")),
    "exec_command": Tool("shell", ("command", "cmd")),
    "actor": Tool("subagent", _actor_target),
    "task": Tool("other"),  # here it is the to-do list
    "notebook_edit": Tool("write", "notebook_path"),
    "view_image": Tool("read", "path"),
}

PARSER = Parser(
    agent="mimo-code",
    validated="source",
    stores=[Store(_DATABASE.files, read_sessions), *_STORES[1:]],
    tools=_TOOLS,
    mcp_names="",
    skips=SKIPS,
)
