"""Copilot Chat in VS Code and its builds: each chat as one JSON file or, from 1.109, as a log of changes that also
keeps undone turns and unsent drafts. Whole arguments and results are stored only once a request has ended.

The editor rewrites a long log as one line, which loses the undone turns. Releases before 1.104 do not say who
approved a call, and those with no time on a round leave only that of the prompt. The extension's transcripts, debug
logs and search index fill in what a chat's own file lacks, or a chat that is gone. Failing those, each
workspace keeps its last 40 inputs, undated.
"""

import contextlib
import hashlib
import json
import posixpath
import re
import shlex
from typing import Any, Dict, Iterator, List, Set, Tuple

from . import _settings
from ._content import chunks_of, dig, maybe_json, text_of, to_json, utf8_stream
from ._contract import IGNORE, Event, Events, Parser, Session, Source, Store, Unreadable
from ._copilot import read_events, read_session_store
from ._edits import backup_of
from ._history import typed_input
from ._settings import endpoint_setting, grants, members, mode, servers_setting, settings_store
from ._time import borrowed
from ._tools import path_of
from ._transcripts import expect, peek_events
from ._vscdb import is_backup, is_current, item_rows, read_items, workspace_of
from ._vscode_chat import MCP_NAMES, PERMISSION_LEVELS, TOOLS, read_chat, read_chat_json, read_chat_log, with_twins

# What outlives a chat's own file
_CHAT_FOLDERS = ("chatSessions", "emptyWindowChatSessions", "transferredChatSessions")
_DEBUG_LOGS = ("debug-logs/*/main.jsonl", "debug-logs/*/*Subagent*.jsonl")
_COMPARED_LENGTH = 200  # the search index cuts long texts
_DEBUG_NOISE = "session_start turn_start turn_end subagent discovery error generic child_session_ref hook"

# The last 40 inputs of each chat box
_INPUTS_KEY = "memento/interactive-session"
_OWN_COPIES = ("chatSessions/", "github.copilot-chat/transcripts/", "github.copilot-chat/debug-logs/")
_WITHOUT_FOLDER = "globalStorage/emptyWindowChatSessions/"

# Settings
_SETTINGS_FOLDERS = ("User", "Machine", "User/profiles/*", ".vscode")


# What outlives a chat's own file


def _read_transcript(source: Source) -> Events:
    return with_twins(read_events(source, Session(source, source.stem, project=workspace_of(source))))


def _read_search_index(source: Source) -> Events:
    """It also lists chats for which the editor writes no file, so a missing one proves no deletion."""
    saved = {found.split("/")[-1].split(".")[0] for found in source.names() if "hatSessions/" in found}
    transcripts: Dict[Any, _Transcribed] = {}
    for event in filter(None, read_session_store(source)):
        session, event.outcome = event.session, ""
        session.title = ""  # its summary is only the latest prompt
        if session.id not in saved:
            if session.id not in transcripts:
                transcripts[session.id] = _Transcribed(source, session.id)
            yield from transcripts[session.id].fill_in(event)


class _Transcribed:
    """What the extension's transcript has of a chat. It often lacks the first prompt and the last reply."""

    def __init__(self, source: Source, session_id: Any) -> None:
        self._said: List[Any] = []
        self._turn_began: Any = None
        for event in peek_events(source, f"github.copilot-chat/transcripts/{session_id}.jsonl", _read_transcript):
            self._turn_began = self._turn_began or event.time
            self._said += [_opening(event)] if event.turn_type in ("user", "assistant") else []

    def fill_in(self, event: Event) -> Events:
        """An event from the search index, unless the transcript has it. The index dates only the end of a turn."""
        event.fallback = not self._turn_began  # the debug log may then have the whole chat
        if event.turn_type == "user" and self._turn_began:
            event.time, self._turn_began = borrowed(self._turn_began), event.time
        if _opening(event) in self._said:
            self._said.remove(_opening(event))
        else:
            yield event


def _opening(event: Event) -> Any:
    return event.turn_type, "".join(event.text.split())[:_COMPARED_LENGTH]


def _read_agent_host(source: Source) -> Events:
    """The list of sessions that other agents ran for the editor. Each of those keeps the conversation itself."""

    def on_session(row: Dict[str, Any]) -> Events:
        uri = row["session_uri"]
        text = f"a session that the editor's agent host ran with {text_of(row['provider'])}"
        yield Session(source).system("session", text, row.get("start_time"), key=uri, target=uri, name="agent host")

    for table in ("sessions_v2", "sessions"):
        yield from source.each(source.database().rows(table), on_session)


