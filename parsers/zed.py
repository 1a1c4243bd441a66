"""Zed keeps each thread as one compressed document in a database. No message has a time, so all borrow the thread's
start, and a `session` row says when it was last saved. Refusals are recorded, but approvals are not.

The model is the thread's latest. Any tool that is not one of Zed's own is taken for an MCP server's; the target names
the server only where the settings or the tool's name tell it. An external agent's thread is only listed here: its
transcript is in that agent's own store.

An edit's result keeps the whole file before and after, with LF for every line end. An edit that fails halfway is saved
as far as it got, so it has a diff and no outcome.
"""

import io
import re
from typing import Any, Dict, Iterator, List, Optional, Set, Tuple

from . import _settings, _time, _zstd
from ._content import decode, describe_base64, dig, required_text, text_of, to_json
from ._contract import IGNORE, MIB, Event, Events, Parser, Row, Session, Source, Store, Tool
from ._edits import Edit, framed_read
from ._formats import lmdb
from ._platform import expect_column
from ._transcripts import check_version, expect, peek_settings

Record = Dict[str, Any]

_SETTINGS_FILES = ("zed/settings.json", ".zed/settings.json", "zed/global_settings.json")
_MCP_NAMES = r"mcp:(.+?):(.+)"
_SHELLS = ("terminal", "sandboxed_terminal", "bash")
# Of a large file it gives the start or an outline, and says so first.
_WHOLE_FILE = r"(?!# First 1KB of |# File outline for |SUCCESS: File outline |This file was too | *1\t)(.+)"
_TOOL_NAMES = (
    (Tool("shell", "command"), " ".join(_SHELLS)),
    (Tool("code", "lua_script"), "lua_interpreter"),
    (Tool("read", "path", returns=framed_read(_WHOLE_FILE)), "read_file"),
    (Tool("read", "path"), "contents"),
    (Tool("write", "path"), "edit_file edit_files streaming_edit_file write_file create_file find_replace_file"),
    (Tool("write", "path"), "create_directory rename rename_symbol apply_code_action"),
    (Tool("write", "paths"), "save_file restore_file_from_disk"),
    (Tool("write", lambda call: [call["source_path"], call["destination_path"]]), "move_path copy_path"),
    (Tool("delete", "path"), "delete_path"),
    (Tool("search", ("regex", "glob", "path")), "grep regex_search find_path path_search list_directory diagnostics"),
    (Tool("search", ("path", "symbol")), "find_references go_to_definition code_symbols symbol_info"),
    (Tool("web", ("url", "query")), "fetch web_search search_web"),
    (Tool("subagent", ("message", "task_prompt", "prompt", "label")), "spawn_agent subagent create_thread"),
    (Tool("other", "path_or_url"), "open"),
    (Tool("other"), "now thinking batch_tool code_actions get_code_actions project_notifications skill ask_user"),
    (Tool("other"), "update_plan update_title list_agents_and_models"),
)
# The first releases join the words of a name with `-`.
_TOOLS: Dict[str, Tool] = {
    spelling: tool
    for tool, names in _TOOL_NAMES
    for name in names.split()
    for spelling in (name, name.replace("_", "-"))
}

_REFUSALS = {
    "person": ("Permission to run tool denied by user",),
    "rule": ("Blocked by ", "Command blocked by security rule"),
}
_FAILED = re.compile(r'Command (?:".*?" )?failed with exit code (-?\d{1,10})', re.DOTALL)
_UNFINISHED = re.compile(
    r'Command (?:".*?" timed out|failed or was interrupted|terminated)|The user stopped', re.DOTALL
)
_NO_SUCH_TOOL = re.compile(r"No tool named |The tool '[^']*' doesn't exist")
_SUCCEEDED = ("```", "Command executed successfully", "Command output too long")
_DIFF = re.compile(r"(?:\A|\n)Edited [^\n]*:\n\n```diff\n(@@ .*)\n```\Z", re.DOTALL)
_EDIT_MODES = {"create": "create", "edit": "modify"}  # any other may or may not find a file there

_VERSIONS = ("0.1.0", "0.2.0", "0.3.0")

