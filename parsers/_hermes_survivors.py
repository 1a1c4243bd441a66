"""What Hermes writes beside its database, for sessions that the database no longer has."""

import re
from typing import Any, Dict, Match

from ._content import dig
from ._contract import Events, Session, Source
from ._hermes_messages import Message, on_message, on_prompt, started_by
from ._time import borrowed

_LOG_LINE = re.compile(r"(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,\d+) [A-Z]+ \[([^\]\s]+)\] [\w.]+: (.*)")
_TURN = re.compile(r"conversation turn: session=\S+ model=(\S*) provider=\S* platform=(\S*) history=\d+ msg=.(.*).")
_TOOL = re.compile(r"[Tt]ool (\S+) (?:completed \(|(?:returned error|failed) \([\d.]+s\): (.*))")
_ESCAPE = re.compile(r"\\(x[0-9a-f]{2}|u[0-9a-f]{4}|U000[0-9a-f]{5}|.)")
_CONTROLS = {"t": "\t", "r": "\r", "n": "\n"}


def _unescape(match: Match[str]) -> str:
    code = match.group(1)
    return chr(int(code[1:], 16)) if len(code) > 1 else _CONTROLS.get(code, code)


def read_log(source: Source) -> Events:
    """The start of each prompt, and each tool's name without its arguments."""
    sessions: Dict[str, Session] = {}

    def on_line(line: str) -> Events:
        match = _LOG_LINE.match(line)
        time, session_id, said = match.groups() if match else ("", "", "")
        turn, tool = _TURN.fullmatch(said), _TOOL.match(said)
        if not turn and not tool:
            return
        session = sessions[session_id] = sessions.get(session_id) or Session(source, session_id)
        if turn:
            session.model, session.started = turn.group(1), started_by(turn.group(2))
            yield session.trace(source.name, time)
            text = _ESCAPE.sub(_unescape, turn.group(3))
            if turn.group(2) != "subagent":
                yield from _conversation_only(on_prompt(session, text, time, None))
        elif tool:
            yield session.call(tool.group(1), None, None, borrowed(time))
            if tool.group(2):
                yield session.result(session.last_call, tool.group(2), time, outcome="error")

    return source.each(source.lines(), on_line)


def _conversation_only(events: Events) -> Events:
    """The framework keeps a second store's system rows, which here would only repeat the database's."""
    return (event for event in events if event and event.turn_type != "system")


def read_lines(source: Source) -> Events:
    """The gateway's transcript in older releases, written beside the database."""
    session = Session(source, source.stem)

    def on_line(message: Message) -> Events:
        session.model = message.get("model") or session.model
        return _conversation_only(on_message(session, message, message.get("timestamp"), None))

    return source.each(source.jsonl(), on_line)


def read_snapshot(source: Source) -> Events:
    """A whole conversation, saved on request, at each turn if so set, or with a request that failed."""
    saved = source.json()
    body = dig(saved, "request", "body") or saved
    session = Session(source, saved.get("session_id") or source.stem, model=body.get("model"))
    session.time = saved.get("session_start") or saved.get("timestamp")
    session.rank += 1 if body is not saved else 0
    is_subagent = saved.get("platform") == "subagent"

    def on_saved(message: Message) -> Events:
        key: Any = (session.id, source.ref)  # several snapshots of a session start alike
        return _conversation_only(on_message(session, message, message.get("timestamp"), key, is_subagent))

    return source.each(body.get("messages") or (), on_saved, ref="messages")


def read_verifications(source: Source) -> Events:
    def on_row(row: Message) -> Events:
        session = Session(source, row["session_id"], project=row.get("root"))
        yield session.trace(source.name, row.get("last_edit_at"), certain=False)

    return source.each(source.database().rows("verification_state"), on_row)
