"""n8n's event log, and the log of the gateway that lets an n8n server use this computer."""

import re
from typing import Any, Container, Dict, Iterator, List, NamedTuple

from ._content import dig, to_json
from ._contract import Events, Session, Source
from ._n8n_runs import open_execution
from ._platform import Chats
from ._settings import scrub
from ._time import parse

_ENTRY = re.compile(r"\[(\d{4}-[\dT:.-]+Z)\] \[[A-Z ]{5}\] ")
_REFUSED = re.compile(r"User (?:permanently )?denied access")


def read_event_log(stored: Container[str], source: Source) -> Events:
    """`stored` has the ids of the executions whose data is in the evidence, and so need nothing from the log."""

    def open_logged(ids: Any) -> Session:
        session = open_execution(source, *ids)
        session.secondary = True
        return session

    audit, executions = Session(source), Chats(open_logged)

    def on_line(line: Dict[str, Any]) -> Events:
        if line.get("__type") == "$$EventMessageConfirm":
            return
        name, payload = line["eventName"], line.get("payload")
        ids = dig(payload, "workflowId"), dig(payload, "executionId")
        of_execution = bool(ids[1]) and not name.startswith("n8n.audit.")
        if of_execution and str(ids[1]) in stored:
            return
        session = executions[ids] if of_execution else audit
        target = dig(payload, "nodeName") or dig(payload, "workflowName")
        yield session.system("other", to_json(scrub(payload)), line["ts"], key=line["id"], target=target, name=name)

    return source.each(source.jsonl(), on_line)


class _Entry(NamedTuple):
    time: str
    line: int
    lines: List[str]


def _entries(source: Source) -> Iterator[_Entry]:
    """A message may span lines."""
    entry = None
    for number, line in enumerate(source.lines(), 1):
        start = _ENTRY.match(line)
        if start:
            yield from [entry] if entry else ()
            entry = _Entry(start.group(1), number, [line[start.end() :]])
        elif entry:
            entry.lines.append(line)
        elif line.strip():
            source.damaged("a line before the first entry")
    yield from [entry] if entry else ()


def read_gateway_log(source: Source) -> Events:
    session = Session(source, twins=True)
    running: Dict[str, Dict[str, int]] = {}  # per tool, when each unanswered call began

    def on_entry(entry: _Entry) -> Events:
        source.line = entry.line
        text = "\n".join(entry.lines)
        # The facts are compact JSON, so a space before a brace cannot be inside them.
        start = text.rfind(' {"tool":')
        if start >= 0:
            yield from _on_tool(session, running, entry.time, source.loads(text[start:]))
        elif "Connected to " in text and ' {"url":' in text:
            url = scrub(source.loads(text[text.rfind(' {"url":') :])["url"])
            yield session.system("other", f"connected to {url}", entry.time, target=url, name="gateway")

    return source.each(_entries(source), on_entry)


def _on_tool(session: Session, running: Dict[str, Dict[str, int]], time: str, facts: Dict[str, Any]) -> Events:
    stamp = parse(time)
    now, calls = stamp.milliseconds if stamp else 0, running.setdefault(facts["tool"], {})
    if "args" in facts:
        yield session.call(facts["tool"], "", facts["args"], time)
        calls[session.last_call] = now
        return
    # The end of a call names only its tool and how long it took. A tick does not mean that a command succeeded.
    began, error = now - facts["durationMs"], facts.get("error") or ""
    call_id = min(calls, key=lambda call: abs(calls[call] - began), default="")
    calls.pop(call_id, None)
    outcome, approval = ("denied", "person") if _REFUSED.match(error) else ("error" if error else "", "")
    yield session.result(call_id, error, time, name=facts["tool"], outcome=outcome, approval=approval)
