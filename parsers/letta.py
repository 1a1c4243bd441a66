"""Letta Code: local conversations with their permission mode, side transcripts, hooks, rules and scheduled prompts.
With the cloud backend the conversation stays on the server, and only the side transcripts are on disk.

A command that succeeds has no mark of it, so its outcome stays empty, and one whose output starts `Exit code: 1`
cannot be told from a failure. A side transcript dates its rows when they were saved.
A fork does not name its origin.
"""

import base64
import html
import itertools
import re
from typing import Any, Dict, Iterator, List

from ._content import dig, text_of
from ._contract import Events, Parser, Session, Source, Store, Tool
from ._edits import numbered_read
from ._gateway import Driver, channel_access, sender_label
from ._masks import minding_masks
from ._pi import SIGNATURE, Record, Transcript, Verdict
from ._settings import hooks, mcp_servers, members, provider_endpoints, schedule, script_store, standing_permission
from ._speakers import Answers, quoted_answers
from ._time import borrowed
from ._tools import patch_paths
from ._transcripts import check_version, peek_json, saved_output

_APPROVALS = {
    **dict.fromkeys(("unrestricted", "bypassPermissions"), "off"),
    **dict.fromkeys(("acceptEdits", "memory"), "partial"),
    **dict.fromkeys(("standard", "default", "plan"), "on"),
}

_INSERTED = re.compile(
    r"\s*(?:<(system-reminder|system-alert|task-notification|skill_content|stop-hook)\b[^>]*>.*?</\1>"
    r"|<bash-input>(.*?)</bash-input>\s*<bash-output>(.*?)</bash-output>)\s*",
    re.DOTALL,
)
_MODE = re.compile(r"\s*<system-reminder>\s*Permission mode (?:active|changed to): (\w+)")
_BRANCH = re.compile(r"^- \*\*Git repository\*\*: Yes \(branch: (.+)\)$", re.MULTILINE)
_CHANNEL = re.compile(r"<channel-notification ([^>]*)>")
_ATTRIBUTE = re.compile(r'\b(source|sender_id|sender_name)="([^"]*)"')
_SCHEDULED = re.compile(r'Scheduled task ".*" is firing\.')
_FROM_AGENT = re.compile(r"This message is from agent ([\w-]+)(?:, conversation ([\w-]+))?")
_FORKED = "You have been forked from the primary conversational thread"
_EXIT = {
    "Bash": re.compile(r"Exit code: (-?\d{1,10})(?:\n|\Z)"),
    **dict.fromkeys(
        ("exec_command", "write_stdin"), re.compile(r"Chunk ID: .*\n.*\nProcess exited with code (-?\d{1,10})\n")
    ),
}
_REFUSED = re.compile(r"Error: request to call tool denied|Tool execution denied|Tool requires approval")
_BY_RULE = re.compile(r"Permission denied|Tool requires approval")
_FAILED = re.compile(
    r"Error\b|Command timed out|Interrupted by user|User interrupted|File does not exist|Tool not found"
)
_SAVED_OUTPUT = re.compile(
    r"\[Full output written to: .{0,1000}?[/\\](projects[/\\][^/\\\n]{1,255}[/\\]agent-tools[/\\][\w.-]{1,200})\]"
)
_WORKED = re.compile(r'Successfully |\{"message":"Successfully | *1[\t→]')  # the last starts a file that was read
_NEWEST_SCHEMA = 2

_PATH_ARGUMENTS = ("file_path", "path")


# A local conversation: pi's entries, with reminders and typed commands packed into the user's messages.


def _judge_text(name: str, text: str, failed: bool) -> Verdict:
    """`isError` is set for refusals and interruptions only, so the rest is told from the text."""
    head = text[:300]
    exited = name in _EXIT and _EXIT[name].match(head)
    # A command that succeeds has no such line, so `Exit code: 0` can only be its own output.
    if exited and (name != "Bash" or int(exited.group(1))):
        return Verdict("", exited.group(1))
    if _REFUSED.match(head) or (failed and _BY_RULE.match(head)):
        return Verdict("denied", approval="rule" if _BY_RULE.search(head) else "")
    if name in _EXIT:
        return Verdict("error" if failed or head.startswith("Command timed out") else "")
    return Verdict("error" if failed or _FAILED.match(head) else "ok" if _WORKED.match(head) else "")


def _conversation_name(conversation_id: Any, agent_id: Any) -> Any:
    """Every agent has a conversation called `default`."""
    return f"default:{agent_id}" if conversation_id == "default" and agent_id else conversation_id