_APPROVALS = {"allow": "off", "confirm": "on", "deny": "on"}


# MCP servers. A call does not say where its tool came from, so the settings are asked.


class _Servers:
    """What the settings in the same home say of which server has which tool."""

    def __init__(self, source: Source) -> None:
        self._names: Set[str] = set()
        self._owners: Dict[str, Set[str]] = {}
        for settings in peek_settings(source, _SETTINGS_FILES):
            agent = settings.get("agent") or settings.get("assistant")
            for holder in (settings, *(profile for _, profile in _settings.members(agent, "profiles"))):
                self._names.update(text_of(name) for name, _ in _settings.members(holder, "context_servers"))
            for server, tool in _listed_tools(agent):
                self._names.add(server)
                self._owners.setdefault(tool, set()).add(server)

    def target(self, tool: str) -> str:
        """`server/tool`, or the tool alone if its server cannot be told. Zed prefixes a name that two servers share."""
        owners = self._owners.get(tool, set())
        if len(owners) == 1:
            return f"{min(owners)}/{tool}"
        for server in sorted(self._names, key=lambda name: (-len(name), name)):
            for prefix in (f"{server}_", re.sub(r"[\W_]+", "_", server.lower()) + "_"):
                if tool.startswith(prefix) and tool != prefix:
                    return f"{server}/{tool[len(prefix) :]}"
        return tool


def _listed_tools(agent: Any) -> Iterator[Tuple[str, str]]:
    for _, profile in _settings.members(agent, "profiles"):
        for server, preset in _settings.members(profile, "context_servers"):
            yield from ((text_of(server), text_of(tool)) for tool, _ in _settings.members(preset, "tools"))
    for rule, _ in _settings.members(dig(agent, "tool_permissions"), "tools"):
        named = re.fullmatch(_MCP_NAMES, text_of(rule))
        if named:
            yield named.group(1), named.group(2)


# The messages of a thread, in each version of its document.


class _Thread(Session):
    def __init__(self, source: Source, id: Any, servers: _Servers, folders: List[str], **facts: Any) -> None:
        super().__init__(source, id, project=dig(folders, 0), **facts)
        self.servers, self.folders = servers, folders
        self.paths: Dict[str, str] = {}  # the file of each read or write that awaits its result
        self.answers: Dict[str, Record] = {}  # the results in the message being read


def _on_message(session: _Thread, message: Any) -> Events:
    if isinstance(message, dict) and "role" in message:
        yield from _on_old_message(session, message)
    else:
        yield from session.source.each([_variant(message)], _MESSAGES, session, by=_tag)


def _variant(value: Any) -> Tuple[Any, Any]:
    """The name and content of a Rust enum's value."""
    return next(iter(value.items())) if isinstance(value, dict) and value else (text_of(value), None)


def _tag(variant: Tuple[Any, Any]) -> Any:
    return variant[0]


def _prompt(session: Session, text: Any) -> Optional[Event]:
    return session.system("context", text, actor="agent") if session.parent else session.user(text)


def _on_user(session: Session, variant: Any) -> Events:
    content = variant[1]["content"]
    parts = list(map(_variant, content if isinstance(content, list) else [{"Text": required_text(content)}]))
    yield _prompt(session, "".join(_part_text(kind, body) for kind, body in parts))
    for kind, body in parts:
        if kind == "Mention":
            yield session.system("context", body.get("content"), target=_mentioned(body))


def _mentioned(mention: Record) -> str:
    uri = mention.get("uri")
    place = _variant(uri)[1]
    return text_of(dig(place, "abs_path") or dig(place, "url") or uri)


def _part_text(kind: str, body: Any) -> str:
    if kind == "Image":
        return describe_base64(text_of(dig(body, "source")), "image/png")
    return f"[@{_mentioned(body)}]" if kind == "Mention" else text_of(kind if body is None and kind != "Text" else body)


def _on_agent(session: _Thread, variant: Any) -> Events:
    source, message = session.source, variant[1]
    expect(source, message, "tool_results")
    results = message.get("tool_results") or {}
    if isinstance(results, dict):
        results = [{"tool_use_id": call_id, **result} for call_id, result in results.items()]
    _note_results(session, results)
    content = message.get("content") if results else message["content"]
    yield from source.each([_variant(part) for part in content or ()], _PARTS, session, by=_tag)
    yield from source.each(results, _on_result, session)


