"""What OpenClaw is set to run and allow, from its configuration and its state database."""

from typing import Any

from ._content import dig, maybe_json, text_of, to_json
from ._contract import Events, Session, Source
from ._gateway import channel_access, on_job
from ._pi import Record
from ._settings import hook, mcp_servers, members, provider_endpoints, schedule, standing_permission

_APPROVALS = {
    "security": {"full": "off", "allowlist": "partial", "deny": "on"},
    "mode": {"full": "off", "auto": "partial", "allowlist": "partial", "ask": "on", "deny": "on"},
    "ask": {"always": "on", "on-miss": "partial"},
}
_DECISION_FACTS = ("status", "decision", "resolver_kind", "resolver_id", "source_tool_call_id")
_DEVICE_FACTS = ("device_id", "display_name", "platform", "role", "remote_ip")


def _exec_policy(session: Session, prefix: str, policy: Any) -> Events:
    for name, approvals in _APPROVALS.items():
        value = text_of(dig(policy, name))
        approval = "on" if dig(policy, "ask") == "always" else approvals.get(value, "")
        yield standing_permission(session, f"{prefix}.{name}", value, approval)
    allowed = [dig(item, "pattern") or item for _, item in members(policy, "allowlist")]
    yield standing_permission(session, f"{prefix}.allowlist", allowed, "partial")


def read_config(source: Source) -> Events:
    session, settings = Session(source), source.config("json")
    yield from provider_endpoints(session, settings, "models", "providers")
    yield from _exec_policy(session, "tools.exec", dig(settings, "tools", "exec"))
    yield standing_permission(session, "tools.elevated", dig(settings, "tools", "elevated"), "")
    yield from channel_access(session, settings.get("channels"))
    for path in (("internal", "entries"), ("internal", "handlers"), ("mappings",)):
        for name, item in members(settings, "hooks", *path):
            if dig(item, "enabled") is not False:
                trigger = dig(item, "event") or dig(item, "match", "path") or name
                runs = dig(item, "module") or dig(item, "messageTemplate") or name
                yield hook(session, trigger, {"command": runs, **item})
    heartbeat = dig(settings, "agents", "defaults", "heartbeat")
    if heartbeat:
        yield schedule(session, "heartbeat", dig(heartbeat, "prompt"), heartbeat)
    yield from mcp_servers(session, dig(settings, "mcp", "servers"), "mcp.servers")


def _approval_rules(session: Session, rules: Any) -> Events:
    yield from _exec_policy(session, "defaults", dig(rules, "defaults"))
    for name, policy in members(rules, "agents"):
        yield from _exec_policy(session, f"agents.{name}", policy)


def read_approval_rules(source: Source) -> Events:
    return _approval_rules(Session(source), source.config())


def read_allowed_senders(source: Source) -> Events:
    return channel_access(Session(source), {source.name.rpartition("-")[0]: source.config()})


def _on_run(session: Session, run: Record) -> Events:
    time = run.get("runAtMs") or run["ts"]
    yield session.system("other", to_json(run), time, actor="program", target=run.get("jobId"), name="scheduled_run")


def read_runs(source: Source) -> Events:
    return source.each(source.jsonl(), _on_run, Session(source))


def _on_command(session: Session, entry: Record) -> Events:
    command = "/" + entry["action"]
    yield session.system("slash_command", to_json(entry), entry["timestamp"], actor="person", target=command)


def read_commands(source: Source) -> Events:
    return source.each(source.jsonl(), _on_command, Session(source))


def _on_decision(session: Session, row: Record) -> Events:
    asked_in = Session(session.source, row.get("source_session_id") or "")
    asked_in.secondary = bool(asked_in.id)  # it must not pass for that session's transcript
    facts = {name: row.get(name) for name in _DECISION_FACTS}
    text = to_json({**facts, "request": maybe_json(row["presentation_json"])})
    yield asked_in.system(
        "other",
        text,
        row.get("resolved_at_ms") or row.get("created_at_ms"),
        actor="person" if row.get("resolver_kind") in ("device", "channel") else "",
        target=row.get("decision") or row["status"],
        name="approval",
    )


def _on_sender(session: Session, row: Record) -> Events:
    yield standing_permission(session, f"channels.{row['channel_key']}.allowFrom", row["entry"], "")


def _on_device(session: Session, row: Record) -> Events:
    text = to_json({name: row.get(name) for name in _DEVICE_FACTS})
    yield session.system("permission", text, row.get("approved_at_ms"), target=row["device_id"], name="paired device")


def _on_receipt(session: Session, row: Record) -> Events:
    run = {"jobId": row["job_id"], "status": row.get("status"), "error": row.get("error_text")}
    return _on_run(session, {**run, "ts": row["started_at_ms"]})


def _from_json(column: str, handler: Any) -> Any:
    return lambda session, row: handler(session, session.source.loads(row[column]))


# The database also has tables of credentials, which are never opened.
_STATE_TABLES = {
    "cron_jobs": _from_json("job_json", on_job),
    "cron_run_logs": _from_json("entry_json", _on_run),
    "cron_run_receipts": _on_receipt,
    "command_log_entries": _from_json("entry_json", _on_command),
    "exec_approvals_config": _from_json("raw_json", _approval_rules),
    "operator_approvals": _on_decision,
    "channel_pairing_allow_entries": _on_sender,
    "device_pairing_paired": _on_device,
}


def read_state(source: Source) -> Events:
    session = Session(source)
    for table, handler in _STATE_TABLES.items():
        yield from source.each(source.database().rows(table), handler, session)
