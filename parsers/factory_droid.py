"""Factory Droid keeps one transcript per session, with a time for each message. Its indexes and input history keep
titles and prompts after a transcript is deleted.

Only the latest autonomy mode of a session is stored, and `--skip-permissions-unsafe` leaves no mark. Approvals are not
recorded. A custom model is named by its local alias, which the settings map to an address.
"""

from typing import Any, Dict

from . import _settings
from ._content import dig, text_of
from ._contract import Events, Parser, Session, Source, Store, Tool
from ._droid_transcript import approval_of, read_transcript
from ._history import typed_input
from ._tools import patch_paths

Record = Dict[str, Any]


def read_index(source: Source) -> Events:
    entries = source.json()["entries"]
    return source.each(entries.values() if isinstance(entries, dict) else entries, on_entry, source, ref="entries")


def on_entry(source: Source, entry: Record) -> Events:
    session = Session(source, entry.get("id") or entry["sessionId"], project=entry.get("cwd"), title=entry.get("title"))
    session.parent = entry.get("callingSessionId")
    session.started = "headless" if entry.get("isExec") else ""
    was_used = bool(entry.get("messageCount") or entry.get("messagesCount"))  # the program removes empty drafts
    named_by = f"{source.name} as {text_of(entry.get('title'))!r}" if entry.get("title") else source.name
    if was_used:
        yield session.trace(named_by, entry.get("modifiedTimeMs") or entry.get("mtime"))


def read_session_settings(source: Source) -> Events:
    if source.config("json").get("assistantActiveTimeMs"):
        yield Session(source, source.name.split(".")[0]).trace("its settings file")


def read_history(source: Source) -> Events:
    return source.each(source.json(), on_input, Session(source), ref="history")


def on_input(session: Session, entry: Record) -> Events:
    text = entry["command"]
    is_shell = entry.get("mode") == "bash" and not text.startswith("!")
    yield typed_input(session, "!" * is_shell + text, entry.get("timestamp"), "Execute")


def read_settings(source: Source) -> Events:
    settings, session = source.config("json"), Session(source)
    is_bare = source.name == "hooks.json" and "hooks" not in settings
    yield from _settings.hooks(session, settings if is_bare else settings.get("hooks"))
    yield from _settings.mcp_servers(session, settings.get("mcpServers"))
    for name in ("customModels", "custom_models"):
        yield from source.each(settings.get(name) or (), on_model, session, ref=name)
    source.ref = "statusLine"
    yield _settings.hook(session, "statusLine", settings.get("statusLine"))
    source.ref = "commandAllowlist"
    yield _settings.standing_permission(session, source.ref, settings.get(source.ref), "partial")
    source.ref = "autonomyMode"
    mode = dig(settings, "sessionDefaultSettings", "autonomyMode") or settings.get("autonomyMode")
    yield _settings.standing_permission(session, source.ref, mode, approval_of(mode))


def on_model(session: Session, model: Record) -> Events:
    name = text_of(model.get("id") or model.get("model"))
    yield _settings.model_endpoint(session, name, model.get("baseUrl") or model.get("base_url"))


def read_cron(source: Source) -> Events:
    job = source.json()
    yield _settings.schedule(Session(source), job.get("id"), job["payload"].get("prompt"), job, job.get("createdAt"))


def read_processes(source: Source) -> Events:
    """Commands that were left running in the background."""
    session = Session(source)

    def on_process(process: Record) -> Events:
        yield session.system(
            "other", _settings.scrub(process), process.get("startTime"), target=process.get("command"), name=source.stem
        )

    document = source.json()
    return source.each(document.get("processes") or document.get("tasks") or (), on_process, ref=source.stem)


_SETTINGS = ("settings", "settings.local", "config", "hooks", "hooks/hooks", "mcp")

PARSER = Parser(
    agent="factory-droid",
    validated="capture",
    stores=[
        Store(".factory*/sessions/**/*.jsonl", read_transcript),
        Store(("session-discovery-index.json", "sessions-index.json"), read_index, secondary=True),
        Store("sessions/**/*.settings.json", read_session_settings, rank=2, secondary=True),
        Store(".factory*/history.json", read_history, secondary=True),
        Store([f"{folder}/{name}.json" for folder in (".factory*", "factory") for name in _SETTINGS], read_settings),
        Store("crons/**/*.json", read_cron),
        Store(("background-processes.json", "background-tasks.json"), read_processes),
    ],
    tools={
        "Execute": Tool("shell", "command"),
        "Read": Tool("read", "file_path"),
        **dict.fromkeys(("Create", "Edit", "MultiEdit"), Tool("write", "file_path")),
        "ApplyPatch": Tool("write", lambda call: patch_paths(dig(call, "input") or dig(call, "patch") or call)),
        "LS": Tool("search", "directory_path"),
        **dict.fromkeys(("Grep", "Glob"), Tool("search", ("pattern", "patterns"))),
        "FetchUrl": Tool("web", "url"),
        "WebSearch": Tool("web", ("query", "objective")),
        "Task": Tool("subagent", ("prompt", "description")),
        "Skill": Tool("other", "skill"),
    },
    mcp_names=r"(.+?)___(.+)",
)