def _note_results(session: _Thread, results: Any) -> None:
    session.answers = {text_of(dig(result, "tool_use_id")): result for result in results}


def _on_call(session: _Thread, call: Record) -> Events:
    arguments, answer = call.get("input"), session.answers.get(text_of(call.get("id")))
    if isinstance(arguments, dict) and arguments.keys() == {"type", "value"}:
        arguments = arguments["value"]
    name = required_text(call.get("name") or dig(answer, "tool_name"))
    event = session.call(name, call.get("id"), arguments or call.get("raw_input") or arguments)
    if event.action == "other" and name not in _TOOLS and not _NO_SUCH_TOOL.match(_result_text(answer)):
        event.action, event.target = "mcp", session.servers.target(name)
    if session.wants_edits and event.action in ("read", "write", "delete"):
        event.edits = _asked_edits(event, text_of(dig(arguments, "mode")), session.folders)
        if event.action != "delete" and len(event.edits) == 1:
            session.paths[event.tool_use_id] = event.edits[0].path
    elif event.edits:  # a command's directory
        event.edits = [edit._replace(path=_placed(edit.path, session.folders)) for edit in event.edits]
    yield event


def _asked_edits(call: Event, mode: str, folders: List[str]) -> List[Edit]:
    paths = [_placed(path, folders) for path in call.target.split("\n")]
    if call.tool_name == "move_path":
        return [Edit(paths[0], "modify", moved_to=paths[-1])]
    if call.tool_name == "copy_path":
        return [Edit(paths[0], "read"), Edit(paths[-1], "write")]
    edits = [edit._replace(operation=_EDIT_MODES.get(mode, edit.operation)) for edit in call.edits or [Edit()]]
    return [edit._replace(path=path) for path in paths for edit in edits]


def _placed(path: str, folders: List[str]) -> str:
    """A relative path starts with the name of one of the project's folders."""
    top = re.split(r"[/\\]", path)[0]
    for folder in (folder.rstrip("/\\") for folder in folders):
        if top and top == re.split(r"[/\\]", folder)[-1]:
            return folder + path[len(top) :]
    return path


def _made_edit(path: str, output: Any, diff: str) -> Edit:
    """Zed matches loosely, indents and formats, so what it kept counts for more than what the call asked."""
    after = dig(output, "new_text")
    return Edit(path, before=dig(output, "old_text"), after=after, patch=diff if after is None else "")


def _diff_in(text: str) -> str:
    found = _DIFF.search(text)
    return found.group(1) if found else ""


def _result_text(result: Any) -> str:
    content = dig(result, "content")
    return text_of([_result_part(part) for part in (content if isinstance(content, list) else [content])])


def _on_result(session: _Thread, result: Record) -> Events:
    call_id, text = result.get("tool_use_id"), _result_text(result)
    name, failed = session.tool_of(call_id) or result.get("tool_name"), result.get("is_error")
    approval = next((who for who, words in _REFUSALS.items() if failed and text.startswith(words)), "")
    outcome, exit_code = "denied" if approval else "error" if failed else "" if failed is None else "ok", None
    if name in _SHELLS and not approval:
        match = _FAILED.match(text)
        exit_code = match and match.group(1)
        if match or _UNFINISHED.match(text):
            outcome = "error"
        elif not failed and not text.startswith(_SUCCEEDED):
            outcome = ""
    output = result.get("output")
    is_write = session.classify(text_of(name), {})[0] == "write"
    diff = _diff_in(text) if is_write else ""
    if diff and failed:
        outcome = ""  # `error` would say that the file was left as it was
    event = session.result(call_id, text or output, name=name, outcome=outcome, exit_code=exit_code, approval=approval)
    path = session.paths.pop(event.tool_use_id, "")
    if path:
        event.edits = [_made_edit(path, output, diff)] if is_write else [one._replace(path=path) for one in event.edits]
    yield event


