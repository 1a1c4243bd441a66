"""oh-my-pi, a fork of pi: every branch of each session and of its subagents, typed commands, and the prompt history.
A session does not record the approval mode, whose default is to ask nothing; a refusal is seen in its result.
"""

import re
from typing import Any, Iterable, List, Optional

from ._content import dig, text_of
from ._contract import Event, Events, Parser, Session, Source, Store, Tool
from ._edits import Edit, attaching
from ._history import typed_input
from ._pi import Record, Transcript, Verdict, session_id_in
from ._settings import (
    grants,
    mcp_target,
    mode,
    provider_endpoints,
    script_store,
    servers_setting,
    setting_rows,
    settings_store,
)
from ._speakers import Answers, words_after
from ._tools import patch_paths
from ._transcripts import peek_settings

_BLOCKED = re.compile(r'Tool "[^"]*" is blocked by (?:user|tool) policy|Tool execution was blocked')
_HASHED_FILE = re.compile(r"^\[([^\n]+)#[0-9A-Fa-f]{4}\]\s*$", re.MULTILINE)
_SESSION_FOLDER = re.compile(r"\d{4}-[\dTZ-]+_.+")
_DEVICE = "xd://"
_NOISE = ("model_usage", "service_tier_change", "credential_pin")


class OmpTranscript(Transcript):
    answers = Answers(questions={"ask": words_after(r"User (?:selected|provided custom input|answers):\s*")})
    mcp_settings: Optional[List[Record]] = None  # looked for at the first call that needs them

    def on_entry(self, entry: Record) -> Events:
        if entry["type"] == "title":  # a line of fixed width before the header, and no part of the tree
            self.session.title = entry["title"]
        else:
            yield from super().on_entry(entry)

    def on_other(self, entry: Record) -> Iterable[Optional[Event]]:
        if entry["type"] in ("reset_boundary", "ttsr_injection", "mode_change", "title_change"):
            return self.on_remark(entry)
        if entry["type"] == "session_init":
            return [self.context(entry["task"], actor="agent")]
        return () if entry["type"] in _NOISE else super().on_other(entry)

    def on_remark(self, entry: Record) -> Events:
        if entry.get("customType") != "tool_execution_start":  # it repeats the call
            yield from super().on_remark(entry)

    def on_message(self, entry: Record) -> Events:
        message = entry["message"]
        if message["role"] == "developer":
            yield self.context(message["content"])
        elif message["role"] == "fileMention":
            for file in message["files"]:
                yield attaching(self.context(file["content"] or file["path"], file["path"]), file["path"])
        elif message["role"] == "pythonExecution":
            session, key = self.session, self.key
            yield session.call("eval", None, {"code": message["code"]}, self.time, key=key, actor="person")
            output, code = message["output"], message.get("exitCode")
            yield session.result(session.last_call, output, self.time, key=key, actor="person", exit_code=code)
        else:
            yield from super().on_message(entry)

    def call(self, name: Any, call_id: Any, arguments: Any, index: int = 0) -> Event:
        """Tools that are not offered directly, those of MCP among them, are run by a `write` to their address."""
        path = text_of(dig(arguments, "path"))
        if name == "write" and path.startswith(_DEVICE):
            name, arguments = path[len(_DEVICE) :], arguments.get("content")
        event = super().call(name, call_id, arguments, index)
        if event.action == "mcp":
            if self.mcp_settings is None:
                self.mcp_settings = list(peek_settings(self.source, _own("mcp.json", ".mcp.json")))
            event.target = mcp_target(self.mcp_settings, event.target) or event.target
        elif name == "read" and path.startswith(("http://", "https://", _DEVICE)):
            event.action = "other" if path.startswith(_DEVICE) else "web"
        return event

    def on_user(self, message: Record) -> Events:
        if message.get("attribution") == "agent" or message.get("synthetic") or self.is_subagent:
            yield self.context(message["content"], actor="agent")
        else:
            yield from super().on_user(message)

    @property
    def is_subagent(self) -> bool:
        return bool(_parent_of(self.source))

    def kept_of_files(self, name: str, details: Any) -> List[Edit]:
        if name == "read":
            return _whole_read(details)
        files = (dig(details, "perFileResults") or [details]) if name == "edit" else ()
        return [
            Edit("" if file is details else file["path"], before=file.get("oldText"), after=file.get("newText"))
            for file in files
            if dig(file, "newText") is not None and not file.get("move")
        ]

    def judge(self, name: str, text: str, message: Record) -> Verdict:
        code = dig(message, "details", "exitCode")
        if code is None and message.get("isError"):
            if text.startswith("Tool call denied by user"):
                return Verdict("denied", approval="person")
            if _BLOCKED.match(text):
                return Verdict("denied", approval="rule")
        return Verdict("error" if code else super().judge(name, text, message).outcome, code)


