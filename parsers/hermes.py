"""Hermes Agent: every session in its database, with subagents, rewinds, approvals and the gateway's channel and sender;
hooks, MCP servers and scheduled jobs. It masks secrets in output before storing it, and `--yolo` leaves no mark.

For a session that the database has lost, snapshots serve, then the typed history, then the log, which keeps 80
characters of each prompt and no arguments. The model is recorded per session, not per reply.
"""

import collections
import itertools
import re
from typing import Any, Counter, Dict, Iterable, Iterator, List, Match, Optional, Set, Tuple

from ._chat import openai_message
from ._content import dig, maybe_json, text_of, to_json
from ._contract import Event, Events, Parser, Row, Session, Source, Store, Tool
from ._edits import Edit, numbered_read
from ._gateway import Driver, sender_label
from ._history import read_inputs
from ._masks import minding_masks
from ._settings import (
    hooks,
    list_of,
    mcp_servers,
    members,
    model_endpoint,
    provider_endpoints,
    schedule,
    script_store,
    standing_permission,
)
from ._speakers import answer, sift
from ._time import borrowed
from ._tools import patch_paths
from ._transcripts import check_version

_Message = Dict[str, Any]

_LOGGED_LENGTH = 80  # the log keeps this much of a prompt, so this much is what all stores share
_BROWSING = ("snapshot", "click", "type", "scroll", "back", "press", "get_images", "vision", "console", "cdp", "dialog")

_STARTED = {
    **dict.fromkeys(("tui", "desktop", "acp"), "interactive"),
    **dict.fromkeys(("api_server", "webhook", "batch", "kanban", "tool"), "headless"),
    **dict.fromkeys(("", "cli", "local", "subagent", "unknown"), ""),  # `cli` is a one-shot run too
    "cron": "scheduled",
}
_LIST_CONTENT = "\0json:"
_SUMMARY = re.compile(r"\[CONTEXT (?:COMPACTION|SUMMARY\]).*?(?:--- END OF CONTEXT SUMMARY[^\n]*\s*|\Z)", re.DOTALL)
_BEFORE_SUMMARY = re.compile(r"\[PRIOR CONTEXT[^\n]*\n(.*?)\s*\[END OF PRIOR CONTEXT[^\n]*\s*(.*)", re.DOTALL)
_NOTE = re.compile(r"\[(?:System note:|Note: |IMPORTANT: You are running as a scheduled).*?\](?:\n\n|\s*\Z)", re.DOTALL)
_INJECTED = re.compile(
    r"\[(?:System: |SYSTEM: |ASYNC DELEGATION|Your active task list was preserved"
    r"|IMPORTANT: (?:Background process|MCP servers|The user (?:has invoked|launched)|The following skill|Watch))"
    r"|You've reached the maximum number of tool-calling iterations"
)
_SKILL_INSTRUCTION = "The user has provided the following instruction alongside the skill invocation:"
_STEER = re.compile(r"\[OUT-OF-BAND USER MESSAGE[^\n]*\n(.*?)\n\[/OUT-OF-BAND USER MESSAGE\]\s*", re.DOTALL)
_PENDING = ("pending_approval", "approval_required")

_BURST_SECONDS = 0.25
_BURST_ROWS = 20_000

_NEWEST_SCHEMA = 22
_IS_COPY = " is a copy"  # no column has such a name

_LOG_LINE = re.compile(r"(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,\d+) [A-Z]+ \[([^\]\s]+)\] [\w.]+: (.*)")
_LOGGED_TURN = re.compile(
    r"conversation turn: session=\S+ model=(\S*) provider=\S* platform=(\S*) history=\d+ msg=.(.*)."
)
_LOGGED_TOOL = re.compile(r"[Tt]ool (\S+) (?:completed \(|(?:returned error|failed) \([\d.]+s\): (.*))")
_ESCAPE = re.compile(r"\\(x[0-9a-f]{2}|u[0-9a-f]{4}|U000[0-9a-f]{5}|.)")
_ESCAPED_CONTROLS = {"t": "\t", "r": "\r", "n": "\n"}