def _result_part(part: Any) -> str:
    kind, body = _variant(part)
    return _part_text(kind, body) if kind in ("Text", "Image") else text_of(part)


def _on_old_message(session: _Thread, message: Record) -> Events:
    source, role = session.source, required_text(message["role"]).lower()
    segments = message.get("segments") or [{"type": "text", "text": message.get("text")}]
    if message.get("tool_uses"):
        expect(source, message, "tool_results")
    results = message.get("tool_results") or ()
    _note_results(session, results)
    if role == "assistant":
        for segment in segments:
            yield (session.thinking if segment.get("type") == "thinking" else session.assistant)(segment.get("text"))
    else:
        # In the first versions, results arrive in a user message whose text is Zed's own.
        typed = role == "user" and not results and not message.get("is_hidden")
        text = [segment.get("text") for segment in segments]
        yield _prompt(session, text) if typed else session.system("context", text)
    yield session.system("context", message.get("context"))
    yield from source.each(message.get("tool_uses") or (), _on_call, session, ref="tool_uses")
    yield from source.each(results, _on_result, session, ref="tool_results")


def _on_compaction(session: Session, variant: Any) -> Events:
    summary = dig(variant[1], "Summary") or (variant[1] if isinstance(variant[1], str) else "")
    yield session.system("compaction", summary or "The thread was compacted by the model's provider.")


def _sandbox_grants(session: Session, thread: Record, time: Any) -> Optional[Event]:
    """What the person let this thread do outside its sandbox."""
    granted = {name: value for name, value in (thread.get("sandbox_grants") or {}).items() if value}
    return session.permission(", ".join(granted), "partial", time, text=to_json({"sandbox_grants": granted}))


_MESSAGES = {
    "User": _on_user,
    "Agent": _on_agent,
    "Compaction": _on_compaction,
    "Resume": lambda session, _: [session.system("session", "The thread was resumed.")],
}
_PARTS = {
    "Text": lambda session, part: [session.assistant(part[1])],
    "Thinking": lambda session, part: [session.thinking(part[1]["text"] if isinstance(part[1], dict) else part[1])],
    "RedactedThinking": IGNORE,
    "ToolUse": lambda session, part: _on_call(session, part[1]),
}


# The stores of threads.


def read_threads(source: Source) -> Events:
    expect_column(source, "threads", "data")
    return source.each(source.database().rows("threads"), _on_thread, source, _Servers(source))


def read_lmdb(source: Source) -> Events:
    """The store of early 2025. A key is the thread's id, after its length in eight bytes."""
    servers, limit = _Servers(source), source.limits.max_document_mib * MIB

    def on_entry(entry: Any) -> Events:
        row = Row(id=text_of(entry[0][8:]), data=entry[1])
        source.ref = f"threads:id={row['id']}"
        return _on_thread(source, servers, row)

    return source.each(lmdb.entries(source.open(), b"threads", limit, source.damaged), on_entry)


def _document_in(source: Source, data: Any) -> Any:
    """Of a cut or corrupt value, the messages that can still be decoded."""
    if isinstance(data, bytes) and data.startswith(_zstd.MAGIC):
        parts = []
        try:
            for chunk in _zstd.chunks(io.BytesIO(data), source.limits.max_decompressed_mib * MIB):
                parts.append(chunk)
                source.pulse()
        except ValueError as error:
            if not parts:
                raise
            source.damaged(str(error))
        data = b"".join(parts)
    return source.json_in(decode(data) if isinstance(data, bytes) else data)


