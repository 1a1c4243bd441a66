"""CrewAI keeps the messages of each finished task of a crew's latest run, dated only by the task's end. Each run
empties the table, so earlier ones come back only with `--recover`.

A task that never finished leaves nothing. There is no model, exit code or approval, and the project is known only by
its last folder name. Tools are the crew author's own, so their actions are told from their names.
"""

import re
from typing import Any, Dict, List, Optional, Tuple

from ._chat import openai_message
from ._content import dig, text_of
from ._contract import Events, Parser, Row, Session, Source, Store, Tool
from ._time import borrowed, utc
from ._transcripts import expect

_TASK = "Current Task: "
_SUMMARY = ("<summary>\n", "This is a summary of our conversation so far")
# How a model without native tool calls asks for one. CrewAI appends the result to the same message.
_ACTION = re.compile(r"^Action ?: *([^\n]{1,200})\n+Action Input ?: *", re.MULTILINE)
_FAILED = ("Error executing tool: ", "I encountered an error while trying to use the tool")


class Run:
    """The live rows are one run. Nothing ties a deleted row to the others of its run."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.session: Optional[Session] = None
        self.previous: Dict[str, List[Any]] = {}  # per agent, the messages of its previous task

    def on_task(self, row: Row) -> Events:
        output, ended = self.source.loads(row["output"]), utc(row["timestamp"])
        session = None if row.deleted else self.session
        if session is None:
            session = Session(self.source, row["task_id"], title=output.get("description"), started="headless")
            self.session = self.session if row.deleted else session
            folder = self.source.parts[-2] if len(self.source.parts) > 1 else ""
            yield session.system("session", f"A crew stored under the name {folder!r}", borrowed(ended))
        yield session.user(output["description"], borrowed(ended))
        expect(session.current_source, output, "raw")
        messages, raw = self._new_messages(output, row.deleted), text_of(output.get("raw"))
        if dig(messages, -1, "role") == "assistant" and text_of(dig(messages, -1, "content")).strip() == raw.strip():
            messages = messages if dig(messages, -1, "tool_calls") else messages[:-1]
        task = (session, output, borrowed(ended))
        yield from self.source.each(messages, on_message, *task, ref="output.messages")
        yield session.assistant(raw, ended)

    def _new_messages(self, output: Dict[str, Any], deleted: bool) -> List[Any]:
        """Some releases let an agent's messages grow from task to task."""
        messages, agent = list(output.get("messages") or ()), text_of(output.get("agent"))
        if deleted:
            return messages
        earlier, self.previous[agent] = self.previous.get(agent, []), messages
        return (
            messages[len(earlier) :]
            if len(messages) > len(earlier) and messages[: len(earlier)] == earlier
            else messages
        )


def on_message(session: Session, output: Dict[str, Any], time: Any, message: Dict[str, Any]) -> Events:
    role, text = message["role"], text_of(message.get("content"))
    if role == "user":
        # The task has its own row. The rest is CrewAI's: the expected output, and earlier tasks' replies.
        text = text.replace(_TASK + text_of(output["description"]), "", 1).strip()
        yield session.system("compaction" if text.startswith(_SUMMARY) else "context", text, time)
    elif role == "assistant" and not message.get("tool_calls"):
        yield from on_reply(session, text, text_of(output.get("raw")).strip(), time)
    else:
        yield from openai_message(session, message, time, judge=judge)


def on_reply(session: Session, text: str, answer: str, time: Any) -> Events:
    action = _ACTION.search(text)
    thought, marker, rest = text.partition("Final Answer:")
    if marker and rest.strip() == answer:
        yield session.thinking(thought.strip(), time)
    elif action and "\nObservation:" in text[action.end() :]:
        arguments, _, result = text[action.end() :].partition("\nObservation:")
        yield session.thinking(text[: action.start()].strip(), time)
        yield session.call(action.group(1).strip(), "", arguments.strip(), time)
        yield session.result(session.last_call, result.strip(), time, outcome=judge("", result.strip())[0])
    else:
        yield session.assistant(text, time)


def judge(_tool: str, text: str) -> Tuple[str, Optional[int]]:
    return "error" if text.lstrip().startswith(_FAILED) else "", None


def read_tasks(source: Source) -> Events:
    return source.each(
        source.database().rows("latest_kickoff_task_outputs", order_by=("task_index",)), Run(source).on_task
    )


def read_flows(source: Source) -> Events:
    """A flow saves its state, whatever its author put there, after each method."""

    def on_state(row: Row) -> Events:
        session = Session(source, row["flow_uuid"], started="headless")
        yield session.system("other", row["state_json"], utc(row["timestamp"]), name=row["method_name"])

    return source.each(source.database().rows("flow_states"), on_state)


def _tools(action: str, targets: str, *names: str) -> Dict[str, Tool]:
    """A native call has the tool's name in lower case, with underscores."""
    spellings = (spelling for name in names for spelling in (name, re.sub(r"\W+", "_", name.lower())))
    return dict.fromkeys(spellings, Tool(action, targets.split()))


PARSER = Parser(
    agent="crewai",
    validated="capture",
    checked_version="1.15.30",
    stores=[Store("latest_kickoff_task_outputs.db", read_tasks), Store("flow_states.db", read_flows)],
    tools={
        **_tools("shell", "command cmd commands", "Shell", "Bash", "Terminal", "Run Command", "Run Shell Command"),
        **_tools("shell", "command cmd", "Execute Command", "Execute Shell Command", "Shell Tool", "Run Shell"),
        **_tools("code", "code", "Code Interpreter"),
        **_tools("read", "file_path path", "Read a file's content", "read_a_files_content", "Read File"),
        **_tools("write", "filename file_path path", "File Writer Tool", "Write File", "Edit File"),
        **_tools("search", "directory path", "List files in directory"),
        **_tools("web", "website_url url", "Read website content", "Read a website content"),
        **_tools(
            "web", "search_query query", "Search the internet with Serper", "Search the internet", "Tavily Search"
        ),
        **_tools("subagent", "task question", "Delegate work to coworker", "Ask question to coworker"),
    },
    skips=("chroma.sqlite3", "long_term_memory_storage.db", "qdrant/**"),
)
