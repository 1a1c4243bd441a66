"""The stores of a Codex home folder, which Open Interpreter's Rust tool keeps too under another name.

The thread index, the database copy of each conversation and the prompt history outlive a deleted rollout. The settings
show what Codex was set to run, reach and allow, not that it did.
"""

import posixpath
import re
from typing import Any, Dict, Iterable, List, Tuple

from . import _settings
from ._codex import (
    ECHOES,
    USES,
    UUID,
    Thread,
    approval_of,
    prompt_events,
    reasoning_text,
    reply_events,
    thought_event,
    typed_command,
    use_events,
)
from ._codex_rollout import SIGNATURE, is_rollout_line, read_document, read_rollout
from ._content import dig, maybe_json, text_of, to_json
from ._contract import Events, Files, Session, Source, Store
from ._speakers import sift
from ._time import borrowed

Record = Dict[str, Any]

# What outlives a rollout
_SLASH_COMMAND = re.compile(r"/[a-z][\w:-]*(?:\s|$)")
_IMPORTS = "external_agent_session_imports.json"
_THREAD_COLUMNS = ("id", "cwd", "git_branch", "model", "name", "source", "originator", "thread_source")
# Per table: the action, the label, and the columns of the text and the time.
_NOTE_TABLES = {
    "queued_items": ("other", "queued and not yet sent", "payload_json", "created_at_ms"),
    "thread_goals": ("context", "goal", "objective", "created_at_ms"),
    "stage1_outputs": ("context", "memory of this session", "rollout_summary", "generated_at"),
}

# Settings
_ENDPOINTS = ("openai_base_url", "chatgpt_base_url")
_RULE_START = re.compile(r"\s*(?:prefix|network)_rule\(")
_RULE_APPROVALS = {"allow": "partial", "prompt": "on", "forbidden": "on", "deny": "on"}
_RULE_DECISION = re.compile(r"""decision\s*=\s*["'](\w+)""")

SKIPS = (
    "logs_*.sqlite",
    "log/**",
    "sqlite/*",
    "plugins/**",
    "skills/**",
    "vendor_imports/**",
    "cache/**",
    "Documents/Codex/**",
)


# What outlives a rollout


def _indexed_thread(source: Source, row: Record) -> Thread:
    thread = Thread(
        source,
        row["id"],
        project=row.get("cwd"),
        branch=row.get("git_branch"),
        model=row.get("model"),
        title=row.get("name"),
    )
    if row.get("source"):
        thread.describe(maybe_json(row["source"]), row.get("originator"), row.get("thread_source"))
    return thread


