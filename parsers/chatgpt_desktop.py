"""The ChatGPT desktop app keeps a list of conversations and its scheduled automations in Codex's folder. Its Codex
threads are ordinary rollouts, and appear under codex-cli.

The text of a ChatGPT conversation is not on the host. A listed one belongs to the account, and may have taken place on
another device, so it is never reported as a prompt. The old macOS app's encrypted conversations are only noted.
"""

from typing import Any, Dict

from . import _settings
from ._content import text_of, to_json
from ._contract import Events, Files, Group, Parser, Session, Source, Store

Row = Dict[str, Any]
_ELSEWHERE = ("ssh", "wsl", "remote-control")


def _listed(source: Source, hosts: Dict[Any, Any], row: Row) -> Events:
    kind = hosts.get(row.get("host_id"))
    if row.get("source_kind") == "chatgpt":
        label = "conversation listed for the account (it may have taken place on another device)"
    elif kind in _ELSEWHERE:
        label = f"Codex thread listed, which is kept on another machine ({kind})"
    else:
        label = "Codex thread listed, but no longer found" if row.get("missing_candidate") else "Codex thread listed"
    title = row.get("display_title")
    session = Session(source, row["thread_id"], project=row.get("cwd"), branch=row.get("git_branch"), title=title)
    facts = {name: row.get(name) for name in ("display_title", "host_id", "source_updated_at")}
    key = (text_of(row.get("host_id")), text_of(row["thread_id"]))
    yield session.system(
        "session", f"{label}: {to_json(facts)}", row.get("source_created_at"), key=key, target="listed"
    )


def _automation(source: Source, row: Row) -> Events:
    time = row.get("updated_at") or row.get("created_at")
    name = row.get("name") or row.get("id")
    event = _settings.schedule(Session(source, model=row.get("model")), name, row["prompt"], _filled(row), time)
    if event:
        event.twin = f"{row.get('id')} {row['prompt']}"
    yield event


def _run(source: Source, row: Row) -> Events:
    """Its messages stay inside this row: they repeat a rollout, for as long as that exists."""
    session = Session(
        source, row["thread_id"], project=row.get("source_cwd"), title=row.get("thread_title"), started="scheduled"
    )
    text = f"automation run: {to_json(_filled(row))}"
    yield session.system("session", text, row.get("created_at"), actor="program", target=row.get("automation_id"))


def _noted(label: str, time: str, source: Source, row: Row) -> Events:
    yield Session(source, row.get("thread_id")).system("other", f"{label}: {to_json(_filled(row))}", row.get(time))


def _filled(row: Row) -> Row:
    return {name: value for name, value in row.items() if value not in (None, "")}


def _read_database(source: Source) -> Events:
    database = source.database()
    if database.tables() and not (database.has("local_thread_catalog") or database.has("automations")):
        source.problem("unknown schema: there is no table local_thread_catalog or automations")
    hosts = {row.get("host_id"): row.get("host_kind") for row in database.rows("local_thread_catalog_hosts")}
    yield from source.each(database.rows("local_thread_catalog"), _listed, source, hosts)
    yield from source.each(database.rows("automations"), _automation, source)
    yield from source.each(database.rows("automation_runs"), _run, source)
    yield from source.each(database.rows("inbox_items"), _noted, "inbox item", "created_at", source)
    yield from source.each(database.rows("active_chat_turns"), _noted, "turn in progress", "observed_at_ms", source)


def _read_automation(source: Source) -> Events:
    return _automation(source, source.config("toml"))


def _note_old_app(files: Files) -> Events:
    files[0].note(f"this folder holds {len(files)} conversations of the old macOS app, which encrypts them")
    return files.each(_old_conversation)


def _old_conversation(source: Source) -> Events:
    text = "a conversation was saved here; its text is not read"
    yield Session(source, source.stem).system("session", text, target="listed")


PARSER = Parser(
    agent="chatgpt-desktop",
    validated="notes",
    reads_agents=("codex-cli",),
    stores=[
        Store(".codex/sqlite/codex*.db", _read_database),
        Store(".codex/automations/*/automation.toml", _read_automation, rank=1),
        Group("com.openai.chat/conversations-v*/*.data", _note_old_app, lambda path: path.rpartition("/")[0]),
    ],
    skips=("Codex/**", "OpenAI.Codex_*/**", "com.openai.codex*/**", "HTTPStorages/**"),
)
