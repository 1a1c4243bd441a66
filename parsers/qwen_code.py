"""Qwen Code keeps one transcript per session and subagent. A usage record, a log of prompts and a shell history
outlive them, and its first releases wrote Gemini CLI's format.

A transcript shows prompts, replies, thoughts, calls, and whether a person or a rule approved each call. The approval
mode is stored only for subagents, and nothing says whether a person or a script gave a prompt.
"""

from typing import Any, Dict

from . import _gemini_chat, _gemini_config, _gemini_history, _gemini_parts, _qwen_chat, _settings
from ._contract import Events, Parser, Session, Source, Store, Tool
from ._gemini_project import project_of


def _read_usage(source: Source) -> Events:
    def on_run(run: Dict[str, Any]) -> Events:
        session = Session(source, run["sessionId"], project=run.get("project"))
        if run.get("models"):  # a run that asked the model nothing has no transcript
            yield session.trace(source.name, run.get("timestamp"), certain=False)

    return source.each(source.jsonl(), on_run)


def _read_schedule(source: Source) -> Events:
    def on_task(session: Session, task: Dict[str, Any]) -> Events:
        yield _settings.schedule(
            session, task.get("name") or task.get("id"), task["prompt"], task, task.get("createdAt")
        )

    tasks = source.json()
    tasks = tasks["tasks"] if isinstance(tasks, dict) else tasks
    return source.each(tasks, on_task, Session(source, project=project_of(source)), ref="tasks")


def _read_todos(source: Source) -> Events:
    yield Session(source, source.stem).trace("todos", source.mtime, certain=False)


_WRITE = Tool("write", ("file_path", "notebook_path"))
_AGENT = Tool("subagent", ("subagent_type", "name", "to"))

PARSER = Parser(
    agent="qwen-code",
    validated="capture",
    stores=[
        Store(
            ("projects/*/chats/*.jsonl", "projects/*/chats/archive/*.jsonl", "projects/*/subagents/*/*.jsonl"),
            _qwen_chat.read_transcript,
            signature=_qwen_chat.SIGNATURE,
            confirms=_qwen_chat.is_record,
        ),
        Store("tmp/*/chats/*.jsonl", _qwen_chat.read_transcript),
        Store("tmp/*/chats/*.json", _gemini_chat.read_document),
        Store("usage_record.jsonl", _read_usage, rank=1, secondary=True),
        Store("todos/????????-????-*.json", _read_todos, rank=1, secondary=True),
        Store("scheduled_tasks.json", _read_schedule),
        *_gemini_history.STORES,
        *_gemini_config.stores(".qwen", "qwen-code", "QwenCode"),
    ],
    tools={
        **_gemini_parts.TOOLS,
        **dict.fromkeys(("edit", "notebook_edit"), _WRITE),
        **dict.fromkeys(("agent", "task", "create_sub_session", "send_message", "workflow"), _AGENT),
        **dict.fromkeys(("zoom_image", "display_image"), Tool("read", "file_path")),
        "monitor": Tool("shell", "command"),
        "exec": Tool("code"),
        "web_search": Tool("web", "query"),
        "lsp": Tool("search", ("query", "filePath")),
        "skill": Tool("other", "skill"),
        "cron_create": Tool("other", "prompt"),
    },
    mcp_names=r"(?:mcp__)?(.+?)__(.+)",
    skips=(
        "*.meta.json",
        "*.runtime.json",
        "*.worktree.json",
        "sessions/*.json",
        "usage/**",
        "extensions/**",
        "skills/**",
    ),
)
