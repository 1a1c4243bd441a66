"""Letta Code's local conversations: pi's entries, with reminders and typed commands packed into the user's messages."""

import base64
import html
import re
from typing import Any, Dict, Iterator, List

from ._content import dig, text_of
from ._contract import Events, Source
from ._gateway import Driver, sender_label
from ._pi import Record, Transcript, Verdict
from ._time import borrowed
from ._transcripts import saved_output

APPROVALS = {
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
FROM_AGENT = re.compile(r"This message is from agent ([\w-]+)(?:, conversation ([\w-]+))?")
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
_WROTE = re.compile(r'Successfully |\{"message":"Successfully ')


def judge_text(name: str, text: str, failed: bool) -> Verdict:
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
    return Verdict("error" if failed or _FAILED.match(head) else "ok" if _WROTE.match(head) else "")


def conversation_name(conversation_id: Any, agent_id: Any) -> Any:
    """Every agent has a conversation called `default`."""
    return f"default:{agent_id}" if conversation_id == "default" and agent_id else conversation_id


class LettaTranscript(Transcript):
    def __init__(self, source: Source, conversation: Dict[str, Any]) -> None:
        self._agent_id = conversation.get("agent_id")
        super().__init__(source, conversation_name(conversation.get("id"), self._agent_id) or _folder_name(source))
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
        self._is_from_agent = self._is_from_agent or bool(FROM_AGENT.search(text[:300]))
        if branch:
            self.session.branch = branch.group(1)
        if mode:
            yield self.session.permission(mode.group(1), APPROVALS.get(mode.group(1), ""), self.time, key=self.key)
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
        return judge_text(name, text, message.get("isError") is True)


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
