"""Letta Code: local conversations with their permission mode, side transcripts, hooks, rules and scheduled prompts.
With the cloud backend the conversation stays on the server, and only the side transcripts are on disk.

A command that succeeds has no mark of it, so its outcome stays empty, and one whose output starts `Exit code: 1`
cannot be told from a failure. A side transcript dates its rows when they were saved.
A fork does not name its origin.
"""

import base64
import itertools
from typing import Any

from ._content import dig, text_of
from ._contract import Events, Parser, Session, Source, Store, Tool
from ._gateway import channel_access
from ._letta_transcript import APPROVALS, FROM_AGENT, LettaTranscript, conversation_name, judge_text
from ._pi import SIGNATURE, Record
from ._settings import hooks, mcp_servers, members, provider_endpoints, schedule, script_store, standing_permission
from ._time import borrowed
from ._tools import patch_paths
from ._transcripts import check_version, peek_json

_PATH = ("file_path", "path")
_NEWEST_SCHEMA = 2


def read_conversation(source: Source) -> Events:
    conversation = source.lookup("conversation.json")
    check_version(source, source.lookup("manifest.json").get("schema_version"), _NEWEST_SCHEMA)
    transcript = LettaTranscript(source, conversation)
    name = base64.urlsafe_b64encode(ascii(conversation.get("agent_id")).strip("'").encode()).decode().rstrip("=")
    tags = text_of(dig(peek_json(source.near(f"../../agents/{name}.json")), "tags")).split("\n")
    if "role:subagent" in tags:
        transcript.is_subagent = True
        sender = FROM_AGENT.search("".join(itertools.islice(source.peek().lines(), 2)))
        parent_agent = next((tag[7:] for tag in tags if tag.startswith("parent:")), "")
        transcript.session.parent = (sender and conversation_name(sender.group(2), sender.group(1))) or parent_agent
    return transcript.read(source.jsonl())


def is_letta_record(record: Record) -> bool:
    if record["type"] == "session":
        return bool(record["id"].startswith("local-conv-"))
    return "parentId" in record and "agent_id" in record["message"]["metadata"]


def read_side_transcript(source: Source) -> Events:
    agent_id, conversation_id = source.parts[-3:-1]
    transcript = LettaTranscript(source, {"id": conversation_id, "agent_id": agent_id})
    session = transcript.session

    def on_row(row: Record) -> Events:
        kind, time = row["kind"], borrowed(row.get("captured_at"))
        transcript.time = time
        if kind == "user":
            yield from transcript.on_user({"content": row["text"]})
        elif kind in ("assistant", "reasoning"):
            yield (session.assistant if kind == "assistant" else session.thinking)(row["text"], time)
        elif kind == "error":
            yield session.system("other", row["text"], time, target="error")
        elif kind == "tool_call":
            yield session.call(row.get("name"), None, row.get("argsText"), time)
            if row.get("resultText") is not None:
                text, succeeded = text_of(row["resultText"]), row.get("resultOk")
                verdict = judge_text(text_of(row.get("name")), text, succeeded is False)
                verdict = verdict._replace(outcome="ok", exit_code=None) if succeeded is True else verdict
                yield session.result(session.last_call, text, time, **verdict._asdict())
        else:
            source.unknown(kind)

    return source.each(source.jsonl(), on_row)


def read_index(source: Source) -> Events:
    """A conversation that lists messages has had a transcript."""
    record = source.config()
    if record.get("in_context_message_ids"):
        session = Session(source, conversation_name(record["id"], record.get("agent_id")), title=record.get("summary"))
        yield session.trace(source.name, record.get("last_message_at") or record.get("updated_at"))


def read_launches(source: Source) -> Events:
    """A line for each run of the program. Its id names that run, not a conversation."""

    def on_line(line: Record) -> Events:
        session = Session(source, project=line.get("project"), model=line.get("model"))
        facts = ("session_id", "agent_id", "message_count", "tool_call_count", "exit_reason")
        text = "run ended: " + ", ".join(f"{name} {line[name]}" for name in facts if line.get(name) is not None)
        yield session.system("session", text, line["timestamp"], target="end")

    return source.each(source.jsonl(), on_line)


