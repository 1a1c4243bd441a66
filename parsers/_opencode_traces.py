"""What outlives an OpenCode session: the log, and the terminal's prompt history and drafts."""

import contextlib
import re
from typing import Any, Dict, List, Optional, Set

from ._content import dig, text_of
from ._contract import Events, Session, Source, Unreadable
from ._history import typed_input
from ._time import utc

_FIELD = re.compile(r'(?:^| )([\w.]{1,60})=("(?:[^"\\]|\\.)*"|\S*)')
_WANTED = re.compile(r'timestamp=\S+ level=\S+ run=\S+ message=(?:created|loop|evaluated|"exiting loop"|cancel) ')
_OLD_CREATED = re.compile(r"INFO +(\S+) \S+ service=session id=(ses_\w+) .* created$")
_OLD_DIRECTORY = re.compile(r" directory=(.*?) (?:parentID|title|path)=")
_ACTIONS = {"bash": "shell", "edit": "write", "read": "read", "webfetch": "web", "websearch": "web"}


def read_log(source: Source) -> Events:
    return source.each(source.lines(), _Log(source).on_line)


class _Log:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.sessions: Dict[str, Session] = {}
        self.busy: Dict[str, List[Session]] = {}  # for each process, the sessions that it is working on
        self.stored: Optional[Set[Any]] = None

    def session(self, session_id: str) -> Session:
        if session_id not in self.sessions:
            self.sessions[session_id] = Session(self.source, session_id)
        return self.sessions[session_id]

    def on_line(self, line: str) -> Events:
        old = _OLD_CREATED.match(line)
        if old:
            session, directory = self.session(old.group(2)), _OLD_DIRECTORY.search(line)
            session.project = directory.group(1) if directory else ""
            yield session.trace("the log", utc(old.group(1)))
        elif _WANTED.match(line):
            found = _FIELD.findall(line)
            yield from self.on_fields({k: self.source.loads(v) if v.startswith('"') else v for k, v in found})

    def on_fields(self, fields: Dict[str, str]) -> Events:
        message, busy = fields["message"], self.busy.setdefault(fields["run"], [])
        if message == "evaluated":
            yield from self.on_check(fields, busy)
        elif message == "created" and fields.get("id", "").startswith("ses_"):
            session = self.session(fields["id"])
            session.project = fields.get("directory")
            session.parent = fields.get("parentID", "").replace("undefined", "")
            yield session.trace("the log", fields["timestamp"])
        elif "session.id" in fields:
            session = self.session(fields["session.id"])
            busy[:] = [other for other in busy if other is not session] + ([session] if message == "loop" else [])

    def on_check(self, fields: Dict[str, str], busy: List[Session]) -> Events:
        """A permission check names what was about to be done, but not the session."""
        tool, pattern, verdict = fields["permission"], fields["pattern"], fields.get("action.action")
        session = self.only_candidate(busy)
        arguments = {"permission": tool, "pattern": pattern, "verdict": verdict}
        if session is None:
            if not busy or not all(self.is_in_database(candidate.id) for candidate in busy):
                yield Session(self.source).system("other", arguments, fields["timestamp"], name="permission_check")
            return
        call = session.call(tool, "", arguments, fields["timestamp"], action=_ACTIONS.get(tool, ""), target=pattern)
        call.outcome = "denied" if verdict == "deny" else ""
        call.approval = "rule" if verdict in ("allow", "deny") else ""
        yield call

    def is_in_database(self, session_id: str) -> bool:
        if self.stored is None:
            self.stored = set()
            database = self.source.near("../kilo.db") or self.source.near("../opencode.db")
            with contextlib.suppress(Unreadable):  # its own reader reports that
                rows = database.peek().database().rows("session", columns=("id",)) if database else ()
                self.stored = {row.get("id") for row in rows if not row.deleted}
        return session_id in self.stored

    def only_candidate(self, busy: List[Session]) -> Optional[Session]:
        """The one session at work. A parent waits for its subagent, and answers for several that run at once."""
        parents = {session.parent for session in busy}
        working = [session for session in busy if session.id not in parents]
        roots = [session for session in busy if not session.parent]
        return working[0] if len(working) == 1 else roots[0] if len(roots) == 1 else None


def read_history(source: Source) -> Events:
    return source.each(source.jsonl(), _on_typed, Session(source))


def _on_typed(session: Session, entry: Dict[str, Any]) -> Events:
    text = _with_pastes(entry)
    if session.source.name == "prompt-stash.jsonl":
        yield session.system("other", text, entry.get("timestamp"), actor="person", target="draft, not sent")
    elif entry.get("mode") == "shell":
        yield session.call("bash", "", {"command": text}, actor="person", twin=text)
    else:
        yield typed_input(session, text, None)


def _with_pastes(entry: Dict[str, Any]) -> str:
    """The input shows a placeholder for pasted text; the transcript has the text."""
    text = text_of(entry["input"])
    for part in entry.get("parts") or ():
        placeholder = dig(part, "source", "text", "value")
        if placeholder and part.get("type") == "text":
            text = text.replace(placeholder, part["text"], 1)
    return text
