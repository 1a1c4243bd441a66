"""OpenHands keeps each event of a conversation in a file of its own, in local time. The CLI and the older application
are both read, in a home or in a Docker volume.

The confirmation policy and the model are those of the latest launch. Nothing says whether a run was headless. The
agent's commands may also appear in the user's shell history, as if typed.
"""

import re
from typing import Any, Dict, Set, Tuple

from . import _openhands_older as older
from . import _openhands_sdk as sdk
from . import _settings
from ._content import dig, text_of
from ._contract import Events, Files, Group, Parser, Session, Source, Store, Tool
from ._settings import script_store
from ._tools import patch_paths
from ._transcripts import peek_json

_NUMBER = re.compile(r"(?:event-)?(\d{1,12})[-.]")
_UNDASHED = re.compile(r"([0-9a-f]{8})([0-9a-f]{4})([0-9a-f]{4})([0-9a-f]{4})([0-9a-f]{12})")
_APPROVAL = {"NeverConfirm": "off", "ConfirmRisky": "partial", "AlwaysConfirm": "on"}
_ABOUT = ("base_state.json", "meta.json", "metadata.json")


def folder_of(relative: str) -> str:
    return re.sub(r"/(?:events/|event_cache/)?[^/]*\Z", "", relative)


def session_id(folder_name: str) -> str:
    """The SDK names a folder after the conversation's UUID, without the dashes."""
    match = _UNDASHED.fullmatch(folder_name)
    return "-".join(match.groups()) if match else folder_name


def in_order(source: Source) -> Tuple[int, str]:
    """By number. The newer application names its copies by id, so those go by time."""
    number = _NUMBER.match(source.name) if source.parts[-2] in ("events", "event_cache") else None
    if number:
        return int(number.group(1)), ""
    return 0, text_of(dig(peek_json(source), "timestamp"))


def read_conversation(files: Files) -> Events:
    folder, first = folder_of(files[0].relative), files[0]
    *above, name = folder.split("/")
    about: Dict[str, Any] = {}
    for file_name in reversed(_ABOUT):
        about.update(first.lookup(f"/{folder}/{file_name}"))
    is_older = not about.get("agent") and any(source.stem.replace("-", "").isdigit() for source in files)
    session = Session(first, name if is_older else session_id(name), title=about.get("title"))
    session.parent = session_id(above[-2]) if above[-1:] == ["subagents"] else ""
    session.project, session.branch = dig(about, "workspace", "working_dir"), about.get("selected_branch")
    session.model = dig(about, "agent", "llm", "model") or about.get("llm_model")
    events = Files(sorted((source for source in files if source.name not in _ABOUT), key=in_order))
    if is_older:
        yield from read_older(events, session)
    else:
        yield from events.each(on_sdk_file, sdk.Conversation(session))
    yield from files.matching("base_state.json").each(on_state, session, about)
    if not events:
        yield from files.each(on_remains, session, about)


def on_sdk_file(talk: sdk.Conversation, source: Source) -> Events:
    return source.each([source.json()], sdk.HANDLERS, talk, by="kind")


def read_older(files: Files, session: Session) -> Events:
    """Pages in `event_cache` repeat the events, and fill in for files that are gone."""
    stream = older.Stream(session)
    present = {source.stem for source in files if source.parts[-2] == "events"}
    yield from files.each(on_older_file, stream, present)


def on_older_file(stream: older.Stream, present: Set[str], source: Source) -> Events:
    if source.parts[-2] == "events":
        return source.each([source.json()], older.HANDLERS, stream, by=older.kind_of)
    page = source.json()
    lost = [event for event in page if text_of(dig(event, "id")) not in present]
    source.ignore(len(page) - len(lost))
    source.recovered = "secondary"
    return source.each(lost, older.HANDLERS, stream, by=older.kind_of)


def on_state(session: Session, state: Dict[str, Any], source: Source) -> Events:
    policy = text_of(dig(state, "confirmation_policy", "kind"))
    if session.last_stamp:
        yield session.permission(
            policy, _APPROVAL.get(policy, ""), text=f"confirmation policy of the latest launch: {policy}"
        )
    # The same settings are saved with every conversation.
    plain = Session(source, project=session.project)
    for event in (
        *agent_settings(plain, state.get("agent")),
        *_settings.hooks(plain, state.get("hook_config"), "hook_config"),
    ):
        if event:
            event.key = (session.project, event.text)
        yield event