class _Threads:
    """The threads that a second store names, with what the index beside it knows of them."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._known: Dict[Any, Record] = {}
        self._open: Dict[Any, Thread] = {}
        folder = posixpath.dirname(source.relative)
        for index in source.find("state_*.sqlite"):
            if posixpath.dirname(index.relative) == folder:
                # A peek, because damage to the index is reported where the index itself is read.
                list(Files([index.peek()]).each(self._learn))

    def _learn(self, index: Source) -> None:
        self._known.update((row["id"], row) for row in index.database().rows("threads", columns=_THREAD_COLUMNS))

    def is_new(self, thread_id: Any) -> bool:
        return thread_id not in self._open

    def get(self, thread_id: Any) -> Thread:
        if thread_id not in self._open:
            self._open[thread_id] = _indexed_thread(self._source, self._known.get(thread_id) or {"id": thread_id})
        return self._open[thread_id]


def _expected_rows(source: Source, table: str) -> Iterable[Record]:
    database = source.database()
    if database.tables() and not database.has(table):
        source.problem(f"unknown schema: there is no table {table}")
    return database.rows(table)


def _read_index(source: Source) -> Events:
    imports = _settings.list_of(source.lookup(_IMPORTS).get("records"))
    imported = {text_of(dig(record, "imported_thread_id")) for record in imports}

    def on_thread(row: Record) -> Events:
        thread, first = _indexed_thread(source, row), text_of(row.get("first_user_message"))
        thread.title = thread.title or text_of(row.get("title"))[:200]
        thread.is_imported = thread.id in imported
        last_used = row.get("updated_at_ms") or row.get("updated_at")
        yield thread.trace(source.name, last_used, certain=bool(first))  # a rollout is made with the first prompt
        yield from prompt_events(thread, [first], borrowed(row.get("created_at_ms") or row.get("created_at")))

    def on_enrollment(row: Record) -> Events:
        text = f"enrolled for remote control: {to_json(_settings.scrub(dict(row)))}"
        target = _settings.scrub(row["websocket_url"])
        yield Session(source).system("other", text, row.get("updated_at"), target=target, name="remote_control")

    yield from source.each(_expected_rows(source, "threads"), on_thread)
    yield from source.each(source.database().rows("remote_control_enrollments"), on_enrollment)


def _read_conversations(source: Source) -> Events:
    return source.each(_expected_rows(source, "thread_items"), _stored_item, source, _Threads(source))


def _stored_item(source: Source, threads: _Threads, row: Record) -> Events:
    item, time = source.loads(row["item_json"]), row.get("created_at_ms")
    if threads.is_new(row["thread_id"]):
        yield threads.get(row["thread_id"]).trace(source.name, time)
    thread, kind = threads.get(row["thread_id"]), item["type"].lower()
    thread.enter_turn(row.get("turn_id"))
    if kind == "usermessage":
        blocks = yield from sift(thread, item["content"], time)
        yield from prompt_events(thread, blocks, time)
    elif kind in ("agentmessage", "plan"):
        yield from reply_events(thread, item["text"], time)
    elif kind == "reasoning":
        yield thought_event(thread, reasoning_text(item.get("summary"), item.get("content")), time)
    elif kind in USES:
        began, ended = row.get("started_at_ms") or time, row.get("completed_at_ms") or time
        for event in filter(None, use_events(thread, USES[kind](item), item.get("id"), began, ended)):
            event.is_witness = item.get("source") != "unifiedExecInteraction"  # it names the command, not the keys sent
            yield event
    elif kind not in ECHOES and not kind.endswith("reviewmode"):
        source.unknown(item["type"])


def _read_prompts(source: Source) -> Events:
    def on_entry(threads: _Threads, entry: Record) -> Events:
        thread, text = threads.get(entry.get("session_id") or entry["conversation_id"]), entry["text"].strip()
        if text.startswith("!"):
            yield typed_command(thread, text[1:], entry["ts"])
        elif _SLASH_COMMAND.match(text):
            yield thread.system("slash_command", text, entry["ts"], actor="person", target=text.split()[0])
        else:
            yield thread.user(text, entry["ts"], actor="person")
        yield thread.trace(source.name, entry["ts"], certain=not text.startswith(("!", "/")))

    return source.each(source.jsonl(), on_entry, _Threads(source))


def _read_names(source: Source) -> Events:
    def on_name(entry: Record) -> Events:
        thread = Session(source, entry["id"], title=entry.get("thread_name"))
        yield thread.trace(source.name, entry.get("updated_at"), certain=False)

    return source.each(source.jsonl(), on_name)


def _read_turn_index(source: Source) -> Events:
    """It holds the ids of each rollout's turns and items, and none of their words."""

    def on_turn(row: Record) -> Events:
        named = UUID.search(row["rollout"])
        yield Session(source, named.group() if named else "").trace(source.name, certain=False)

    return source.each(_expected_rows(source, "turns"), on_turn)


def _read_notes(source: Source) -> Events:
    """The small databases: queued prompts, goals and memories."""

    def on_row(action: str, label: str, column: str, time: str, row: Record) -> Events:
        text = f"{label}: {text_of(row[column])}"
        yield Session(source, row["thread_id"]).system(action, text, row.get(time), twin=text)

    for table, layout in _NOTE_TABLES.items():
        yield from source.each(source.database().rows(table), on_row, *layout)


def _read_imports(source: Source) -> Events:
    def on_import(record: Record) -> Events:
        text = f"imported from another agent, so its first turns did not run here: {to_json(record)}"
        thread = Session(source, record.get("imported_thread_id"))
        yield thread.system("session", text, record.get("imported_at"), target="imported")

    return source.each(source.json()["records"], on_import, ref="records")


def _read_desktop_prompts(source: Source) -> Events:
    """The desktop app's undated prompt history. The file holds tokens too, so nothing else is taken from it."""

    def on_prompt(thread: Session, text: str) -> Events:
        if thread.id:
            yield thread.user(text, twin=text.strip(), actor="person")
        else:  # with neither a thread nor a time, it cannot be told from a prompt that a rollout holds
            yield thread.system("other", text, name="prompt_history", actor="person")

    history = dig(source.json(), "electron-persisted-atom-state", "prompt-history") or {}
    for name, prompts in history.items() if isinstance(history, dict) else [("", history)]:
        thread = Session(source, name if UUID.fullmatch(name) else "")
        yield from source.each(prompts, on_prompt, thread, ref=f"prompt-history.{name}".rstrip("."))


# Settings