class _LettaTranscript(Transcript):
    answers = Answers(questions={"AskUserQuestion": quoted_answers})

    def __init__(self, source: Source, conversation: Dict[str, Any]) -> None:
        self._agent_id = conversation.get("agent_id")
        super().__init__(source, _conversation_name(conversation.get("id"), self._agent_id) or _folder_name(source))
        self.session.title = conversation.get("summary")
        self.is_subagent = conversation.get("is_subagent") is True
        self._driver = Driver(self.session)
        self._is_from_agent = False  # of the message in hand

    def id_of(self, header: Record) -> Any:
        return self.session.id or header["id"]

    def key_of(self, entry: Record) -> Any:
        """A fork or a rewrite gives entries and messages new ids, but keeps their times."""
        message = entry.get("message")
        created = dig(message, "metadata", "created_at")
        return (
            (created, message.get("otid"), message.get("timestamp")) if created and message else super().key_of(entry)
        )

    def on_entry(self, entry: Record) -> Events:
        if "type" in entry:
            yield from super().on_entry(entry)
            return
        time = dig(entry, "metadata", "created_at")  # the older formats have one bare message a line
        for message in _from_parts(entry) if "parts" in entry else [entry]:
            yield from super().on_entry({"type": "message", "timestamp": time, "message": message})

    def on_user(self, message: Record) -> Events:
        content = message["content"]
        if dig(message, "metadata", "compaction"):
            summary = dig(message, "metadata", "compaction", "summary") or content
            yield from self.on_summary({"summary": summary})
            return
        typed: List[str] = []
        self._is_from_agent = False
        for index, block in enumerate(content if isinstance(content, list) else [content]):
            text, start = text_of(block), 0
            inserted = _INSERTED.match(text)
            while inserted:
                yield from self._on_inserted(inserted, index * 10**9 + start)
                start = inserted.end()
                inserted = _INSERTED.match(text, start)
            typed.append(text[start:])
        yield from self._on_prompt(text_of(typed))

    def _on_inserted(self, inserted: Any, place: int) -> Events:
        tag, command, output = inserted.groups()
        if not tag:  # these are stored with the next prompt, not when they ran
            for event in self.typed_command(command, output, Verdict(""), place):
                if event:
                    event.time = borrowed(self.time)
                yield event
            return
        text = inserted.group().strip()
        mode, branch = _MODE.match(text), _BRANCH.search(text)
        self.is_subagent = self.is_subagent or _FORKED in text[:200]
        self._is_from_agent = self._is_from_agent or bool(_FROM_AGENT.search(text[:300]))
        if branch:
            self.session.branch = branch.group(1)
        if mode:
            yield self.session.permission(mode.group(1), _APPROVALS.get(mode.group(1), ""), self.time, key=self.key)
        else:
            yield self.context(text, place)

    def _on_prompt(self, text: str) -> Events:
        channel, actor = _CHANNEL.match(text), None
        if channel:
            facts = {name: html.unescape(value) for name, value in _ATTRIBUTE.findall(channel.group(1))}
            sender = sender_label(facts.get("sender_id"), facts.get("sender_name"))
            yield self._driver.is_now(facts.get("source"), sender, self.time, self.part("channel"))
        elif _SCHEDULED.match(text):
            actor = "program"
        if self.is_subagent or self._is_from_agent:
            yield self.context(text, "brief", actor="agent")
        else:
            yield self.session.user(text, self.time, key=self.key, actor=actor)

    def on_result(self, message: Record) -> Events:
        for event in super().on_result(message):
            if event and event.turn_type == "tool_result":
                event.text += saved_output(self.source, event.text, _SAVED_OUTPUT)
            yield event

    def judge(self, name: str, text: str, message: Record) -> Verdict:
        return _judge_text(name, text, message.get("isError") is True)


def _folder_name(source: Source) -> str:
    """The conversation that a folder is named after, in base64."""
    try:
        name = base64.urlsafe_b64decode(source.parts[-2] + "===").decode("utf-8")
    except (IndexError, ValueError):
        return ""
    return name.partition("conversation:")[2] or name


