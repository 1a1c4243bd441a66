"""Pydantic AI's messages, as CLAI stores them in conversations, snapshots and subagent tasks."""

import itertools
import re
from typing import TYPE_CHECKING, Any, Dict, NamedTuple, Optional, Tuple

from ._content import describe_bytes, dig, from_utf8, text_of
from ._contract import IGNORE, Event, Events, Session
from ._time import borrowed

if TYPE_CHECKING:
    from ._sqlite import Database

Record = Dict[str, Any]

_OUTCOMES = {"success": "ok", "denied": "denied", "failed": "error", "retried": "error", "interrupted": ""}
_COMMANDS = ("shell", "run_command", "start_command", "check_command")
_EXIT = re.compile(r'(?:"exit_code": (-?\d{1,10})\}|\[exit code: (-?\d{1,10})\])\s*\Z')
_OUTPUT_FILE = re.compile(r"[/\\]shell[/\\]([0-9a-f]{32})[/\\]output\.log")
_TYPED = re.compile(
    r"The user ran (?:a|an interactive) local shell command[^\n]{0,200}:\n\$ (.*?)\n"
    r"(?:Exit code (-?\d{1,10})|Interrupted|Shell error: [^\n]*)(?=\n\nstdout:\n|\Z)",
    re.DOTALL,
)
_STARTED = " nested tool calls started before execution stopped:\n"
_STARTED_CALL = re.compile(r"^- (\w+)\((.{0,2000}?)\) (returned .*|was denied .*|did not finish.*)$", re.MULTILINE)
_SUMMARY = "Summary of previous conversation:"
_EXTERNAL = "__harness_external_media__"


class Chat(NamedTuple):
    session: Session
    database: Optional["Database"]  # for the step log, and for values too large to lie in a message
    is_subagent: bool = False
    imported_from: str = ""


class _Part(NamedTuple):
    chat: Chat
    session: Session
    message: Record
    part: Record
    time: Any
    key: Any


def on_message(chat: Chat, message: Record) -> Events:
    session = chat.session
    session.model = message.get("model_name") or session.model
    if dig(message, "workspace_ref", "provider") == "local":
        session.project = message["workspace_ref"].get("id") or session.project
    return session.current_source.each(enumerate(message["parts"]), _on_part, chat, message, ref="parts")


def _on_part(chat: Chat, message: Record, numbered: Tuple[int, Record]) -> Events:
    index, part = numbered
    part = _restored(chat, part)
    kind, time = part["part_kind"], part.get("timestamp") or message.get("timestamp")
    # Times are to the microsecond, and stay the same in snapshots and forks.
    key = time and (time, part.get("tool_call_id"), 0 if part.get("timestamp") else index)
    handler = _HANDLERS.get(kind) or chat.session.current_source.unknown(f"part:{kind}") or IGNORE
    if chat.imported_from and not message.get("run_id") and handler is not IGNORE:
        handler = _on_imported
    yield from handler(_Part(chat, chat.session, message, part, time, key))


def _restored(chat: Chat, value: Any) -> Any:
    if isinstance(value, list):
        return [_restored(chat, item) for item in value]
    if not isinstance(value, dict):
        return value
    restored = {
        name: _restored(chat, item) for name, item in value.items() if not name.startswith("__harness_external")
    }
    if value.get(_EXTERNAL):
        address = text_of(value.get("__harness_external_uri__") or value.get("uri"))
        row = chat.database and chat.database.first("media", sha256=address.rpartition("/")[2])
        if not row or not isinstance(row["bytes"], bytes):
            restored["content"] = f"[stored apart as {address}, which is not in the evidence]"
        elif value.get("__harness_external_text__"):
            restored["content"] = from_utf8(row["bytes"])
        else:
            restored["content"] = describe_bytes(row["bytes"], text_of(value.get("media_type")))
    return restored


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(map(_text, content))
    is_wrapped = dig(content, "kind") in ("text-content", "binary") and "content" in content
    return text_of(content["content"] if is_wrapped else content)


def _on_imported(at: _Part) -> Events:
    """Another agent did this. It is here only as what the model was told."""
    text = _text(at.part.get("content") or at.part.get("args"))
    yield at.session.system(
        "context", text, at.time, key=at.key, name=f"{at.chat.imported_from} {at.part['part_kind']}"
    )


def _on_prompt(at: _Part) -> Events:
    session, content = at.session, at.part["content"]
    text, mark = _text(content), dig(content, 0, "metadata")
    typed = _TYPED.match(text)
    if text.startswith(_SUMMARY):
        yield session.system("compaction", text, at.time, key=at.key)
    elif at.part["part_kind"] != "user-prompt" or text_of(dig(mark, "origin") or mark).startswith(
        "pydantic-ai-harness"
    ):
        yield session.system("context", text, at.time, key=at.key)
    elif at.chat.is_subagent:
        yield session.system("context", text, at.time, key=at.key, actor="agent", twin=text)
    elif typed:
        command, exit_code = typed.groups()
        yield session.call(
            "shell",
            f"typed-{at.time}",
            {"command": command},
            borrowed(at.time),
            key=at.key,
            actor="person",
            twin=command,
        )
        output = text[typed.end(1) :].strip()
        yield session.result(session.last_call, output, at.time, key=at.key, actor="person", exit_code=exit_code)
    else:
        yield session.user(text, at.time, key=at.key)


