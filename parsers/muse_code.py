"""Muse Code appends every event of a session to one log, with times to the microsecond, exit codes, and who decided on
each approval. Its records are numbered, so lines that were removed leave a gap.

The format is not published. An approval by `rule` may be a model's judgement: the decision's own row says which. The
logs of that model's reviews have a false clock, and are left out. The input history has no times.
"""

from typing import Any, Dict, List

from . import _settings, _time
from ._content import dig
from ._contract import Events, Held, Parser, Row, Session, Source, Store, Tool
from ._history import typed_input
from ._muse_log import read_log
from ._tools import patch_paths


def read_history(source: Source) -> Events:
    """An input is a JSON string, and the line after it says where it was typed."""
    inputs: List[Held] = []

    def on_line(line: str) -> None:
        value = source.loads(line) if line.strip() else None
        if isinstance(value, str):
            inputs.append(source.hold({"text": value}))
        elif value is not None:
            inputs[-1].record.setdefault("place", value)
            source.used()

    yield from source.each(source.lines(), on_line)
    yield from source.each(inputs, on_input, source)


def on_input(source: Source, record: Dict[str, Any]) -> Events:
    session = Session(source, dig(record, "place", "session"), project=dig(record, "place", "project"))
    session.started = "interactive"
    yield typed_input(session, record["text"], None, "bash")
    yield session.trace("the input history", certain=False)


def read_index(source: Source) -> Events:
    return source.each(source.database().rows("sessions"), on_indexed, source)


def on_indexed(source: Source, row: Row) -> Events:
    session = Session(source, row["session_id"], project=row["workspace_root"], model=row["model_id"])
    session.title = row["title"]
    prompt = session.user(row["first_user_prompt"], _time.borrowed(row["created_at_us"]))
    if prompt:
        prompt.fallback = True  # the index may have shortened it
    yield prompt
    yield session.trace("the index of sessions", row["updated_at_us"], certain=bool(row["prompt_count"]))


def read_jobs(source: Source) -> Events:
    return source.each(source.database().rows("cron_jobs"), on_job, Session(source))


def on_job(session: Session, row: Row) -> Events:
    yield _settings.schedule(session, row["id"], row["prompt"], dict(row), row["created_at_ms"])


def read_settings(source: Source) -> Events:
    config, session = source.config(), Session(source)
    for name in ("mcpServers", "mcp_servers"):
        yield from _settings.mcp_servers(session, config.get(name), name)
    yield from _settings.hooks(session, config.get("hooks"))


PARSER = Parser(
    agent="muse-code",
    validated="sample",
    stores=[
        Store("sessions/**/*/session.jsonl", read_log),
        Store("tui-history.jsonl", read_history, secondary=True),
        Store("session-index.db", read_index, rank=2, secondary=True),
        Store("cron.db", read_jobs),
        Store(("*muse/settings.json", "*muse/hooks.json"), read_settings),
    ],
    tools={
        **dict.fromkeys(("bash", "powershell"), Tool("shell", "command")),
        "read_file": Tool("read", "path"),
        **dict.fromkeys(("write_file", "edit_file"), Tool("write", "path")),
        "apply_patch": Tool("write", lambda call: patch_paths(dig(call, "patch") or call)),
        **dict.fromkeys(("search", "grep", "glob"), Tool("search", ("pattern", "query", "path"))),
        **dict.fromkeys(("web_fetch", "web_search"), Tool("web", ("url", "query"))),
        "subagent_spawn": Tool("subagent", ("prompt", "objective", "task")),
        "cron_create": Tool("other", "prompt"),
    },
    skips=("approval-review/*.jsonl", "sessions/**/goals.db", "sessions/.msp-view-v1/**"),
)
