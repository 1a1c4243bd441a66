"""Grok Build keeps a log of updates for each session and subagent, and copies of the files that each turn changed. A
prompt history, a search index and a debug log outlive them. A session shows a refusal, but not who approved a call.
"""

import re
from typing import Any, Dict, List, Optional, Set
from urllib.parse import unquote

from . import _settings
from ._content import dig, text_of, to_json
from ._contract import Event, Events, Parser, Row, Session, Source, Store, Tool
from ._edits import Edit, asks_for_all, is_cut
from ._speakers import Answers, quoted_answers, sift
from ._time import borrowed, parse
from ._tools import patch_paths

Record = Dict[str, Any]

_TYPED_CALL = "bash-mode-"
_REFUSED_BY_PERSON = re.compile(r"User (?:rejected|cancelled) the execution|The user elected to avoid running")
_REFUSED_BY_RULE = re.compile(r"Hook denied: |Tool `[^`]*` was not executed")
_MODES = {"always-approve": "off", "auto": "partial", "ask": "on"}
_ANSWERS = Answers(questions={"ask_user_question": quoted_answers})
_FACTS = """
    auto_compact_completed compaction_checkpoint current_mode_update goal_updated hook_annotation hook_execution
    model_auto_switched model_changed monitor_event plan scheduled_task_created scheduled_task_deleted
    scheduled_task_fired subagent_finished subagent_spawned task_backgrounded task_completed workflow_updated
""".split()  # noqa: SIM905
_BOOKKEEPING = """
    auto_compact_cancelled auto_compact_failed auto_compact_started auto_continue_completed auto_recovery_exhausted
    auto_recovery_started available_commands_update diff_review feedback_request hooks_changed image_compressed
    image_dropped interaction_resolved last_turn_summary memory_dream_completed memory_files memory_flush_completed
    memory_flush_started memory_session_saved pending_interaction plugin_updates_installed plugins_changed
    reasoning_completed relay_sync_status response_completed response_started retry_state session_recap
    session_recap_unavailable session_status session_summary_generated subagent_progress tool_call_delta_chunk
    turn_completed
""".split()  # noqa: SIM905


def _folder(source: Source, depth: int) -> str:
    """The project, from the name of the folder that holds its sessions. A name that is too long is a hash."""
    name = source.parts[-depth]
    return unquote(name) if "%" in name else ""


def _spawner(source: Source) -> str:
    """A subagent's session does not name its parent, but the parent's folder names it."""
    ending = f"/subagents/{source.parts[-2]}/meta.json"
    return next((name.split("/")[-4] for name in source.names() if name.endswith(ending)), "")


