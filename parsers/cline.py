"""Cline keeps sessions under `.cline`, and older tasks there or in the editor that hosts its extension. Indexes, the
hub's events and logs outlive a deleted session.

A task's two files are joined: times and approvals come from what the person saw, arguments and results from what the
model saw. Older releases store no exit code, so a command there has no outcome. A result that covers several commands
has the exit code of the first that failed.
"""

import re
from typing import Any, Dict, List, Optional, Tuple

from . import _cline_tasks, _settings
from ._cline import MCP_NAMES, TOOLS, read_state
from ._content import dig, maybe_json, text_of
from ._contract import Event, Events, Parser, Session, Source, Store
from ._history import typed_input
from ._platform import expect_column
from ._time import borrowed, parse
from ._transcripts import check_version, expect, peek_json

# Sessions
_WRAPPED = re.compile(r'\s*<(user_input|user_command)\b(?: slash="([^"]*)")?[^>]*>(.*)</\1>(.*)', re.DOTALL)
_NOTICE = re.compile(r"\s*<mode_notice>([^<]*)</mode_notice>\s*")
_EXIT_CODE = re.compile(r"Command (?:failed: Command )?exited with code (-?\d{1,10})")
_REFUSALS = (
    (re.compile(r'Tool "[^"]*" was denied by user|User denied the tool|The user denied this'), "person"),
    (re.compile("This tool call was rejected by the user"), "person"),
    (re.compile(r'Tool "[^"]*" (?:is disabled by policy|requires approval)'), "rule"),
    (re.compile(r'Tool "[^"]*" was not approved'), ""),
)

# What outlives a session
_OLD_TASK = re.compile(r"\[Task (\d{13})\] Task lock acquired")
_OLD_COMMAND = re.compile(r"\[([\dT:.-]{19,23})\] \S+ INFO Executing command in \w+ terminal: (.*)")

# Scheduled jobs
_JOB_COLUMNS = (
    "title",
    "name",
    "schedule_expr",
    "cron_pattern",
    "event_type",
    "timezone",
    "enabled",
    "removed",
    "mode",
)


# Sessions, which the CLI keeps from 3.0 and the extension from 4.0


def _describe_session(session: Session, manifest: Any) -> None:
    """Take a session's facts from its manifest, or from its row in the database."""
    metadata = dig(manifest, "metadata") or maybe_json(dig(manifest, "metadata_json"))
    session.project, session.time = dig(manifest, "cwd") or dig(manifest, "workspace_root"), dig(manifest, "started_at")
    session.branch, session.model = dig(metadata, "git", "branch"), dig(manifest, "model")
    session.title = dig(metadata, "title")
    session.parent = dig(manifest, "parent_session_id") or dig(metadata, "fork", "forkedFromSessionId")
    interactive = dig(manifest, "interactive")
    session.started = "" if interactive is None else "interactive" if interactive else "headless"
    if dig(metadata, "sessionHistoryOrigin", "mode") == "automation":
        session.started = "scheduled"


def _read_transcript(source: Source) -> Events:
    document, folder = source.json(), source.parts[-2]
    check_version(source, document.get("version"), 1)
    own_name = source.name[: -len(".messages.json")]
    fallback_id = folder if own_name == folder else f"{folder}__{own_name}"
    manifest = peek_json(source.near(f"{folder}.json"))
    session = Session(source, dig(document, "origin", "sessionId") or fallback_id, twins=True)
    _describe_session(session, manifest)
    messages = _Messages(session, is_subagent=own_name != folder or document.get("agent", "lead") != "lead")
    if messages.is_subagent:
        session.parent = dig(document, "origin", "parentThreadId") or folder
        session.started = session.title = ""
    else:
        messages.forked_at = parse(dig(manifest, "metadata", "fork", "forkedAt"))
        yield _approval_mode(session, dig(manifest, "metadata", "autoApproveTools"))
    yield from source.each(document["messages"], messages.on_message, ref="messages")