_APPROVALS = {"off": "off", "false": "off", "smart": "partial", "manual": "partial"}  # it asks about few commands


# One message, in the Chat Completions shape.


def _started_by(platform: Any) -> str:
    return _STARTED.get(text_of(platform), "remote")


def _content_of(message: _Message) -> Any:
    content = message.get("content")
    if isinstance(content, bytes):
        content = content.decode("utf-8", "replace")
    if isinstance(content, str) and content.startswith(_LIST_CONTENT):
        content = maybe_json(content[len(_LIST_CONTENT) :])
    return content


def _split_summary(message: _Message) -> Tuple[str, str]:
    """The summary in a message, and its own text: compaction may merge its summary into a message that it keeps."""
    text = text_of(_content_of(message))
    if message.get("role") == "tool":
        return "", text
    merged, summary = _BEFORE_SUMMARY.match(text), _SUMMARY.match(text)
    if merged:
        return merged.group(2), merged.group(1)
    return (summary.group().strip(), text[summary.end() :]) if summary else ("", text)


def _on_message(session: Session, message: _Message, time: Any, key: Any, is_subagent: bool = False) -> Events:
    role = message["role"]
    if role == "user":
        message = {**message, "content": (yield from sift(session, _content_of(message), time, key))}
    summary, text = _split_summary(message)
    yield session.system("compaction", summary, time, key=key and (key, "summary"), target="summary" if summary else "")
    if role == "user" and (is_subagent or message.get("observed")):  # `observed`: group chat not addressed to it
        yield session.system("context", text, time, key=key, actor="agent" if is_subagent else "person")
    elif role == "user":
        yield from _on_prompt(session, text, time, key)
    elif role == "tool":
        yield from _on_result(session, message, text, time, key)
    elif role == "assistant":
        calls = session.source.loads(message["tool_calls"]) if message.get("tool_calls") else ()
        thoughts = message.get("reasoning_content") or message.get("reasoning")
        yield from openai_message(session, {"role": role, "content": text, "reasoning": thoughts}, time, key=key)
        for index, call in enumerate(calls):
            function = call.get("function") or call
            call_id, part = call.get("id") or call.get("call_id"), key and (key, index)
            yield session.call(function["name"], call_id, function.get("arguments"), time, key=part)
    elif role not in ("system", "session_meta"):
        session.source.unknown(f"role:{role}")


def _on_prompt(session: Session, text: str, time: Any, key: Any) -> Events:
    start, note = 0, _NOTE.match(text)
    while note:
        start = note.end()
        note = _NOTE.match(text, start)
    notes, text = text[:start], text[start:]
    if _INJECTED.match(text):
        injected, _, text = text.partition(_SKILL_INSTRUCTION) if "has invoked" in text[:40] else (text, "", "")
        notes, text = notes + injected, text.strip()
    yield session.system("context", notes.strip(), time, key=key)
    yield session.user(text, time, key=key, twin=text[:_LOGGED_LENGTH])


def _on_result(session: Session, message: _Message, text: str, time: Any, key: Any) -> Events:
    """A result is one line of JSON. What follows it is from Hermes, since a tool's output cannot leave the JSON."""
    head, _, rest = text.partition("\n\n")
    result = maybe_json(head)
    call_id, name = message.get("tool_call_id") or session.last_call, message.get("tool_name") or message.get("name")
    if not isinstance(result, dict):
        outcome = "error" if text.startswith("Error executing tool") else ""
        yield session.result(call_id, text, time, key=key, name=name, outcome=outcome)
        return
    is_mcp = text_of(name or session.tool_of(call_id)).startswith("mcp_")
    steer = None if is_mcp else _STEER.fullmatch(rest)
    event = session.result(call_id, [_readable(result, head), "" if steer else rest], time, key=key, name=name)
    _judge(event, result)
    yield event
    if event.tool_name == "clarify":
        yield answer(event, result.get("user_response"))
    if steer:
        yield session.user(steer.group(1), borrowed(time), key=key, actor="person")