def _from_parts(message: Record) -> Iterator[Record]:
    """The oldest format keeps a whole turn in one message, each call together with its output."""
    shared = {"role": message["role"], "metadata": message.get("metadata")}
    if message["role"] != "assistant":
        yield {**shared, "content": message["parts"]}
        return
    for index, part in enumerate(message["parts"]):
        kind, shared["otid"] = part["type"], index
        if kind.startswith("tool-"):
            call = {"type": "toolCall", "id": part["toolCallId"], "name": kind[5:], "arguments": part.get("input")}
            yield {**shared, "content": [call]}
            if "output" in part or "errorText" in part:
                result = {"content": part.get("errorText", part.get("output")), "isError": "errorText" in part}
                yield {**shared, **result, "role": "toolResult", "toolCallId": call["id"]}
        elif kind == "reasoning":
            yield {**shared, "content": [{"type": "thinking", "thinking": part["text"]}]}
        elif kind != "step-start":
            yield {**shared, "content": [part]}


def read_conversation(source: Source) -> Events:
    conversation = source.lookup("conversation.json")
    check_version(source, source.lookup("manifest.json").get("schema_version"), _NEWEST_SCHEMA)
    transcript = _LettaTranscript(source, conversation)
    name = base64.urlsafe_b64encode(ascii(conversation.get("agent_id")).strip("'").encode()).decode().rstrip("=")
    tags = text_of(dig(peek_json(source.near(f"../../agents/{name}.json")), "tags")).split("\n")
    if "role:subagent" in tags:
        transcript.is_subagent = True
        sender = _FROM_AGENT.search("".join(itertools.islice(source.peek().lines(), 2)))
        parent_agent = next((tag[7:] for tag in tags if tag.startswith("parent:")), "")
        transcript.session.parent = (sender and _conversation_name(sender.group(2), sender.group(1))) or parent_agent
    return transcript.read(source.jsonl())


def _is_letta_record(record: Record) -> bool:
    if record["type"] == "session":
        return bool(record["id"].startswith("local-conv-"))
    return "parentId" in record and "agent_id" in record["message"]["metadata"]


# Side transcripts, the index and the record of launches.


def read_side_transcript(source: Source) -> Events:
    agent_id, conversation_id = source.parts[-3:-1]
    transcript = _LettaTranscript(source, {"id": conversation_id, "agent_id": agent_id})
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
                verdict = _judge_text(text_of(row.get("name")), text, succeeded is False)
                verdict = verdict._replace(outcome="ok", exit_code=None) if succeeded is True else verdict
                yield session.result(session.last_call, text, time, **verdict._asdict())
        else:
            source.unknown(kind)

    return source.each(source.jsonl(), on_row)


def read_index(source: Source) -> Events:
    """A conversation that lists messages has had a transcript."""
    record = source.config()
    if record.get("in_context_message_ids"):
        session = Session(source, _conversation_name(record["id"], record.get("agent_id")), title=record.get("summary"))
        yield session.trace(source.name, record.get("last_message_at") or record.get("updated_at"))


def read_launches(source: Source) -> Events:
    """A line for each run of the program. Its id names that run, not a conversation."""

    def on_line(line: Record) -> Events:
        session = Session(source, project=line.get("project"), model=line.get("model"))
        facts = ("session_id", "agent_id", "message_count", "tool_call_count", "exit_reason")
        text = "run ended: " + ", ".join(f"{name} {line[name]}" for name in facts if line.get(name) is not None)
        yield session.system("session", text, line["timestamp"], target="end")

    return source.each(source.jsonl(), on_line)


# Settings, schedules and tools.


def read_settings(source: Source) -> Events:
    session, settings = Session(source), source.config()
    for name, approval in (("allow", "partial"), ("alwaysAllow", "partial"), ("ask", "on"), ("deny", "on")):
        yield standing_permission(session, f"permissions.{name}", dig(settings, "permissions", name), approval)
    mode = text_of(dig(settings, "permissions", "mode"))
    yield standing_permission(session, "permissions.mode", mode, _APPROVALS.get(mode, ""))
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
    Tool("read", _PATH_ARGUMENTS, returns=numbered_read(r" *(\d+)[\t→]", most=2000, hides_end=False)): "Read",
    Tool(
        "read", _PATH_ARGUMENTS
    ): "ReadLSP ViewImage view_image read_file ReadFile read_file_gemini ReadFileGemini read_artifact_file",
    Tool("read", "include"): "read_many_files ReadManyFiles",
    Tool("write", _PATH_ARGUMENTS): "Write Edit MultiEdit replace Replace write_file_gemini WriteFileGemini "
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
    checked_version="0.34.98",
    stores=[
        Store("conversations/*/messages.jsonl", read_conversation, signature=SIGNATURE, confirms=_is_letta_record),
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
    tools=minding_masks({name: tool for tool, names in _TOOLS.items() for name in names.split()}),
    skips=("conversations/*/manifest.json", "conversations/*/system-prompt.json", "transcripts/**/*.json", "logs/**"),
)
