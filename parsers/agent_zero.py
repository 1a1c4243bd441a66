"""Agent Zero: chats with their subordinate agents, in an install or its Docker volume; scheduled tasks and MCP servers.
It records no exit code, approval or model, dates a call but not its result, and its paths are the container's.

The log keeps a chat's last 1,000 items. Older ones come from the agents' histories, with borrowed times, until those
are summarised. After a chat is deleted, the console log still has its prompts and calls.
"""

from typing import Any

from ._agent_zero_chat import Chat
from ._agent_zero_console import read_console
from ._content import dig
from ._contract import Events, Files, Group, Parser, Session, Source, Store, Tool
from ._settings import mcp_servers, model_endpoint, schedule, script_store


def read_results(files: Files) -> Events:
    """Long results are also saved in files, which say something new only when their chat is gone."""

    def on_file(source: Source) -> Events:
        if not source.near("../chat.json"):
            session = Session(source, source.parts[-3])
            yield session.result(None, source.text())
            yield session.trace("its saved results")

    return files.each(on_file)


def read_tasks(source: Source) -> Events:
    def on_task(session: Session, task: Any) -> Events:
        yield schedule(session, task.get("name") or task.get("uuid"), task["prompt"], task, task.get("created_at"))
        if task.get("last_run"):
            chat = Session(source, task.get("context_id") or task.get("uuid"))
            yield chat.trace(source.name, task["last_run"], certain=False)

    return source.each(source.config().get("tasks") or (), on_task, Session(source), ref="tasks")


def _servers(source: Source, stored: Any) -> Events:
    servers = source.loads(stored or {})
    is_wrapped = isinstance(servers, dict) and "mcpServers" in servers
    return mcp_servers(Session(source), servers["mcpServers"] if is_wrapped else servers, "mcp_servers")


def read_settings(source: Source) -> Events:
    settings = source.config()
    for name, value in settings.items():
        if name.endswith("_api_base"):
            yield model_endpoint(Session(source), name, value)
        yield model_endpoint(Session(source), f"{name}.api_base", dig(value, "api_base"))
    yield from _servers(source, settings.get("mcp_servers"))


def _in_state(*names: str) -> Any:
    """Under `usr/`, under the older `tmp/`, or at the top of a volume, which is `usr/` itself."""
    return tuple(top + name for top in ("usr/", "tmp/", "/") for name in names)


PARSER = Parser(
    agent="agent-zero",
    validated="source",
    stores=[
        Store(("chats/*/chat.json", *_in_state("chats/*.json")), lambda source: Chat(source).read()),
        Group("chats/*/messages/*.txt", read_results, lambda path: path.rsplit("/", 2)[0], secondary=True),
        Store("logs/log_*.html", read_console, rank=2, secondary=True),
        Store(("scheduler/tasks.json", "scheduler/tasks.yaml"), read_tasks),
        Store(_in_state("settings.json", "plugins/_model_config/config.json"), read_settings),
        Store(".a0proj/mcp_servers.json", lambda source: _servers(source, source.json())),
        script_store(("usr/extensions/**/*.py", "usr/agents/*/extensions/**/*.py"), "extension"),
    ],
    tools={
        "input": Tool("shell", "keyboard"),
        "text_editor": Tool("other", "path"),
        "text_editor:read": Tool("read", "path"),
        **dict.fromkeys(("text_editor:write", "text_editor:patch"), Tool("write", "path")),
        "document_query": Tool("read", "document"),
        "vision_load": Tool("read", "paths"),
        "memory_load": Tool("search", "query"),
        **dict.fromkeys(("search_engine", "knowledge_tool"), Tool("web", ("query", "question"))),
        **dict.fromkeys(("browser_agent", "browser", "webpage_content_tool"), Tool("web", ("url", "message"))),
        "call_subordinate": Tool("subagent", "message"),
        "a2a_chat": Tool("subagent", "agent_url"),
    },
    mcp_names=r"([^.:]+)\.(.+)",
    skips=("chats/*/backups/**", "usr/workdir/**", "usr/uploads/**", "usr/projects/**"),
)