def _readable(result: _Message, stored: str) -> str:
    """A command's output as it was printed, then whatever else the result says."""
    if not isinstance(result.get("output"), str):
        return stored
    others = {
        name: value for name, value in result.items() if name not in ("output", "exit_code") and value is not None
    }
    return text_of([result["output"], to_json(others) if others else ""])


def _judge(event: Event, result: _Message) -> None:
    status, error, code = result.get("status"), text_of(result.get("error")), result.get("exit_code")
    approval = text_of(result.get("approval"))
    if status in _PENDING:
        return
    if status == "blocked" or error.startswith(("BLOCKED", "Write denied", "Access denied")):
        event.outcome, event.approval = "denied", _refuser(error)
        return
    event.approval = "person" if "approved by the user" in approval else "rule" if approval else ""
    # Hermes itself writes -1 for a command that it could not run, and 0 for one that it has only started.
    if type(code) is int and code != -1 and "pid" not in result:
        event.exit_code = code
    event.outcome = _outcome(result, error, event.exit_code)


def _refuser(error: str) -> str:
    if re.search(r"(?i)user denied|denied by user", error[:300]):
        return "person"
    return "" if "timed out" in error[:300] or not error.startswith("BLOCKED") else "rule"


def _outcome(result: _Message, error: str, code: Optional[int]) -> str:
    if error or code or result.get("success") is False or result.get("status") in ("error", "timeout"):
        return "error"
    succeeded = result.get("success") is True or result.get("status") == "success" or "bytes_written" in result
    return "ok" if code == 0 or succeeded or dig(result, "total_lines") is not None else ""


# Copies. Compaction and branching write the messages that they keep again, with new ids and often new times. Nothing
# marks a copy, but all come in one burst: beside a summary, or at the start of a session that continues another.


def _fingerprint(row: Row) -> int:
    """A copy may have its output or arguments shortened, so calls and results go by their ids."""
    ids = [text_of(dig(call, "id")) for call in list_of(maybe_json(row.get("tool_calls")))]
    identity = text_of(row.get("tool_call_id")) or " ".join(ids).strip() or _split_summary(row)[1].strip()
    return hash((text_of(row.get("role")), identity))


def _seconds_of(row: Row) -> Any:
    return row["timestamp"] if isinstance(row.get("timestamp"), (int, float)) else 0


def _bursts(rows: Iterable[Row]) -> Iterator[List[Row]]:
    """Runs of rows with no wait between them. One also ends where the compacted rows do."""
    burst: List[Row] = []
    latest = 0
    for row in rows:
        is_boundary = burst and burst[-1].get("compacted") and not row.get("compacted") and row.get("active")
        if burst and (_seconds_of(row) > latest + _BURST_SECONDS or is_boundary or len(burst) >= _BURST_ROWS):
            yield burst
            burst = []
        burst.append(row)
        latest = max(latest, _seconds_of(row))
    if burst:
        yield burst


def _marking_copies(rows: Iterable[Row], inherited: Iterable[Row]) -> Iterator[Tuple[Row, bool]]:
    """Each row of one session, and whether it is a copy. `inherited` are the rows of the session that it continues."""
    seen: Counter[int] = collections.Counter()
    dated: Set[Tuple[int, Any]] = set()
    for row in inherited:
        if not row.deleted:
            seen[_fingerprint(row)] += 1
            dated.add((_fingerprint(row), _seconds_of(row)))
    continues = bool(seen)
    for burst in _bursts(rows):
        may_replay = continues or any(_split_summary(row)[0] for row in burst)
        continues = False
        copied: Counter[int] = collections.Counter()
        for row in burst:
            mark = _fingerprint(row)
            is_copy = (may_replay and copied[mark] < seen[mark]) or (mark, _seconds_of(row)) in dated
            if not row.deleted:  # so that a recovered row never displaces a live one
                (copied if is_copy else seen)[mark] += 1
                dated.add((mark, _seconds_of(row)))
            yield row, is_copy


