"""MiMo Code keeps OpenCode's database, with its subagents inside their parent's session. It also imports the sessions
of other agents: what it copied from them is given as `system` rows, since MiMo Code did none of it.
"""

from typing import Any, Dict, Optional, Set, cast

from ._content import maybe_json
from ._contract import Event, Events, Parser, Session, Source, Store
from ._opencode import SKIPS, TOOLS, stores
from ._settings import list_of
from ._sqlite import Database

_STORES = stores("mimocode")
_DATABASE = cast(Store, _STORES[0])
_IMPORT_TABLES = ("external_import", "claude_import")


def _origins(db: Database) -> Dict[Any, Any]:
    """The file from which each imported message came."""
    rows = (row for table in _IMPORT_TABLES if table in db.tables() for row in db.rows(table))
    return {str(name): row.get("source_path") for row in rows for name in list_of(maybe_json(row.get("message_ids")))}


def _delegated(db: Database) -> Set[Any]:
    rows = db.rows("message", columns=("id", "agent_id"))
    return {row.get("id") for row in rows if row.get("agent_id") not in (None, "main")}


def read_sessions(source: Source) -> Events:
    db = source.database()
    origins, delegated = _origins(db), _delegated(db)
    parts = ((row.get("id"), row.get("message_id")) for row in db.rows("part", columns=("id", "message_id")))
    messages = {part: message for part, message in parts if message in origins or message in delegated}

    def attributed(event: Event) -> Optional[Event]:
        session: Session = event.session
        message = messages.get(event.key)  # an event's key is its part's id
        if message in origins:
            key = event.key, event.turn_type
            return session.system("other", event.text, event.time, key=key, target=origins[message], name="imported")
        if message and event.turn_type == "user":
            return session.system("context", event.text, event.time, key=event.key, actor="agent")
        return event

    return (event and attributed(event) for event in _DATABASE.read(source))


PARSER = Parser(
    agent="mimo-code",
    validated="source",
    stores=[Store(_DATABASE.files, read_sessions), *_STORES[1:]],
    tools=TOOLS,
    mcp_names="",
    skips=SKIPS,
)