def _on_thread(source: Source, servers: _Servers, row: Row) -> Events:
    thread = _document_in(source, row["data"])
    check_version(source, thread.get("version"), _VERSIONS)
    snapshot, saved = thread.get("initial_project_snapshot"), _time.utc(row["updated_at"] or thread.get("updated_at"))
    worktrees = _settings.list_of(dig(snapshot, "worktree_snapshots"))
    session = _Thread(
        source,
        row["id"],
        servers,
        _folders(row) or [text_of(dig(one, "worktree_path")) for one in worktrees],
        parent=row["parent_id"] or dig(thread, "subagent_context", "parent_thread_id"),
        branch=dig(worktrees, 0, "git_state", "current_branch"),
        model=dig(thread, "model", "model"),
        title=row["summary"] or thread.get("title") or thread.get("summary"),
        time=_time.utc(dig(snapshot, "timestamp") or row["created_at"]) or saved,
    )
    session.started = "" if session.parent or thread.get("imported") else "interactive"
    if thread.get("imported"):
        text = "The thread was imported from one that was shared. Its messages may be another person's."
        yield session.system("session", text, target="imported")
    yield from source.each(thread["messages"], _on_message, session, ref="messages")
    yield _sandbox_grants(session, thread, _time.borrowed(saved))
    if thread.get("draft_prompt"):
        yield session.system("other", ["Unsent draft:", thread["draft_prompt"]], _time.borrowed(saved), actor="person")
    if saved:
        yield session.system("session", "The thread was last saved.", saved, key=(session.id, saved))


def _folders(row: Row) -> List[str]:
    return [folder for folder in text_of(row["folder_paths"]).split("\n") if folder]


def read_sidebar(source: Source) -> Events:
    database = source.database()
    yield from source.each(database.rows("sidebar_threads"), _on_listed, source)
    drafts = database.rows("scoped_kv_store", where={"namespace": "agent_draft_prompts"})
    yield from source.each(drafts, _on_draft, Session(source))


def _on_listed(source: Source, row: Row) -> Events:
    session = Session(source, row["session_id"], project=dig(_folders(row), 0), title=row["title"])
    if row["agent_id"]:
        text = f"A thread with the external agent {text_of(row['agent_id'])}: {text_of(row['title'])}"
        yield session.system("session", text, _time.utc(row["created_at"] or row["updated_at"]), name=row["agent_id"])
    else:
        yield session.trace("the sidebar", _time.utc(row["updated_at"]), certain=False)


def _on_draft(session: Session, row: Row) -> Events:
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


# Settings.


def read_settings(source: Source) -> Events:
    config, session = source.config(), Session(source)
    yield from _settings.mcp_servers(session, config.get("context_servers"), "context_servers")
    yield from source.each((config.get("agent_servers") or {}).items(), _on_agent_server, session)
    yield from source.each((config.get("language_models") or {}).items(), _on_provider, session)
    agent = config.get("agent") or config.get("assistant")
    default = dig(agent, "tool_permissions", "default")
    for setting, value, approval in (
        ("always_allow_tool_actions", dig(agent, "always_allow_tool_actions") or None, "off"),
        ("tool_permissions.default", default, _APPROVALS.get(text_of(default), "")),
        ("tool_permissions.tools", dig(agent, "tool_permissions", "tools"), ""),
        ("sandbox_permissions", dig(agent, "sandbox_permissions"), ""),
    ):
        source.ref = f"agent.{setting}"
        yield _settings.standing_permission(session, source.ref, value, approval)


def _on_agent_server(session: Session, pair: Any) -> Events:
    name, server = pair
    session.source.ref = f"agent_servers.{name}"
    if server.get("command"):
        command = [server["command"], *(server.get("args") or ())]
        yield _settings.hook(session, "agent_server", {**server, "command": command})


def _on_provider(session: Session, pair: Any) -> Events:
    name, provider = pair
    named: Dict[str, Any] = provider if name.endswith("_compatible") else {"": provider}
    for label, settings in named.items():
        session.source.ref = ".".join(filter(None, ("language_models", name, label, "api_url")))
        yield _settings.model_endpoint(session, session.source.ref, dig(settings, "api_url"))


PARSER = Parser(
    agent="zed",
    validated="capture",
    checked_version="0.226.4",
    stores=[
        Store("threads.db", read_threads),
        Store("db/*/db.sqlite", read_sidebar, secondary=True),
        Store("*.zed.json", read_text_thread),
        Store("threads-db*.mdb/data.mdb", read_lmdb, rank=1, fallback=True),
        Store(_SETTINGS_FILES, read_settings),
    ],
    tools=_TOOLS,
    mcp_names=_MCP_NAMES,
    skips="threads-db*.mdb/lock.mdb",
)