# The database, which holds every session.


class _Conversation:
    def __init__(self, source: Source, session_id: str) -> None:
        self._source, self._db = source, source.database()
        self._facts: Dict[str, Any] = self._db.first("sessions", id=session_id) or {}
        facts = self._facts
        self.session = Session(
            source,
            session_id,
            project=facts.get("cwd") or facts.get("git_repo_root"),
            parent=facts.get("parent_session_id"),
            branch=facts.get("git_branch"),
            model=facts.get("model"),
            title=facts.get("title"),
            started=_started_by(facts.get("source") or ("cron" if session_id.startswith("cron_") else "")),
            time=facts.get("started_at"),
        )
        delegator = dig(maybe_json(facts.get("model_config")), "_delegate_from")
        self._is_subagent = bool(delegator) or facts.get("source") == "subagent"
        if self._is_subagent:
            self.session.parent, self.session.started = self.session.parent or delegator, ""
            # Its own row names no folder: it works in its parent's.
            parent = self._db.first("sessions", id=text_of(self.session.parent))
            self.session.project = self.session.project or dig(parent, "cwd")
        self._is_undone = False
        self.is_live = False  # whether any of its rows was not recovered from free space

    def read(self, rows: Iterable[Row]) -> Events:
        session, facts = self.session, self._facts
        yield from self._source.each(self._marked(rows), self._on_row)
        if session.started == "remote":
            session.secondary = not self.is_live  # so that this row does not pass for a transcript
            self._source.ref = getattr(facts, "ref", "")
            sender = sender_label(facts.get("user_id"), dig(maybe_json(facts.get("origin_json")), "user_name"))
            yield Driver(session).is_now(facts["source"], sender, session.time, (session.id, "channel"))

    def _marked(self, rows: Iterable[Row]) -> Iterator[Row]:
        parent = text_of(self.session.parent)
        inherited = self._db.rows("messages", where={"session_id": parent}) if parent and not self._is_subagent else ()
        for row, is_copy in _marking_copies(rows, inherited):
            row[_IS_COPY] = is_copy
            self.is_live = self.is_live or not row.deleted
            yield row

    def _on_row(self, row: Row) -> Events:
        session, time = self.session, row.get("timestamp")
        key = (session.id, time, row.get("tool_call_id")) if time else None
        if row[_IS_COPY]:
            summary = _split_summary(row)[0]
            yield from _on_message(session, {"role": "user", "content": summary}, time, key) if summary else ()
            return
        is_undone = row.get("active") == 0 and not row.get("compacted")
        if is_undone and not self._is_undone:
            text = "The turn that starts here was later taken back; its commands had already run."
            yield session.system("session", text, time, key=key and (key, "rewind"), target="rewind")
        self._is_undone = is_undone
        yield from _on_message(session, row, time, key, self._is_subagent)


def read_database(source: Source) -> Events:
    db = source.database()
    check_version(source, dig(db.first("schema_version"), "version"), _NEWEST_SCHEMA)
    with_messages: Set[str] = set()
    messages = db.rows("messages", order_by=("session_id", "id"))
    for session_id, rows in itertools.groupby(messages, lambda row: text_of(row.get("session_id"))):
        conversation = _Conversation(source, session_id)
        yield from conversation.read(rows)
        if conversation.is_live:
            with_messages.add(session_id)

    def on_session(row: Row) -> Events:
        if text_of(row["id"]) in with_messages:
            source.used()
        elif row.get("message_count"):
            session = _Conversation(source, text_of(row["id"])).session
            yield session.trace("the sessions table", row.get("ended_at") or row.get("started_at"))

    yield from source.each(db.rows("sessions"), on_session)


