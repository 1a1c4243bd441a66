"""n8n keeps every node run of each workflow execution, and its chats, in SQLite. Its event log outlives executions, and
the computer-use gateway logs the commands that a server sent to this machine.

A node that a model chose to run has the actor `agent`, any other `program`. A node's settings are stored as written, so
`{{ expressions }}` in a command or URL are not resolved. Executions are pruned after 14 days by default. A turn
from before that survives where a later run recalled it from a chat memory, and borrows that run's time and session. A
server that uses PostgreSQL leaves only its logs here.
"""

from typing import Any, Dict, Set, Tuple

from . import _settings
from ._content import dig, text_of, to_json
from ._contract import Events, Files, Group, Parser, Row, Session, Source, Store, Tool
from ._n8n_chats import read_chats
from ._n8n_logs import read_event_log, read_gateway_log
from ._n8n_memory import Memory
from ._n8n_runs import TIMERS, Execution, kind_of, open_execution
from ._platform import expect_column, optional_json, read_tables
from ._settings import members
from ._time import utc

_DATABASES = (".n8n/database.sqlite", "/database.sqlite")
_BUNDLES = "workflows/*/executions/*/execution_data/bundle.json"
_EVENT_LOGS = "n8nEventLog*.log"
_FACTS = ("mode", "status", "retryOf", "stoppedAt", "deletedAt")


class Instance:
    """A database, and the bundles that hold executions' data when it is set to keep them in files."""

    def __init__(self) -> None:
        self.entities: Dict[str, Dict[str, Any]] = {}
        self.chats: Dict[str, Any] = {}  # the chat that each execution served
        self.stored: Set[str] = set()
        self.memory = Memory()

    def read_database(self, source: Source) -> Events:
        expect_column(source, "execution_entity", "workflowId")
        database = source.database()
        for row in database.rows("chat_hub_messages", columns=("executionId", "sessionId")):
            self.chats[str(row.get("executionId"))] = row.get("sessionId")
        yield from read_chats(source)
        yield from source.each(database.rows("execution_entity"), self._on_entity, source)
        yield from source.each(database.rows("execution_data"), self._on_data, source)
        yield from read_tables(source, {"workflow_entity": on_workflow, "agent_task_definition": on_task})

    def read_bundle(self, source: Source) -> Events:
        bundle = source.json()
        return self._runs(source, (source.parts[-5], source.parts[-3]), bundle.get("workflowData"), bundle["data"])

    def _on_entity(self, source: Source, row: Row) -> Events:
        self.entities[str(row["id"])] = {name: row.get(name) for name in ("id", "workflowId", "mode", "retryOf")}
        session = open_execution(source, row["workflowId"], row["id"])
        session.parent = self.chats.get(str(row["id"]))
        text = f"execution: {to_json({name: row[name] for name in _FACTS if row.get(name)})}"
        yield session.system("session", text, utc(row.get("startedAt") or row.get("createdAt")))
        if row.get("data"):  # early releases had one table
            yield from self._runs(source, (row["workflowId"], row["id"]), row["workflowData"], row["data"])

    def _on_data(self, source: Source, row: Row) -> Events:
        return self._runs(source, (None, row["executionId"]), row["workflowData"], row["data"])

    def _runs(self, source: Source, ids: Tuple[Any, Any], workflow: Any, data: Any) -> Events:
        workflow, entity = optional_json(source, workflow) or {}, self.entities.get(str(ids[1]), {"id": ids[1]})
        session = open_execution(source, ids[0] or entity.get("workflowId") or workflow.get("id"), ids[1])
        session.parent = self.chats.get(str(ids[1]))
        yield from Execution(session, entity, workflow, self.memory).events(data)
        self.stored.add(str(ids[1]))


def read_instance(files: Files) -> Events:
    instance = Instance()
    yield from instance.memory.noting(files.matching(_DATABASES).each(instance.read_database))
    yield from instance.memory.noting(files.matching(_BUNDLES).each(instance.read_bundle))
    yield from instance.memory.lost_turns(files[0])
    yield from files.matching(_EVENT_LOGS).each(read_event_log, instance.stored)