def _read_agent_host_log(source: Source) -> Events:
    """An idle host only swaps settings on its root channel. The traffic of a session is not read, so it is counted."""

    def on_message(message: Dict[str, Any]) -> None:
        if dig(message, "params", "channel") not in (None, "ahp-root://"):
            source.unknown(f"agent host:{dig(message, 'params', 'action', 'type') or message.get('method')}")

    return source.each(source.jsonl(), on_message)


def _read_edits(source: Source) -> Events:
    state = source.json()
    if dig(state, "initialFileContents"):
        session = Session(source, source.parts[-2], project=workspace_of(source))
        yield session.trace("the record of its edits", certain=False)
        if session.wants_contents:
            yield from _edited_files(session, state)


def _edited_files(session: Session, state: Dict[str, Any]) -> Events:
    """Each file before the first edit, before each request's, and after the last. Only the time of its copy dates it.

    An entry's `originalHash` is passed over. It is the base of the editor's diff, with other people's changes merged
    in, and the disk may never have held it.
    """
    entries = dig(state, "recentSnapshot", "entries") or ()
    later = (*_baselines(session.source, state), *((entry["resource"], entry.get("currentHash")) for entry in entries))
    for uri, name in dict.fromkeys((*map(tuple, state["initialFileContents"]), *later)):
        kept = session.source.near(f"contents/{name}")
        if kept is None or kept.size:  # a new file starts as an empty one
            path = path_of(re.sub(r"^vscode-remote://[^/]*", "file://", uri))  # the tools name it so
            made = borrowed((kept or session.source).mtime)
            yield session.files([backup_of(path, kept)], made, key=(uri, name))


def _baselines(source: Source, state: Dict[str, Any]) -> Iterator[Tuple[str, str]]:
    """Those that have a copy to date them, which is named by its hash."""
    for key, baseline in dig(state, "timeline", "fileBaselines") or ():
        name = hashlib.sha1(baseline["content"].encode("utf-8", "replace")).hexdigest()[:7]
        if source.near(f"contents/{name}"):
            yield key.rpartition("::")[0], name


def _read_old_chats(source: Source, _key: str, chats: Any) -> Events:
    return source.each(chats, read_chat, source, ref="$")


def _read_chat_list(source: Source, _key: str, value: Any) -> Events:
    def on_entry(entry: Dict[str, Any]) -> Events:
        session = Session(source, entry["sessionId"], project=workspace_of(source), title=entry.get("title"))
        session.rank, session.secondary, time = 5, True, entry.get("lastMessageDate")
        if entry.get("isExternal"):
            text = f"a session that is kept elsewhere, such as in the cloud: {text_of(session.title)}"
            yield session.system("session", text, time, key=(session.id, "external"))
        elif not entry.get("isEmpty") and session.title != "New Chat":
            # Deleting a chat removes its entry too, so only an older copy of the list shows that.
            named_by = "the list of chats" if is_current(source) else "an older list of chats"
            yield session.trace(named_by, time, certain=False)

    entries = ({"sessionId": name, **entry} for name, entry in (value.get("entries") or {}).items())
    return source.each(entries, on_entry, ref="entries")


def _read_debug_log(source: Source) -> Events:
    """Long values are cut short in it. A subagent's log lies in its parent's folder."""
    folder = source.parts[-2]
    session = Session(source, folder, project=workspace_of(source))

    def on_entry(entry: Dict[str, Any]) -> Events:
        session.id = entry.get("sid") or folder
        session.parent = folder if source.stem != "main" and session.id != folder else ""
        handler: Any = _DEBUG_HANDLERS.get(entry["type"]) or source.unknown(entry["type"]) or IGNORE
        yield from handler(session, entry, entry.get("attrs") or {}) or ()

    return source.each(source.jsonl(), on_entry)


def _on_debug_prompt(session: Session, entry: Dict[str, Any], facts: Dict[str, Any]) -> Events:
    if session.parent:
        yield session.system("context", facts["content"], entry.get("ts"), actor="agent")
    else:
        yield session.user(facts["content"], entry.get("ts"), twin=f"{session.id} debug")


def _on_debug_request(session: Session, _entry: Dict[str, Any], facts: Dict[str, Any]) -> None:
    session.model = facts.get("model") or session.model