# What is left of the sessions that the database no longer has.


def _unescape(match: Match[str]) -> str:
    code = match.group(1)
    return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED_CONTROLS.get(code, code)


def read_log(source: Source) -> Events:
    """The start of each prompt, and each tool's name without its arguments."""
    sessions: Dict[str, Session] = {}

    def on_line(line: str) -> Events:
        match = _LOG_LINE.match(line)
        time, session_id, said = match.groups() if match else ("", "", "")
        turn, tool = _LOGGED_TURN.fullmatch(said), _LOGGED_TOOL.match(said)
        if not turn and not tool:
            return
        session = sessions[session_id] = sessions.get(session_id) or Session(source, session_id)
        if turn:
            session.model, session.started = turn.group(1), _started_by(turn.group(2))
            yield session.trace(source.name, time)
            text = _ESCAPE.sub(_unescape, turn.group(3))
            if turn.group(2) != "subagent":
                yield from _conversation_only(_on_prompt(session, text, time, None))
        elif tool:
            yield session.call(tool.group(1), None, None, borrowed(time))
            if tool.group(2):
                yield session.result(session.last_call, tool.group(2), time, outcome="error")

    return source.each(source.lines(), on_line)


def _conversation_only(events: Events) -> Events:
    """The framework keeps a second store's system rows, which here repeat the database's. Unknown blocks stay."""
    return (event for event in events if event and (event.turn_type != "system" or event.action == "other"))


def read_gateway_transcript(source: Source) -> Events:
    """The gateway's transcript in older releases, written beside the database."""
    session = Session(source, source.stem)

    def on_line(message: _Message) -> Events:
        session.model = message.get("model") or session.model
        return _conversation_only(_on_message(session, message, message.get("timestamp"), None))

    return source.each(source.jsonl(), on_line)


def read_snapshot(source: Source) -> Events:
    """A whole conversation, saved on request, at each turn if so set, or with a request that failed."""
    saved = source.json()
    body = dig(saved, "request", "body") or saved
    session = Session(source, saved.get("session_id") or source.stem, model=body.get("model"))
    session.time = saved.get("session_start") or saved.get("timestamp")
    if body is not saved:  # the dump of a failed request is the lesser copy
        session.rank += 1
    is_subagent = saved.get("platform") == "subagent"

    def on_saved(message: _Message) -> Events:
        key: Any = (session.id, source.ref)  # several snapshots of a session start alike
        return _conversation_only(_on_message(session, message, message.get("timestamp"), key, is_subagent))

    return source.each(body.get("messages") or (), on_saved, ref="messages")


def read_verifications(source: Source) -> Events:
    def on_row(row: _Message) -> Events:
        session = Session(source, row["session_id"], project=row.get("root"))
        yield session.trace(source.name, row.get("last_edit_at"), certain=False)

    return source.each(source.database().rows("verification_state"), on_row)


# Settings and schedules.


def read_config(source: Source) -> Events:
    session, settings = Session(source), source.config()
    mode = text_of(dig(settings, "approvals", "mode"))
    yield standing_permission(session, "approvals.mode", mode, _APPROVALS.get(mode, ""))
    yield standing_permission(session, "command_allowlist", settings.get("command_allowlist"), "partial")
    yield standing_permission(session, "hooks_auto_accept", settings.get("hooks_auto_accept") or None, "partial")
    yield model_endpoint(session, "model.base_url", dig(settings, "model", "base_url"))
    for name in ("providers", "custom_providers"):
        yield from provider_endpoints(session, settings, name)
    yield from mcp_servers(session, settings.get("mcp_servers"), "mcp_servers")
    yield from hooks(session, settings.get("hooks"))