def _read_config(source: Source) -> Events:
    config, session = source.config("toml"), Session(source)
    yield from _settings.mcp_servers(session, config.get("mcp_servers"), "mcp_servers")
    hooks = config.get("hooks") or {}
    yield from _settings.hooks(session, {name: value for name, value in hooks.items() if isinstance(value, list)})
    profiles = [(f"profiles.{name}.", profile) for name, profile in (config.get("profiles") or {}).items()]
    yield from source.each([("", config), *profiles], _on_profile, session)
    yield from source.each((config.get("model_providers") or {}).items(), _on_provider, session)


def _on_profile(session: Session, named: Tuple[str, Dict[str, Any]]) -> Events:
    prefix, profile = named
    session.source.ref = prefix.rstrip(".")
    policy, sandbox = profile.get("approval_policy"), profile.get("sandbox_mode")
    policy = next(iter(policy), "") if isinstance(policy, dict) else policy
    unguarded = approval_of(policy, sandbox) == "off"
    for name, alone in (("approval_policy", approval_of(policy, "")), ("sandbox_mode", approval_of("", sandbox))):
        yield _settings.standing_permission(session, prefix + name, profile.get(name), "off" if unguarded else alone)
    for name in _ENDPOINTS:
        yield _settings.model_endpoint(session, prefix + name, profile.get(name))
    yield _settings.hook(session, "notify", profile.get("notify"))
    yield session.system(
        "context", _settings.scrub(profile.get("developer_instructions")), name=prefix + "instructions"
    )
    if dig(profile, "history", "persistence") == "none":
        yield session.system("other", "the prompt history is turned off", name="history.persistence", target="none")


def _on_provider(session: Session, named: Tuple[str, Dict[str, Any]]) -> Events:
    name, provider = named
    session.source.ref = setting = f"model_providers.{name}.base_url"
    yield _settings.model_endpoint(session, setting, provider.get("base_url"))


def _read_hooks(source: Source) -> Events:
    return _settings.hooks(Session(source), source.config().get("hooks"))


def _read_rules(source: Source) -> Events:
    """Standing decisions on commands. Each is a call in a small language, and may span lines."""

    def rules() -> Any:
        held = None
        for line in source.lines():
            if _RULE_START.match(line):
                yield from [held] if held else ()
                held = source.hold([])
            if held and not line.lstrip().startswith("#"):
                held.record.append(line.strip())
        yield from [held] if held else ()

    def on_rule(session: Session, lines: Any) -> Events:
        rule = " ".join(lines).strip()
        decision = _RULE_DECISION.search(rule)
        approval = _RULE_APPROVALS.get(decision.group(1) if decision else "allow", "")
        yield _settings.standing_permission(session, "rule", rule, approval)

    return source.each(list(rules()), on_rule, Session(source))


# Where each store lies


def stores(folder: str, carves: bool) -> List[Store]:
    """Nothing in a line says which of the two programs wrote it, so only one of them `carves`."""

    def top(name: str) -> List[str]:
        # The last two are for machine policy and for a Docker volume.
        return [f"{folder}/{name}", f"{folder}/sqlite/{name}", f"etc/{folder[1:]}/{name}", f"/{name}"]

    notes = [pattern for name in ("queue", "goals", "memories") for pattern in top(f"{name}_*.sqlite")]
    return [
        Store(
            ("rollout-*.jsonl", "rollout-*.jsonl.*"),
            read_rollout,
            signature=SIGNATURE if carves else (),
            confirms=is_rollout_line,
        ),
        Store("rollout-*.json", read_document),
        # Rank 1 is for the history that a fork copied.
        Store(top("thread_history_*.sqlite"), _read_conversations, rank=2, secondary=True, witness="all"),
        Store(top("history.jsonl"), _read_prompts, rank=3, secondary=True, witness="prompts"),
        Store(top(".codex-global-state.json"), _read_desktop_prompts, rank=4, secondary=True),
        Store(top("state_*.sqlite"), _read_index, rank=5, secondary=True, fallback=True),
        Store(top("session_index.jsonl"), _read_names, rank=6, secondary=True),
        Store(top(_IMPORTS), _read_imports, rank=1, secondary=True),
        Store(top("turn_metadata_*.sqlite"), _read_turn_index, rank=6, secondary=True),
        Store(notes, _read_notes, rank=6, secondary=True),
        Store([*top("config.toml"), *top("*.config.toml"), *top("managed_config.toml")], _read_config),
        Store(top("hooks.json"), _read_hooks),
        Store(top("rules/*.rules"), _read_rules),
    ]