def _on_debug_reply(session: Session, entry: Dict[str, Any], facts: Dict[str, Any]) -> Events:
    messages = maybe_json(facts.get("response"))
    if isinstance(messages, list):
        parts = (part for message in messages for part in message.get("parts") or ())
        messages = [part.get("content") for part in parts if part.get("type") == "text"]
    yield session.assistant(messages, entry.get("ts"))


def _on_debug_tool(session: Session, entry: Dict[str, Any], facts: Dict[str, Any]) -> Events:
    time, outcome = entry.get("ts"), "error" if entry.get("status") == "error" else ""
    yield session.call(entry["name"], entry.get("spanId"), facts.get("args"), time)
    text = [facts.get("result"), facts.get("error")]
    yield session.result(session.last_call, text, time and time + (entry.get("dur") or 0), outcome=outcome)


_DEBUG_HANDLERS = {
    **dict.fromkeys(_DEBUG_NOISE.split(), IGNORE),
    "user_message": _on_debug_prompt,
    "llm_request": _on_debug_request,
    "agent_response": _on_debug_reply,
    "tool_call": _on_debug_tool,
}


# The last 40 inputs of each chat box


def _read_inputs(source: Source, _key: str, state: Any) -> Events:
    session = Session(source, project=workspace_of(source))
    session.secondary, session.rank = True, 7
    expect(source, state, "history")
    boxes = {name: entries for name, entries in members(state, "history") if isinstance(entries, list)}
    lost = _not_in_chats(source, {_input_text(entry) for entries in boxes.values() for entry in entries} - {""})

    def on_entry(last: Any, entry: Dict[str, Any]) -> Events:
        text = _input_text(entry)
        if text not in lost:
            return
        if entry is last and "inputText" not in entry:  # older releases end the list with what the box held
            yield session.system("other", text, name="input_box", actor="person")
        else:
            event = typed_input(session, text, None)
            if event:
                event.twin = None  # `lost` has ruled out copies; an equal text elsewhere is another prompt
            yield event

    for name, entries in boxes.items():
        yield from source.each(entries, on_entry, entries[-1] if entries else None, ref=f"history.{name}")


def _input_text(entry: Any) -> str:
    return text_of(entry.get("inputText") or entry.get("text") if isinstance(entry, dict) else entry).strip()


def _not_in_chats(source: Source, texts: Set[str]) -> Set[str]:
    """An input names no chat, so its JSON string is looked for in the workspace's chats, which need no decoding."""
    spellings = {text: _spellings(text) for text in texts}
    longest = max((len(spelling) for known in spellings.values() for spelling in known), default=0)
    tail = b""
    for chunk in _stored_chats(source) if texts else ():
        stored = tail + chunk
        tail = stored[-longest - 8 :]
        spellings = {text: known for text, known in spellings.items() if not any(_holds(stored, one) for one in known)}
        if not spellings:
            break
    return set(spellings)


def _spellings(text: str) -> Set[bytes]:
    """Without the closing quote."""
    return {quoted[:-1].encode("utf-8", "backslashreplace") for quoted in (to_json(text), json.dumps(text))}


def _holds(stored: bytes, opening: bytes) -> bool:
    """As a whole string, or with the white space that the editor trims."""
    return opening in stored and any(opening + end in stored for end in (b'"', b' "', b'\\n"', b'\\r\\n"'))


def _stored_chats(source: Source) -> Iterator[bytes]:
    """The stored chats, piece by piece. Their own readers report any that cannot be read."""
    folder = posixpath.dirname(source.relative)
    places = [f"{folder}/{name}".lower() for name in _OWN_COPIES]
    if not workspace_of(source):
        places.append((folder.rpartition("workspaceStorage/")[0] + _WITHOUT_FOLDER).lower())
    starts = tuple(places)
    names = (name for name in source.names() if name.lower().startswith(starts))
    for other in filter(None, (source.near(f"/{name}") for name in names)):
        with contextlib.suppress(OSError, Unreadable), other.peek().open() as stream:
            yield from chunks_of(utf8_stream(stream))
    live = source.near("state.vscdb") if is_backup(source) else None
    for database, keys in ((source, r"interactive\.sessions"), (live, rf"interactive\.sessions|{_INPUTS_KEY}")):
        with contextlib.suppress(OSError, Unreadable):
            for row in item_rows(database, keys) if database else ():
                yield text_of(row["value"]).encode("utf-8", "backslashreplace")


# Settings


