"""Mistral Vibe: the store of version 3, with its journal and whatever earlier generations still hold, and the message
lists of earlier versions, which have no times. Each call of version 3 says who approved it.
"""

import re
from typing import Any, Dict, Iterable, List, Optional, Tuple

from ._chat import openai_message, outline
from ._content import dig, text_of, to_json
from ._contract import IGNORE, Event, Events, Files, Group, Parser, Session, Source, Store, Tool
from ._edits import Edit, replaces
from ._history import typed_input
from ._settings import (
    grants,
    hook,
    list_of,
    members,
    model_endpoint,
    schedule,
    servers_setting,
    setting_rows,
    standing_permission,
)
from ._speakers import sift
from ._transcripts import peek_json

Record = Dict[str, Any]

_STORE = re.compile(r".*?/unified/[^/]+")
_RETURNED = re.compile(r"\nreturncode: (-?\d{1,10})\s*\Z")
_FAILED = re.compile(r"<tool_error>\w+ failed: Command failed: [^\n]*\nReturn code: (-?\d{1,10})")
_REFUSED = re.compile(r"Command denied: |Tool '[^']*' is permanently disabled|<user_cancellation>(?!.*interrupted)")
_TYPED_COMMAND = re.compile(
    r"Manual `!` command [^\n]*\s+Command: `(.*?)`\s+Working directory: [^\n]*\s+(?:Exit code: (-?\d+))?", re.DOTALL
)
_JOURNAL_NOISE = """command_reserved core_input action_intent action_result action_abandoned callback_registered
callback_resolved process_operation_dispatched receipt_succeeded receipt_failed"""
_REPLACING = "mistralai.vibe.sdk.search_replace"
_FIRST_HISTORY_LINE = "Hello Vibe!"  # the program writes it


def session_of(source: Source, meta: Record, folder: str) -> Session:
    return Session(
        source,
        meta.get("session_id") or folder,
        project=dig(meta, "environment", "working_directory"),
        parent=meta.get("parent_session_id"),
        branch=meta.get("git_branch"),
        model=dig(meta, "config", "model_name") or dig(meta, "config", "active_model"),
        title=meta.get("title"),
        time=meta.get("start_time"),
    )


def loops(session: Session, holder: Record) -> Events:
    return (schedule(session, loop.get("id"), loop.get("prompt"), loop) for loop in holder.get("loops") or ())


# Version 3.


