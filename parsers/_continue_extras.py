"""Continue's and PearAI's settings, and the second stores that outlive a deleted or compacted session."""

import re
from typing import Any, Dict, List

from . import _settings
from ._content import dig, text_of
from ._continue import REFUSALS, judge
from ._contract import Events, Session, Source, Store
from ._history import typed_input
from ._settings import script_store

SKIPS = ("index/**", "dev_data/**")
_LOG_LINE = re.compile(r"(\d{4}-\d\d-\d\d \S+) \[\w+\] \[\w+\]: (Tool call denied|Tool execution failed) (\{.*)")


def read_history(source: Source) -> Events:
    return source.each(source.json(), _on_typed, Session(source), ref="$")


def _on_typed(session: Session, entry: Dict[str, Any]) -> Events:
    yield typed_input(session, entry["text"], entry.get("timestamp"), shell_tool="Bash")


def read_log(source: Source) -> Events:
    return source.each(source.lines(), _on_log_line, Session(source))


def _on_log_line(session: Session, line: str) -> Events:
    match = _LOG_LINE.match(line)
    if not match:
        return
    time, details = match.group(1), session.source.loads(match.group(3))
    if match.group(2) == "Tool call denied":
        call = session.call(details["name"], "", details.get("arguments"), time, outcome="denied")
        call.approval, call.twin = "rule" if details.get("reason") == "policy" else "person", call.target
        yield call
        return
    text, name = text_of(dig(details, "error", "error")), dig(details, "error", "name")
    if text and text not in REFUSALS:
        outcome, exit_code = judge(name, text, {"status": "errored"})
        yield session.result("", text, time, name=name, outcome=outcome, exit_code=exit_code, twin=text)


def read_tool_usage(source: Source) -> Events:
    """The editors log each call for analytics, with its time but not its session."""
    return source.each(source.jsonl(), _on_tool_usage, Session(source))


def _on_tool_usage(session: Session, record: Dict[str, Any]) -> Events:
    time, refused = record.get("timestamp"), record.get("accepted") is False
    call = session.call(record["functionName"], record.get("toolCallId"), record.get("toolCallArgs"), time)
    call.twin = call.target or call.tool_name
    call.outcome = "denied" if refused else "error" if record.get("succeeded") is False else ""
    yield call


def read_config(source: Source) -> Events:
    config, session = source.config(), Session(source)
    servers = config.get("mcpServers")
    if isinstance(servers, list):  # an entry may only name a block of the hub
        servers = [{"name": server["uses"], **server} if dig(server, "uses") else server for server in servers]
    yield from _settings.mcp_servers(session, servers)
    ref = "experimental.modelContextProtocolServers"
    yield from _settings.mcp_servers(session, dig(config, *ref.split(".")), ref)
    yield from _settings.hooks(session, config.get("hooks"))
    yield from source.each(config.get("models") or (), _on_model, session, ref="models")


def _on_model(session: Session, model: Dict[str, Any]) -> Events:
    yield _settings.model_endpoint(session, "apiBase", model.get("apiBase"))


def read_permissions(source: Source) -> Events:
    rules, session = source.config(), Session(source)
    for setting in ("allow", "ask", "exclude"):
        source.ref = setting
        granted = "off" if rules.get(setting) == ["*"] else "partial"
        yield _settings.standing_permission(session, setting, rules.get(setting), granted if setting == "allow" else "")


def stores(folder: str) -> List[Store]:
    configs = ["config.yaml", "config.json", "settings*.json", "mcpServers/*.y*ml", "mcpServers/*.json"]
    configs += ("agents/*.yaml", "assistants/*.yaml", ".configs/*/config.json")
    return [
        Store(f"{folder}/input_history.json", read_history, secondary=True),
        Store(f"{folder}/dev_data/**/toolUsage.jsonl", read_tool_usage, secondary=True),
        Store(f"{folder}/logs/cn*.log", read_log, secondary=True),
        Store([*(f"{folder}/{name}" for name in configs), ".continuerc.json"], read_config),
        Store(f"{folder}/permissions.yaml", read_permissions),
        script_store(f"{folder}/config.ts", "config"),
    ]
