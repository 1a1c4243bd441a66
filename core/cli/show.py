"""The `show` command: the sessions of a timeline, or one of them as readable text."""

import argparse
import os
from typing import Any, Dict, List

from .. import terminal
from ..results import checked_lines
from ..results.saved_rows import session_of
from ..results.session_tree import SessionTree
from .show_diffs import Diffs
from .show_sources import Sources

_LONG_LINES, _LONG_CHARACTERS = 30, 3000
_SHORTENED = ("tool_result", "system")
_FACTS = ("session_id", "agent", "user", "host", "guest", "project_path", "title", "started", "channel", "sender")
_MORE_FACTS = ("parent_session_id", "models", "permission_modes", "source_files")


def run(args: argparse.Namespace) -> int:
    problems: List[str] = []
    sessions = list(checked_lines.sessions(os.path.join(args.directory, "sessions.jsonl"), problems))
    if args.session is None:
        _list(sessions)
    else:
        sessions = _chosen(sessions, args.session)
        sources = Sources(args.directory, problems)
        for session in sessions:
            _conversation(session, args.directory, args.full, sources, problems)
        for line in sources.lines() if sessions else ():
            terminal.say(line)
    for problem in dict.fromkeys(problems):
        terminal.say(f"problem: {problem}")
    if not sessions:
        terminal.warn("no sessions" if args.session is None else f"no session has an id that starts {args.session!r}")
    return 0 if sessions else 1


def _list(sessions: List[Dict[str, Any]]) -> None:
    hosts = ["host"] if len({session.get("host") for session in sessions}) > 1 else []
    hosts += ["guest"] if any(session.get("guest") for session in sessions) else []
    header = ("FIRST (UTC)", *map(str.upper, hosts), "USER", "AGENT", "SESSION", "PROMPTS", "CALLS", "TITLE")
    rows = [
        (
            session.get("first", "")[:19].replace("T", " ") or "-",
            *(session.get(name) or "-" for name in (*hosts, "user", "agent", "session_id")),
            *(session.get("counts", {}).get(turn_type, 0) for turn_type in ("user", "tool_use")),
            (session.get("title") or session.get("first_prompt") or "")[:60],
        )
        for session in sessions
    ]
    if rows:
        terminal.table(header, rows, right=(len(header) - 3, len(header) - 2))


def _chosen(sessions: List[Dict[str, Any]], wanted: str) -> List[Dict[str, Any]]:
    """The session with that id, or the one whose id starts so, and then its subagents."""
    tree = SessionTree(sessions)
    whole_id = tree.whole_id(wanted)
    keys = tree.with_subagents([whole_id]) if whole_id or not wanted else set()
    chosen = [session for session in sessions if session_of(session) in keys]
    return sorted(chosen, key=lambda session: len(list(tree.lineage(session_of(session)))))


def _conversation(session: Dict[str, Any], directory: str, full: bool, sources: Sources, problems: List[str]) -> None:
    for name in (*_FACTS, *_MORE_FACTS):
        value = session.get(name)
        if value:
            shown = ", ".join(map(str, value)) if isinstance(value, list) else value
            terminal.say(f"{name.replace('_', ' ') + ':':<19}{shown}")
    diffs = Diffs(directory, session, problems)
    for row in checked_lines.rows(os.path.join(directory, "timeline.jsonl"), problems):
        if session_of(row) == session_of(session):
            terminal.say()
            terminal.say(_heading(row))
            body = _body(row, diffs.of(row), full)
            # Indented, so that text in the evidence cannot pass for a heading.
            terminal.say_lines("\n".join(f"    {line}".rstrip() for line in body.split("\n")))
            terminal.say(f"  {sources.cite(row)}")
    terminal.say()


def _heading(row: Dict[str, Any]) -> str:
    when = row["timestamp_utc"] or "(undated)"
    marks = [
        f"by {row['actor']}" if row["actor"] not in ("", "agent") else "",
        row["outcome"],
        "" if row["exit_code"] is None else f"exit {row['exit_code']}",
        f"time: {row['time_basis']}" if row["time_basis"] not in ("", "record") else "",
        f"recovered: {row['recovered']}" if row["recovered"] else "",
    ]
    what = " ".join(filter(None, (row["turn_type"], row["tool_name"], row["action"] and f"[{row['action']}]")))
    return f"{when}  {what}" + (f"  ({', '.join(filter(None, marks))})" if any(marks) else "")


def _body(row: Dict[str, Any], diff: str, full: bool) -> str:
    text: str = row["text"].replace("\r\n", "\n").strip("\n")
    if diff:
        return (f"{text}\n" if full else "") + diff.replace("\r\n", "\n").rstrip("\n")
    if row["action"] == "shell" and row["target"] and not full:
        return f"$ {row['target']}"
    if full or row["turn_type"] not in _SHORTENED:
        return text
    start = "\n".join(text[:_LONG_CHARACTERS].split("\n")[:_LONG_LINES])
    return text if start == text else f"{start}\n[{len(text) - len(start):,} more characters; --full prints them]"
