"""Zed keeps each thread as one compressed document in a database. No message has a time, so all borrow the thread's
start, and a `session` row says when it was last saved. Refusals are recorded, but approvals are not.

The model is the thread's latest. Any tool that is not one of Zed's own is taken for an MCP server's; the target names
the server only where the settings or the tool's name tell it. An external agent's thread is only listed here: its
transcript is in that agent's own store.
"""

import io
from typing import Any, Dict

from . import _lmdb, _settings, _time
from ._content import decode, dig, text_of
from ._contract import MIB, Events, Parser, Row, Session, Source, Store
from ._platform import expect_column
from ._zed_threads import VERSIONS, Thread, grants, on_message
from ._zed_tools import MCP_NAMES, SETTINGS, TOOLS, Servers

_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_DEFAULTS = {"allow": "off", "confirm": "on", "deny": "on"}


def read_threads(source: Source) -> Events:
    expect_column(source, "threads", "data")
    return source.each(source.database().rows("threads"), on_thread, source, Servers(source))


def read_lmdb(source: Source) -> Events:
    """The store of early 2025. A key is the thread's id, after its length in eight bytes."""
    servers, limit = Servers(source), source.limits.max_document_mib * MIB

    def on_entry(entry: Any) -> Events:
        row = Row(id=text_of(entry[0][8:]), data=entry[1])
        source.ref = f"threads:id={row['id']}"
        return on_thread(source, servers, row)

    return source.each(_lmdb.entries(source.open(), b"threads", limit, source.damaged), on_entry)


def document_in(source: Source, data: Any) -> Any:
    """Of a cut or corrupt value, the messages that can still be decoded."""
    if isinstance(data, bytes) and data.startswith(_ZSTD_MAGIC):
        from ._zstd import chunks

        parts = []
        try:
            for chunk in chunks(io.BytesIO(data), source.limits.max_decompressed_mib * MIB):
                parts.append(chunk)
                source.pulse()
        except ValueError as error:
            if not parts:
                raise
            source.damaged(str(error))
        data = b"".join(parts)
    return source.json_in(decode(data) if isinstance(data, bytes) else data)


def on_thread(source: Source, servers: Servers, row: Row) -> Events:
    thread = document_in(source, row["data"])
    if thread.get("version") not in VERSIONS:
        source.problem(f"unknown thread version {text_of(thread['version'])[:40]}")
    snapshot, saved = thread.get("initial_project_snapshot"), _time.utc(row["updated_at"] or thread.get("updated_at"))
    worktree = dig(snapshot, "worktree_snapshots", 0)
    session = Thread(
        source,
        row["id"],
        servers,
        project=first_folder(row) or dig(worktree, "worktree_path"),
        parent=row["parent_id"] or dig(thread, "subagent_context", "parent_thread_id"),
        branch=dig(worktree, "git_state", "current_branch"),
        model=dig(thread, "model", "model"),
        title=row["summary"] or thread.get("title") or thread.get("summary"),
        time=_time.utc(dig(snapshot, "timestamp") or row["created_at"]) or saved,
    )
    session.started = "" if session.parent or thread.get("imported") else "interactive"
    if thread.get("imported"):
        text = "The thread was imported from one that was shared. Its messages may be another person's."
        yield session.system("session", text, target="imported")
    yield from source.each(thread["messages"], on_message, session, ref="messages")
    yield grants(session, thread, _time.borrowed(saved))
    if thread.get("draft_prompt"):
        yield session.system("other", ["Unsent draft:", thread["draft_prompt"]], _time.borrowed(saved), actor="person")
    if saved:
        yield session.system("session", "The thread was last saved.", saved, key=(session.id, saved))


def first_folder(row: Row) -> str:
    return text_of(row["folder_paths"]).split("\n")[0]


def read_sidebar(source: Source) -> Events:
    database = source.database()
    yield from source.each(database.rows("sidebar_threads"), on_listed, source)
    drafts = database.rows("scoped_kv_store", where={"namespace": "agent_draft_prompts"})
    yield from source.each(drafts, on_draft, Session(source))


def on_listed(source: Source, row: Row) -> Events:
    session = Session(source, row["session_id"], project=first_folder(row), title=row["title"])
    if row["agent_id"]:
        text = f"A thread with the external agent {text_of(row['agent_id'])}: {text_of(row['title'])}"
        yield session.system("session", text, _time.utc(row["created_at"] or row["updated_at"]), name=row["agent_id"])
    else:
        yield session.trace("the sidebar", _time.utc(row["updated_at"]), certain=False)


def on_draft(session: Session, row: Row) -> Events:
    draft = text_of(session.source.loads(row["value"]))
    yield session.system("other", draft and f"Unsent draft:\n{draft}", actor="person")


def read_text_thread(source: Source) -> Events:
    """One editable buffer, in which each message starts at a byte offset."""
    thread = source.json()
    session = Session(source, thread.get("id") or source.name[: -len(".zed.json")], title=thread.get("summary"))
    data, messages = thread["text"].encode("utf-8", "surrogatepass"), thread["messages"]

    def on_span(pair: Any) -> Events:
        message, following = pair
        text = data[message["start"] : dig(following, "start")].decode("utf-8", "replace").strip()
        metadata = message.get("metadata") or thread["message_metadata"][str(message["id"])]
        speak = {"user": session.user, "assistant": session.assistant}.get(metadata["role"].lower())
        yield speak(text, metadata.get("sent_at")) if speak else session.system("context", text)

    return source.each(zip(messages, [*messages[1:], {}]), on_span, ref="messages")


def read_settings(source: Source) -> Events:
    config, session = source.config(), Session(source)
    yield from _settings.mcp_servers(session, config.get("context_servers"), "context_servers")
    yield from source.each((config.get("agent_servers") or {}).items(), on_agent_server, session)
    yield from source.each((config.get("language_models") or {}).items(), on_provider, session)
    agent = config.get("agent") or config.get("assistant")
    default = dig(agent, "tool_permissions", "default")
    for setting, value, approval in (
        ("always_allow_tool_actions", dig(agent, "always_allow_tool_actions") or None, "off"),
        ("tool_permissions.default", default, _DEFAULTS.get(text_of(default), "")),
        ("tool_permissions.tools", dig(agent, "tool_permissions", "tools"), ""),
        ("sandbox_permissions", dig(agent, "sandbox_permissions"), ""),
    ):
        source.ref = f"agent.{setting}"
        yield _settings.standing_permission(session, source.ref, value, approval)


def on_agent_server(session: Session, pair: Any) -> Events:
    name, server = pair
    session.source.ref = f"agent_servers.{name}"
    if server.get("command"):
        command = [server["command"], *(server.get("args") or ())]
        yield _settings.hook(session, "agent_server", {**server, "command": command})


def on_provider(session: Session, pair: Any) -> Events:
    name, provider = pair
    named: Dict[str, Any] = provider if name.endswith("_compatible") else {"": provider}
    for label, settings in named.items():
        session.source.ref = ".".join(filter(None, ("language_models", name, label, "api_url")))
        yield _settings.model_endpoint(session, session.source.ref, dig(settings, "api_url"))


PARSER = Parser(
    agent="zed",
    validated="sample",
    stores=[
        Store("threads.db", read_threads),
        Store("db/*/db.sqlite", read_sidebar, secondary=True),
        Store("*.zed.json", read_text_thread),
        Store("threads-db*.mdb/data.mdb", read_lmdb, rank=1, fallback=True),
        Store(SETTINGS, read_settings),
    ],
    tools=TOOLS,
    mcp_names=MCP_NAMES,
    skips="threads-db*.mdb/lock.mdb",
)