def _approval_mode(session: Session, automatic: Any) -> Optional[Event]:
    if not isinstance(automatic, bool):
        return None
    mode = f"autoApproveTools={text_of(automatic)}"
    return session.permission(mode, "off" if automatic else "", borrowed(session.time), text=f"{mode}, as last saved")


class _Messages:
    def __init__(self, session: Session, is_subagent: bool = False) -> None:
        self.session = session
        self.rank = session.rank
        self.is_subagent = is_subagent
        self.forked_at: Any = None
        self.prompts = 0

    def on_message(self, message: Dict[str, Any]) -> Events:
        session, content, stamp = self.session, message["content"], parse(message.get("ts"))
        if message["role"] not in ("user", "assistant", "tool"):
            session.source.unknown(f"role:{message['role']}")
            return
        session.model = dig(message, "modelInfo", "id") or session.model
        # A fork's copies keep their ids, and give way to the originals.
        is_copy = stamp and self.forked_at and stamp < self.forked_at
        session.rank = self.rank + 1 if is_copy else self.rank
        for index, block in enumerate([{"type": "text", "text": content}] if isinstance(content, str) else content):
            key = (message["id"], message["ts"], index) if message.get("id") and stamp else None
            yield from self.on_block(message, block, stamp, key)

    def on_block(self, message: Dict[str, Any], block: Dict[str, Any], time: Any, key: Any) -> Events:
        session, kind = self.session, block["type"]
        if kind == "text":
            yield from self.on_text(message, text_of(block["text"]), time, key)
        elif kind in ("thinking", "reasoning", "redacted_thinking"):
            yield session.thinking(block.get("thinking") or block.get("text"), time, key=key)
        elif kind == "tool_use":
            yield session.call(block["name"], block.get("id"), block.get("input"), time, key=key)
        elif kind == "tool_result":
            event = _tool_result(
                session, block["tool_use_id"], block.get("content"), time, block.get("is_error") is True
            )
            event.key, event.tool_name = key, event.tool_name or text_of(block.get("name"))
            yield event
        elif kind in ("file", "image", "media"):
            text = block["content"] if kind == "file" and "content" in block else block
            yield session.system("context", text, time, key=key, target=block.get("path"))
        else:
            session.source.unknown(f"block:{kind}")

    def on_text(self, message: Dict[str, Any], text: str, time: Any, key: Any) -> Events:
        session, metadata = self.session, message.get("metadata")
        injected = dig(metadata, "displayRole") or dig(metadata, "userRunSpan") == 0 or text.startswith("[SYSTEM]")
        if text_of(dig(metadata, "kind")).startswith("compaction"):
            yield session.system("compaction", text, time, key=key)
        elif message["role"] == "assistant" and not dig(metadata, "displayRole"):
            yield session.assistant(text, time, key=key)
        elif injected or self.is_subagent:
            yield session.system("context", _unwrap_prompt(text)[1], time, key=key, actor="" if injected else "agent")
        else:
            yield from self.on_prompt(text, time, key)

    def on_prompt(self, text: str, time: Any, key: Any) -> Events:
        session = self.session
        slash, words, context = _unwrap_prompt(text)
        self.prompts += 1
        # The manifest says how the session began. It may have been resumed by hand.
        actor = "" if self.prompts > 1 and session.started != "interactive" else None
        yield session.system("context", context, time, key=key)
        if slash:
            yield session.system("slash_command", words, time, key=key and (key, "slash"), target=f"/{slash}")
        else:
            yield session.user(words, time, key=key, actor=actor)


def _unwrap_prompt(text: str) -> Tuple[str, str, str]:
    """From a user message: its slash command if any, the prompt, and what the program added around it."""
    added: List[str] = []
    slash = ""
    for _ in range(3):  # a notice may stand outside the wrapper or inside it, and a command within a prompt
        notice = _NOTICE.match(text)
        if notice:
            added.append(notice.group(1))
            text = text[notice.end() :]
        wrapped = _WRAPPED.match(text)
        if wrapped:
            slash, text = wrapped.group(2) or slash, wrapped.group(3)
            added.append(wrapped.group(4).strip())
    return slash, text, text_of(added)