class Updates:
    def __init__(self, source: Source) -> None:
        self.source, summary = source, source.lookup("summary.json")
        self.session = Session(
            source,
            source.parts[-2],
            project=dig(summary, "info", "cwd") or _folder(source, 3),
            parent=summary.get("parent_session_id"),
            branch=summary.get("head_branch"),
            title=summary.get("generated_title") or summary.get("session_summary"),
            started="headless" if summary.get("session_kind") == "headless" else "",
            time=summary.get("created_at"),
        )
        self.forked = parse(summary.get("forked_at"))
        self.is_subagent = text_of(summary.get("session_kind")).startswith("subagent")
        self.session.parent = self.session.parent or (_spawner(source) if self.is_subagent else "")
        self.whole_reads: Set[str] = set()  # the calls that asked for all of a file
        self.time: Any = None
        self.key: Any = None
        self.speech: Optional[Event] = None  # a reply or thought, of which more may follow

    def read(self) -> Events:
        yield from self.source.each(self.source.jsonl(), self.on_line)
        yield self.speech

    def on_line(self, line: Record) -> Events:
        notice = line.get("params", line)
        update, exact = notice["update"], dig(notice, "_meta", "agentTimestampMs")
        kind, event_id = update["sessionUpdate"], dig(notice, "_meta", "eventId")
        self.time, self.key = exact or line.get("timestamp") or None, (event_id, exact) if event_id and exact else None
        stamp = parse(self.time) if self.forked else None
        is_inherited = bool(stamp and self.forked and stamp.milliseconds < self.forked.milliseconds)
        self.session.rank = self.source.rank + is_inherited
        if kind in _SPEECH:
            yield from self.on_speech(_SPEECH[kind], text_of(update["content"]))
        elif kind in _HANDLERS:
            yield from self.end_speech()
            yield from _HANDLERS[kind](self, update)
        elif kind not in _BOOKKEEPING:
            self.source.unknown(kind)

    def end_speech(self) -> Events:
        speech, self.speech = self.speech, None
        if speech:
            yield speech

    def on_speech(self, turn_type: str, text: str) -> Events:
        if self.speech and self.speech.turn_type == turn_type:
            self.speech.text += text
            self.source.used()
        else:
            yield from self.end_speech()
            speak = self.session.assistant if turn_type == "assistant" else self.session.thinking
            self.speech = speak(text, self.time, key=self.key)

    def on_user(self, update: Record) -> Events:
        session, block = self.session, update["content"]
        session.model = dig(update, "_meta", "modelId") or session.model
        if dig(block, "_meta", "bash_command"):
            return  # its call follows
        content, shown = (yield from sift(session, [block], self.time, self.key)), dig(block, "_meta", "displayText")
        is_brief = self.is_subagent and session.rank == self.source.rank
        is_injected = is_brief or dig(update, "_meta", "hideFromScrollback")
        if is_injected or shown:
            yield session.system("context", content, self.time, key=self.key, actor="agent" if is_brief else "")
        if not is_injected:
            actor = "program" if dig(block, "_meta", "displayAsCron") else None
            yield session.user(shown or content, self.time, key=self.key, actor=actor)

    def on_call(self, update: Record) -> Events:
        call_id, arguments = update["toolCallId"], update.get("rawInput")
        is_typed = call_id.startswith(_TYPED_CALL)
        name = "run_terminal_command" if is_typed else dig(update, "_meta", "x.ai/tool", "name") or update["title"]
        call = self.session.call(name, call_id, arguments, self.time, key=self.key, actor=_actor(call_id))
        call.twin = call.target if is_typed else None
        if name == "read_file" and asks_for_all(arguments):
            self.whole_reads.add(call_id)
        yield call
        yield from self.on_progress(update)

    def on_progress(self, update: Record) -> Events:
        call_id, status, raw = update["toolCallId"], update.get("status"), update.get("rawOutput")
        if raw and status is None:
            self.source.unknown("output with no status")
        if status not in ("completed", "failed"):
            return
        text = text_of([part.get("content") or to_json(part) for part in update.get("content") or ()])
        code = dig(raw, "exit_code") if dig(raw, "type") == "Bash" else None
        text = text or dig(raw, "output_for_prompt") or (to_json(raw) if raw else "")
        result = self.session.result(call_id, text, self.time, key=self.key, actor=_actor(call_id), exit_code=code)
        if status == "completed":
            result.outcome = result.outcome or ("" if dig(raw, "type") == "BackgroundTaskStarted" else "ok")
        elif not raw and (_REFUSED_BY_PERSON.match(text) or _REFUSED_BY_RULE.match(text)):
            result.outcome, result.approval = "denied", "person" if _REFUSED_BY_PERSON.match(text) else "rule"
        else:
            result.outcome = "error"
        if call_id in self.whole_reads:
            result.edits = _whole_file(dig(raw, "FileContent"))
        yield from _ANSWERS.with_words(result)

    def on_tasks(self, update: Record) -> Events:
        if update["tasks"]:
            yield from self.on_fact(update)

    def on_rewind(self, update: Record) -> Events:
        text = f"The conversation went back to prompt {update['target_prompt_index']}."
        yield self.session.system("session", text, self.time, key=self.key, target="rewind")

    def on_fact(self, update: Record) -> Events:
        yield self.session.system("other", to_json(update), self.time, key=self.key, name=update["sessionUpdate"])


def _whole_file(read: Any) -> List[Edit]:
    text = dig(read, "raw_output")
    is_whole = isinstance(text, str) and text.count("\n") + 1 == read.get("total_lines") and not is_cut(text)
    return [Edit(after=text, rebuilt=True)] if is_whole else []


def _actor(call_id: str) -> str:
    return "person" if call_id.startswith(_TYPED_CALL) else "agent"


_SPEECH = {"agent_message_chunk": "assistant", "agent_thought_chunk": "thinking"}
_HANDLERS: Dict[str, Any] = {
    **dict.fromkeys(_FACTS, Updates.on_fact),
    "user_message_chunk": Updates.on_user,
    "tool_call": Updates.on_call,
    "tool_call_update": Updates.on_progress,
    "background_tasks": Updates.on_tasks,
    "rewind_marker": Updates.on_rewind,
}


def note_model_copy(source: Source) -> Events:
    """What was sent to the model repeats the updates, unless those are gone."""
    if not source.near("updates.jsonl"):
        source.gap(
            "only the model's copy of this session is left, which no parser reads", "read it by hand", "no_parser"
        )
    yield from ()


def _session_beside(source: Source) -> Session:
    return Session(
        source, source.parts[-2], project=dig(source.lookup("summary.json"), "info", "cwd") or _folder(source, 3)
    )


def read_measurements(source: Source) -> Events:
    """Timings, but for the start of a turn, which alone says whether calls were asked about."""
    session = _session_beside(source)

    def on_event(event: Record) -> Events:
        if event["type"] == "turn_started":
            mode, approval = ("always-approve", "off") if event["yolo_mode"] else ("not always-approve", "")
            yield session.permission(mode, approval, event["ts"])

    return source.each(source.jsonl(), on_event)