def _whole_read(details: Any) -> List[Edit]:
    """A read may give an outline in place of the file, and drops the last newline. The size tells both."""
    text = dig(details, "displayContent", "text")
    if not isinstance(text, str) or len(text.split("\n")) != details.get("totalLines"):
        return []
    forms = (text, text + "\n")
    return [Edit(after=form) for form in forms if len(form.encode("utf-8", "replace")) == details.get("fileSize")]


def _parent_of(source: Source) -> str:
    """A subagent's transcript lies in the folder that is named after its parent's."""
    return next((session_id_in(part) for part in source.parts[:-1] if _SESSION_FOLDER.fullmatch(part)), "")


def read_session(source: Source) -> Events:
    transcript = OmpTranscript(source, session_id_in(source.name))
    transcript.session.parent = _parent_of(source)
    return transcript.read(source.jsonl())


def read_history(source: Source) -> Events:
    def on_row(row: Any) -> Events:
        session = Session(source, row["session_id"] or "", project=row["cwd"])
        yield typed_input(session, row["prompt"], row["created_at"], "bash")

    return source.each(source.database().rows("history"), on_row)


def read_models(source: Source) -> Events:
    return provider_endpoints(Session(source), source.config(), "providers")


def read_settings(source: Source) -> Events:
    table = {
        "tools.approvalMode": mode({"always-ask": "on", "write": "partial", "yolo": "off"}),
        "tools.approval": grants(""),
    }
    return setting_rows(Session(source), source.config(), table)


def _edited(arguments: Record) -> Any:
    """The edit tool has several dialects. Those without a path name their files inside the input."""
    if "path" in arguments:
        return arguments["path"]
    return list(dict.fromkeys(_HASHED_FILE.findall(arguments["input"]))) or patch_paths(arguments["input"])


def _briefs(arguments: Record) -> List[str]:
    return [text_of(task.get("task") or task.get("assignment")) for task in arguments.get("tasks") or [arguments]]


def _own(*names: str) -> List[str]:
    return [f"{folder}/{name}" for folder in (".omp", ".omp/**/agent", ".omp/agent", ".local/*/omp") for name in names]


PARSER = Parser(
    agent="oh-my-pi",
    validated="capture",
    checked_version="18.2.3",
    stores=[
        Store("sessions/**/*.jsonl", read_session),
        Store(_own("history.db"), read_history, secondary=True),
        Store(_own("models.yml", "models.yaml", "models.json"), read_models),
        Store(_own("config.yml", "config.yaml", "settings.json"), read_settings),
        settings_store(_own("mcp.json", ".mcp.json"), {"mcpServers": servers_setting}),
        script_store(_own("extensions/*.[jt]s", "extensions/*/index.[jt]s", "hooks/*/*.[jt]s"), "extension"),
    ],
    tools={
        **dict.fromkeys(("bash", "ssh"), Tool("shell", "command")),
        **dict.fromkeys(("eval", "python"), Tool("code", "code")),
        **dict.fromkeys(("grep", "search", "glob", "find", "ast_grep"), Tool("search", ("pattern", "pat", "path"))),
        **dict.fromkeys(("edit", "apply_patch"), Tool("write", _edited)),
        **dict.fromkeys(("lsp", "debug", "hub", "manage_skill", "security_scan"), Tool("other")),
        **dict.fromkeys(("web_search", "fetch", "browser", "github"), Tool("web", ("url", "query", "repo", "op"))),
        "write": Tool("write", "path"),
        "ast_edit": Tool("write", ("paths", "path")),
        "read": Tool("read", "path"),
        "task": Tool("subagent", _briefs),
    },
    mcp_names=r"mcp__(.+)",
    skips=("agent.db", "stats.db", "models.db"),
)
