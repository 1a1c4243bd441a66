"""Telling apart the many things that Claude Code stores as if the user had said them."""

import re
from typing import Any, Dict, List, Optional, Tuple

from ._content import between, dig, text_of
from ._contract import Event, Events, Session

_STARTED = (
    ("sdk", "headless"),
    ("mcp", "headless"),
    ("claude-code-github-action", "headless"),
    ("remote", "remote"),
    ("claude-in-", "remote"),
    ("claude_in_", "remote"),
    ("cli", "interactive"),
    ("claude-vscode", "interactive"),
    ("claude-desktop", "interactive"),
    ("local-agent", "interactive"),
)
_ACTORS = {"interactive": "person", "remote": "person", "headless": "program"}
_PEOPLE = ("human", "person", "composer", "suggestion", "voice-call", "remote")
_PROGRAMS = ("task-notification", "auto-continuation", "observer-activity", "peer", "coordinator", "plugin")
_INJECTED = re.compile(
    r"\s*<(system-reminder|ide_[a-z_]{1,30}|task-notification|bash-notification|agent-notification|teammate-message"
    r"|local-command-caveat|user-prompt-submit-hook|session-start-hook|uploaded_files|tick)(?: [^>]{0,500})?>"
)
_NOT_TYPED = ("[Request interrupted by user", "Caveat: The messages below were generated")
_SUMMARY = "This session is being continued from a previous conversation"
_SLASH = re.compile(r"/[\w:.-]{1,100}(?:\s|$)")


def started(entrypoint: Any) -> str:
    return next((how for prefix, how in _STARTED if str(entrypoint).startswith(prefix)), "")


def actor(record: Dict[str, Any]) -> Optional[str]:
    """Who gave a prompt. Each record says, since a session that a person began can be continued by a script."""
    if dig(record, "origin", "kind") in _PEOPLE or record.get("promptSource") == "typed":
        return "person"
    return _ACTORS.get(started(record.get("entrypoint")))


def is_injected(text: str) -> bool:
    return bool(_INJECTED.match(text))


def typed(session: Session, text: str, time: Any, key: Any = None) -> Optional[Event]:
    """A line as it was typed, which is how the histories keep it: a prompt, a `!` command or a `/` command."""
    if text.startswith("!") and text[1:].strip():
        return _own_command(session, text[1:].strip(), time, key)
    if _SLASH.match(text):
        return _slash_command(session, text, time, key, "person")
    return session.user(text, time, key=key, actor="person")


def said(session: Session, record: Dict[str, Any], content: Any, time: Any, key: Any) -> Events:
    """The events in a user record's content, less its tool results."""
    blocks = content if isinstance(content, list) else [content]
    text = text_of(blocks)
    if record.get("isCompactSummary") or text.startswith(_SUMMARY):
        yield session.system("compaction", text, time, key=key)
    elif record.get("isSidechain") and not is_injected(text):
        yield session.system("context", text, time, key=key, actor="agent", name="brief")
    elif text.startswith(("<command-", "<local-command-std", "<bash-std", "<bash-input>", "<user-memory-input>")):
        yield _echo(session, record, text, time, key)
    elif _is_from_the_program(record) or text.startswith(_NOT_TYPED):
        yield session.system("context", text, time, key=key)
    else:
        yield from _prompt(session, record, blocks, time, key)


def _is_from_the_program(record: Dict[str, Any]) -> bool:
    if record.get("isMeta") or record.get("isSynthetic") or record.get("promptSource") == "system":
        return True
    return dig(record, "origin", "kind") in _PROGRAMS


def _prompt(session: Session, record: Dict[str, Any], blocks: List[Any], time: Any, key: Any) -> Events:
    """One prompt, and a row for each stretch of context that the program put beside it."""
    own, words = [], []
    for block in blocks:
        is_text = isinstance(block, str) or block["type"] == "text"
        injected, text = _peel(text_of(block)) if is_text else ([], text_of(block))
        for part in injected:
            yield session.system("context", part, time, key=key)
        own.append(text)
        words += [text] * is_text
    # The histories keep the words only, without the images.
    twin = "\n".join(words).strip() or None
    yield session.user("\n".join(filter(None, own)), time, key=key, twin=twin, actor=actor(record))


def _peel(text: str) -> Tuple[List[str], str]:
    """The injected elements that a text opens with, and the rest."""
    parts: List[str] = []
    position = 0
    while True:
        opening = _INJECTED.match(text, position)
        closing = f"</{opening.group(1)}>" if opening else ""
        end = text.find(closing, position) if opening else -1
        if end < 0:
            return parts, text[position:].lstrip() if parts else text
        parts.append(text[position : end + len(closing)].strip())
        position = end + len(closing)


def _echo(session: Session, record: Dict[str, Any], text: str, time: Any, key: Any) -> Optional[Event]:
    """The record of a `!`, `/` or `#` command, or of its output."""
    if text.startswith("<bash-input>"):
        return _own_command(session, (between(text, "bash-input") or "").strip(), time, key)
    if text.startswith("<bash-std"):
        output = "\n".join(filter(None, (between(text, "bash-stdout"), between(text, "bash-stderr"))))
        call_id = session.last_call if session.tool_of(session.last_call) == "!" else ""
        return session.result(call_id, output, time, key=key, actor="person", name="!")
    if text.startswith("<user-memory-input>"):
        note = between(text, "user-memory-input") or ""
        return session.user(note, time, key=key, twin="#" + note, actor="person")
    name = between(text, "command-name")
    if name is None:
        return session.system("other", text, time, key=key, name="command output")
    line = f"/{name.strip().lstrip('/')} {between(text, 'command-args') or ''}".strip()
    return _slash_command(session, line, time, key, actor(record) or "")


def _own_command(session: Session, command: str, time: Any, key: Any) -> Event:
    call_id = f"derived-{key}" if isinstance(key, str) else None
    return session.call(
        "!", call_id, command, time, key=key, twin="!" + command, actor="person", action="shell", target=command
    )


def _slash_command(session: Session, line: str, time: Any, key: Any, who: str) -> Optional[Event]:
    return session.system("slash_command", line, time, key=key, twin=line, actor=who, target=line.split()[0])