def read_rewind_points(source: Source) -> Events:
    session = _session_beside(source)

    def on_point(point: Record) -> Events:
        for kept in (*point["file_snapshots"].values(), *point.get("after_snapshots", {}).values()):
            if kept.get("content") is not None:
                yield session.files([Edit(kept["path"], "stored", after=kept["content"])], kept.get("captured_at"))

    return source.each(source.jsonl(), on_point)


def read_search_index(source: Source) -> Events:
    kept = {name.split("/")[-2] for name in source.names() if name.endswith("/updates.jsonl")}

    def on_document(row: Row) -> Events:
        session = Session(source, row["session_id"], project=row["cwd"], title=row["title"])
        yield session.trace(source.name, borrowed(row["updated_at"]), certain=False)
        if session.id not in kept:  # its prompts and replies run together, so none can be told apart
            yield session.system("other", row["content"], borrowed(row["updated_at"]), name="search index")

    return source.each(source.database().rows("session_docs"), on_document)


def read_debug_log(source: Source) -> Events:
    def on_line(line: Record) -> Events:
        if line.get("msg") == "prompt received":
            session = Session(source, line["sid"])
            session.ran_version(line.get("ver"))
            yield session.trace(source.name, line["ts"], certain=False)

    return source.each(source.jsonl(), on_line)


def read_history(source: Source) -> Events:
    def on_entry(entry: Record) -> Events:
        session = Session(source, entry["session_id"], project=_folder(source, 2))
        text, time = entry["prompt"], entry["timestamp"]
        if entry.get("is_bash"):
            yield session.call("run_terminal_command", "", {"command": text}, time, twin=text, actor="person")
        else:
            yield session.user(text, time)
        yield session.trace(source.name, time, certain=False)

    return source.each(source.jsonl(), on_entry)


def _allowing_rules(session: Session, name: str, rules: Any) -> Events:
    yield _settings.standing_permission(session, name, [rule for rule in rules if rule["action"] == "allow"], "partial")


def _endpoints(session: Session, name: str, models: Record) -> Events:
    for model, settings in models.items():
        yield _settings.model_endpoint(session, f"{name}.{model}.base_url", dig(settings, "base_url"))


_SETTINGS: Dict[str, _settings.Rule] = {
    "mcp_servers": _settings.servers_setting,
    "hooks": _settings.hooks_setting,
    "model": _endpoints,
    "ui.permission_mode": _settings.mode(_MODES),
    "ui.yolo": _settings.grants("off"),
    "permission.allow": _settings.grants("partial"),
    "permission.rules": _allowing_rules,
}


def read_settings(source: Source) -> Events:
    return _settings.setting_rows(Session(source), source.config(), _SETTINGS)


_PATHS = ("file_path", "target_file", "filePath", "path")

PARSER = Parser(
    agent="grok-build",
    validated="capture",
    checked_version="1.0.41",
    stores=[
        Store("sessions/*/*/updates.jsonl", lambda source: Updates(source).read()),
        Store("sessions/*/*/chat_history.jsonl", note_model_copy),
        Store("sessions/*/*/events.jsonl", read_measurements),
        Store("sessions/*/*/rewind_points.jsonl", read_rewind_points),
        Store("sessions/session_search.sqlite", read_search_index, rank=3, secondary=True),
        Store("logs/unified.jsonl", read_debug_log, rank=3, secondary=True),
        Store("sessions/*/prompt_history.jsonl", read_history, rank=2, secondary=True),
        Store((".grok/config.toml", ".grok/hooks/*.json"), read_settings),
    ],
    tools={
        **dict.fromkeys(("run_terminal_command", "run_terminal_cmd", "bash", "monitor"), Tool("shell", "command")),
        **dict.fromkeys(("read_file", "read", "hashline_read", "lsp"), Tool("read", _PATHS)),
        **dict.fromkeys(("search_replace", "write", "edit", "hashline_edit"), Tool("write", _PATHS)),
        "apply_patch": Tool("write", lambda arguments: patch_paths(list(arguments.values()))),
        **dict.fromkeys(("grep", "grep_files", "hashline_grep", "glob"), Tool("search", ("path", "pattern"))),
        "list_dir": Tool("search", "target_directory"),
        **dict.fromkeys(("web_fetch", "web_search"), Tool("web", ("url", "query"))),
        **dict.fromkeys(("spawn_subagent", "task"), Tool("subagent", ("subagent_type", "description"))),
        "scheduler_create": Tool("other", "prompt"),
        "workflow": Tool("code", "source"),
        "use_tool": Tool("mcp", lambda arguments: arguments["tool_name"].replace("__", "/", 1)),
    },
    mcp_names=r"(.+?)__(.+)",
    skips=("sessions/**/*.json", "feedback.jsonl"),
)