class Entries:
    """An entry is written again as it grows, and by each generation. Its last form counts."""

    def __init__(self, first: Source) -> None:
        root = store_of(first.relative)
        self.session = session_of(first, first.lookup(f"/{root}/meta.json"), root.rpartition("/")[2])
        generation = dig(peek_json(first.near(f"/{root}/CURRENT")), "generation")
        self.generation = f"/{root}/generations/{generation}"
        state = peek_json(first.near(f"{self.generation}/runtime-state.json"))
        identity = dig(state, "identity")
        self.session.project = self.session.project or dig(state, "session_metadata", "cwd")
        self.is_subagent = dig(identity, "kind") == "subagent"
        self.session.parent = self.session.parent or dig(identity, "parent_session_id")
        self.held: List[Any] = []
        self.asked: Dict[str, Record] = {}  # the calls as the model made them
        self.newest: Dict[str, Tuple[Any, Record]] = {}

    def on_file(self, source: Source) -> Events:
        if source.name.endswith(".jsonl"):
            journal = {
                **dict.fromkeys(_JOURNAL_NOISE.split(), IGNORE),
                "projection_delta": self.on_delta,
                "projection_advanced": lambda record: self.on_snapshot(record["payload"]),
            }
            yield from source.each(source.jsonl(), journal)
        elif source.name == "projection-state.json":
            yield from self.on_snapshot(source.json())
        elif source.name == "scheduled-loops.json":
            yield from loops(self.session, source.json())
        elif source.name == "CURRENT":
            self.check_chunks(source)
        else:
            yield from source.each(source.json(), self.keep, ref="entries")

    def on_delta(self, record: Record) -> Events:
        changes = record["payload"]["delta"]
        writes = (change for change in changes if change["op"] not in ("set_envelope", "remove_entry"))
        entries = [
            entry for change in writes for entry in (change["entries"] if "entries" in change else [change["entry"]])
        ]
        return self.session.current_source.each(entries, self.keep, ref="delta")

    def on_snapshot(self, holder: Record) -> Events:
        return self.session.current_source.each(holder["snapshot"]["history"]["entries"], self.keep, ref="entries")

    def check_chunks(self, current: Source) -> None:
        manifest = peek_json(current.near(f"{self.generation}/manifest.json"))
        for name in list_of(dig(manifest, "projection_state", "chunks")):
            if not current.near(f"chunks/{name}.json"):
                current.problem(f"a part of the transcript is missing: chunks/{name}.json")

    def keep(self, entry: Record) -> Iterable[Optional[Event]]:
        if "id" not in entry and ("message" in entry or "tool_groups" in entry):
            parts = list_of(dig(entry, "message", "content"))
            self.asked.update((part["id"], part) for part in parts if dig(part, "type") == "tool_call")
            return ()  # the model's undated copy of a message, or a list of its tools
        if entry["type"] == "effect":  # its captions would pass for conversation in a field that is not read
            entry["detail"].pop("display", None)
        age = (int(entry.get("updatedAt") or 0), entry.get("generationStatus") == "completed")
        if entry["id"] not in self.newest or age >= self.newest[entry["id"]][0]:
            self.newest[entry["id"]] = age, entry
        self.held.append(self.session.current_source.hold(entry))
        return ()

    def on_entry(self, entry: Record) -> Events:
        if self.newest[entry["id"]][1] is not entry:
            return
        if self.is_subagent and entry.get("role") == "user":
            yield self.session.system("context", entry["content"], entry["createdAt"], key=entry["id"], actor="agent")
        elif _is_denial(entry) and entry["detail"].get("toolCallId") in self.asked:
            yield from self.on_denial(entry)
        else:
            yield from ENTRIES.get(entry["type"], on_remark)(self.session, entry)

    def on_denial(self, notice: Record) -> Events:
        """Of a call that a hook stopped, only the model's copy has the name and arguments."""
        session, time, key = self.session, notice["createdAt"], notice["id"]
        call = self.asked[notice["detail"]["toolCallId"]]
        yield session.call(call["name"], call["id"], call["arguments"]["raw"], time, key=key)
        yield session.result(call["id"], notice["message"], time, key=key, outcome="denied", approval="rule")


def _is_denial(entry: Record) -> bool:
    return dig(entry, "detail", "scope") == "pre_tool" and text_of(entry.get("message")).startswith("Denied tool")


def read_store(files: Files) -> Events:
    entries = Entries(files[0])
    yield from files.each(entries.on_file)
    yield from files[0].each(entries.held, entries.on_entry)


def store_of(relative: str) -> str:
    found = _STORE.match(relative)
    return found.group() if found else relative.rpartition("/")[0]


def on_message(session: Session, entry: Record) -> Events:
    time, key = entry["createdAt"], entry["id"]
    if entry["role"] == "assistant":
        yield session.assistant(entry["content"], time, key=key)
    elif entry["role"] == "user" and entry.get("source") != "harness":
        words = yield from sift(session, entry["content"], time, key)
        is_scheduled = "vibe.scheduled_loop" in to_json(entry.get("userDisplayContent"))
        yield session.user(words, time, key=key, actor="program" if is_scheduled else None)
    else:
        yield session.system("context", entry["content"], time, key=key)


def on_reasoning(session: Session, entry: Record) -> Events:
    yield session.thinking(entry["text"] or entry.get("summary"), entry["createdAt"], key=entry["id"])