def on_remains(session: Session, about: Dict[str, Any], source: Source) -> Events:
    if about.get("last_user_message_id") or about.get("total_tokens"):
        remains = Session(source, session.id, project=session.project, title=session.title)
        remains.secondary, remains.rank = True, 1
        yield remains.trace(source.name, about.get("last_updated_at"))


def agent_settings(session: Session, agent: Any) -> Events:
    session.current_source.ref = "llm.base_url"
    yield _settings.model_endpoint(session, "llm.base_url", dig(agent, "llm", "base_url") or dig(agent, "llm_base_url"))
    yield from _settings.mcp_servers(session, dig(agent, "mcp_config", "mcpServers"), "mcp_config.mcpServers")


def read_settings(source: Source) -> Events:
    settings, session = source.config("json"), Session(source)
    yield from agent_settings(session, settings.get("agent_settings") or settings)
    yield from _settings.mcp_servers(session, settings.get("mcpServers"))
    for kind in ("stdio_servers", "sse_servers", "shttp_servers"):
        yield from _settings.mcp_servers(session, dig(settings, "mcp_config", kind), f"mcp_config.{kind}")
    if settings.get("confirmation_mode") is False:
        source.ref = "confirmation_mode"
        yield _settings.standing_permission(session, source.ref, False, "off")


def read_hooks(source: Source) -> Events:
    table = source.config("json")
    return _settings.hooks(Session(source), table.get("hooks", table))


def read_undo_copy(source: Source) -> Events:
    entry = source.json()
    path, _, version = entry["key"].rpartition(".")
    if version.isdigit():
        text = f"The editor kept this text of {path} for undo:\n{text_of(entry['value'])}"
        yield Session(source).system("other", text, target=path, name="editor_history")


_CONVERSATIONS = [
    f"{top}/**/{file}"
    for top in ("*conversations", "sessions")
    for file in ("events/*.json", "event_cache/*.json", *_ABOUT)
]
_SETTINGS = [
    f"{folder}/{name}.json" for folder in (".openhands*", "") for name in ("agent_settings", "settings", "mcp")
]

PARSER = Parser(
    agent="openhands",
    validated="capture",
    stores=[
        Group((*_CONVERSATIONS, "v1_conversations/*/*.json"), read_conversation, folder_of),
        Store(_SETTINGS, read_settings),
        Store((".openhands*/hooks.json", "plugins/installed/*/hooks/hooks.json"), read_hooks),
        Store("oh_editor_history_*/*.json", read_undo_copy, secondary=True),
        script_store((".openhands/setup.sh", ".openhands/pre-commit.sh")),
    ],
    tools={
        **dict.fromkeys(("terminal", "execute_bash", "bash", "run"), Tool("shell", "command")),
        "run_ipython": Tool("code", "code"),
        **dict.fromkeys(("read", "read_file"), Tool("read", ("path", "file_path"))),
        **dict.fromkeys(("file_editor", "str_replace_editor", "planning_file_editor"), Tool("write", "path")),
        **dict.fromkeys(("write", "edit", "write_file"), Tool("write", ("path", "file_path"))),
        "apply_patch": Tool("write", lambda call: patch_paths(call["patch"])),
        **dict.fromkeys(("grep", "glob", "list_directory"), Tool("search", ("pattern", "dir_path"))),
        **dict.fromkeys(("browse", "browse_interactive", "browser_navigate"), Tool("web", ("url", "browser_actions"))),
        **{
            f"browser_{verb}": Tool("web")
            for verb in ("click", "type", "get_state", "get_content", "scroll", "go_back")
        },
        "call_tool_mcp": Tool("mcp", "name"),
        **dict.fromkeys(("task", "delegate"), Tool("subagent", ("prompt", "tasks", "inputs"))),
    },
    skips=("TASKS.json", "init.json", "llm_registry.json", "exp_config.json", "owner_lease.json", "openhands.db"),
)
