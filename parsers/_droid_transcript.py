"""A Factory Droid transcript: a header, then messages in the Anthropic shape."""

import re
from typing import Any, Dict, Optional, Tuple

from ._chat import anthropic_message
from ._content import dig, maybe_json, text_of, to_json
from ._contract import IGNORE, Events, Session, Source
from ._settings import scrub
from ._transcripts import check_version

Record = Dict[str, Any]

_NEWEST_FORMAT = 2
_EXIT = re.compile(r"\[Process exited with code (-?\d{1,10})\]\s*\Z")
_FAILED = re.compile(r"Error: Command failed \(exit code: (-?\d{1,10})\)")
_ENDED_EARLY = "Exec ended early: insufficient permission"
_REFUSED = re.compile(rf"(?:Error: )?(?:Tool execution (?:cancelled by user|denied by hook)|{_ENDED_EARLY})")
_INJECTED = re.compile(r"\s*<(system-reminder|system-notification)>.*?(?:</\1>|\Z)", re.DOTALL)
_ATTACHED_FILE = re.compile(r"Contents of [^\n]{1,4096}:\n")
_NOTICE = re.compile(r"(?:Error: )?Request (?:interrupted|cancelled) by user\.?")
_BRANCH = re.compile(
    r"^% git (?:status --short --branch\n## (?:No commits yet on )?|rev-parse --abbrev-ref HEAD\n)(\S+?)(?:\.\.\.|$)",
    re.MULTILINE,
)
_APPROVAL = {"normal": "on", "spec": "on", "auto-low": "partial", "auto-medium": "partial", "auto-high": "off"}


def approval_of(mode: Any) -> str:
    return _APPROVAL.get(text_of(mode), "")


class _Transcript:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.is_subagent = False
        self.texts = 0  # how many blocks of text the current message has had

    def on_header(self, record: Record) -> None:
        session = self.session
        session.id, session.project = record.get("id") or session.id, record.get("cwd")
        session.parent = record.get("callingSessionId") or record.get("parent")
        named = record.get("sessionTitle")
        session.title = named if named and named != "New Session" else record.get("title")
        self.is_subagent = bool(record.get("callingSessionId"))
        check_version(session.source, record.get("version"), _NEWEST_FORMAT)

    def on_message(self, record: Record) -> Events:
        session, message, time, key = self.session, record["message"], record.get("timestamp"), record.get("id")
        session.model = message.get("modelId") or session.model
        self.texts = 0
        if message.get("hookEventName"):
            yield from _hook_run(session, message, time, key)
        elif _is_notice(message):
            yield session.system("other", message["content"], time, key=key)
        else:
            prompt = _context if message.get("visibility") == "llm_only" else self._prompt
            message = {**message, "role": "user"} if message["role"] == "tool" else message
            for event in anthropic_message(session, message, time, key=key, judge=_judge, prompt=prompt):
                if event and event.turn_type == "tool_result":
                    event.outcome = event.outcome or _unflagged(message, event.tool_use_id, event.tool_name)
                    event.approval = _refuser(event.text) if event.outcome == "denied" else ""
                yield event

    def _prompt(self, session: Session, text: str, time: Any, key: Any) -> Events:
        end, injected = 0, _INJECTED.match(text)
        while injected:
            end, injected = injected.end(), _INJECTED.match(text, injected.end())
        yield from _context(session, text[:end], time, key and (key, "injected"))
        text = text[end:].lstrip() if end else text
        typed = maybe_json(text) if text.startswith('{"type":"bash_result"') else None
        if isinstance(typed, dict):
            yield from _typed_command(session, typed, time, key)
        elif _NOTICE.fullmatch(text):
            yield session.system("session", text, time, key=key)
        elif self.texts and _ATTACHED_FILE.match(text):
            yield session.system("context", text, time, key=key)
        elif self.is_subagent:
            yield session.system("context", text, time, key=key, actor="agent")
        else:
            yield session.user(text, time, key=key)
        self.texts += bool(text)

    def on_compaction(self, record: Record) -> Events:
        yield self.session.system("compaction", record["summaryText"], record.get("timestamp"), key=record.get("id"))

    def on_outcome(self, record: Record) -> Events:
        if record["reason"] != "completed":
            yield self.session.system("session", f"The turn ended: {record['reason']}", key=record.get("turnId"))


_HANDLERS = {
    "session_start": _Transcript.on_header,
    "message": _Transcript.on_message,
    "compaction_state": _Transcript.on_compaction,
    "agent_turn_outcome": _Transcript.on_outcome,
    "todo_state": IGNORE,
    "session_end": IGNORE,
}


def read_transcript(source: Source) -> Events:
    settings = source.lookup(source.stem + ".settings.json")
    tags = [dig(settings, "tags", index, "name") for index in range(8)]
    session = Session(source, source.stem, model=settings.get("model"))
    session.started = "scheduled" if "automation" in tags else "headless" if "exec" in tags else ""
    yield from source.each(source.jsonl(), _HANDLERS, _Transcript(session))
    mode = settings.get("autonomyMode")
    text = f"autonomy mode when the session was last saved: {mode}"
    if "exec" in tags:
        text += "; a headless run that skips all permission checks is recorded as auto-low too"
    unsure = "exec" in tags and mode == "auto-low"
    yield session.permission(mode, "" if unsure else approval_of(mode), text=text)


def _is_notice(message: Record) -> bool:
    """Whether the words are the program's own, whichever role it gave them."""
    if message["role"] == "system":
        return True
    is_last_word = message["role"] == "assistant" and text_of(dig(message, "content", 0)).startswith(_ENDED_EARLY)
    return (is_last_word or message.get("visibility") == "user_only") and not _has_tools(message)


def _has_tools(message: Record) -> bool:
    return isinstance(message["content"], list) and any(
        str(dig(block, "type")).startswith("tool_") for block in message["content"]
    )


def _context(session: Session, text: str, time: Any, key: Any) -> Events:
    """The branch is recorded only in the output of the commands that open a session."""
    found = _BRANCH.search(text)
    if found and found.group(1) != "HEAD":
        session.branch = found.group(1)
    yield session.system("context", text, time, key=key)


def _typed_command(session: Session, typed: Record, time: Any, key: Any) -> Events:
    command, output = text_of(typed["command"]), [typed.get("stdout"), typed.get("stderr")]
    call_id = key and f"typed-{key[0]}"
    yield session.call("Execute", call_id, {"command": command}, time, key=key, actor="person", twin=command)
    yield session.result(session.last_call, output, time, key=key, actor="person", exit_code=typed.get("exitCode"))


def _hook_run(session: Session, message: Record, time: Any, key: Any) -> Events:
    commands = scrub([hook["command"] for hook in message.get("hookCommands") or ()])
    text = to_json({"commands": commands, "results": message.get("hookResults")})
    yield session.system("hook", text, time, key=key, actor="program", name=message["hookEventName"], target=commands)


def _judge(tool: str, text: str) -> Tuple[str, Optional[int]]:
    found = (_EXIT.search(text[-100:]) or _FAILED.match(text)) if tool in ("Execute", "") else None
    if found:
        return "", int(found.group(1))
    return "denied" if _REFUSED.match(text) else "", None


def _refuser(text: str) -> str:
    return "person" if "by user" in text[:50] else "rule"


def _unflagged(message: Record, call_id: str, tool: str) -> str:
    """`is_error: false` shows success, except of a command with no exit code, which was left running."""
    flags = [block.get("is_error") for block in message["content"] if block.get("tool_use_id") == call_id]
    return "ok" if flags[:1] == [False] and tool != "Execute" else ""
