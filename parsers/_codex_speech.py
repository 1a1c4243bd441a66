"""What was said in a Codex thread, and by whom. Every store of Codex's words its rows through these."""

import re
from typing import Any, List, Optional, Sequence

from ._content import between, dig, text_of
from ._contract import Event, Events, Session

UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_IDE_OPENINGS = ("# Context from my IDE setup", "# Files mentioned by the user", "# In app browser", "# Diff comments")
_IDE_REQUEST = "## My request for Codex:"
_INJECTED_OPENINGS = (
    "# AGENTS.md instructions",
    "Warning: apply_patch was requested via ",
    "Warning: Your account was flagged for potentially",
    "Warning: The maximum number of unified exec processes",
    "Another language model started to solve this problem",
)
_INJECTED_TAG = re.compile(r"<(skill|cron-fire|[a-z]{1,30}(?:_\w{1,60}))[ >]")
_ATTACHMENT_LABEL = re.compile(r"</?(?:image|audio)(?: name=.{1,500})?>")
_PLAN_TAG = re.compile(r"</?proposed_plan>")
_IMPORT_MARK = "<EXTERNAL SESSION IMPORTED>"
_INTERACTIVE_CLIENTS = ("codex_vscode", "codex desktop", "codex-tui", "codex_cli_rs")
_STARTS = {"cli": "interactive", "exec": "headless", "mcp": "headless"}


class Thread(Session):
    is_subagent = False  # its prompts come from another agent
    prompter: Optional[str] = None  # who gave this turn's prompt, where that differs from how the thread began

    def describe(self, origin: Any, originator: Any, purpose: Any) -> None:
        """Take in the `source`, `originator` and `thread_source` that a rollout and the thread index both hold."""
        self.is_subagent = isinstance(origin, dict) and bool({"subagent", "internal"} & set(origin))
        self.parent = dig(origin, "subagent", "thread_spawn", "parent_thread_id") or self.parent
        if purpose == "automation":
            self.started = "scheduled"
        elif origin in ("vscode", None):  # the label of any program that drives Codex through its server
            self.started = "interactive" if text_of(originator).lower() in _INTERACTIVE_CLIENTS else ""
        else:
            self.started = _STARTS.get(text_of(origin), "")


def is_injected(text: str) -> bool:
    """Whether text in the user's role has the form of what Codex puts there itself."""
    text = text.strip()
    tag = _INJECTED_TAG.match(text)
    return text.endswith(f"</{tag.group(1)}>") if tag else text.startswith(_INJECTED_OPENINGS)


def typed_text(blocks: Sequence[Any]) -> str:
    """The words of a prompt without its attachments, which each store writes differently."""
    texts = (block if isinstance(block, str) else block.get("text") for block in blocks)
    return "\n".join(text for text in texts if text and not _ATTACHMENT_LABEL.fullmatch(text))


def prompt(thread: Thread, blocks: Sequence[Any], time: Any, key: Any = None) -> Events:
    text, typed = text_of(list(blocks)), typed_text(blocks).strip()
    if thread.is_subagent:
        yield thread.system("context", text, time, key=key, twin=typed, actor="agent")
        return
    if typed.startswith(_IDE_OPENINGS) and _IDE_REQUEST in typed:
        added, _, text = text.partition(_IDE_REQUEST)
        text, typed = text.strip(), typed.partition(_IDE_REQUEST)[2].strip()
        yield thread.system("context", added, time, key=key, twin=added.strip())
    yield thread.user(text, time, key=key, twin=typed, actor=thread.prompter)


def reply(thread: Thread, text: str, time: Any, key: Any = None) -> Events:
    if text == _IMPORT_MARK:
        note = "imported from another agent: the turns before this one did not run here"
        yield thread.system("session", note, time, key=key, twin=note, target="imported")
        return
    # The display copies hold a plan apart from its reply, and no citations of memory.
    for piece in _PLAN_TAG.split(text):
        yield thread.assistant(piece, time, key=key, twin=piece.partition("<oai-mem-citation>")[0].strip())


def reasoning_text(summary: Any, content: Any) -> str:
    parts: List[Any] = [*(summary or ()), *(content or ())]
    return "\n\n".join(filter(None, map(text_of, parts)))


def thought(thread: Thread, text: str, time: Any, key: Any = None) -> Optional[Event]:
    return thread.thinking(text, time, key=key, twin=text.strip())


def typed_command(thread: Session, command: str, time: Any, key: Any = None, call_id: Any = None) -> Event:
    """A command that the person ran with `!`."""
    command = command.strip()
    return thread.call(
        "user_shell",
        call_id,
        command,
        time,
        key=key,
        twin="!" + command,
        actor="person",
        action="shell",
        target=command,
    )


def typed_command_message(thread: Thread, text: str, time: Any, key: Any) -> Events:
    """The message by which Codex tells the model of such a command."""
    yield typed_command(thread, command_in(text), time, key)
    output = (between(text, "result") or "").strip("\n")
    code = re.match(r"Exit code: (-?\d+)", output)
    yield thread.result(thread.last_call, output, time, key=key, actor="person", exit_code=code and code.group(1))


def command_in(message: str) -> str:
    return (between(message.partition("\n<result>\n")[0], "command") or "").strip()