def _tool_result(session: Session, call_id: Any, content: Any, time: Any, failed: bool = False) -> Event:
    """A result has an entry for each command, file or query of its call. It is `ok` only if all are."""
    decoded = maybe_json(content)
    if isinstance(dig(decoded, "content"), list) and not failed:  # an MCP server's answer
        outcome = "error" if dig(decoded, "isError") else "ok"
        return session.result(
            call_id, decoded if dig(decoded, "structuredContent") else decoded["content"], time, outcome=outcome
        )
    entries = [maybe_json(dig(item, "text") or item) for item in (decoded if isinstance(decoded, list) else [decoded])]
    if not entries or not all(
        dig(entry, "success") is not None or (failed and dig(entry, "error")) for entry in entries
    ):
        entries = [{"result": content, "error": text_of(content) if failed else None}]
    event = session.result(call_id, [_entry_text(entry, len(entries) > 1) for entry in entries], time)
    errors = [text_of(entry.get("error")) for entry in entries if entry.get("success") is False or failed]
    if errors:
        refuser = next((who for pattern, who in _REFUSALS if pattern.match(errors[0])), None)
        code = _EXIT_CODE.match(errors[0])
        event.outcome, event.approval = ("error", "") if refuser is None else ("denied", refuser)
        event.exit_code = int(code.group(1)) if code else None
    elif all(entry.get("success") is True for entry in entries):
        event.outcome = "ok"
    return event


def _entry_text(entry: Dict[str, Any], labelled: bool) -> str:
    output, error = text_of(entry.get("result")), text_of(entry.get("error"))
    return text_of([f"[{text_of(entry.get('query'))}]" if labelled else "", "" if error in output else error, output])


def _read_compaction(source: Source) -> Events:
    """The shortened history that the model is given from then on. The transcript itself stays whole."""
    document = source.json()
    session = Session(source, source.parts[-2])
    _describe_session(session, peek_json(source.near(f"{session.id}.json")))
    summaries = [m["content"] for m in document["messages"] if dig(m, "metadata", "kind") == "compaction_summary"]
    yield session.system("compaction", summaries or "compaction", document.get("updated_at"))


# What outlives a session: indexes, the hub's events, logs and the input history


def _has_transcript(source: Source, data_folder: str, session_id: Any) -> bool:
    root, _, agent = text_of(session_id).partition("__")
    return source.near(f"{data_folder}/sessions/{root}/{agent or root}.messages.json") is not None


def _read_manifest(source: Source) -> Events:
    if source.stem == source.parts[-2]:
        yield from _on_listed(source, "../..", source.json())
    else:
        source.unknown("a file in a session's folder")


def _on_session_row(source: Source, row: Dict[str, Any]) -> Events:
    return _on_listed(source, "..", row)


def _on_listed(source: Source, data_folder: str, manifest: Dict[str, Any]) -> Events:
    session = Session(source, manifest["session_id"])
    _describe_session(session, manifest)
    yield session.trace(source.name, manifest.get("ended_at") or session.time, certain=not manifest.get("is_subagent"))
    if not manifest.get("is_subagent") and not _has_transcript(source, data_folder, session.id):
        prompt = _unwrap_prompt(text_of(manifest.get("prompt")))[1]
        yield session.user(prompt, borrowed(session.time), key=(session.id, "listed prompt"))


def _read_history(source: Source) -> Events:
    """Each save stamps every line anew, so a line's time is only the latest at which it can have been typed."""
    session = Session(source)
    return source.each(source.jsonl(), lambda entry: [typed_input(session, entry["prompt"], borrowed(entry.get("ts")))])


def _read_hub_events(source: Source) -> Events:
    return source.each(source.database().rows("hub_events"), _Hub(source).on_row)