def _tasks(session: Session, _name: str, tasks: Any) -> Events:
    """A task that runs when the folder is opened is a way for an agent to persist. So is any that it depends on."""
    started = [task for task in tasks if dig(task, "runOptions", "runOn") == "folderOpen"]
    for task in started:
        needs = task.get("dependsOn") or []
        needs = needs if isinstance(needs, list) else [needs]
        started += [other for other in tasks if dig(other, "label") in needs and other not in started]
        systems = [name for name in ("linux", "osx", "windows") if isinstance(task.get(name), dict)]
        common = {name: value for name, value in task.items() if name not in systems}
        variants = [{**common, **task[name], "system": name} for name in systems]
        for variant in [common] * bool(common.get("command") or not variants) + variants:
            yield _settings.hook(session, "folderOpen", _with_command_line(variant))


def _with_command_line(task: Dict[str, Any]) -> Dict[str, Any]:
    """The command may be a whole line for the shell, so only its arguments are quoted."""
    words = [dig(word, "value") or word for word in (task.get("command"), *_settings.list_of(task.get("args")))]
    line = " ".join([text_of(words[0]), *(shlex.quote(text_of(word)) for word in _settings.scrub(words)[1:])])
    return {**task, "command": line.strip()}


def _read_models(source: Source) -> Events:
    """The providers that the person added. Their keys lie beside their addresses, and are left out."""

    def on_provider(session: Session, provider: Dict[str, Any]) -> Events:
        holders = [provider, *_settings.list_of(provider.get("models"))]
        for url in dict.fromkeys(text_of(dig(holder, "url")) for holder in holders):
            yield _settings.model_endpoint(session, text_of(provider.get("name")) or "url", url)

    return source.each(source.json(), on_provider, Session(source), ref="$")


def _standing_grant(source: Source, key: str, value: Any) -> Events:
    return grants("partial")(Session(source), key, value if is_current(source) else None)


_SETTINGS = {
    **dict.fromkeys(("servers", "mcpServers", "mcp.servers"), servers_setting),
    **dict.fromkeys(("chat.tools.global.autoApprove", "chat.tools.autoApprove"), grants("off")),
    **{f"chat.tools.{kind}.autoApprove": grants("partial") for kind in ("terminal", "edits", "urls")},
    "github.copilot.chat.agent.terminal.allowList": grants("partial"),
    "chat.permissions.default": mode(PERMISSION_LEVELS),
    "github.copilot.chat.byok.ollamaEndpoint": endpoint_setting,
    "github.copilot.advanced.debug.overrideCapiUrl": endpoint_setting,
    "tasks": _tasks,
}
_ITEMS = {
    r"interactive\.sessions": _read_old_chats,
    _INPUTS_KEY: _read_inputs,
    r"chat\.ChatSessionStore\.index": _read_chat_list,
    r"chat/(?:servers/)?autoconfirm.*": _standing_grant,
}

PARSER = Parser(
    agent="vscode",
    validated="capture",
    checked_version="1.139.1",
    stores=[
        Store([f"{folder}/*.jsonl" for folder in _CHAT_FOLDERS], read_chat_log),
        Store([f"{folder}/*.json" for folder in _CHAT_FOLDERS], read_chat_json, rank=1),
        Store(("state.vscdb", "state.vscdb.backup"), lambda source: read_items(source, _ITEMS), rank=2),
        Store("github.copilot-chat/transcripts/*.jsonl", _read_transcript, rank=4, secondary=True),
        Store(_DEBUG_LOGS, _read_debug_log, rank=5, secondary=True, fallback=True),
        Store("github.copilot-chat/session-store.db", _read_search_index, rank=6, secondary=True),
        Store("globalStorage/agent-host.db", _read_agent_host),
        Store("logs/*/ahp/*.jsonl", _read_agent_host_log),
        Store("chatLanguageModels.json", _read_models),
        Store("chatEditingSessions/*/state.json", _read_edits, secondary=True),
        settings_store(
            [f"{folder}/{name}.json" for folder in _SETTINGS_FOLDERS for name in ("settings", "mcp", "tasks")],
            _SETTINGS,
        ),
    ],
    tools=TOOLS,
    mcp_names=MCP_NAMES,
    skips=(
        "User/History/**",
        "debug-logs/*/title-*.jsonl",
        "debug-logs/*/categorization-*.jsonl",
        "local-index*.db",
        "workspace-chunks.db",
        "codebase-external.sqlite",
    ),
)
