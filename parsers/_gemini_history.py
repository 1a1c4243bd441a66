"""What outlives a Gemini CLI or Qwen Code transcript: the prompt log, the shell history and saved chats."""

import re
from typing import Any, Dict, Iterator, List, Set

from . import _gemini_parts as parts
from ._content import dig, maybe_json, text_of
from ._contract import Events, Files, Group, Held, Session, Source, Store
from ._gemini_chat import Chat
from ._gemini_project import folder_of, project_of
from ._gemini_said import transcribed

Record = Dict[str, Any]
_LEAVES_SESSION = re.compile(r"/(?:clear|new|resume|chat)\s*$")


def _read_typed(files: Files) -> Events:
    """The log does not say which of its lines were shell commands. The shell history does, but has no times."""
    commands: Dict[str, Held] = {}
    logged: Set[str] = set()
    history = files.matching("shell_history")
    yield from history.each(_read_commands, commands)
    yield from files.matching("logs.json").each(_read_log, commands, logged)
    for source in history:
        session = Session(source, project=project_of(source))
        yield from source.each(commands.values(), _unlogged_command, session, logged)


def _read_commands(commands: Dict[str, Held], source: Source) -> None:
    for command in map(str.strip, _listed_commands(source) or _command_lines(source)):
        if command and command not in commands:
            commands[command] = source.hold(command)


def _listed_commands(source: Source) -> List[str]:
    """Later releases of Qwen Code write one JSON list."""
    listed = maybe_json(source.peek().text().strip())
    return listed if isinstance(listed, list) and all(isinstance(item, str) for item in listed) else []


def _command_lines(source: Source) -> Iterator[str]:
    started = ""
    for line in source.lines():
        command = started + line
        continues = (len(command) - len(command.rstrip("\\"))) % 2
        started = command[:-1] + " " if continues else ""
        if not continues:
            yield command
    yield started


def _unlogged_command(session: Session, logged: Set[str], command: str) -> Events:
    if command not in logged:
        yield parts.typed_command(session, command)


def _read_log(commands: Dict[str, Held], logged: Set[str], source: Source) -> Events:
    sessions: Dict[Any, Session] = {}
    project = project_of(source)
    # The releases that write this marker all keep transcripts; the first ones kept none.
    surely_recorded = source.near(".project_root") is not None

    def on_prompt(entry: Record) -> Events:
        name, text, time = entry["sessionId"], entry["message"].strip(), entry["timestamp"]
        session = sessions[name] = sessions.get(name) or Session(source, name, project=project)
        if text in commands:
            logged.add(text)
            yield parts.typed_command(session, text, time)
        elif parts.SLASH_COMMAND.match(text):
            yield parts.slash_command(session, text, time)
            if _LEAVES_SESSION.match(text):  # the log goes on under the old id, so what follows has no known session
                sessions[name] = Session(source, project=project)
        else:
            yield session.user(text, time, actor="person")
            yield session.trace(source.name, time, certain=surely_recorded)

    def on_switch(entry: Record) -> Events:
        yield Session(source, entry["sessionId"], project=project).system("other", entry["message"], entry["timestamp"])

    entries = source.json() if source.size else []
    return source.each(entries, {"user": on_prompt, "model_switch": on_switch}, ref="entries")


def _read_saved(files: Files) -> Events:
    """Saved chats and restore points repeat transcripts with no id or time, so they are compared by what they say."""
    said = set(transcribed(files[0]))
    return files.each(_read_saved_chat, said)


def _read_saved_chat(said: Set[int], source: Source) -> Events:
    chat, saved = Chat(source), source.json()
    chat.said = said
    chat.session.project = project_of(source)
    owner = text_of(dig(saved, "promptId")).partition("########")[0]
    chat.session.id = owner or f"{folder_of(source).rpartition('/')[2][:16]}/{source.stem}"
    field = "" if isinstance(saved, list) else "clientHistory" if "toolCall" in saved else "history"
    yield from source.each(saved.get(field) or () if field else saved, chat.saved, ref=field or "history")
    chat.end_copy()


def _read_outputs(source: Source) -> Events:
    """A folder of long tool outputs, which is named after its session."""
    session = Session(source, source.parts[-2][len("session-") :], project=project_of(source))
    yield session.trace("tool-outputs", source.mtime, certain=False)


def _project_folder(relative: str) -> str:
    return relative.rpartition("/checkpoints/")[0] or relative.rpartition("/")[0]


STORES: List[Any] = [
    Group(("tmp/*/logs.json", "tmp/*/shell_history"), _read_typed, _project_folder, rank=3, secondary=True),
    Group(("tmp/*/checkpoint*.json", "tmp/*/checkpoints/*.json"), _read_saved, _project_folder, rank=4, secondary=True),
    Store("tmp/*/tool-outputs/session-*/*", _read_outputs, rank=1, secondary=True),
]