def read_hook_consents(source: Source) -> Events:
    commands = [dig(consent, "command") for _, consent in members(source.config(), "approvals")]
    yield standing_permission(Session(source), "approved hooks", commands, "partial")


def read_paired(source: Source) -> Events:
    platform = source.name.rpartition("-")[0]
    yield standing_permission(Session(source), f"channels.{platform}.approved", list(source.config()), "")


def read_jobs(source: Source) -> Events:
    def on_job(session: Session, job: Any) -> Events:
        runs = [job.get("script"), job.get("prompt")]
        yield schedule(session, job.get("name") or job["id"], runs, job, job.get("created_at"))

    stored = source.json()
    return source.each(stored if isinstance(stored, list) else stored["jobs"], on_job, Session(source), ref="jobs")


def _goals(arguments: Any) -> Any:
    return [dig(task, "goal") for _, task in members(arguments, "tasks")] or arguments.get("goal")


def _in_home(*names: str) -> Any:
    """Files at the top of a Hermes home, of a profile, or of a volume that is one."""
    return tuple(top + name for top in (".hermes/", "AppData/Local/hermes/", "profiles/*/", "/") for name in names)


_NUMBERED = numbered_read(r" *(\d+)\|", hides_end=False)


def _file_read(text: str, arguments: Any) -> Optional[Edit]:
    result = maybe_json(text)
    return _NUMBERED(text_of(result.get("content")), arguments) if dig(result, "truncated") is False else None


_TOOLS = {
    "terminal": Tool("shell", "command"),
    "execute_code": Tool("code", "code"),
    "read_file": Tool("read", "path", returns=_file_read),
    "skill_view": Tool("read", "name"),
    "write_file": Tool("write", "path"),
    "patch": Tool("write", lambda arguments: arguments.get("path") or patch_paths(arguments.get("patch"))),
    "search_files": Tool("search", "pattern"),
    "session_search": Tool("search", "query"),
    "delegate_task": Tool("subagent", _goals),
    **dict.fromkeys(("web_search", "x_search"), Tool("web", "query")),
    **dict.fromkeys(("web_extract", "browser_navigate"), Tool("web", ("urls", "url"))),
    **{f"browser_{verb}": Tool("web") for verb in _BROWSING},
    **dict.fromkeys(("process", "cronjob", "memory", "skill_manage", "computer_use"), Tool("other", "action")),
    "send_message": Tool("other", "target"),
}

PARSER = Parser(
    agent="hermes",
    validated="capture",
    checked_version="0.19.0",
    stores=[
        Store(("state-snapshots/**/state.db", "backups/**/state.db"), read_database, rank=1, secondary=True),
        Store("state.db", read_database),
        Store(_in_home("sessions/*.jsonl"), read_gateway_transcript, rank=2, fallback=True),
        Store(
            _in_home("sessions/session_*.json", "sessions/saved/*.json", "sessions/request_dump_*.json"),
            read_snapshot,
            rank=3,
            secondary=True,
            fallback=True,
        ),
        Store(".hermes_history", lambda source: read_inputs(source, _LOGGED_LENGTH), rank=5, secondary=True),
        Store(("logs/agent.log", "logs/agent.log.*"), read_log, rank=6, secondary=True, fallback=True),
        Store("verification_evidence.db", read_verifications, secondary=True),
        Store(_in_home("config.yaml"), read_config),
        Store("shell-hooks-allowlist.json", read_hook_consents),
        Store("pairing/*-approved.json", read_paired),
        Store(_in_home("cron/jobs.json"), read_jobs),
        script_store(_in_home("hooks/*/handler.py"), "gateway hook"),
        script_store(_in_home("plugins/*/__init__.py"), "plugin"),
    ],
    tools=minding_masks(_TOOLS),
    mcp_names=r"mcp__(.+?)__(.+)|mcp_(.+)",
    skips=("sessions/sessions.json", "projects.db", "kanban.db", "cron/executions.db", "hermes-agent/**"),
)