def on_effect(session: Session, entry: Record) -> Events:
    detail, state, key = entry["detail"], entry["state"], entry["id"]
    decided_by, status = state.get("approvalSource"), state["status"]
    if status == "skipped" and detail["input"] is None:  # it names no tool
        yield session.system("other", state.get("reason"), entry["createdAt"], key=key, target="call skipped")
        return
    if decided_by == "bypass":
        yield session.permission("bypass", "off", entry["createdAt"], key=key)
    actor = "person" if detail["toolName"] == "shell" else "agent"  # the name of a command typed with `!`
    call = session.call(detail["toolName"], key, detail["input"], entry["createdAt"], key=key, actor=actor)
    call.twin = call.target if actor == "person" else None
    yield call
    if status in ("pending", "running", "blocked"):
        return
    output = state.get("output")
    facts = dig(output, "structured_content")
    code = dig(facts, "returncode")
    if code is not None:
        body = text_of([facts["stdout"], facts["stderr"]])
    else:
        body = outline([facts, dig(output, "content")]) or state.get("outputText") or outline(output)
    if status == "skipped" or state.get("decision") == "skip":
        outcome = "denied"
    elif status != "completed" or code or dig(output, "type") == "failure" or dig(facts, "timed_out"):
        outcome = "error"
    else:
        outcome = "ok"
    approval = "person" if decided_by == "user" else "rule" if decided_by else ""
    text = [body, outline(state.get("error")), state.get("reason")]
    ended = entry["updatedAt"]
    result = session.result(key, text, ended, key=key, actor=actor, outcome=outcome, exit_code=code, approval=approval)
    result.edits = kept_of_file(call.action, output)
    yield result


def kept_of_file(action: str, output: Any) -> List[Edit]:
    facts, before = dig(output, "structured_content"), dig(output, "_meta", _REPLACING, "previous_content")
    content = dig(facts, "content")
    if action == "read" and isinstance(content, str):
        is_whole = len(content.encode("utf-8", "replace")) == facts.get("file_size_bytes")
        return [Edit(after=content)] if is_whole else []
    if dig(facts, "file_existed") is False:
        return [Edit(operation="create")]
    return [Edit(before=before)] if isinstance(before, str) else []


def on_remark(session: Session, entry: Record) -> Events:
    if entry["type"] not in ("notice", "callback", "checkpoint"):
        session.current_source.unknown(entry["type"])
    action = "compaction" if entry.get("kind") == "compaction" else "other"
    yield session.system(action, to_json(entry), entry["createdAt"], key=entry["id"], name=entry["type"])


ENTRIES = {"message": on_message, "reasoning": on_reasoning, "effect": on_effect}


# Earlier versions.


def read_messages(source: Source) -> Events:
    return conversation(source, source.lookup("meta.json"), source.jsonl(), source.parts[-2])


def read_single_file(source: Source) -> Events:
    document = source.json()
    return conversation(source, document.get("metadata") or {}, document["messages"], source.stem, "messages")


def conversation(source: Source, meta: Record, messages: Iterable[Any], name: str, ref: str = "") -> Events:
    """A continued session copies the old one with its ids. A result has none, so it goes by its call's message."""
    session, last_id = session_of(source, meta, name), None
    is_subagent = "agents" in source.parts[-3:-2]

    def handle(message: Record) -> Events:
        nonlocal last_id
        role, key = message["role"], message.get("message_id")
        last_id = key if role == "assistant" else last_id
        if role == "tool":
            key = last_id and (last_id, message["tool_call_id"])
        typed = _TYPED_COMMAND.match(text_of(message.get("content"))) if message.get("injected") else None
        if typed:
            command, code = typed.groups()
            yield session.call("bash", None, {"command": command}, key=key, twin=command, actor="person")
            yield session.result(session.last_call, message["content"], key=key, actor="person", exit_code=code)
        elif role == "user" and (message.get("injected") or is_subagent):
            yield session.system("context", message["content"], key=key, actor="agent" if is_subagent else "")
        else:
            yield from openai_message(session, message, key=key, judge=judge)

    yield from source.each(messages, handle, ref=ref)
    if dig(meta, "config", "bypass_tool_permissions") or meta.get("auto_approve"):
        yield session.permission("bypass", "off")
    yield from loops(session, meta)


