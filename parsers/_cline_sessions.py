"""The session store of Cline's SDK, which its CLI uses from 3.0 and its extension from 4.0."""

import re
from typing import Any, Dict, List, Optional, Tuple

from ._content import dig, maybe_json, text_of
from ._contract import Event, Events, Session, Source
from ._time import borrowed, parse
from ._transcripts import check_version, peek_json

_WRAPPED = re.compile(r'\s*<(user_input|user_command)\b(?: slash="([^"]*)")?[^>]*>(.*)</\1>(.*)', re.DOTALL)
_NOTICE = re.compile(r"\s*<mode_notice>([^<]*)</mode_notice>\s*")
_EXIT_CODE = re.compile(r"Command (?:failed: Command )?exited with code (-?\d{1,10})")
_REFUSALS = (
    (re.compile(r'Tool "[^"]*" was denied by user|User denied the tool|The user denied this'), "person"),
    (re.compile("This tool call was rejected by the user"), "person"),
    (re.compile(r'Tool "[^"]*" (?:is disabled by policy|requires approval)'), "rule"),
    (re.compile(r'Tool "[^"]*" was not approved'), ""),
)


def describe(session: Session, manifest: Any) -> None:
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


def read_transcript(source: Source) -> Events:
    document, folder = source.json(), source.parts[-2]
    check_version(source, document.get("version"), 1)
    own_name = source.name[: -len(".messages.json")]
    fallback_id = folder if own_name == folder else f"{folder}__{own_name}"
    manifest = peek_json(source.near(f"{folder}.json"))
    session = Session(source, dig(document, "origin", "sessionId") or fallback_id, twins=True)
    describe(session, manifest)
    messages = Messages(session, is_subagent=own_name != folder or document.get("agent", "lead") != "lead")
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


class Messages:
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
        session.rank = self.rank + bool(stamp and self.forked_at and stamp < self.forked_at)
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
            event = result(session, block["tool_use_id"], block.get("content"), time, block.get("is_error") is True)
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
            yield session.system("context", unwrap(text)[1], time, key=key, actor="" if injected else "agent")
        else:
            yield from self.on_prompt(text, time, key)

    def on_prompt(self, text: str, time: Any, key: Any) -> Events:
        session = self.session
        slash, words, context = unwrap(text)
        self.prompts += 1
        # The manifest says how the session began. It may have been resumed by hand.
        actor = "" if self.prompts > 1 and session.started != "interactive" else None
        yield session.system("context", context, time, key=key)
        if slash:
            yield session.system("slash_command", words, time, key=key and (key, "slash"), target=f"/{slash}")
        else:
            yield session.user(words, time, key=key, actor=actor)


def unwrap(text: str) -> Tuple[str, str, str]:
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


def result(session: Session, call_id: Any, content: Any, time: Any, failed: bool = False) -> Event:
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


def read_compaction(source: Source) -> Events:
    """The shortened history that the model is given from then on. The transcript itself stays whole."""
    document = source.json()
    session = Session(source, source.parts[-2])
    describe(session, peek_json(source.near(f"{session.id}.json")))
    summaries = [m["content"] for m in document["messages"] if dig(m, "metadata", "kind") == "compaction_summary"]
    yield session.system("compaction", summaries or "compaction", document.get("updated_at"))