class _Hub:
    """A finished run repeats its session's messages with their ids. One that was cut short has only its events."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.sessions: Dict[Any, Session] = {}

    def session(self, session_id: str, agent: Any = None) -> Session:
        is_subagent = dig(agent, "parentAgentId")
        own_id = f"{session_id}__{agent['agentId']}" if is_subagent else session_id
        if own_id not in self.sessions:
            self.sessions[own_id] = Session(self.source, own_id, twins=True)
        if is_subagent:
            self.sessions[own_id].parent, self.sessions[own_id].project = session_id, self.session(session_id).project
        return self.sessions[own_id]

    def on_row(self, row: Dict[str, Any]) -> Events:
        expect(self.source, row, "event")
        kind, time = row["event"], row.get("created_at")
        if kind not in ("session.created", "run.completed", "assistant.finished", "tool.started", "tool.finished"):
            return
        payload = self.source.loads(row["envelope_json"])["payload"]
        session = self.session(row["session_id"], payload.get("agent"))
        session.rank = 2
        if kind == "session.created":
            session.project = dig(payload, "session", "cwd")
            yield session.trace("the hub's events", time, certain=False)
        elif kind == "run.completed":
            session.rank = 1
            messages = dig(payload, "result", "messages") or ()
            yield from self.source.each(messages, _Messages(session).on_message, ref="messages")
        elif kind == "assistant.finished":
            yield session.assistant(payload.get("text"), time)
        elif kind == "tool.started":
            yield session.call(payload["toolName"], payload["toolCallId"], payload.get("input"), time)
        else:
            output = payload.get("output") or payload.get("error")
            yield _tool_result(session, payload["toolCallId"], output, time, bool(payload.get("error")))


def _read_hook_log(source: Source) -> Events:
    return source.each(source.jsonl(), _on_hook_record, source, {})


def _on_hook_record(source: Source, sessions: Dict[Any, Session], record: Dict[str, Any]) -> Events:
    session_id = dig(record, "sessionContext", "rootSessionId") or record.get("sessionId")
    if not session_id or _has_transcript(source, "..", session_id):
        return
    if session_id not in sessions:
        sessions[session_id] = Session(source, session_id, project=dig(record, "workspaceRoots", 0), twins=True)
    session, kind, time = sessions[session_id], record["hookName"], record.get("ts") or record.get("timestamp")
    if kind == "prompt_submit" and not record.get("parent_agent_id"):
        yield session.user(_unwrap_prompt(record["userPromptSubmit"]["prompt"])[1], time)
    elif kind == "tool_call":
        yield session.call(record["tool_call"]["name"], record["tool_call"]["id"], record["tool_call"]["input"], time)
    elif kind == "tool_result":
        ended = record["tool_result"]
        yield _tool_result(
            session, ended.get("id"), ended.get("output") or ended.get("error"), time, bool(ended.get("error"))
        )
    else:
        yield session.trace("the hook log", time, certain=False)


def _read_search_index(source: Source) -> Events:
    """The table behind the full-text index. Its columns are numbered, and a message's blocks are run together."""
    for column in ("c0", "c3", "c7"):
        expect_column(source, "session_search_content", column)
    return source.each(source.database().rows("session_search_content"), _on_indexed, source)


def _on_indexed(source: Source, row: Dict[str, Any]) -> Events:
    session_id, role, started, project, text = (row[column] for column in ("c0", "c3", "c4", "c5", "c7"))
    if _has_transcript(source, "..", session_id):
        return
    session = Session(source, session_id, project=project, time=started)
    if role == "session":
        yield session.trace("the search index", started)
    elif role == "user" and text.startswith("text\n<user_input") and "__" not in session_id:
        yield session.user(_unwrap_prompt(text[len("text\n") :])[1])
    else:
        yield session.system("other", text, target=f"indexed {role} message")


def _read_old_log(source: Source) -> Events:
    """The first CLI's core runs one task at a time. Its log has the first line of each command, in local time."""
    session: Optional[Session] = None

    def on_line(line: str) -> Events:
        nonlocal session
        task, command = _OLD_TASK.match(line), _OLD_COMMAND.match(line)
        if task:
            session = Session(source, task.group(1))
            yield session.trace("the core's log", session.id)
        elif command and session:
            yield session.call("execute_command", "", {"command": command.group(2)}, command.group(1))

    return source.each(source.lines(), on_line)