def judge(tool: str, text: str) -> Tuple[str, Optional[int]]:
    ended = (_FAILED.match(text) or _RETURNED.search(text[-40:])) if tool == "bash" else None
    if ended:
        return "", int(ended.group(1))
    if _REFUSED.match(text):
        return "denied", None
    if text.startswith(("<tool_error>", "<user_cancellation>")):
        return "error", None
    # A success lists its fields. Other text can be the reason that a person gave for a refusal.
    return "ok" if re.match(r"[a-z_]+: .*\n[a-z_]+: ", text, re.DOTALL) else "", None


# Typed input and settings.


def read_history(source: Source) -> Events:
    session = Session(source)

    def on_line(line: str) -> Events:
        if line and (source.line, line.strip('"')) != (1, _FIRST_HISTORY_LINE):
            yield typed_input(session, text_of(source.loads(line)) if line[0] == '"' else line, None, "bash")

    return source.each(source.lines(), on_line)


def _providers(session: Session, name: str, value: Any) -> Events:
    return (model_endpoint(session, f"{name}.{item.get('name')}.api_base", item.get("api_base")) for item in value)


def _tools(session: Session, name: str, value: Any) -> Events:
    for tool, settings in members(value):
        if settings.get("permission") == "always":
            yield standing_permission(session, f"{name}.{tool}.permission", "always", "partial")
        yield standing_permission(session, f"{name}.{tool}.allowlist", settings.get("allowlist"), "partial")


_SETTINGS = {
    "providers": _providers,
    "tools": _tools,
    "mcp_servers": servers_setting,
    "bypass_tool_permissions": grants("off"),
    "trusted": grants(""),
    "hooks": lambda session, _name, value: (hook(session, item.get("type"), item) for item in value),
}


def read_settings(source: Source) -> Events:
    return setting_rows(Session(source), source.config(), _SETTINGS)


_PATH = ("path", "file_path")
_TOOLS = {
    **dict.fromkeys(("write_file", "edit"), Tool("write", _PATH)),
    "search_replace": Tool("write", _PATH, edits=replaces("old_str", "new_str", "replace_all", each="content")),
    "bash": Tool("shell", "command"),
    "read_file": Tool("read", _PATH),
    "grep": Tool("search", "pattern"),
}
_IN_STORE = (
    "CURRENT",
    "chunks/*.json",
    "journal/*.jsonl",
    "generations/*/projection-state.json",
    "scheduled-loops.json",
)

PARSER = Parser(
    agent="mistral-vibe",
    validated="capture",
    checked_version="3.0.2",
    stores=[
        Group([f"unified/*/{name}" for name in _IN_STORE], read_store, store_of),
        Store("logs/session/**/messages.jsonl", read_messages),
        Store("logs/session/session_*.json", read_single_file),
        Store(".vibe/vibehistory", read_history, secondary=True),
        Store((".vibe/config.toml", ".vibe/hooks.toml", ".vibe/trusted_folders.toml"), read_settings),
    ],
    tools={
        **_TOOLS,
        **{f"file_system.{name}": tool for name, tool in _TOOLS.items()},
        **dict.fromkeys(
            ("web_fetch", "web_search", "vibe.web_fetch", "vibe.web_search"), Tool("web", ("url", "query"))
        ),
        **dict.fromkeys(("task", "subagent.spawn", "agents.spawn"), Tool("subagent", ("task", "message"))),
        **dict.fromkeys(("process.start", "shell"), Tool("shell", "command")),
        "process.write": Tool("other"),
        "run_typescript": Tool("code", "code"),
    },
    mcp_names=r"mcp_([^.]+)\.(.+)",
    skips=("logs/session/**/meta.json", "generations/*/*.json", "session/plugins/**", ".session-index.json"),
)
