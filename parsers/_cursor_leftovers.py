"""What Cursor keeps under no conversation's name: the files of its terminals, and the CLI's shared list of prompts."""

import re
from typing import Any, Dict, Tuple

from . import _cursor_cli as cli
from . import _cursor_transcripts as transcripts
from ._content import text_of
from ._contract import Event, Events, Files, Session, Source, Tally
from ._history import typed_input
from ._time import borrowed
from ._transcripts import peek_events

TERMINALS = "projects/*/terminals/*.txt"
HISTORY = (".cursor/prompt_history.json", "cursor/prompt_history.json", "chats/*/prompt_history.json")
FILES = (TERMINALS, *HISTORY)
_HEADER = re.compile(r"---\r?\n(.*?)\r?\n---(?:\r?\n|\Z)", re.DOTALL)
_FOOTER = re.compile(r"\r?\n---\r?\n((?:(?:exit_code|error|elapsed_ms|ended_at): .*\n)+)---\s*\Z")
_FOOTER_ROOM = 20_000
_FIELD = re.compile(r"^(\w{1,40}): ?(.*(?:\n  .*)*)", re.MULTILINE)
_ESCAPE = re.compile(r"\\(.)")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}


def note(met: Tally, event: Event) -> None:
    """Remember a conversation's command or prompt, so that its copy here gives no second one."""
    if event.action == "shell":
        met.add("command", event.target)
    elif event.turn_type == "user":
        met.add("prompt", event.text)


def read(files: Files, met: Tally) -> Events:
    """`met` has been told of the editor's conversations. The other stores are read apart, so are looked at here."""
    for patterns, reader in (*transcripts.READERS, (cli.STORE, cli.read_store), (cli.HISTORY, cli.read_history)):
        for event in peek_events(files[0], patterns, reader, besides=files):
            note(met, event)
    yield from files.matching(TERMINALS).each(_read_terminal, met)
    yield from files.matching(HISTORY).each(_read_history, met)


def _session(source: Source, project: Any = "") -> Session:
    session = Session(source, project=project)
    session.secondary, session.rank = True, 7
    return session


def _read_history(met: Tally, source: Source) -> Events:
    session = _session(source)

    def on_prompt(text: Any) -> Events:
        yield None if met.has("prompt", text_of(text)) else typed_input(session, text_of(text), None)

    return source.each(source.json(), on_prompt, ref="$")


def _read_terminal(met: Tally, source: Source) -> Events:
    """Only a shell that the agent started has a `command`. Any other is a tab of the editor, open to the person too."""
    facts, output = _parts(source.text())
    session, command = _session(source, facts.get("cwd")), facts.get("command")
    started, ended = facts.get("started_at"), facts.get("ended_at")
    if command and not met.has("command", command):
        yield session.call("Shell", "", {"command": command}, started)
        if output or ended:
            text, outcome = [output, facts.get("error")], "error" if "error" in facts else ""
            exit_code = facts.get("exit_code")
            yield session.result(
                session.last_call, text, ended or borrowed(started), outcome=outcome, exit_code=exit_code
            )
    else:
        endings = [f"{name}: {facts[name]}" for name in ("exit_code", "last_exit_code", "error") if name in facts]
        target = command or facts.get("active_command") or facts.get("last_command")
        yield session.system("other", [output, *endings], ended or borrowed(started), target=target, name="terminal")


def _parts(text: str) -> Tuple[Dict[str, str], str]:
    """The fields before and after the output, and the output."""
    header = _HEADER.match(text)
    body = text[header.end() :] if header else text
    footer = _FOOTER.search(body, max(0, len(body) - _FOOTER_ROOM))
    fields = "\n".join(part.group(1) for part in (header, footer) if part).replace("\r\n", "\n")
    return {name: _value(raw) for name, raw in _FIELD.findall(fields)}, body[: footer.start()] if footer else body


def _value(raw: str) -> str:
    first, _, rest = raw.partition("\n")
    if first.rstrip() in ("|", "|-"):
        return "\n".join(line[2:] for line in rest.split("\n"))
    raw = raw.strip()
    if len(raw) > 1 and raw[0] == raw[-1] == '"':
        return _ESCAPE.sub(lambda match: _ESCAPED.get(match.group(1), match.group(1)), raw[1:-1])
    return raw