# Scheduled jobs, connectors and providers


def _read_session_database(source: Source) -> Events:
    yield from source.each(source.database().rows("sessions"), _on_session_row, source)
    yield from source.each(source.database().rows("schedules"), _on_job, source)


def _read_jobs(source: Source) -> Events:
    db = source.database()
    yield from source.each(db.rows("cron_specs"), _on_job, source)
    yield from source.each(db.rows("cron_runs"), _on_job_run, source)


def _on_job(source: Source, row: Dict[str, Any]) -> Events:
    session = Session(source, project=row.get("workspace_root"))
    definition = {column: row[column] for column in (*_JOB_COLUMNS, "prompt") if row.get(column) is not None}
    yield _settings.schedule(session, row.get("title") or row.get("name"), row["prompt"], definition)


def _on_job_run(source: Source, row: Dict[str, Any]) -> Events:
    if row.get("session_id"):
        session = Session(source, row["session_id"], started="scheduled")
        yield session.system("session", f"started by the scheduled job {row['spec_id']}", row.get("started_at"))


def _read_job_file(source: Source) -> Events:
    """Markdown: the schedule in its front matter, and the prompt below."""
    text = source.text()
    prompt = text.split("\n---", 1)[-1] if text.startswith("---") else text
    yield _settings.schedule(Session(source), source.stem, prompt.strip(), text)


def _read_connectors(source: Source) -> Events:
    """The chat services that may drive the agent. The other columns hold their tokens."""
    rows = source.database().rows("connector_connections", columns=("channel", "enabled", "last_connected_at"))
    session = Session(source)
    return source.each(rows, lambda row: [session.system("other", dict(row), name="connector", target=row["channel"])])


def _read_providers(source: Source) -> Events:
    session = Session(source)
    for name, provider in (source.config().get("providers") or {}).items():
        source.ref = f"providers.{name}.settings.baseUrl"
        yield _settings.model_endpoint(session, source.ref, dig(provider, "settings", "baseUrl"))


PARSER = Parser(
    agent="cline",
    validated="capture",
    checked_version="3.52.0 (extension), 3.0.76 (CLI)",  # the first is compared: only its tasks name a version
    stores=[
        Store("sessions/*/*.messages.json", _read_transcript),
        Store("sessions/*/*.compaction.json", _read_compaction),
        Store("data/sessions/*/*.json", _read_manifest, rank=6, secondary=True),
        Store(("db/sessions.db", "sessions/sessions.db"), _read_session_database, rank=6, secondary=True),
        Store("db/hub-events*.db", _read_hub_events, secondary=True),
        Store("logs/hooks.jsonl", _read_hook_log, rank=3, secondary=True),
        Store("user_input_history.jsonl", _read_history, rank=4, secondary=True),
        Store("db/session-search.db", _read_search_index, rank=5, secondary=True),
        Store("logs/cline-core-*.log", _read_old_log, rank=2, secondary=True, fallback=True),
        *_cline_tasks.stores(("saoudrizwan.claude-dev",), records_approvals=True),
        Store("db/cron.db", _read_jobs),
        Store(".cline/cron/*.md", _read_job_file),
        Store("db/connectors.db", _read_connectors),
        Store("settings/providers.json", _read_providers),
        Store("data/globalState.json", read_state),
        _settings.script_store((".cline/hooks/*", "Cline/Hooks/*", ".clinerules/hooks/*")),
        _settings.script_store((".cline/plugins/*.[jt]s", ".cline/plugins/*/index.[jt]s"), "plugin"),
    ],
    tools=TOOLS,
    mcp_names=MCP_NAMES,
    skips=("data/locks.db", "db/teams.db", "db/tasks.db", "db/hub-runs*.db", "data/checkpoints/**"),
)