def on_workflow(session: Session, row: Row) -> Events:
    """What an active workflow does with nobody there, and what any workflow connects to."""
    nodes = [node for node in session.source.loads(row["nodes"]) if not node.get("disabled")]
    commands = [dig(node, "parameters", "command") for node in nodes if kind_of(node) in ("executeCommand", "ssh")]
    time = utc(row.get("updatedAt"))
    for node in nodes:
        kind, parameters = kind_of(node), node.get("parameters") or {}
        if kind in (*TIMERS, "webhook") and (row.get("active") or row.get("activeVersionId")):
            definition = {"trigger": kind, "parameters": parameters, "nodes": list(map(kind_of, nodes))}
            yield _settings.schedule(session, row["name"], text_of(commands) or row["name"], definition, time)
        elif kind in ("mcpClientTool", "mcpClient"):
            url = parameters.get("endpointUrl") or parameters.get("sseEndpoint")
            yield _settings.mcp_server(session, node["name"], {"url": url}, time)
        elif kind.startswith("lm"):
            yield _settings.model_endpoint(session, node["name"], dig(parameters, "options", "baseURL"))


def on_task(session: Session, row: Row) -> Events:
    yield _settings.schedule(session, row["name"], row["objective"], dict(row), utc(row.get("createdAt")))


def gateway_modes(session: Session, name: str, value: Any) -> Events:
    for group, mode in value.items():
        yield _settings.standing_permission(
            session, f"{name}.{group}", mode, {"allow": "partial", "ask": "on"}.get(mode, "")
        )


def gateway_grants(session: Session, name: str, value: Any) -> Events:
    for group, lists in members(value):
        yield _settings.standing_permission(session, f"{name}.{group}.allow", dig(lists, "allow"), "partial")


def _mcp_target(given: Dict[str, Any]) -> str:
    return "/".join(filter(None, (given["node"], dig(given, "input", "tool") or dig(given, "tool", "value"))))


_NODES = {
    "executeCommand": Tool("shell", "command"),
    "ssh": Tool("shell", "command"),
    **dict.fromkeys(
        ("code", "toolCode", "function", "functionItem"), Tool("code", ("jsCode", "pythonCode", "functionCode"))
    ),
    **dict.fromkeys(("httpRequest", "toolHttpRequest", "rssFeedRead"), Tool("web", "url")),
    **dict.fromkeys(("readBinaryFile", "readBinaryFiles"), Tool("read", ("filePath", "fileSelector"))),
    "writeBinaryFile": Tool("write", "fileName"),
    "mcpClient": Tool("mcp", _mcp_target),
    **dict.fromkeys(("executeWorkflow", "toolWorkflow", "agentTool"), Tool("subagent", "node")),
}

PARSER = Parser(
    agent="n8n",
    validated="source",
    stores=[
        Group((*_DATABASES, _BUNDLES, _EVENT_LOGS), read_instance, lambda _path: ""),
        Store(".n8n-local-gateway/log", read_gateway_log, rank=1),  # a server on this host has the same calls
        _settings.settings_store(
            ".n8n-gateway/settings.json", {"permissions": gateway_modes, "resourcePermissions": gateway_grants}
        ),
    ],
    tools={
        **_NODES,
        **{f"{name}Tool": tool for name, tool in _NODES.items()},  # the same node, offered to a model
        "readWriteFile": Tool("read", ("fileSelector", "fileName")),
        "shell_execute": Tool("shell", "command"),
        "read_file": Tool("read", "filePath"),
        **dict.fromkeys(("write_file", "edit_file", "create_directory"), Tool("write", ("filePath", "dirPath"))),
        **dict.fromkeys(("move", "copy_file"), Tool("write", "destinationPath")),
        "delete": Tool("delete", "path"),
        **dict.fromkeys(("list_files", "get_file_tree", "search_files"), Tool("search", ("query", "dirPath"))),
        "browser_navigate": Tool("web", "url"),
    },
)