def read_settings(source: Source) -> Events:
    session, settings = Session(source), source.config()
    for name, approval in (("allow", "partial"), ("alwaysAllow", "partial"), ("ask", "on"), ("deny", "on")):
        yield standing_permission(session, f"permissions.{name}", dig(settings, "permissions", name), approval)
    mode = text_of(dig(settings, "permissions", "mode"))
    yield standing_permission(session, "permissions.mode", mode, APPROVALS.get(mode, ""))
    yield from hooks(session, settings.get("hooks"))
    yield from mcp_servers(session, settings.get("mcpServers"))
    for index, agent in members(settings, "agents"):
        yield from mcp_servers(session, dig(agent, "mcpServers"), f"agents[{index}].mcpServers")


def read_schedules(source: Source) -> Events:
    def on_task(session: Session, task: Record) -> Events:
        yield schedule(session, task.get("name") or task.get("id"), task["prompt"], task, task.get("created_at"))

    return source.each(source.config().get("tasks") or (), on_task, Session(source), ref="tasks")


def read_providers(source: Source) -> Events:
    return provider_endpoints(Session(source), source.config(), "providers")


def read_channel(source: Source) -> Events:
    return channel_access(Session(source), {source.parts[-2]: source.config()})


def _patched(arguments: Any) -> str:
    return patch_paths(arguments.get("input") if isinstance(arguments, dict) else arguments)


_TOOLS = {
    Tool("shell", ("command", "cmd")): "Bash Monitor shell Shell shell_command ShellCommand exec_command "
    "run_shell_command RunShellCommand",
    Tool("other", "chars"): "write_stdin",
    Tool("read", _PATH): "Read ReadLSP ViewImage view_image read_file ReadFile read_file_gemini ReadFileGemini "
    "read_artifact_file",
    Tool("read", "include"): "read_many_files ReadManyFiles",
    Tool("write", _PATH): "Write Edit MultiEdit replace Replace write_file_gemini WriteFileGemini "
    "write_artifact_file memory",
    Tool("write", _patched): "apply_patch ApplyPatch memory_apply_patch",
    Tool("search", "pattern"): "Glob Grep grep_files GrepFiles glob_gemini GlobGemini search_file_content "
    "SearchFileContent",
    Tool("search", ("path", "dir_path")): "LS list_dir ListDir list_directory ListDirectory",
    Tool("web", ("url", "query")): "web_search fetch_webpage",
    Tool("subagent", ("description", "subagent_type")): "Task Agent",
    Tool("code", ("script", "code")): "Workflow run_code",
    Tool("other", "skill"): "Skill",
}

PARSER = Parser(
    agent="letta",
    validated="capture",
    stores=[
        Store("conversations/*/messages.jsonl", read_conversation, signature=SIGNATURE, confirms=is_letta_record),
        Store("conversations/*/messages.jsonl.*backup*", read_conversation, rank=2, secondary=True, fallback=True),
        Store("conversations/*/conversation.json", read_index, secondary=True),
        Store("transcripts/*/*/transcript.jsonl", read_side_transcript, rank=4, secondary=True, fallback=True),
        Store((".letta/sessions.jsonl", "/sessions.jsonl"), read_launches),
        Store((".letta/settings.json", ".letta/settings.local.json"), read_settings),
        Store("crons.json", read_schedules),
        Store("providers/auth.json", read_providers),
        Store("channels/*/accounts.json", read_channel),
        script_store((".letta/mods/*.[jt]s", ".letta/extensions/*.[jt]s"), "mod"),
    ],
    tools={name: tool for tool, names in _TOOLS.items() for name in names.split()},
    skips=("conversations/*/manifest.json", "conversations/*/system-prompt.json", "transcripts/**/*.json", "logs/**"),
)