def _on_speech(at: _Part) -> Events:
    say = at.session.thinking if at.part["part_kind"] == "thinking" else at.session.assistant
    yield say(_text(at.part["content"]), at.time, key=at.key)


def _on_compaction(at: _Part) -> Events:
    yield at.session.system(
        "compaction", at.part.get("content") or "The provider compacted the history", at.time, key=at.key
    )


def _on_call(at: _Part) -> Events:
    yield at.session.call(at.part["tool_name"], at.part["tool_call_id"], at.part.get("args"), at.time, key=at.key)


def _on_return(at: _Part) -> Events:
    """What code called is recorded with the code's result."""
    calls = dig(at.part, "metadata", "tool_calls") or {}
    for call_id, call in calls.items():
        returned = dig(at.part, "metadata", "tool_returns", call_id)
        time = _logged(at, call_id).get("started_at") or borrowed(dig(returned, "timestamp") or at.time)
        key = at.key and (at.key, call_id)
        yield at.session.call(call["tool_name"], call_id, call.get("args"), time, key=key)
        if returned:
            yield _result(at.session, call_id, returned, returned.get("timestamp") or at.time, key)
    if not calls and at.part.get("tool_name") == "run_code" and at.part.get("outcome") != "success":
        yield from _calls_before_failure(at)
    yield _result(at.session, at.part["tool_call_id"], at.part, at.time, at.key)


def _logged(at: _Part, call_id: str) -> Record:
    """What the step log has on a call: its tool and times, but not its arguments."""
    database, run_id = at.chat.database, at.message.get("run_id")
    return (database and run_id and database.first("tool_effects", run_id=run_id, tool_call_id=call_id)) or {}


def _calls_before_failure(at: _Part) -> Events:
    """Code that failed loses the record of its calls. The step log has them, and some errors list them, cut short."""
    _, has_list, rest = _text(at.part["content"]).rpartition(_STARTED)
    listed = _STARTED_CALL.findall(rest if has_list else "")
    for index in itertools.count():
        call_id, key = f"{at.part['tool_call_id']}__{index + 1}", at.key and (at.key, index)
        logged = _logged(at, call_id)
        time = logged.get("started_at") or borrowed(at.time)
        if index < len(listed):
            name, shown, ending = listed[index]
            outcome = "denied" if ending.startswith("was") else ""
            yield at.session.call(name, call_id, _literal(shown), time, key=key)
            yield at.session.result(call_id, ending, borrowed(at.time), key=key, outcome=outcome)
        elif logged:
            yield at.session.call(logged["tool_name"], call_id, None, time, key=key)
        else:
            return


def _literal(shown: str) -> Any:
    import ast

    try:
        value = ast.literal_eval(shown) if shown.count("{") + shown.count("[") + shown.count("(") < 50 else None
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return shown
    return value if isinstance(value, dict) else shown


def _result(session: Session, call_id: str, part: Record, time: Any, key: Any) -> Event:
    text, name = _text(part["content"]), part.get("tool_name")
    outcome = "error" if part.get("part_kind") == "retry-prompt" else _OUTCOMES.get(part.get("outcome") or "", "")
    exit_code = twin = None
    if name in _COMMANDS and outcome == "ok":  # the tool succeeds whether or not the command does
        ending, logged = _EXIT.search(text[-100:]), _OUTPUT_FILE.findall(text[-10_000:])
        outcome, exit_code, twin = "", ending and (ending.group(1) or ending.group(2)), logged[-1] if logged else None
    # Compaction blanks old results in the conversation. With the length in the key, a snapshot's whole one is kept too.
    key = key and (key, len(text))
    return session.result(call_id, text, time, key=key, twin=twin, name=name, outcome=outcome, exit_code=exit_code)


def _on_retry(at: _Part) -> Events:
    return _on_return(at) if at.part.get("tool_name") else _on_prompt(at)


_SETUP = ("instruction", "instruction-baseline", "instruction-delta", "instruction-digest")
_HANDLERS: Dict[str, Any] = {
    **dict.fromkeys((*_SETUP, "tool-availability-delta", "model-settings-delta"), IGNORE),
    **dict.fromkeys(("user-prompt", "system-prompt"), _on_prompt),
    **dict.fromkeys(("text", "thinking", "file"), _on_speech),
    **dict.fromkeys(("tool-call", "builtin-tool-call"), _on_call),
    **dict.fromkeys(("tool-return", "builtin-tool-return"), _on_return),
    **dict.fromkeys(("retry-prompt", "retry-feedback"), _on_retry),
    "compaction": _on_compaction,
}
