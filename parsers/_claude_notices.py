"""Claude Code's `attachment` and `system` records: what the program added to a conversation."""

from typing import Any, Dict

from . import _claude_speech as speech
from ._content import dig, text_of, to_json
from ._contract import Events, Session

# The program's own boilerplate. Any other attachment is kept, since it can carry outside content that steers the model.
_BOILERPLATE = frozenset(
    """
    agent_listing_delta already_read_file attention_budget auto_mode auto_mode_exit batching_reminder
    batching_reminder_sent budget_usd command_permissions compaction_reminder context_efficiency context_sections
    credential_org date date_change deferred_tools_delta deferred_tools_record elapsed_time_reminder environment
    language model output_style output_token_usage plan_mode plan_mode_exit plan_mode_reentry prefix_delta
    prompt_render_point prompt_snapshot remote_session_change sandbox_instructions secondary_reminder
    secondary_reminder_sent session_context silent_turn_reminder skill_listing task_reminder thinking_drop
    thinking_stripped thread_state todo_reminder token_usage tool_offer_record total_tokens_reminder ultrathink_effort
    """.split()  # noqa: SIM905
)
_QUIET_SUBTYPES = frozenset(
    """
    agents_killed api_error api_metrics api_retry file_snapshot memory_recall memory_saved microcompact_boundary
    rewind_stand_in session_metadata shell_cwd start_folder status thinking thinking_tokens turn_duration
    """.split()  # noqa: SIM905
)


def attachment(session: Session, record: Dict[str, Any], time: Any) -> Events:
    body, key = record["attachment"], record.get("uuid")
    kind = body["type"]
    if kind == "queued_command":
        from_program = body.get("commandMode") == "task-notification" or body.get("isMeta")
        sender = {**record, "origin": body.get("origin"), "isMeta": from_program}
        yield from speech.said(session, sender, body["prompt"], time, key)
    elif kind == "instructions":
        for file in body["files"]:
            yield session.system("context", file.get("content"), time, key=key, target=file["path"], name=kind)
    elif kind.startswith("hook_") and (body.get("command") or dig(body, "blockingError", "command")):
        command = body.get("command") or body["blockingError"]["command"]
        trigger = body.get("hookEvent")
        yield session.system("hook", to_json(body), time, key=key, actor="program", target=command, name=trigger)
    elif kind not in _BOILERPLATE:
        content = body.get("content")
        content = dig(content, "file", "content") or dig(content, "content") or content or body.get("snippet")
        path = body.get("filename") or body.get("path") or body.get("uri")
        yield session.system("context", text_of(content) or to_json(body), time, key=key, target=path, name=kind)


def system(session: Session, record: Dict[str, Any], time: Any) -> Events:
    subtype, content, key = record.get("subtype"), record.get("content"), record.get("uuid")
    if subtype == "local_command":
        yield from speech.said(session, record, content, time, key)
    elif subtype == "compact_boundary":
        yield session.system("compaction", content or to_json(record.get("compactMetadata")), time, key=key)
    elif subtype == "scheduled_task_fire":
        yield session.system("schedule", content, time, key=key, actor="program", target=record.get("prompt"))
    elif subtype == "stop_hook_summary":
        for hook in record.get("hookInfos") or ():
            command = hook.get("command")
            yield session.system("hook", to_json(hook), time, key=key, actor="program", target=command, name="Stop")
    elif subtype in _QUIET_SUBTYPES:
        return
    elif content:
        yield session.system("other", content, time, key=key, name=subtype)
    else:
        session.current_source.unknown(f"system:{subtype}")
